"""Small speaker networks, with the inputs and outputs of each toolkit's ONNX export."""

import numpy as np
import onnx

POOLED = "active = Relu(projected)\n{0} = ReduceMean<axes = [1], keepdims = 0>(active)"
GRAPHS = {
    "3d-speaker": "(float[N, T, {bands}] x) => (float[N, 16] embedding) {{"
    "projected = MatMul(x, weights)\n" + POOLED.format("embedding") + "}}",
    "wespeaker": "(float[B, T, {bands}] feats) => (float[B, 16] embs) {{"
    "projected = MatMul(feats, weights)\n" + POOLED.format("embs") + "}}",
    "nemo": "(float[B, {bands}, T] audio_signal, int64[B] length)"
    "=> (float[B] logits, float[B, 16] embs) {{"
    "logits = Cast<to = 1>(length)\nx = Transpose<perm = [0, 2, 1]>(audio_signal)\n"
    "projected = MatMul(x, weights)\n" + POOLED.format("embs") + "}}",
}


def weights(seed=0, bands=80):
    return np.random.default_rng(seed).normal(size=(bands, 16)).astype("f")


def vector(frames, seed=0):
    return np.maximum(frames @ weights(seed, frames.shape[1]), 0).mean(axis=0)


def write_network(path, layout="3d-speaker", seed=0, bands=80, **metadata):
    header = '<ir_version: 8, opset_import: ["" : 13]> speaker '
    model = onnx.parser.parse_model(header + GRAPHS[layout].format(bands=bands))
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights(seed, bands), "weights"))
    onnx.helper.set_model_props(model, {key: str(value) for key, value in metadata.items()})
    onnx.save(model, path)
    return path
