"""A pack that was trained with embeddings scores with them or without."""

import subprocess

import numpy as np
import pytest

from voxcue import Pack, VoxcueError
from voxcue.corpus.intake import read_data
from voxcue.kaldi.archives import write_table
from voxcue.root import recipe_root

CONF = f"""
include = '{recipe_root() / "tests/faults/short.conf"}'
systems = ["gmm", "embedding"]
stream.embedding.archive = "vectors.ark"
"""


def run(folder, *options):
    command = [recipe_root() / "run.sh", "--conf", "own.conf", "--nj", "1", *options]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_it_holds_a_calibrated_combination_for_each_case(tmp_path):
    archive, work = tmp_path / "vectors.ark", tmp_path / "work"
    (tmp_path / "own.conf").write_text(CONF)
    archive.touch()
    run(tmp_path, "--stop-stage", "0")
    random = np.random.default_rng(0)
    sides = {r.id: r for name in ("train", "dev", "eval") for r in read_data(work / "data" / name)}
    voices = {side.speaker: random.normal(size=16) for side in sides.values()}
    write_table(archive, {k: voices[r.speaker] + random.normal(size=16) for k, r in sides.items()})
    run(tmp_path)

    enrol, test, expected = (work / "scores/eval-core/fused.scores").read_text().split()[:3]
    with_vectors = Pack.load(work / "model", archive).compare(sides[enrol], sides[test])
    assert with_vectors.log_likelihood_ratio == pytest.approx(float(expected), abs=0.01)
    assert with_vectors.shares["embedding"] != 0

    namesakes = [tmp_path / folder / f"{enrol}.wav" for folder in "xy"]
    for path in namesakes:
        path.parent.mkdir()
        path.symlink_to(sides[enrol if path.parent.name == "x" else test].source)
    pack = Pack.load(work / "model", archive)
    for attempt in (pack.compare, pack.enrol):
        with pytest.raises(VoxcueError, match=r"x/.*y/.* would both get the vector"):
            attempt(*namesakes)

    pack = Pack.load(work / "model")
    assert pack.systems == ["gmm", "fused"]
    assert set(pack.compare(sides[enrol], sides[test]).shares) == {"gmm", "offset"}
    assert str(tmp_path) not in (work / "model/pack.json").read_text()

    write_table(archive, {enrol: np.ones(8)})
    with pytest.raises(VoxcueError, match="8 dimensions, but the model was trained on 16"):
        Pack.load(work / "model", archive).compare(sides[enrol], sides[test])
