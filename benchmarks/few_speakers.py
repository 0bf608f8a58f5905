"""Run conf/folder.conf on a few real speakers, and measure `fused` on others. Fails at Cllr 1.

python benchmarks/few_speakers.py CORPORA WORK
"""

import random
import subprocess
from argparse import ArgumentParser
from collections import defaultdict
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from voxcue import Pack
from voxcue.audio.recording import Recording
from voxcue.corpus.intake import read_data, write_data
from voxcue.corpus.trials import resolve_enrolments
from voxcue.evaluation.metrics import measure
from voxcue.prepare.splits import make_trials
from voxcue.verification.plan import Plan

ROOT = Path(__file__).resolve().parents[1]
CORPORA = ("field/home", "field/children", "verification")
SIZES = (6, 10, 12, 20, 40)
TABLES = ("labelled", "bare", "one-session")
"""With gender and session; with speakers alone; and the same with one session of each speaker."""
OTHERS, CLIPS, SECONDS = 15, 5, 10


def draw(corpus: Path, size: int, table: str, seed: int) -> tuple[list[Recording], list[Recording]]:
    """The user's recordings, and those of other speakers, from several sessions where there are."""
    chance, by_speaker = random.Random(f"{size} {table} {seed}"), defaultdict(list)
    for r in read_data(corpus / "recordings.tsv"):
        if r.end is None:
            clip = replace(r, end=SECONDS, seconds=SECONDS) if (r.seconds or 0) > SECONDS else r
            by_speaker[r.speaker].append(clip)
    speakers = [chance.sample(own, len(own)) for own in by_speaker.values() if len(own) > 2]
    chance.shuffle(speakers)
    others = sorted(speakers[size:], key=lambda own: len(set(map(_session, own))) == 1)[:OTHERS]
    columns = ("speaker", "gender", "session") if table == "labelled" else ("speaker",)
    given = []
    for own in speakers[:size]:
        kept = [r for r in own if table != "one-session" or _session(r) == _session(own[0])]
        given += [
            replace(r, labels={name: r.labels[name] for name in columns if name in r.labels})
            for r in kept[:CLIPS]
        ]
    return given, [r for own in others for r in own[:CLIPS]]


def trial(given: list[Recording], others: list[Recording], work: Path) -> dict[str, float]:
    write_data(work / "corpus", given)
    options = ("--conf", ROOT / "conf/folder.conf", "--corpus", work / "corpus", "--nj", "1")
    with (work / "log").open("w") as log:
        command = [ROOT / "run.sh", *options, "--work", work / "work"]
        subprocess.run([*map(str, command)], stdout=log, stderr=log, check=True)
    trials = make_trials(others, "the other speakers")
    plan = Plan.of(trials, resolve_enrolments(trials, others))
    ratios = np.nan_to_num(Pack.load(work / "work/model").score_all(others, plan)[0]["fused"])
    return measure(ratios, np.asarray(trials.is_target)) | {"largest": np.abs(ratios).max()}


def _session(recording: Recording) -> str:
    return recording.labels.get("session", "")


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    parser.add_argument("--draws", type=int, default=1, help="of each size from each corpus")
    args = parser.parse_args()
    worst = 0.0
    print("corpus", "speakers", "table", "eer", "cllr", "largest", sep="\t")
    for seed, size, (place, corpus) in product(range(args.draws), args.sizes, enumerate(CORPORA)):
        table = TABLES[(seed + size // 2 + place) % len(TABLES)]
        work = args.work / f"{Path(corpus).name}-{size}-{seed}"
        figures = trial(*draw(args.corpora / corpus, size, table, seed), work)
        shown = (f"{figures[name]:.3f}" for name in ("eer", "cllr", "largest"))
        print(corpus, size, table, *shown, sep="\t", flush=True)
        worst = max(worst, figures["cllr"])
    return int(worst >= 1)


if __name__ == "__main__":
    raise SystemExit(main())
