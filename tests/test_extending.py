"""A user's own parts and corpus script, in their own folder, on a grid that passes on only PATH."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from voxcue.evaluation.results import read_results
from voxcue.root import recipe_root

MORE = {
    "parts/vectors.py": "def centred(values, mean):\n    return [v - mean for v in values]\n",
    "parts/products.py": """
from dataclasses import dataclass
import numpy as np
from vectors import centred
from voxcue.backends.base import Verifier

@dataclass(frozen=True)
class Products(Verifier):
    gain: float = 1

    def train(self, values, recordings):
        return {"mean": np.mean(values, axis=0)}

    def prepare(self, model, values):
        return np.array(centred(values, model["mean"])) * self.gain

    def enrol(self, model, prepared, groups):
        return np.array([prepared[list(group)].mean(axis=0) for group in groups])
""",
    "test.conf": """
include = "my.conf"
prepare = "corpus.sh"
corpus.folder = "synthetic"
[system.products]
like = "correlations"
verify = {backend = "parts/products.py:Products", gain = 2}
""",
    "corpus.sh": """#!/bin/sh -e
voxcue step make-demo "$(voxcue step setting corpus.folder)"
voxcue step prepare-corpus benchmark synthetic data
""",
    "grid.sh": """#!/bin/sh
exec env -i PATH="$PATH" bash -c '. ./path.sh && exec run_local.sh "$@"' - "$@"
""",
}


def voxcue(folder, *words):
    command = [sys.executable, "-P", "-m", "voxcue", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def run_recipe(folder):
    grid = ("--cmd", f"'{folder}/grid.sh'", "--nj", "1")
    done = voxcue(folder, "run", "--conf", "test.conf", "--systems", "correlations products", *grid)
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own parts")
    manual = (recipe_root() / "docs/extending.md").read_text()
    listings = dict(re.findall(r"`([\w/.]+)`:\n\n```\w+\n(.*?)```", manual, re.DOTALL))
    assert list(listings) == ["correlations.py", "my.conf"]
    (folder / "parts").mkdir()
    for name, text in (listings | MORE).items():
        (folder / name).write_text(text)
        (folder / name).chmod(0o755)
    shutil.copy(recipe_root() / "tests/faults/short.conf", folder / "folder.conf")
    run_recipe(folder)
    return folder


def test_the_manuals_system_and_an_own_back_end_run_in_jobs(folder):
    figures = {row[1:4]: row.value for row in read_results(folder / "work/results.tsv")}
    assert figures["eval-core", "correlations", "eer"] < 45
    assert figures["eval-core", "products", "eer"] < 45


def test_an_edit_to_an_own_part_redoes_its_system_alone(folder):
    def trained():
        paths = folder.glob("work/exp/verification/systems/*/any")
        return {path.parent.name: path.stat().st_mtime_ns for path in paths}

    before = trained()
    (folder / "parts/vectors.py").write_text(MORE["parts/vectors.py"].replace("v - ", "v - 1 * "))
    run_recipe(folder)
    assert {name for name, time in trained().items() if time != before[name]} == {"products"}


def test_its_pack_runs_their_code_only_from_a_folder_that_the_user_names(folder, tmp_path):
    enrol, test, score = (folder / "work/scores/eval-core/fused.scores").read_text().split()[:3]
    audio = [next(folder.glob(f"work/synthetic/verification/**/{k}.*")) for k in (enrol, test)]
    compare = ("compare", "--model", folder / "work/model", *audio, "--json")
    said = voxcue(folder, *compare).stderr
    assert "correlations.py, products.py" in said and "--parts DIR" in said
    assert "needs products.py" in voxcue(folder, *compare, "--parts", ".").stderr

    for path in (folder / "correlations.py", *folder.glob("parts/*.py")):
        shutil.copy(path, tmp_path)
    shown = json.loads(voxcue(folder, *compare, "--parts", tmp_path).stdout)
    assert shown["log_likelihood_ratio"] == pytest.approx(float(score), abs=0.01)

    changed = MORE["parts/products.py"].replace("gain", "gains")
    (tmp_path / "products.py").write_text(changed)
    assert 'did you mean "gains"?' in voxcue(folder, *compare, "--parts", tmp_path).stderr


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("part.py", "class Products", "class Product", 'did you mean "Product"?'),
        ("part.py", "from vectors", "from absent", "cannot be imported: No module named 'absent'"),
        ("part.py", "@dataclass(frozen=True)", "", "put @dataclass(frozen=True) before"),
        ("part.py", "(Verifier)", "", "no subclass of Verifier"),
        ("statistics.py", "", "", "already has another module 'statistics': rename"),
        ("my-part.py", "", "", "a name that Python can import"),
    ],
)
def test_a_faulty_part_is_refused_before_any_work(tmp_path, file, old, new, message):
    (tmp_path / "vectors.py").write_text(MORE["parts/vectors.py"])
    (tmp_path / file).write_text(MORE["parts/products.py"].replace(old, new))
    line = f'system.gmm.verify.backend = "{file}:Products"'
    (tmp_path / "my.conf").write_text(f'include = "folder.conf"\n{line}')
    said = voxcue(tmp_path, "step", "configure", "--conf", "my.conf").stderr
    assert f"my.conf: {line}: " in said and message in said
