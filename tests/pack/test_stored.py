"""Packs as earlier releases stored them. Add an archive for each format, and never remake one.

Each holds the pack of tests/faults/short.conf, and the first three synthetic clips too.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

from voxcue import Pack
from voxcue.cli import main


def test_a_pack_of_format_1_scores_as_it_did(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path)
    pack = Pack.load(tmp_path / "model")
    first, *others = sorted(tmp_path.glob("*.flac"))
    ratios = [pack.score(pack.enrol(first), other).log_likelihood_ratio for other in others]
    assert ratios == pytest.approx([1.154, 0.827], abs=0.02)
    # It gave 0.820 and 0.679 the other way round, and `compare` takes the mean.
    for other, mean in zip(others, [0.987, 0.753], strict=True):
        forth, back = pack.compare(first, other), pack.compare(other, first)
        assert forth.log_likelihood_ratio == pytest.approx(mean, abs=0.02)
        assert forth.shares == pytest.approx(back.shares, abs=1e-5)
        assert sum(forth.shares.values()) == pytest.approx(back.log_likelihood_ratio, abs=1e-5)
    assert pack.classify("gender", first) == pytest.approx({"f": 4.81, "m": -4.81}, abs=0.1)


def test_a_pack_of_format_2_scores_as_it_did(small_pack, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-2.zip"), tmp_path)
    pack, (first, *others) = Pack.load(tmp_path / "model"), small_pack[1]
    ratios = [pack.compare(first, other).log_likelihood_ratio for other in others]
    assert ratios == pytest.approx([0.690, 0.488], abs=0.02)
    assert pack.labels == ["channel", "gender"]


def test_a_speaker_is_enrolled_without_the_test(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path)
    clips = sorted(path.name for path in tmp_path.glob("*.flac"))
    rows = zip(("a1", "a2", "b1"), clips, "aab", strict=True)
    (tmp_path / "data").write_text("\n".join(map(",".join, [("id", "path", "speaker"), *rows])))
    (tmp_path / "enroll").write_text("m a1 a2\n")
    (tmp_path / "trials").write_text("a1 a2\na a2\nm a2\nb b1\n")
    names = "model", "data", "trials", "enroll", "out"
    assert main(["score", *(f"--{name}={tmp_path / name}" for name in names)]) == 0
    alone, *others, nothing = np.loadtxt(tmp_path / "out/gmm.scores", usecols=2)
    assert others == pytest.approx([alone, alone], abs=1e-4)
    assert alone != 0 == nothing
