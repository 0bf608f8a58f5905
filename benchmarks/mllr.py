"""The batched MLLR estimator against gmm-est-regtree-mllr, both without back-off or prior."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from timing import Row, row, time_function

from voxcue.arrays import Array
from voxcue.engine.pipeline import InMemory
from voxcue.engine.workspace import Workspace
from voxcue.representations.mllr import TOGETHER, Mllr

STREAM = "mllr_broad_phones"
TOLERANCE = 1e-2


def race(work: Path) -> Row:
    workspace = Workspace(work)
    for stream in workspace.settings.upstream([STREAM]):
        workspace.model(stream)
    pipeline, extractor = workspace.pipeline, workspace.settings.extractor(STREAM)
    assert isinstance(extractor, Mllr)
    sides = [r for r in workspace.recordings("dev") if r.end is None][:TOGETHER]
    batch = pipeline.batch(STREAM, sides, InMemory(pipeline, sides).__getitem__)

    def transforms(batched: bool) -> Array:
        estimator = replace(extractor, batched=batched, backoff=0, prior_frames=0)
        return np.array([vector for _, vector in estimator.extract(batch, model)])

    model = pipeline.model_of(STREAM)
    ours, vectors = time_function(lambda: transforms(batched=True))
    theirs, kaldis = time_function(lambda: transforms(batched=False))
    if (difference := np.abs(vectors - kaldis).max()) > TOLERANCE:
        raise RuntimeError(f"the two estimators' transforms differ by {difference}")
    return row("mllr", ours, f"gmm-est-regtree-mllr, {len(sides)} sides", theirs)
