"""The steps that score trial lists and normalise the scores, as job arrays.

Each system and set gets a folder with a score file for each list. Beside a raw LIST.scores lie
LIST.reversed.scores, for its trials with their sides swapped, and both sides' scores on the cohort.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from voxcue.arrays import Array
from voxcue.corpus.trials import Trials
from voxcue.engine.workspace import Output, Workspace
from voxcue.kaldi.archives import read_table, read_value, write_entries
from voxcue.kaldi.values import encode
from voxcue.verification.kaldi_files import CompensatedVectors, read_lists, write_lists
from voxcue.verification.plan import Plan
from voxcue.verification.scorer import RawScores, Scorer, mean_of_ways, one_against_one
from voxcue.verification.sides import model_genders
from voxcue.verification.trial_sets import TrialSet

REVERSED = ".reversed"
ON_COHORT, BLOCK_SCORES = "cohort.ark", "scores.vec"


def score(
    workspace: Workspace,
    scorers: Sequence[Scorer],
    sets: Sequence[TrialSet],
    vectors: Path,
    out: Path,
) -> None:
    """Jobs score blocks of models, and then each system's blocks are joined."""
    blocks, joined = [], []
    for each in sets:
        for scorer in scorers:
            system, home = scorer.system, out / scorer.system.name
            rows, parts = CompensatedVectors.of(vectors, system.name, each.name), []
            made_from = [scorer.folder, rows.inputs, each.inputs, system.symmetric]
            for number, (trials, plan) in enumerate(scorer.directed(each.plan).blocks()):
                folder = home / "blocks" / f"{each.name}.{number}"
                genders = model_genders(plan, each.sides)
                make = partial(_score_block, scorer, plan, genders, rows)
                blocks.append(Output(folder, [made_from, genders, plan.groups], make))
                parts.append((folder, trials))
            make = partial(_join, parts, each.trials, each.plan)
            joined.append(Output(home / each.name, [each.inputs, parts], make))
    workspace.once_each("score", blocks, accelerated=True)
    workspace.once_each("write_scores", joined)


def normalise(
    workspace: Workspace, scorers: Sequence[Scorer], sets: Sequence[TrialSet], raw: Path, out: Path
) -> None:
    outputs = []
    for each in sets:
        for scorer in scorers:
            system = scorer.system
            scored = raw / system.name / each.name
            genders = model_genders(scorer.directed(each.plan), each.sides)
            inputs = [scored, scorer.folder, repr(system.normalisation), system.symmetric]
            inputs += [each.inputs, each.plan.groups, genders]
            make = partial(_normalise, scorer, each.trials, each.plan, genders, scored)
            outputs.append(Output(out / system.name / each.name, inputs, make))
    workspace.once_each("normalise", outputs)


def _score_block(
    scorer: Scorer, plan: Plan, genders: Sequence[str], vectors: CompensatedVectors, folder: Path
) -> None:
    raw = scorer.raw(plan, genders, vectors)
    (folder / BLOCK_SCORES).write_bytes(b"".join(encode(raw.trials)))
    write_entries(folder / ON_COHORT, raw.on_cohort.items())


def _join(
    blocks: Sequence[tuple[Path, Array]], lists: Mapping[str, Trials], plan: Plan, folder: Path
) -> None:
    scores = np.empty(sum(len(trials) for _, trials in blocks), np.float32)
    on_cohort: dict[str, Array] = {}
    for block, trials in blocks:
        scores[trials] = read_value(block / BLOCK_SCORES)
        on_cohort |= read_table(block / ON_COHORT)
    write_entries(folder / ON_COHORT, on_cohort.items())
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
    genders: Sequence[str],
    raw: Path,
    folder: Path,
) -> None:
    directed, scores = scorer.directed(plan), read_lists(raw, lists)
    if len(directed) > len(plan):
        scores = np.append(scores, read_lists(raw, lists, REVERSED)[one_against_one(plan)])
    normalised = scorer.normalised(
        directed, genders, RawScores(scores, read_table(raw / ON_COHORT))
    )
    write_lists(folder, lists, mean_of_ways(normalised, plan))
