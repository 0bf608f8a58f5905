from voxcue.corpus.english import PHONES
from voxcue.corpus.lexicon import pronunciations


def test_known_words_have_every_pronunciation_in_cmudict():
    assert sorted(pronunciations(["READ"])["READ"]) == [("R", "EH", "D"), ("R", "IY", "D")]


def test_other_words_are_spoken_by_espeak_in_the_same_phones():
    lexicon = pronunciations(["ZORCHING", "BLOUTHERJOY", "'"])
    assert lexicon["ZORCHING"] == [("Z", "AO", "R", "CH", "IH", "NG")]
    assert set(lexicon["BLOUTHERJOY"][0]) <= set(PHONES)
    assert "'" not in lexicon
