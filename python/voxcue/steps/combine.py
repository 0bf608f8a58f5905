"""Calibrate and combine the systems on dev, write scores, and measure the lists with a key."""

import gc
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np

from voxcue.arrays import load_arrays, save_arrays
from voxcue.combination.fusion import FUSION_FILE, Fusion
from voxcue.combination.trials import ScoredTrials
from voxcue.corpus.scores import read_scores, write_scores
from voxcue.corpus.trials import read_key
from voxcue.engine.recipe_settings import RecipeSettings
from voxcue.errors import VoxcueError
from voxcue.steps.experiment import add_options, open_workspace, systems_in
from voxcue.steps.trained import add_sides, trial_set
from voxcue.verification import work
from voxcue.verification.analysis import Analysis
from voxcue.verification.fusion_training import train_combinations
from voxcue.verification.kaldi_files import read_lists
from voxcue.verification.sides import categorise
from voxcue.verification.trial_sets import TrialSet


def add_arguments(parser: ArgumentParser) -> None:
    add_options(parser)
    add_sides(parser)
    parser.add_argument(
        "--data", nargs="+", type=Path, help="dev first (default: the work folder's)"
    )
    parser.add_argument("--scores", type=Path, default=work.NORMALISED, help="by system and set")
    parser.add_argument("--exp", type=Path, default=work.HOME, help="gets fusion/ and analysis/")
    parser.add_argument("--into", type=Path, default=Path("scores"))


def run(args: Namespace) -> None:
    gc.disable()  # as in verify_vectors
    splits = [trial_set(args, folder) for folder in args.data] if args.data else work.tested_sets()
    if not splits:
        raise VoxcueError("data/trials has no dev lists: run stage 0 first")
    workspace = open_workspace(args, [each.data for each in splits], args.exp / "fusion")
    settings, trained, dev = workspace.settings, args.exp / "fusion", splits[0].name
    systems = (
        systems_in(args, settings, args.scores)
        if args.data
        else work.verification_systems(workspace)
    )
    for path in splits[0].paths.values():
        read_key(path)  # refuses a dev list that nothing can be learnt from
    raw = {
        split.name: scored_trials(split, systems, args.scores, splits[0], settings)
        for split in splits
    }
    made_from = {split.name: [split.inputs, _contents(raw[split.name])] for split in splits}

    def train(folder: Path) -> None:
        fusion, on_dev = train_combinations(settings, raw[dev], workspace.jobs)
        fusion.save(folder / FUSION_FILE)
        save_arrays(folder / "dev", on_dev)

    tables = [repr(settings.combination), [repr(settings.system.get(name)) for name in systems]]
    workspace.once(trained, [made_from[dev], tables], train)
    fusion = Fusion.load(trained / FUSION_FILE)
    scored = {
        name: replace(trials, scores=load_arrays(trained / "dev"))
        if name == dev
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

    workspace.once(args.into, [trained, made_from], write)
    keyed = {stem: own for stem, (_, own) in lists.items() if 0 < own.is_target.mean() < 1}
    analysis = Analysis(fusion, scored[dev], keyed, set(splits[0].trials), workspace.jobs)
    workspace.once(args.exp / "analysis", [trained, made_from], analysis.write)


def scored_trials(
    split: TrialSet, systems: list[str], folder: Path, dev: TrialSet, settings: RecipeSettings
) -> ScoredTrials:
    """With anyone's score files in scores/LIST beside the data, if they cover a dev list."""
    scores = {name: read_lists(folder / name / split.name, split.trials) for name in systems}
    given = dev.data.parent / "scores"
    for name in sorted(
        {path.stem for stem in dev.trials for path in (given / stem).glob("*.scores")}
    ):
        if name in (*settings.system, *settings.combination):
            raise VoxcueError(f"{given}: {name}.scores has a built-in system's name: rename it")
        parts = [
            read_scores(path, trials)
            if (path := given / stem / f"{name}.scores").exists()
            else np.full(len(trials), np.nan)
            for stem, trials in split.trials.items()
        ]
        scores[name] = np.concatenate(parts)
    categories = categorise(split.plan, split.sides, settings.side_information)
    return replace(split.key(), scores=scores, categories=categories)


def _contents(trials: ScoredTrials) -> object:
    return [trials.scores, vars(trials.categories), trials.speakers]
