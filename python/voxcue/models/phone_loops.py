"""A bank of context-independent phone recognisers, decoded side by side.

Every phone is as many states from left to right, and any phone may follow any other. The search is
exact, and gives the paths of Kaldi's decoder with an infinite beam.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array
from voxcue.models.densities import expand, exponentiate

ABSENT = -1e30  # the log weight of a Gaussian that only pads a state to the size of the largest
BLOCK = 96  # frames whose likelihoods under one recogniser fit the processor's cache


class PhoneLoop(NamedTuple):
    gaussians: Array
    """[Gaussian, 2 x dimension + 1, state, phone]: [x, x^2, 1] times it is a log density."""
    staying: Array
    """[state, phone]: the probability of the self-loop."""

    @property
    def gaussians_per_state(self) -> float:
        return float((self.gaussians[:, -1] > ABSENT / 2).sum(axis=0).mean())


def best_paths(loops: Sequence[PhoneLoop], frames: Array, penalty: float) -> list[Array]:
    """Each recogniser's phones, where entering a phone costs `penalty` in log-likelihood."""
    states = len(loops[0].staying)
    staying = np.full((states, len(loops), max(loop.staying.shape[1] for loop in loops)), 0.5)
    for index, loop in enumerate(loops):
        staying[:, index, : loop.staying.shape[1]] = loop.staying
    stay, leave = np.log(staying, dtype=np.float32), np.log1p(-staying, dtype=np.float32)

    # A state keeps the score of its best path, and the frame at which that entered the phone.
    # Row 0 is the way in, and the last row of `moved` the way out.
    moved = np.full((states + 1, *stay.shape[1:]), -np.inf, np.float32)
    scores, entered = moved[1:].copy(), np.zeros(moved.shape, np.int32)
    moved[0] = -penalty
    phones, starts = np.zeros((2, len(frames), len(loops)), np.int32)
    each = np.arange(len(loops))
    for time, likelihoods in enumerate(_likelihoods(loops, frames, stay.shape)):
        entered[0] = time
        scores += stay
        entered[1:] += (moved[:-1] > scores) * (entered[:-1] - entered[1:])
        np.maximum(scores, moved[:-1], out=scores)
        scores += likelihoods
        np.add(scores, leave, out=moved[1:])
        phones[time] = best = moved[-1].argmax(axis=1)
        starts[time] = entered[-1, each, best]
        moved[0] = moved[-1][each, best][:, None] - penalty
        if time % BLOCK == 0:  # keeps float32 exact enough for hours
            top = scores.max(axis=(0, 2), keepdims=True)
            scores -= top
            moved -= top
    return [_trace_back(phones[:, index], starts[:, index], states) for index in each]


def _likelihoods(
    loops: Sequence[PhoneLoop], frames: Array, shape: tuple[int, ...]
) -> Iterator[Array]:
    """[state, recogniser, phone] for each frame. Phones that only pad the array are impossible."""
    block = np.full((BLOCK, *shape), -np.inf, np.float32)
    for first in range(0, len(frames), BLOCK):
        x = np.roll(expand(frames[first : first + BLOCK]), -1, axis=1)
        for index, (gaussians, staying) in enumerate(loops):
            densities = x @ gaussians.reshape(len(gaussians), -1, staying.size)
            best = exponentiate(densities)
            total = best + np.log(densities.sum(axis=0))
            block[: len(x), :, index, : staying.shape[1]] = total.reshape(len(x), *staying.shape)
        yield from block[: len(x)]


def _trace_back(phones: Array, starts: Array, states: int) -> Array:
    """From the best phone to end at each frame, and the frame at which it began."""
    ends, before = [], (starts - 1).tolist()
    end = len(phones) - 1
    while end >= states - 1:
        ends.append(end)
        end = before[end]
    return phones[ends[::-1]]
