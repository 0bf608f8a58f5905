from made_up import aligned

from voxcue.steps.write_ctm import spans


def test_words_phones_and_states():
    phones, words = aligned(["SIL", "AY", "G OW"]), ["I", "GO"]
    assert list(spans("words", phones, words)) == [(30, 4, "I"), (34, 8, "GO")]
    assert list(spans("phones", phones, words))[:2] == [(0, 30, "SIL"), (30, 4, "AY")]
    states = list(spans("states", phones, words))
    assert states[-3:] == [(38, 1, "OW_0"), (39, 2, "OW_1"), (41, 1, "OW_2")]
