"""English: its names, and its phone set, CMUdict's without stress. A phone's id is its index."""

VOWELS = ("AA", "AE", "AH", "AO", "AW", "AY", "EH", "ER", "EY", "IH", "IY", "OW", "OY", "UH", "UW")
STOPS = ("B", "CH", "D", "G", "JH", "K", "P", "T")
FRICATIVES = ("DH", "F", "HH", "S", "SH", "TH", "V", "Z", "ZH")
NASALS = ("M", "N", "NG")
APPROXIMANTS = ("L", "R", "W", "Y")

SILENCE = 0
PHONES = ("SIL", *sorted(VOWELS + STOPS + FRICATIVES + NASALS + APPROXIMANTS))
PHONE_IDS = {phone: index for index, phone in enumerate(PHONES)}


def is_english(language: str) -> bool:
    """By any of its names, and with any region: `en-US` is."""
    return language.lower().replace("_", "-").partition("-")[0] in ("en", "eng", "english")
