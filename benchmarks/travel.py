"""Calibrate without one kind of speech, and measure on it. WORK is a run of conf/builtin.conf.

python benchmarks/travel.py WORK
"""

import os
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

import numpy as np

from voxcue.combination.caution import Caution
from voxcue.combination.fusion import DEFAULT, Fusion
from voxcue.combination.trials import ScoredTrials
from voxcue.engine.recipe_settings import RecipeSettings
from voxcue.engine.workspace import Workspace
from voxcue.evaluation.intervals import detection_intervals
from voxcue.steps.combine import scored_trials
from voxcue.verification import work
from voxcue.verification.fusion_training import train_combinations

KINDS = ("books", "home", "children", "learners")
SYSTEMS = ["embedding", "gmm"]


def figures(fusion: Fusion, trials: ScoredTrials, systems: list[str]) -> dict[str, str]:
    raw = {system: trials.scores[system] for system in systems}
    ratios = np.nan_to_num(fusion.ratios(raw, trials.categories, [DEFAULT])[DEFAULT])
    found = detection_intervals(ratios, trials.is_target, *trials.speakers.T)
    return {metric: "{:.2f} [{:.2f}, {:.2f}]".format(*found[metric]) for metric in ("eer", "cllr")}


def with_default_caution(settings: RecipeSettings) -> RecipeSettings:
    covered = settings.verification.covered
    systems = {name: replace(own, covered=covered) for name, own in settings.system.items()}
    return replace(settings, system=systems)


def without_side_information(settings: RecipeSettings) -> RecipeSettings:
    table = replace(settings.combination[DEFAULT], side_information=())
    return replace(settings, combination={DEFAULT: table})


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    os.chdir(parser.parse_args().work)
    workspace, (dev, *_) = Workspace(), work.tested_sets()
    settings = workspace.settings
    trials = scored_trials(dev, SYSTEMS, work.NORMALISED, dev, settings)
    lists = dev.by_list(np.arange(len(trials)))

    def trained(kinds: set[str], settings: RecipeSettings) -> Fusion:
        stems = tuple(f"dev-{kind}" for kind in kinds)
        rows = np.concatenate([own for stem, own in lists.items() if stem.startswith(stems)])
        return train_combinations(settings, trials[rows], workspace.jobs)[0]

    on_books = trained({"books"}, with_default_caution(settings))
    plain = replace(trained({"books"}, without_side_information(settings)), caution=Caution())
    print("list", "calibrated on", "systems", "eer", "cllr", sep="\t")
    for kind in KINDS:
        fusions = {"other kinds": trained(set(KINDS) - {kind}, settings)}
        if kind != "books":
            fusions |= {"books": on_books, "books, by scores alone": plain}
        for stem in (stem for stem in lists if stem.startswith(f"dev-{kind}")):
            for name, fusion in fusions.items():
                for systems in (SYSTEMS, ["gmm"]):
                    found = figures(fusion, trials[lists[stem]], systems)
                    print(stem, name, "+".join(systems), *found.values(), sep="\t", flush=True)


if __name__ == "__main__":
    main()
