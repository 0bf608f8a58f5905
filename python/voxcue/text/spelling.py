"""From a recogniser's written English to the words that were spoken."""

import re
import unicodedata

ABBREVIATIONS = {"MR": "MISTER", "MRS": "MISSUS", "DR": "DOCTOR", "ST": "SAINT", "OK": "OKAY"}
_ASIDE = re.compile(r"\[.*?\]|\(.*?\)|\*.*?\*")
_WORD = re.compile(r"[A-Z]+(?:'[A-Z]+)*|[0-9]+")
# People say a word up to three times over; a phrase said thrice is the recogniser in a loop.
_WORD_LOOP = re.compile(r"(?<!\S)(\S+ )\1{3,}")
_PHRASE_LOOP = re.compile(r"(?<!\S)((?:\S+ ){2,}?)\1{2,}")


def spoken_words(text: str) -> list[str]:
    """Upper-case words without accents, punctuation, asides such as `[Music]`, or loops."""
    text = text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    letters = unicodedata.normalize("NFKD", _ASIDE.sub(" ", text).upper())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    words = "".join(f"{ABBREVIATIONS.get(word, word)} " for word in _WORD.findall(plain))
    return _PHRASE_LOOP.sub(r"\1", _WORD_LOOP.sub(r"\1", words)).split()
