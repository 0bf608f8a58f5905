"""`voxcue eval` against pandas and llreval, from files of synthetic scores."""

import json
import math
import sys
from pathlib import Path

import numpy as np
from timing import Row, row, time_command

from voxcue.corpus.scores import write_scores
from voxcue.corpus.trials import Trials
from voxcue.prepare.layout import trial_lines

MODELS = 2000

# pandas at its quickest: Arrow's parser, and ids as categories for the join.
PEER = """
import json, sys
import numpy as np, pandas as pd
from llreval.cllr import cllr, min_cllr
from llreval.pav_rocch import PAV, ROCCH

def read(path, last, kind):
    kinds = {"enrol": "category", "test": "category", last: kind}
    return pd.read_csv(path, sep=" ", names=list(kinds), dtype=kinds, engine="pyarrow")

table = read(sys.argv[1], "label", "category").merge(read(sys.argv[2], "score", float))
scores, is_target = table.score.to_numpy(), (table.label == "target").to_numpy()
targets, nontargets = scores[is_target], scores[~is_target]
pav = PAV(scores, is_target.astype(int))
hull, threshold = ROCCH(pav), np.log(9.9)
print(json.dumps({
    "eer": 100 * hull.EER(),
    "min_dcf": 10.9 * hull.Bayes_error_rate(-threshold),
    "act_dcf": np.mean(targets < threshold) + 9.9 * np.mean(nontargets >= threshold),
    "cllr": cllr(targets, nontargets),
    "min_cllr": min_cllr(pav),
}))
"""


def race(work: Path, trials: int = 10_000_000) -> Row:
    key, scores = write_lists(work / "races" / "metrics", trials)
    ours, figures = time_command(["voxcue", "eval", "--json", "--trials", key, scores])
    theirs, expected = time_command([sys.executable, "-c", PEER, key, scores])
    key.unlink()
    scores.unlink()
    for name, value in json.loads(expected).items():
        if not math.isclose(json.loads(figures)[name], value, rel_tol=1e-5):
            raise RuntimeError(f"{name} differs: {figures} against {expected}")
    return row("metrics", ours, "pandas and llreval", theirs)


def write_lists(folder: Path, count: int) -> tuple[Path, Path]:
    """Every model against every test, one in a hundred a target, in one order in both files."""
    random = np.random.default_rng(0)
    test, enrol = np.divmod(np.arange(count), MODELS)
    models = np.array([f"model{n:05}" for n in range(MODELS)], dtype=object)
    tests = np.array([f"segment{n:07}" for n in range(test[-1] + 1)], dtype=object)
    is_target = random.random(count) < 0.01
    trials = Trials(models, tests, enrol, test, is_target)
    write_scores(folder / "scores", trials, random.normal(np.where(is_target, 4.5, -4.5), 3))
    (folder / "key").write_text(trial_lines(trials))
    return folder / "key", folder / "scores"
