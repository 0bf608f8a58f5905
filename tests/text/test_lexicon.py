from voxcue.corpus.english import PHONES
from voxcue.text.lexicon import pronunciations
from voxcue.text.spelling import spoken_words


def test_known_words_have_every_pronunciation_in_cmudict():
    assert sorted(pronunciations(["READ"])["READ"]) == [("R", "EH", "D"), ("R", "IY", "D")]


def test_other_words_are_spoken_by_espeak_in_the_same_phones():
    lexicon = pronunciations(["ZORCHING", "BLOUTHERJOY", "'"])
    assert lexicon["ZORCHING"] == [("Z", "AO", "R", "CH", "IH", "NG")]
    assert set(lexicon["BLOUTHERJOY"][0]) <= set(PHONES)
    assert "'" not in lexicon


def test_a_number_in_a_transcript_is_kept_and_spoken():
    assert spoken_words("Room 15, please") == ["ROOM", "15", "PLEASE"]
    assert pronunciations(["15"])["15"] == [("F", "IH", "F", "T", "IY", "N")]
