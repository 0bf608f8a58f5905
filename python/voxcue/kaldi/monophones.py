"""Kaldi's monophone models as the arrays that `models.phone_loops` decodes with."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from voxcue.kaldi.model_text import model_text, tagged
from voxcue.models.phone_loops import ABSENT, PhoneLoop


def read_phone_loop(model: Path, phones: Sequence[int]) -> PhoneLoop:
    """The part of a model that holds these phones, by Kaldi's ids."""
    text = model_text(model)
    numbers = tagged("Triples", text)[0][1:].astype(int)  # phone, state and density in turn
    states = int(numbers[1::3].max()) + 1
    triples = numbers.reshape(-1, states, 3)
    # After an unused first entry, each state has its self-loop and then its way onward.
    staying = np.exp(tagged("LogProbs", text)[0][1::2]).reshape(-1, states)
    constants, linear, precisions = (
        tagged(tag, text) for tag in ("GCONSTS", "MEANS_INVVARS", "INV_VARS")
    )
    rows = np.searchsorted(triples[:, 0, 0], phones)
    pdfs = triples[rows, :, 2].T
    most = max(len(constants[pdf]) for pdf in pdfs.flat)
    dimension = len(linear[0]) // len(constants[0])
    gaussians = np.zeros((most, 2 * dimension + 1, *pdfs.shape), np.float32)
    gaussians[:, -1] = ABSENT
    for (state, phone), pdf in np.ndenumerate(pdfs):
        terms = [term.reshape(-1, dimension) for term in (linear[pdf], -precisions[pdf] / 2)]
        gaussians[: len(constants[pdf]), :, state, phone] = np.column_stack(
            [*terms, constants[pdf]]
        )
    return PhoneLoop(gaussians, staying[rows].T)
