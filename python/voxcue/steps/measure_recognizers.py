"""Measure a bank on its held-out speakers: phone error rates, sizes and real-time factors.

Reads DIR/final, and writes DIR/measured/results.tsv. Times are CPU times. A language's is that of
its decoder alone; that of `all` covers the way from the audio files to every phone string.
"""

import os
import time
from argparse import Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from voxcue.arrays import Array
from voxcue.audio.loading import duration
from voxcue.audio.recording import Recording
from voxcue.engine.pipeline import InMemory, Pipeline
from voxcue.engine.workspace import Workspace
from voxcue.evaluation.results import Result, write_results
from voxcue.models.phone_loops import best_paths
from voxcue.steps.pool_languages import add_arguments as add_arguments
from voxcue.steps.pool_languages import bank_settings, set_of
from voxcue.streams.multilingual import Bank
from voxcue.text.phonetic import phones_of

Figures = dict[str, float]


def run(args: Namespace) -> None:
    workspace, folder = Workspace(), args.dir / "final"
    settings = bank_settings(workspace, args.bank)
    clips = [r for r in workspace.recordings(set_of(args.bank)) if r.labels["use"] == "test"]

    def measure(out: Path) -> None:
        call = (workspace.pipeline, settings.frames, folder, clips)
        (by_language,) = workspace.jobs.map("measure_recognizers", _measure_bank, [call])
        results = [
            Result("recognizers", language, args.bank, metric, value)
            for language, figures in by_language.items()
            for metric, value in figures.items()
        ]
        write_results(out / "results.tsv", results)

    workspace.once(args.dir / "measured", [folder, clips], measure)


def _measure_bank(
    pipeline: Pipeline, stream: str, folder: Path, clips: Sequence[Recording]
) -> dict[str, Figures]:
    bank, began = Bank.load(folder), _cpu_seconds()
    frames = bank.project(InMemory(pipeline, clips)[stream])
    for rows in frames.values():
        best_paths(list(bank.loops.values()), rows, bank.penalty)
    spent = _cpu_seconds() - began

    measured = {}
    for language in bank.loops:
        if own := [r for r in clips if r.labels["language"] == language and r.id in frames]:
            measured[language] = _measure(bank, language, own, frames)
    if measured:
        measured["all"] = {
            "recognizers": len(bank.loops),
            "per": float(np.mean([figures["per"] for figures in measured.values()])),
            "rtf": spent / sum(map(duration, clips)),
        }
    return measured


def _measure(
    bank: Bank, language: str, clips: Sequence[Recording], frames: Mapping[str, Array]
) -> Figures:
    loop, names, began = bank.loops[language], bank.phones[language], _cpu_seconds()
    paths = [best_paths([loop], frames[r.id], bank.penalty)[0] for r in clips]
    spent = _cpu_seconds() - began
    heard = [names[path[path > 0]].tolist() for path in paths]
    said = [phones_of(r.labels["text"]) for r in clips]
    return {
        "per": 100 * sum(map(Levenshtein.distance, said, heard, strict=True)) / sum(map(len, said)),
        "phones": len(names) - 1,
        "gaussians": loop.gaussians_per_state,
        "rtf": spent / sum(map(duration, clips)),
    }


def _cpu_seconds() -> float:
    """Of this process, and of the Kaldi programs that it has run."""
    used = os.times()
    return time.process_time() + used.children_user + used.children_system
