"""Measure the word error rate on eval, by channel, for the chosen words and for Kaldi's decoder."""

import random
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from voxcue.audio.recording import Recording
from voxcue.corpus.intake import write_data
from voxcue.corpus.lines import read_keyed, refuse
from voxcue.engine.settings import stream_of
from voxcue.engine.stamps import mend
from voxcue.engine.workspace import Workspace
from voxcue.evaluation.intervals import Estimate, accuracy_interval
from voxcue.evaluation.results import Result, write_results
from voxcue.files import check_folder
from voxcue.text.spelling import spoken_words

DECODER, SAMPLE = "kaldi_words", "eval_sample"
REFERENCE = Path("data/reference/eval.txt")
Texts = Mapping[str, str]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("out", type=Path, help="the folder to write results.tsv in")


def run(args: Namespace) -> None:
    work = Workspace()
    settings = work.settings
    used = settings.upstream(s for name in settings.systems for s in settings.representations(name))
    if not ("words" in used and work.can_make(["words"]) and REFERENCE.exists()):
        return
    mend(args.out)
    check_folder(args.out)  # before any decoding
    problems: list[str] = []
    references = read_keyed(REFERENCE, problems)
    refuse(problems)
    sides = [r for r in work.recordings("eval") if spoken_words(references.get(r.id, ""))]
    source = str(settings.stream["words"]["source"])
    chosen = work.values(source, "eval")
    trials = [("eval", stream_of(source), sides, chosen)]
    count = min(len(sides), settings.asr.compared_sides)
    if source != DECODER and count and work.can_make([DECODER]):
        sample = random.Random(0).sample(sides, count)
        write_data(Path("data", SAMPLE), sample)
        trials += [
            ("eval-sample", stream_of(source), sample, chosen),
            ("eval-sample", DECODER, sample, work.values(DECODER, SAMPLE)),
        ]
    work.once(args.out, [references, trials], partial(_write, references, trials))


def word_error_rate(sides: Sequence[Recording], references: Texts, hypotheses: Texts) -> Estimate:
    """In percent. A side without a hypothesis has all its words wrong."""
    said = [spoken_words(references[side.id]) for side in sides]
    heard = [spoken_words(hypotheses.get(side.id, "")) for side in sides]
    errors = np.array([*map(Levenshtein.distance, said, heard, strict=True)])
    lengths = [*map(len, said)]
    # Spread over a side's words, its errors average to the rate.
    per_word = np.repeat(errors / lengths, lengths)
    return accuracy_interval(per_word, np.repeat([side.speaker for side in sides], lengths))


def _write(
    references: Texts, trials: Sequence[tuple[str, str, list[Recording], Texts]], folder: Path
) -> None:
    results = [
        Result("asr", subset, system, "wer", *word_error_rate(own, references, hypotheses))
        for name, system, sides, hypotheses in trials
        for subset, own in _by_channel(name, sides)
        if own
    ]
    write_results(folder / "results.tsv", results)


def _by_channel(name: str, sides: list[Recording]) -> Iterator[tuple[str, list[Recording]]]:
    yield name, sides
    for channel in sorted({side.labels.get("channel", "") for side in sides} - {""}):
        yield f"{name}-{channel}", [side for side in sides if side.labels.get("channel") == channel]
