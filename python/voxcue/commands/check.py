"""Validate a data directory, a table or a folder of audio, and name every problem."""

import argparse
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from voxcue.audio.recording import Recording
from voxcue.commands.data import DATA_HELP, add_data_options
from voxcue.corpus.checks import audio_problems, label_problems
from voxcue.corpus.intake import inspect_data
from voxcue.corpus.leaks import parts, shared_audio, unnamed_speakers
from voxcue.errors import VoxcueError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help=DATA_HELP)
    add_data_options(parser)
    parser.add_argument("--trials", type=Path, metavar="FILE", help="check its ids against DATA")
    parser.add_argument("--enroll", type=Path, metavar="FILE", help="the models of --trials")
    parser.add_argument("--no-audio", action="store_true", help="do not decode the recordings")


def run(args: argparse.Namespace) -> int:
    recordings, described = inspect_data(
        args.data, args.track, args.speaker_level, args.columns, args.audio
    )
    problems = chain(
        described,
        label_problems(recordings),
        unnamed_speakers(recordings),
        shared_audio(parts(recordings)),
        _trial_problems(args.trials, args.enroll, recordings) if args.trials else (),
        *(() if args.no_audio else map(audio_problems, recordings)),
    )
    count = 0
    for problem in problems:
        print(problem, flush=True)
        count += 1
    speakers = len({recording.speaker for recording in recordings})
    verdict = {0: "no problems", 1: "1 problem"}.get(count, f"{count} problems")
    print(f"{args.data}: {len(recordings)} recordings of {speakers} speakers, {verdict}")
    return int(count > 0)


def _trial_problems(path: Path, enroll: Path | None, data: Sequence[Recording]) -> Iterator[str]:
    from voxcue.corpus.trials import read_enrolments, read_trials, resolve_enrolments

    try:
        enrolments = read_enrolments(enroll) if enroll else None
        resolve_enrolments(read_trials(path), data, enrolments, path)
    except VoxcueError as error:
        yield str(error)
