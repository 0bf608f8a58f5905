"""A synthetic corpus in VoxCeleb's shape: many short utterances per speaker, in videos.

It is for measuring costs, not errors. espeak-ng says a few words in each voice, and an utterance
strings some of them together, at the speed and with the colour and noise of its video.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr

from voxcue.arrays import Array
from voxcue.demo.takes import Speaker, seeded
from voxcue.text import espeak

RATE = 16000
VIDEOS = 4
TRIALS_PER_UTTERANCE = 4
"""As in VoxCeleb1-E. Half of them are targets."""
WORDS = """
    about again answer bridge children church coffee early enough family garden happy house
    journey kitchen letter measure morning mother never noise paper people question river school
    should simple thank there thousand today usual village voice water window without yellow young
""".split()  # noqa: SIM905
OWN_WORDS = 12


class Utterance(NamedTuple):
    id: str
    path: str
    speaker: str
    session: str
    gender: str
    split: str
    text: str


def write_corpus(folder: Path, speakers: int, each: int, held_out: int) -> None:
    """A recording table and its trials. `held_out` speakers are dev, and as many eval."""
    splits = ["dev", "eval"] * held_out + ["train"] * (speakers - 2 * held_out)
    rows = [
        row
        for number, split in enumerate(splits)
        for row in _record(Speaker(f"id{number:05}", "fm"[number // 2 % 2]), split, each, folder)
    ]
    (folder / "trials").mkdir()
    for split in ("dev", "eval"):
        trials = sorted(set(_trials([row for row in rows if row.split == split])))
        (folder / f"trials/{split}-core.trials").write_text("".join(trials))
    lines = ("\t".join(row) + "\n" for row in (Utterance._fields, *rows))
    (folder / "recordings.tsv").write_text("".join(lines))


def _record(speaker: Speaker, split: str, count: int, folder: Path) -> Iterator[Utterance]:
    random = seeded(speaker.id, "utterances")
    words = random.choice(WORDS, OWN_WORDS, replace=False).tolist()
    spoken = [np.trim_zeros(own) for own in espeak.synthesize(words, speaker.voice().file("en"))]
    for video in range(VIDEOS):
        session = f"{speaker.id}/video{video}"
        (folder / session).mkdir(parents=True)
        speed, colour = random.uniform(0.98, 1.02), [1, *random.uniform(-0.3, 0.3, 3)]
        heard = [np.convolve(soxr.resample(x, espeak.RATE * speed, RATE), colour) for x in spoken]
        noise = 10 ** random.uniform(-3, -2)
        for clip in range(video, count, VIDEOS):
            order = random.permutation(OWN_WORDS)
            samples, said = _strung([heard[n] for n in order], int(RATE * random.uniform(1.5, 1.7)))
            samples += noise * random.standard_normal(len(samples))
            name, text = f"{session}/{clip:05}", " ".join(words[n] for n in order[:said])
            soundfile.write(folder / f"{name}.wav", samples, RATE)
            labels = speaker.id, session, speaker.gender, split, text
            yield Utterance(name.replace("/", "-"), f"{name}.wav", *labels)


def _strung(words: list[Array], length: int) -> tuple[Array, int]:
    """As many words as fit, in the middle of `length` samples."""
    said = int(np.searchsorted(np.cumsum([len(word) for word in words]), length))
    speech = np.concatenate(words[:said])
    spare = length - len(speech)
    return np.pad(speech * (0.5 / np.abs(speech).max()), (spare // 2, spare - spare // 2)), said


def _trials(rows: list[Utterance]) -> Iterator[str]:
    random = seeded(rows[0].split, "trials")
    speakers, sessions = np.array([(row.speaker, row.session) for row in rows]).T
    for row in rows:
        is_target = speakers == row.speaker
        pools = {"target": is_target & (sessions != row.session), "nontarget": ~is_target}
        for label, pool in pools.items():
            for other in random.choice(np.flatnonzero(pool), TRIALS_PER_UTTERANCE // 2):
                yield f"{row.id} {rows[other].id} {label}\n"
