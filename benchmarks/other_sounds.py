"""How often a pack takes strangers for one speaker when they share a sound that is not speech.

Prints the share of such pairs above 0, with each sound added to both sides, and the share of pairs
of recordings without speech.
"""

from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from voxcue import Pack
from voxcue.arrays import Array
from voxcue.audio.loading import load_audio
from voxcue.audio.recording import Recording
from voxcue.corpus.intake import read_data
from voxcue.evaluation.intervals import accuracy_interval
from voxcue.verification.plan import Plan

RATE = 16000


def tone(seconds: float, *hertz: float) -> Array:
    time = np.arange(round(seconds * RATE)) / RATE
    return np.mean([0.3 * np.sin(2 * np.pi * each * time) for each in hertz], axis=0)


def additions(music: Sequence[Array]) -> dict[str, Callable[[Array], Array]]:
    random, ring = np.random.default_rng(0), np.pad(tone(2, 440, 480), (0, 4 * RATE))
    first, last = (piece / piece.std() for piece in music)

    def pause(speech: Array) -> Array:
        return random.normal(0, speech.std() / 10, 15 * RATE)

    return {
        "nothing": lambda x: x,
        "beep": lambda x: np.r_[tone(0.5, 1000), x],
        "ring tone": lambda x: np.r_[ring, ring, x],
        "music": lambda x: np.r_[first * x.std(), x, last * x.std()],
        "noisy pauses": lambda x: np.r_[pause(x), x, pause(x)],
    }


def share_above_zero(
    pack: Pack, system: str, sounds: Sequence[Array], one: Array, other: Array
) -> str:
    recordings = [Recording(f"r{n}", samples=(RATE, x.astype("f"))) for n, x in enumerate(sounds)]
    ids = [recording.id for recording in recordings]
    ratios, _ = pack.score_all(recordings, Plan([(key,) for key in ids], ids, one, other), [system])
    share, low, high = accuracy_interval(ratios[system] > 0, one)
    return f"{share:.1f}% [{low:.1f}, {high:.1f}] of {len(one)}"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--speech", type=Path, required=True, help="of speakers new to the pack")
    parser.add_argument("--noise", type=Path, required=True, help="a table with a column `kind`")
    parser.add_argument("--system", default="fused")
    parser.add_argument("--per-speaker", type=int, default=2)
    args = parser.parse_args()
    pack, noise = Pack.load(args.model), read_data(args.noise)

    by_speaker: dict[str, list[Recording]] = {}
    for recording in read_data(args.speech):
        by_speaker.setdefault(recording.speaker, []).append(recording)
    chosen = [r for own in by_speaker.values() for r in own[: args.per_speaker]]
    speech, speakers = [load_audio(r, RATE) for r in chosen], np.array([r.speaker for r in chosen])
    strangers = np.nonzero(np.triu(speakers[:, None] != speakers))
    music = [r for r in noise if r.labels["kind"] == "music"]
    for name, add in additions([load_audio(music[n], RATE) for n in (0, -1)]).items():
        share = share_above_zero(pack, args.system, [*map(add, speech)], *strangers)
        print(f"strangers with {name}: {share}", flush=True)

    kinds = np.array([r.labels["kind"] for r in noise])
    alike = np.nonzero(np.triu(kinds[:, None] == kinds, 1))
    sounds = [load_audio(r, RATE) for r in noise]
    print(f"sounds of one kind: {share_above_zero(pack, args.system, sounds, *alike)}")


if __name__ == "__main__":
    main()
