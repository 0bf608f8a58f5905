"""Small binary perceptrons with one hidden layer, trained side by side as one array.

scikit-learn's MLPClassifier cannot stop on held-out speakers. Stepped by hand so that it does, it
took 10 to 30 times as long. With weight decay instead, `mpm_ecoc` got 2 to 4 points fewer right.
"""

import numpy as np

from voxcue.arrays import Array, Arrays

MOST_EPOCHS = 300
PATIENCE = 20
STEP = 0.01


def train_mlps(inputs: Array, targets: Array, is_held_out: Array, hidden: int) -> Arrays:
    """A network per column of `targets` (1 or -1), as it was when best on the held-out rows."""
    rng = np.random.default_rng(0)
    count, width = targets.shape[1], inputs.shape[1] + 1
    weights = {
        "hidden": rng.normal(0, 0.3 / np.sqrt(width), (count, width, hidden)).astype(np.float32),
        "output": rng.normal(0, 0.1, (count, hidden + 1, 1)).astype(np.float32),
    }
    best = {name: array.copy() for name, array in weights.items()}
    squares = {name: np.zeros_like(array) for name, array in weights.items()}
    lowest, last_gain = np.full(count, np.inf), 0
    for epoch in range(1, MOST_EPOCHS + 1):
        for name, gradient in _gradients(
            weights, inputs[~is_held_out], targets[~is_held_out]
        ).items():
            squares[name] += gradient**2
            weights[name] -= STEP * gradient / (np.sqrt(squares[name] / epoch) + 1e-8)
        margins = targets[is_held_out] * mlp_log_odds(weights, inputs[is_held_out])
        losses = np.logaddexp(0, -margins).mean(axis=0)
        gained = losses < lowest - 1e-4
        lowest[gained] = losses[gained]
        for name in weights:
            best[name][gained] = weights[name][gained]
        if gained.any():
            last_gain = epoch
        elif epoch - last_gain >= PATIENCE:
            break
    return best


def mlp_log_odds(weights: Arrays, inputs: Array) -> Array:
    """A row per input and a column per network."""
    return (_activations(weights, inputs) @ weights["output"])[..., 0].T


def _activations(weights: Arrays, inputs: Array) -> Array:
    return _with_bias(np.tanh(_with_bias(inputs) @ weights["hidden"]))


def _gradients(weights: Arrays, inputs: Array, targets: Array) -> Arrays:
    """Of the logistic loss."""
    activations = _activations(weights, inputs)
    errors = np.tanh(activations @ weights["output"] / 2) - targets.T[..., None]
    passed_back = errors * weights["output"].mT * (1 - activations**2)
    return {
        "hidden": _with_bias(inputs).T @ passed_back[..., :-1],
        "output": activations.mT @ errors,
    }


def _with_bias(rows: Array) -> Array:
    return np.concatenate([rows, np.ones_like(rows[..., :1])], axis=-1)
