"""Packs as earlier releases stored them. Add an archive for each format, and never remake one.

Each holds the pack of tests/faults/short.conf, and three clips of the demo's synthetic speech.
"""

import shutil
from pathlib import Path

import pytest

from voxcue import Pack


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
