"""English pronunciations: CMUdict's, and espeak-ng's for the words that it lacks."""

# ruff: noqa: RUF001

import gzip
import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from voxcue.text.espeak import pronounce

# The IPA that espeak-ng writes for American English, by the CMUdict phones that stand for it.
_IPA = {
    "AA": "ɑ", "AE": "æ a", "AH": "ʌ ə ɐ", "AO": "ɔ o", "AW": "aʊ", "AY": "aɪ", "EH": "ɛ e",
    "ER": "ɚ ɜ", "EY": "eɪ", "IH": "ɪ ᵻ", "IY": "i", "OW": "oʊ", "OY": "ɔɪ", "UH": "ʊ", "UW": "u",
    "B": "b", "CH": "tʃ", "D": "d", "DH": "ð", "F": "f", "G": "ɡ", "HH": "h", "JH": "dʒ",
    "K": "k x", "L": "l ɬ", "M": "m", "N": "n", "NG": "ŋ", "P": "p", "R": "ɹ r", "S": "s",
    "SH": "ʃ", "T": "t ɾ ʔ", "TH": "θ", "V": "v", "W": "w", "Y": "j", "Z": "z", "ZH": "ʒ",
}  # fmt: skip
_PHONE_OF = {symbol: phone for phone, symbols in _IPA.items() for symbol in symbols.split()}
_SYMBOL = re.compile("|".join(sorted(_PHONE_OF, key=len, reverse=True)))


def pronunciations(words: Iterable[str]) -> dict[str, list[tuple[str, ...]]]:
    """For upper-case words, in sorted order. One that cannot be spoken is left out."""
    known, wanted = cmudict(), sorted(set(words))
    unknown = [word for word in wanted if word not in known]
    spoken = pronounce(" ".join(unknown), "en-us") if unknown else []
    guessed = dict(zip(unknown, map(_from_ipa, spoken), strict=True))
    return {
        word: [tuple(each.split()) for each in known[word]] if word in known else [guessed[word]]
        for word in wanted
        if word in known or guessed[word]
    }


def _from_ipa(phones: list[str]) -> tuple[str, ...]:
    """Compounds come apart, and marks of length or colour fall away."""
    return tuple(_PHONE_OF[symbol] for phone in phones for symbol in _SYMBOL.findall(phone))


@cache
def cmudict() -> dict[str, list[str]]:
    text = gzip.decompress(files("voxcue.text").joinpath("cmudict.dict.gz").read_bytes()).decode()
    entries: dict[str, list[str]] = {}
    for word, phones in re.findall(r"^([^ (]+)\S* (.+)$", text.upper(), re.MULTILINE):
        entries.setdefault(word, []).append(phones)
    return entries
