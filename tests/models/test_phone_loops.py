import numpy as np
import pytest

from voxcue.kaldi.lang import compile_fst, write_lang
from voxcue.kaldi.monophones import read_phone_loop
from voxcue.kaldi.programs import Kaldi
from voxcue.models.phone_loops import best_paths

PHONES = "abcde"
CENTRES = np.random.default_rng(0).normal(0, 1.5, (len(PHONES), 3, 4))


def spoken(words, random):
    means = CENTRES[words].reshape(-1, 4).repeat(3, axis=0)
    return (means + random.normal(size=means.shape)).astype(np.float32)


@pytest.fixture(scope="module", params=[2, 3])
def states(request):
    return request.param


@pytest.fixture(scope="module")
def kaldi(tmp_path_factory, states):
    """Holds monophones whose states differ in transitions and in their number of Gaussians."""
    kaldi, random = Kaldi(tmp_path_factory.mktemp("monophones")), np.random.default_rng(1)
    write_lang(kaldi.folder, {phone: [(phone,)] for phone in PHONES}, states=states)
    said = {f"u{i:02}": random.choice(5, 12, p=[0.5, 0.2, 0.1, 0.1, 0.1]) for i in range(40)}
    frames = kaldi.write("frames", {key: spoken(words, random) for key, words in said.items()})
    text = kaldi.write("text", {key: (words + 1).astype(np.int32) for key, words in said.items()})
    kaldi.run("gmm-init-mono", "topo", "4", "mdl", "tree")
    kaldi.run("compile-train-graphs", "tree", "mdl", "L.fst", text, "ark:graphs")
    kaldi.run("align-equal-compiled", "ark:graphs", frames, "ark:ali")
    for _ in range(4):
        kaldi.run("gmm-acc-stats-ali", "mdl", frames, "ark:ali", "acc")
        kaldi.run("gmm-est", "--mix-up=50", "--power=1", "mdl", "acc", "mdl")
        kaldi.run("gmm-align-compiled", "--beam=1000", "mdl", "ark:graphs", frames, "ark:ali")
    return kaldi


def kaldis_path(kaldi, phones, frames, penalty):
    labels = range(1, len(phones) + 1)
    spelling = [*((0, 0, phone, n) for phone, n in zip(phones, labels, strict=True)), (0,)]
    grammar = [*((0, 0, n, n, penalty) for n in labels), (0,)]
    fsts = compile_fst(kaldi, "spelling", spelling), compile_fst(kaldi, "grammar", grammar)
    kaldi.run("compile-graph", "--self-loop-scale=1", "tree", "mdl", *fsts, "graph")
    options = ("--acoustic-scale=1", "--beam=10000", "mdl", "graph")
    return kaldi.filter("gmm-decode-faster", {"u": frames}, *options)["u"] - 1


@pytest.mark.parametrize("penalty", [0, 4])
def test_recognisers_side_by_side_each_find_kaldis_path(kaldi, penalty):
    random = np.random.default_rng(2)
    frames = spoken(random.integers(5, size=150), random)
    phone_sets = [[1, 2, 3, 4, 5, 6], [1, 3, 6], [2, 4, 5, 6]]
    loops = [read_phone_loop(kaldi.folder / "mdl", phones) for phones in phone_sets]
    assert 1 < loops[0].gaussians_per_state < len(loops[0].gaussians)
    for path, phones in zip(best_paths(loops, frames, penalty), phone_sets, strict=True):
        assert len(path) > 50
        assert path.tolist() == kaldis_path(kaldi, phones, frames, penalty).tolist()


def test_a_phone_needs_a_frame_for_each_state(kaldi, states):
    loops = [read_phone_loop(kaldi.folder / "mdl", [2, 3])]
    lengths = [len(best_paths(loops, np.zeros((n, 4)), 0)[0]) for n in range(states + 2)]
    assert lengths == [0] * states + [1, 1]
