"""Calibrate and combine the systems on dev, write scores/, and measure the lists with a key."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np

from voxcue.arrays import load_arrays, save_arrays
from voxcue.combination.fusion import FUSION_FILE, Fusion
from voxcue.combination.trials import ScoredTrials
from voxcue.corpus.scores import read_scores, write_scores
from voxcue.corpus.trials import read_key
from voxcue.engine import stamps
from voxcue.engine.workspace import Workspace
from voxcue.errors import VoxcueError
from voxcue.verification.analysis import Analysis
from voxcue.verification.fusion_training import train_combinations
from voxcue.verification.sides import categorise
from voxcue.verification.training import (
    ANALYSIS,
    FUSION,
    SPLITS,
    TrialSet,
    train_systems,
    verification_systems,
)

GIVEN_SCORES = Path("data/scores")


def add_arguments(parser: ArgumentParser) -> None:
    pass


def run(args: Namespace) -> None:
    workspace = Workspace()
    settings, systems = workspace.settings, verification_systems(workspace)
    if not systems:
        for folder in (FUSION, ANALYSIS, Path("scores")):
            stamps.discard(folder)
        return
    train_systems(workspace, systems)
    splits = [split for name in SPLITS if (split := TrialSet(workspace, name)).paths]
    for path in splits[0].paths:
        read_key(path)  # refuses a dev list that nothing can be learnt from
    raw = {split.name: _raw_scores(split, systems) for split in splits}
    made_from = {split.name: [split.inputs, _contents(raw[split.name])] for split in splits}

    def train(folder: Path) -> None:
        fusion, on_dev = train_combinations(settings, raw["dev"], workspace.jobs)
        fusion.save(folder / FUSION_FILE)
        save_arrays(folder / "dev", on_dev)

    tables = [repr(settings.combination), [repr(settings.system[name]) for name in systems]]
    workspace.once(FUSION, [made_from["dev"], tables], train)
    fusion = Fusion.load(FUSION / FUSION_FILE)
    scored = {
        name: replace(trials, scores=load_arrays(FUSION / "dev"))
        if name == "dev"
        else replace(
            trials, scores=fusion.unbounded(trials.scores, trials.categories, fusion.names)
        )
        for name, trials in raw.items()
    }
    lists = {
        stem: (split.trials[stem], scored[split.name][rows])
        for split in splits
        for stem, rows in split.by_list(np.arange(len(split.plan))).items()
    }

    def write(folder: Path) -> None:
        for stem, (trials, own) in lists.items():
            for name in fusion.names:
                write_scores(
                    folder / stem / f"{name}.scores",
                    trials,
                    np.nan_to_num(fusion.bounded(name, own.scores[name])),
                )

    workspace.once(Path("scores"), [FUSION, made_from], write)
    keyed = {stem: own for stem, (_, own) in lists.items() if 0 < own.is_target.mean() < 1}
    analysis = Analysis(fusion, scored["dev"], keyed, workspace.jobs)
    workspace.once(ANALYSIS, [FUSION, made_from], analysis.write)


def _raw_scores(split: TrialSet, systems: list[str]) -> ScoredTrials:
    scores = split.raw_scores(systems)
    for name in sorted({path.stem for path in GIVEN_SCORES.glob("dev-*/*.scores")}):
        if name in (*split.workspace.settings.system, *split.workspace.settings.combination):
            raise VoxcueError(
                f"{GIVEN_SCORES}: {name}.scores has a built-in system's name: rename it"
            )
        parts = [
            read_scores(path, trials)
            if (path := GIVEN_SCORES / stem / f"{name}.scores").exists()
            else np.full(len(trials), np.nan)
            for stem, trials in split.trials.items()
        ]
        scores[name] = np.concatenate(parts)
    categories = categorise(split.plan, split.sides(), split.workspace.settings.side_information)
    return replace(split.key(), scores=scores, categories=categories)


def _contents(trials: ScoredTrials) -> object:
    return [trials.scores, trials.categories.cells, trials.categories.cell, trials.speakers]
