"""The default model's rounding, on a small CAM++ with random weights."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
import soxr
from networks import write_network

from voxcue.arrays import EXACT
from voxcue.onnx_graphs import Graph
from voxcue.onnx_sessions import Rewrite, open_session
from voxcue.representations.speaker_network import SpeakerNetwork
from voxcue.representations.speaker_rounding import default_network

BLOCKS = (2, 1)


def write_campplus(path, gate="Sigmoid"):
    graph, random = Graph(), np.random.default_rng(0)
    add = graph.add

    def conv(x, outputs, *shape, stride=None):
        weights = random.normal(0, (np.prod(shape) / 2) ** -0.5, (outputs, *shape))
        pads, strides = [n // 2 for n in shape[1:]] * 2, stride or [1] * len(shape[1:])
        return add("Conv", x, weights, random.normal(0, 0.1, outputs), pads=pads, strides=strides)

    def norm(x, size):
        gains = random.uniform(0.5, 1, size) * np.resize([1, 1, -1], size)
        stats = random.normal(0, 0.3, (2, size))
        return add(
            "Relu", add("BatchNormalization", x, gains, *stats, np.full(size, 9.0), epsilon=1e-5)
        )

    image = add("Unsqueeze", add("Transpose", "x", perm=[0, 2, 1]), np.array([1]))
    x = add("Relu", conv(image, 8, 1, 3, 3))
    for stride in ([2, 1], None, [2, 1], None):
        branch = conv(add("Relu", conv(x, 8, 8, 3, 3, stride=stride)), 8, 8, 3, 3)
        x = add("Relu", add("Add", branch, conv(x, 8, 8, 1, 1, stride=stride) if stride else x))
    x = add("Reshape", add("Relu", conv(x, 8, 8, 3, 3, stride=[2, 1])), np.array([0, 80, -1]))
    x = add("Relu", conv(x, 16, 80, 5, stride=[2]))
    frames = add("Range", np.int64(0), add("Gather", add("Shape", x), np.int64(2)), np.int64(1))
    for count in BLOCKS:
        for size in range(16, 16 + 8 * count, 8):
            hidden = add("Relu", conv(norm(x, size), 16, size, 1))
            local = conv(hidden, 8, 16, 3)
            means = add("AveragePool", hidden, kernel_shape=[100], strides=[100], ceil_mode=1)
            means = add("Gather", means, add("Div", frames, np.int64(100)), axis=2)
            context = add("Add", means, add("ReduceMean", hidden, axes=[2]))
            mask = add(gate, conv(add("Relu", conv(context, 8, 16, 1)), 8, 8, 1))
            x = add("Concat", x, add("Mul", local, mask), axis=1)
        x = conv(norm(x, size + 8), 16, size + 8, 1)
    output = add("ReduceMean", add("Relu", x), axes=[2], keepdims=0)
    ends = [("x", ["N", "T", 80]), (output, ["N", 16])]
    ends = [[onnx.helper.make_tensor_value_info(name, 1, shape)] for name, shape in ends]
    whole = onnx.helper.make_graph(graph.nodes, "cam", *ends, graph.constants.values())
    whole = onnx.compose.add_prefix_graph(whole, "export/")
    opsets = [onnx.helper.make_opsetid("", 13)]
    onnx.save(onnx.helper.make_model(whole, ir_version=7, opset_imports=opsets), path)
    return path


@pytest.fixture(autouse=True)
def small_networks_count(monkeypatch, tmp_path):
    monkeypatch.setattr("voxcue.models.campplus.BLOCKS", BLOCKS)
    monkeypatch.setattr("voxcue.onnx_sessions.WORTH_CACHING", 0)
    monkeypatch.setenv("VOXCUE_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv(EXACT, raising=False)


@pytest.fixture
def samples(speech):
    return np.resize(soxr.resample(speech, 8000, 16000), 90000)


def test_bytes_give_nearly_the_same_vectors_and_the_same_signature(tmp_path, samples):
    path = write_campplus(tmp_path / "a.onnx")
    exact, rounded = SpeakerNetwork(path), default_network(path)
    for length in (24000, 40000, 90000):
        found, wanted = (network.embed(samples[:length]) for network in (rounded, exact))
        assert 0 < np.linalg.norm(found - wanted) < 0.1 * np.linalg.norm(wanted)
    np.testing.assert_allclose(rounded.signature, exact.signature, atol=1e-5)


def test_no_two_neighbouring_weights_overflow_a_processor_without_vnni(tmp_path):
    default_network(write_campplus(tmp_path / "a.onnx"))
    (cached,) = (tmp_path / "cache/optimised").glob("*.onnx")
    arrays = map(onnx.numpy_helper.to_array, onnx.load(cached).graph.initializer)
    kernels = [a.T if a.ndim == 2 else a for a in arrays if a.dtype == np.int8 and a.ndim]
    peak = max(np.abs(k[:, ::2].astype(int) + k[:, 1::2]).max() for k in kernels)
    assert 120 < peak <= 2**15 // 255


def test_vectors_do_not_depend_on_the_cache(tmp_path, samples, monkeypatch, caplog):
    path = write_campplus(tmp_path / "a.onnx")
    vectors = [default_network(path).embed(samples) for _ in range(2)]
    monkeypatch.setenv("VOXCUE_CACHE", str(path))  # no folder can be made there
    np.testing.assert_array_equal(vectors, [default_network(path).embed(samples)] * 2)
    assert "cannot be written" in caplog.text


def test_jobs_that_start_together_rewrite_a_model_once(tmp_path):
    path, calls = write_network(tmp_path / "a.onnx"), []

    def slowly(content):
        calls.append(time.sleep(0.1))
        return content

    with ThreadPoolExecutor() as jobs:
        sessions = list(jobs.map(open_session, [path] * 3, [Rewrite("slow", slowly)] * 3))
    assert (len(sessions), len(calls)) == (3, 1)


@pytest.mark.parametrize("case", ["asked", "other layers", "other arithmetic"])
def test_other_networks_run_as_they_are(tmp_path, samples, monkeypatch, case):
    path = write_campplus(
        tmp_path / "a.onnx", "Reciprocal" if case == "other arithmetic" else "Sigmoid"
    )
    if case == "other layers":
        write_network(path)
    monkeypatch.setenv(EXACT, str(int(case == "asked")))
    assert (default_network(path).embed(samples) == SpeakerNetwork(path).embed(samples)).all()


def test_onnxruntime_is_told_to_send_nothing():
    others = {k: v for k, v in os.environ.items() if k != "ORT_DISABLE_TELEMETRY"}
    script = "import os, voxcue; assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'"
    subprocess.run([sys.executable, "-c", script], env=others, check=True)
