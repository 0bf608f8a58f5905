"""Who says how much, in what language and through which channel, in each of the four corpora."""

from collections.abc import Iterator

from voxcue.demo.takes import Speaker, Take, seeded
from voxcue.engine.recipe_settings import DemoSizes

CHANNELS = ("clean", "tel", "far")
TARGET_LANGUAGES = ("es", "ja", "ru", "tr")
RECOGNIZER_LANGUAGES = ("de", "en", "it")
POPULATIONS = {"broad": ("de", "es", "ja", "ru", "tr"), "narrow": ("ar",)}
ACCENT_BY_PROFICIENCY = {"low": (0.65, 1.0), "mid": (0.3, 0.7), "high": (0.05, 0.35)}


def verification(sizes: DemoSizes) -> Iterator[Take]:
    """A dev or eval speaker's first session has three sides, to enrol from several."""
    for split, count, sides_by_session in (
        ("train", sizes.train_speakers, (1, 1, 1)),
        ("dev", sizes.test_speakers, (3, 1, 1, 1)),
        ("eval", sizes.test_speakers, (3, 1, 1, 1)),
    ):
        for number in range(count):
            yield from _sides(split, number, sides_by_session, sizes.side_sentences)


def _sides(split: str, number: int, by_session: tuple[int, ...], sentences: int) -> Iterator[Take]:
    """Of five men or women, two are bilingual, two nonnative, and one of those is both."""
    is_bilingual, is_nonnative = number // 2 % 5 in (0, 1), number // 2 % 5 in (0, 3)
    other_language = TARGET_LANGUAGES[number % len(TARGET_LANGUAGES)]
    speaker = _speaker(split, number, other_language if is_nonnative else "en")
    turn = number
    for index, sides in enumerate(by_session):
        session = f"{speaker.id}-{index + 1}"
        language = other_language if is_bilingual and index >= 2 else "en"
        for side in range(sides):
            channel = CHANNELS[turn % len(CHANNELS)]
            # Training speakers go through every channel; later sessions of others may repeat one.
            turn += 1 if split == "train" or sides > 1 else int(seeded(session, "line").integers(3))
            labels = {"session": session, "channel": channel, "split": split, "language": language}
            labels["nativeness"] = "nonnative" if is_nonnative else "native"
            key = f"{session}-{side + 1}"
            yield Take(key, speaker, session, sentences, labels, language, channel)


def nativeness(sizes: DemoSizes) -> Iterator[Take]:
    for population, languages in POPULATIONS.items():
        for number in range(sizes.nativeness_speakers):
            for group, l1 in (("native", "en"), ("nonnative", languages[number % len(languages)])):
                speaker = _speaker(f"{population}-{group}", number, l1)
                labels = {"nativeness": group, "l1": l1, "population": population}
                yield Take(speaker.id, speaker, speaker.id, sizes.nativeness_sentences, labels)


def proficiency(sizes: DemoSizes) -> Iterator[Take]:
    for level, accents in ACCENT_BY_PROFICIENCY.items():
        for number in range(sizes.proficiency_speakers):
            speaker = _speaker(level, number, "ja", accents)
            yield from _clips(speaker, sizes.clips, "en", {"proficiency": level})


def languages(sizes: DemoSizes) -> Iterator[Take]:
    for role, codes, count in (
        ("target", TARGET_LANGUAGES, sizes.language_speakers),
        ("recognizer", RECOGNIZER_LANGUAGES, sizes.recognizer_speakers),
    ):
        for language in codes:
            for number in range(count):
                labels = {"language": language, "role": role}
                yield from _clips(_speaker(language, number), sizes.clips, language, labels)


def _clips(speaker: Speaker, count: int, language: str, labels: dict[str, str]) -> Iterator[Take]:
    for clip in range(count):
        yield Take(f"{speaker.id}-{clip + 1}", speaker, speaker.id, 1, labels, language)


def _speaker(
    group: str, number: int, l1: str = "en", accents: tuple[float, float] = (0.3, 1.0)
) -> Speaker:
    name = f"{group}{number + 1:03}"
    accent = 0.0 if l1 == "en" else seeded(name, "accent").uniform(*accents)
    return Speaker(name, "fm"[number % 2], l1, accent)
