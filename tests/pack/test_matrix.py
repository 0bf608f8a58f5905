import numpy as np
import pytest

from voxcue import Pack
from voxcue.pack.front_end import FrontEnd


def test_many_against_many_gives_each_pairs_ratio_from_one_analysis(small_pack, monkeypatch):
    pack, clips = Pack.load(small_pack[0]), small_pack[1]
    expected = pack.score(pack.enrol(clips[0]), clips[1]).log_likelihood_ratio
    heard, extract = [], FrontEnd.extract
    monkeypatch.setattr(FrontEnd, "extract", lambda s, own: heard.extend(own) or extract(s, own))
    table = pack.score_matrix(clips, [*clips, (np.zeros(8000), 8000)])
    assert (table.shape, len(heard)) == ((3, 4), 4)
    assert table.loc[clips[0].stem, clips[1].stem] == pytest.approx(expected, abs=1e-3)
    assert not table["samples"].any()


def test_speakers_may_have_names_and_several_recordings(small_pack):
    pack, (first, second, third) = Pack.load(small_pack[0]), small_pack[1]
    table = pack.score_matrix({"two": [first, second], "one": second}, third, system="gmm")
    expected = pack.score(pack.enrol(first, second, system="gmm"), third).log_likelihood_ratio
    assert list(table.index) == ["two", "one"]
    assert table.iloc[0, 0] == pytest.approx(expected, abs=1e-3)
