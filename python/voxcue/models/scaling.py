"""Puts the dimensions of a representation on one scale, for any linear back end."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.models.ngrams import commonest_ngrams, ngram_frequencies
from voxcue.models.ranks import rank_normalise, train_ranks

Scaling = Literal["none", "rank", "spread", "root"]


def train_scaling(values: Sequence[Array] | Array, kind: Scaling, ngrams: int = 0) -> Arrays:
    """With `ngrams`, values are (code, count) rows, and that many of the commonest are kept."""
    model = {"codes": commonest_ngrams(list(values), ngrams)} if ngrams else {}
    vectors = as_vectors(model, values)
    if kind == "rank":
        model["quantiles"] = train_ranks(vectors, sparse=bool(ngrams))
    elif kind in ("spread", "root"):
        size = vectors.std(axis=0) if kind == "spread" else np.sqrt(vectors.mean(axis=0))
        # A dimension that varies only by rounding, as a normalised mean does, is left out.
        varies = size > 1e-5 * size.max()
        model["gains"] = np.divide(1, size, out=np.zeros_like(size), where=varies)
    return model


def scale(model: Arrays, values: Sequence[Array] | Array) -> Array:
    """A float32 row per value."""
    vectors = as_vectors(model, values)
    if "quantiles" in model:
        return rank_normalise(vectors, model["quantiles"], sparse="codes" in model)
    return vectors * model["gains"] if "gains" in model else vectors


def as_vectors(model: Arrays, values: Sequence[Array] | Array) -> Array:
    """Matrices are flattened, and n-gram counts become the frequencies of the kept n-grams."""
    rows = ngram_frequencies(list(values), model["codes"]) if "codes" in model else values
    return np.asarray(rows, np.float32).reshape(len(values), -1)
