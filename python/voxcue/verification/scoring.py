"""The steps that score trial lists and normalise the scores, as job arrays.

Each system and set gets a folder with a score file for each list. Beside a raw LIST.scores lies
LIST.reversed.scores, for its trials with their sides swapped. Both sides' scores on the cohort
stay in blocks/, where the jobs wrote them.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from voxcue.arrays import Array, load_arrays, save_arrays
from voxcue.corpus.trials import Trials
from voxcue.engine.stamps import fingerprint
from voxcue.engine.workspace import Output, Workspace
from voxcue.errors import VoxcueError
from voxcue.verification.kaldi_files import CompensatedVectors, read_lists, write_lists
from voxcue.verification.plan import Plan
from voxcue.verification.scorer import Scorer, mean_of_ways, one_against_one
from voxcue.verification.sides import model_genders
from voxcue.verification.trial_sets import TrialSet

REVERSED = ".reversed"
ON_COHORT, BLOCK_SCORES = "cohort", "scores"


def score(
    workspace: Workspace,
    scorers: Sequence[Scorer],
    sets: Sequence[TrialSet],
    vectors: Path,
    out: Path,
) -> None:
    """Jobs score blocks of models, and blocks of tests on the cohort. Then scores are joined."""
    blocks, joined = [], []
    for each in sets:
        for scorer, directed, genders in _directed(scorers, each):
            system, home = scorer.system, out / scorer.system.name / each.name
            rows, parts = CompensatedVectors.of(vectors, system.name, each.name), []
            made_from = fingerprint([scorer.folder, rows.inputs, each.inputs, system.symmetric])
            for number, (trials, models, plan) in enumerate(directed.blocks()):
                folder = _block(home, "models", number)
                make = partial(_score_models, scorer, plan, genders[models], rows)
                blocks.append(Output(folder, [made_from, genders[models], plan.groups], make))
                parts.append((folder, trials))
            for number, keys in enumerate(directed.test_blocks()):
                make = partial(_score_tests, scorer, keys, rows)
                blocks.append(Output(_block(home, "tests", number), [made_from, keys], make))
            make = partial(_join, parts, each.trials, each.plan)
            joined.append(Output(home, [made_from, parts], make))
    workspace.once_each("score", blocks)  # most of it is LIBSVM's work, so no GPU is asked for
    workspace.once_each("write_scores", joined)


def normalise(
    workspace: Workspace, scorers: Sequence[Scorer], sets: Sequence[TrialSet], raw: Path, out: Path
) -> None:
    outputs = []
    for each in sets:
        for scorer, directed, genders in _directed(scorers, each):
            system = scorer.system
            scored = raw / system.name / each.name
            blocks = sorted(scored.parent.glob(f"blocks/{each.name}.*"))
            inputs = [scored, blocks, scorer.folder, repr(system.normalisation), system.symmetric]
            inputs += [each.inputs, each.plan.groups, genders]
            make = partial(_normalise, scorer, each.trials, each.plan, directed, genders, scored)
            outputs.append(Output(out / system.name / each.name, inputs, make))
    workspace.once_each("normalise", outputs)


def _directed(
    scorers: Sequence[Scorer], tested: TrialSet
) -> Iterator[tuple[Scorer, Plan, list[str]]]:
    """Each with its plan and that plan's genders, which most systems share."""
    known: dict[bool, tuple[Plan, list[str]]] = {}
    for scorer in scorers:
        if scorer.system.symmetric not in known:
            plan = scorer.directed(tested.plan)
            known[scorer.system.symmetric] = plan, model_genders(plan, tested.sides)
        yield scorer, *known[scorer.system.symmetric]


def _block(scored: Path, kind: str, number: int) -> Path:
    return scored.parent / "blocks" / f"{scored.name}.{kind}.{number}"


def _score_models(
    scorer: Scorer, plan: Plan, genders: Sequence[str], vectors: CompensatedVectors, folder: Path
) -> None:
    raw = scorer.raw(plan, genders, vectors)
    save_arrays(folder, {BLOCK_SCORES: raw.trials})
    save_arrays(folder / ON_COHORT, raw.on_cohort)


def _score_tests(
    scorer: Scorer, keys: Sequence[str], vectors: CompensatedVectors, folder: Path
) -> None:
    save_arrays(folder / ON_COHORT, scorer.by_cohort(keys, vectors))


def _join(
    blocks: Sequence[tuple[Path, Array]], lists: Mapping[str, Trials], plan: Plan, folder: Path
) -> None:
    scores = np.empty(sum(len(trials) for _, trials in blocks), np.float32)
    for block, trials in blocks:
        scores[trials] = load_arrays(block)[BLOCK_SCORES]
    forth, back = np.split(scores, [len(plan)])
    write_lists(folder, lists, forth)
    if len(back):
        spread = np.full(len(plan), np.nan, np.float32)
        spread[one_against_one(plan)] = back
        write_lists(folder, lists, spread, REVERSED)


def _normalise(
    scorer: Scorer,
    lists: Mapping[str, Trials],
    plan: Plan,
    directed: Plan,
    genders: Sequence[str],
    raw: Path,
    folder: Path,
) -> None:
    scores, normaliser = read_lists(raw, lists), scorer.normaliser(genders)
    if len(directed) > len(plan):
        scores = np.append(scores, read_lists(raw, lists, REVERSED)[one_against_one(plan)])

    def on_cohort(kind: str, number: int) -> dict[str, Array]:
        found = load_arrays(_block(raw, kind, number) / ON_COHORT)
        if normaliser.parts and not found:
            raise VoxcueError(f"{raw} has no scores on the cohort: run score_trials.sh again")
        return found

    models = [
        normaliser.of_models(on_cohort("models", number), genders[own])
        for number, own in enumerate(directed.model_blocks())
    ]
    tests = [
        normaliser.of_tests(on_cohort("tests", n)) for n, _ in enumerate(directed.test_blocks())
    ]
    normalised = normaliser.apply(scores, directed, genders, models, tests)
    write_lists(folder, lists, mean_of_ways(normalised, plan))
