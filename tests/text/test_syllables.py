import pytest
from made_up import aligned

from voxcue.corpus.english import PHONE_IDS
from voxcue.text.syllables import Syllables, syllabify


@pytest.mark.parametrize(
    "expected",
    [
        "S T R EH NG K TH S",
        "EH K . S T R AH",
        "AE TH . L IY T",
        "AE T . L AH S",
        "S IH NG . ER",
        "K EY . AA S",
        "K AH M . P Y UW . T ER",
        "V L AE . D AH . M IH R",
    ],
)
def test_each_vowel_takes_the_longest_legal_onset(expected):
    phones = expected.replace(".", "").split()
    found = syllabify([PHONE_IDS[phone] for phone in phones])
    assert " . ".join(" ".join(phones[start:end]) for start, _, end in found) == expected


def test_syllables_stay_within_words_and_need_a_vowel():
    syllables = Syllables.of(aligned(["SIL", "IH T S", "AH B AW T", "HH M", "AY"]))
    assert syllables.words.tolist() == [0, 1, 1, 3]
    assert [list(times) for times in zip(*syllables.edges, strict=True)] == [
        [30, 30, 34, 42],
        [42, 42, 46, 46],
        [46, 50, 54, 58],
        [66, 66, 70, 70],
    ]
