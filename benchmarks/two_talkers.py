"""Calls of 20 s against 10 s enrolments, and how often one talker is taken for two.

python benchmarks/two_talkers.py CORPORA PACK [--split dev]
"""

import time
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from summed_calls import KINDS, RATE, Call, summed_calls

from voxcue import Pack
from voxcue.arrays import Array
from voxcue.audio.frames import FRAMES_PER_SECOND
from voxcue.audio.loading import load_audio
from voxcue.audio.recording import Recording
from voxcue.corpus.intake import read_data
from voxcue.evaluation.intervals import detection_intervals
from voxcue.verification.plan import Plan
from voxcue.verification.sides import Describer
from voxcue.verification.talkers import Talker

PLAIN = {"shares": "even", "channels": "each their own"}
TIMED = 15
"""Recordings of each set, at most."""

Talkers = dict[str, list[Talker]]


def trials(cuts: Sequence[Recording], calls: Sequence[Call]) -> Plan:
    """Of the gender of a talker, and never from a session that is in the call."""
    pairs = [
        (enrol, test)
        for enrol, cut in enumerate(cuts)
        for test, call in enumerate(calls)
        if cut.labels["gender"] in [side.labels["gender"] for side in call.sides]
        and cut.labels["session"] not in [side.labels["session"] for side in call.sides]
    ]
    enrol, test = np.array(pairs).T
    return Plan([(cut.id,) for cut in cuts], [call.recording.id for call in calls], enrol, test)


def scored(
    pack: Pack, system: str, recordings: Sequence[Recording], plan: Plan
) -> tuple[Array, Talkers]:
    talkers: Talkers = {}
    ratios, _ = pack.score_all(recordings, plan, [system], talkers=talkers)
    return np.nan_to_num(ratios[system]), talkers


def confusion(call: Call, talkers: Sequence[Talker]) -> float:
    """The share of the turns' time that goes to the wrong talker, with no collar."""
    found = np.full(len(call.talker), -1)
    for number, talker in enumerate(talkers):
        for start, end in talker.turns:
            found[round(start * FRAMES_PER_SECOND) : round(end * FRAMES_PER_SECOND)] = number
    truth, found = call.talker[found >= 0], found[found >= 0]
    return float(min(np.mean(found != truth), np.mean(found != 1 - truth)))


def report_calls(packs: Sequence[Pack], system: str, rows: Sequence[Recording], each: int) -> None:
    cuts = [r for r in rows if r.end is not None]
    calls = list(summed_calls([r for r in rows if r.end is None], each))
    plan, recordings = trials(cuts, calls), [*cuts, *(call.recording for call in calls)]
    (whole, _), (ratios, talkers) = (scored(pack, system, recordings, plan) for pack in packs)
    speakers = np.array([cut.speaker for cut in cuts])[plan.enrol]
    in_call = np.array([[side.speaker for side in call.sides] for call in calls])[plan.test]
    is_target = (in_call == speakers[:, None]).any(axis=1)
    tested = np.where(is_target, speakers, in_call[:, 0])
    print(f"{len(calls)} calls, {is_target.sum()} targets in {len(plan)} trials")
    print("calls", "eer whole", "eer", "cllr whole", "cllr", "split %", "confused %", sep="\t")
    for kind in [PLAIN, {}, *({what: name} for what in KINDS for name in KINDS[what])]:
        is_chosen = np.array([kind.items() <= call.kind.items() for call in calls])
        own = is_chosen[plan.test]
        figures = [
            detection_intervals(each[own], is_target[own], speakers[own], tested[own])
            for each in (whole, ratios)
        ]
        shown = ["{:.2f} ({:.2f}-{:.2f})".format(*f[m]) for m in ("eer", "cllr") for f in figures]
        found = [(calls[n], talkers[calls[n].recording.id]) for n in np.flatnonzero(is_chosen)]
        shares = np.mean([(len(each) > 1, confusion(call, each)) for call, each in found], axis=0)
        print(kind or "all", *shown, *(100 * shares).round(1), sep="\t", flush=True)


def lone_talkers(corpora: Path, rows: Sequence[Recording]) -> Iterator[tuple[str, list[Recording]]]:
    """Of each other set, those that the thresholds were not chosen on. Clips are joined."""
    yield "cuts", [r for r in rows if r.end is not None]
    yield "sides", [r for r in rows if r.end is None]
    for name, column, step in (
        ("field/children", "speaker", 2),
        ("field/home", "session", 4),
        ("nativeness", "speaker", 10),
    ):
        clips = defaultdict(list)
        for recording in read_data(corpora / name / "recordings.tsv"):
            clips[recording.labels[column]].append(recording)
        joined = {
            key: np.concatenate([load_audio(clip, RATE) for clip in clips[key]])
            for key in sorted(clips)[1::step]
        }
        yield name, [Recording(key, samples=(RATE, own)) for key, own in joined.items()]


def report_lone(packs: Sequence[Pack], system: str, name: str, lone: Sequence[Recording]) -> None:
    front_end = replace(packs[1].matcher(system).front_end, streams=[], describer=Describer())
    found = [own for each in front_end.batches(lone, 1) for own in each.talkers.values()]
    timed, seconds = lone[:: len(lone) // TIMED + 1], []
    for pack in packs:
        start = time.process_time()
        scored(pack, system, timed, Plan.crossed([(timed[0].id,)], [r.id for r in timed]))
        seconds.append(time.process_time() - start)
    split = sum(len(own) > 1 for own in found)
    print(f"{name}: {split} of {len(lone)} split; CPU time {seconds[1] / seconds[0]:.2f} times")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("pack", type=Path)
    parser.add_argument("--split", default="eval")
    parser.add_argument("--system", default="fused")
    parser.add_argument("--each", type=int, default=10, help="calls of each of 16 kinds")
    args = parser.parse_args()
    packs = [Pack.load(args.pack, diarise=diarise) for diarise in (False, True)]
    rows = read_data(args.corpora / "verification/recordings.tsv")
    rows = [r for r in rows if r.labels["split"] == args.split]
    report_calls(packs, args.system, rows, args.each)
    for name, lone in lone_talkers(args.corpora, rows):
        report_lone(packs, args.system, name, lone)


if __name__ == "__main__":
    main()
