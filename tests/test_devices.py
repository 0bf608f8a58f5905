"""No GPU is needed. Other tests reach the mock one through `any_device` and `mock_gpu`."""

import warnings

import numpy as np
import pytest

from voxcue import Pack, VoxcueError
from voxcue.arrays import to_device, to_numpy, use_device

torch = pytest.importorskip("torch")


@pytest.mark.parametrize(
    "slip",
    [np.asarray, np.exp, lambda x: x + torch.ones(2), lambda x: np.ones((2, 2)) @ x[:, None]],
)
def test_the_mock_gpu_refuses_what_cuda_does(mock_gpu, slip):
    made = 2 * to_device(np.ones(2))
    assert to_numpy(made).tolist() == [2, 2]
    with pytest.raises((TypeError, RuntimeError), match=r"to numpy|same device"):
        slip(made)


@pytest.mark.parametrize(
    ("cuda", "warning", "told"),
    [
        (None, "", "built without CUDA"),
        ("13.0", "The NVIDIA driver on your system is too old (found version 11040)", "too old"),
        ("13.0", "Unexpected error from cudaGetDeviceCount()", "finds none .*Unexpected error"),
    ],
)
def test_the_reason_for_no_gpu_is_told(monkeypatch, cuda, warning, told):
    monkeypatch.setattr(torch.version, "cuda", cuda)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: warnings.warn(warning, stacklevel=1))
    with pytest.raises(VoxcueError, match=told):
        use_device("cuda")


def test_a_pack_scores_alike_on_the_mock_gpu(small_pack, request):
    folder, clips = small_pack
    expected = Pack.load(folder, diarise=False).score_matrix(clips[:1], clips[1:])
    request.getfixturevalue("mock_gpu")
    found = Pack.load(folder, diarise=False).score_matrix(clips[:1], clips[1:])
    np.testing.assert_allclose(found, expected, atol=0.01)


def test_workers_for_a_gpu_are_not_forked(small_pack, monkeypatch):
    folder, clips = small_pack
    pack = Pack.load(folder)
    expected = pack.embed(clips, system="gmm")  # its models are loaded now, and cannot be pickled
    monkeypatch.setenv("VOXCUE_DEVICE", "torch-cpu")
    monkeypatch.setattr("os.fork", lambda: pytest.fail("it forked"))
    np.testing.assert_allclose(pack.embed(clips, system="gmm", jobs=2), expected, atol=1e-3)
