"""Interpolated Kneser-Ney trigrams over numbered tokens, kept in back-off form.

Tokens count from 0, below the vocabulary's `size`. An n-gram's code has its tokens as digits,
each plus one, so that one sorted array holds all orders, and 0 is the empty history.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array

ORDER = 3


class Trigrams(NamedTuple):
    size: int
    codes: Array
    log_probabilities: Array
    """Of an n-gram's last token, given the others."""
    log_backoffs: Array
    """What an n-gram, as a history, leaves to the next lower order."""


def train_trigrams(
    sentences: Sequence[Array], size: int, discount: float | None = None
) -> Trigrams:
    """Every token gets some probability. Without `discount`, each order estimates its own."""
    base = _base(size)
    orders = _adjusted_counts(trigram_codes(sentences, size), size)
    codes = np.concatenate([[0], *(ngrams for ngrams, _ in orders)])
    probabilities, backoffs = np.ones(len(codes)), np.ones(len(codes))
    probabilities[0] = 1 / (size + 1)  # below the unigrams, the tokens and the end are alike
    for lower, (ngrams, counts) in enumerate(orders):
        taken = np.minimum(counts, discount or _estimate_discount(counts))
        histories = np.searchsorted(codes, ngrams // base)
        totals = np.bincount(histories, counts)[histories]
        backoffs[histories] = np.bincount(histories, taken)[histories] / totals
        shorter = probabilities[np.searchsorted(codes, ngrams % base**lower)]
        places = np.searchsorted(codes, ngrams)
        probabilities[places] = (counts - taken) / totals + backoffs[histories] * shorter
    return Trigrams(size, codes[1:], np.log(probabilities[1:]), np.log(backoffs[1:]))


def trigram_codes(sentences: Sequence[Array], size: int) -> Array:
    """A code for each token and each sentence's end, with up to two tokens of history."""
    base = _base(size)
    end, start = size + 1, size + 2
    # Digits are one above tokens, so the -1 before a start becomes the 0 that cuts off history.
    pieces = [piece for tokens in sentences for piece in ([-1, start - 1], tokens, [end - 1])]
    digits = np.concatenate(pieces).astype(np.int64) + 1
    codes = (digits[:-2] * base + digits[1:-1]) * base + digits[2:]
    return codes[(digits[2:] > 0) & (digits[2:] < start)]


def log_probabilities(model: Trigrams, codes: Array) -> Array:
    """Natural logarithms, for each of `trigram_codes`."""
    base = _base(model.size)
    result = model.log_probabilities[codes % base - 1]
    for order in range(2, ORDER + 1):
        ngrams = codes % base**order
        history, has_history = _find(model.codes, ngrams // base)
        has_history &= ngrams >= base ** (order - 1)  # a sentence's first token has no trigram
        place, is_known = _find(model.codes, ngrams)
        backed_off = result + np.where(has_history, model.log_backoffs[history], 0)
        result = np.where(is_known, model.log_probabilities[place], backed_off)
    return result


def perplexities(models: Sequence[Trigrams], sentences: Sequence[Array]) -> Array:
    """A row per sentence and a column per model. The models share one vocabulary."""
    codes, places = np.unique(trigram_codes(sentences, models[0].size), return_inverse=True)
    lengths = np.array([len(tokens) + 1 for tokens in sentences])
    starts = np.cumsum(lengths) - lengths
    totals = [np.add.reduceat(log_probabilities(m, codes)[places], starts) for m in models]
    return np.exp(-np.array(totals) / lengths).T


def arpa_text(model: Trigrams, words: Sequence[str]) -> str:
    """The model as an ARPA file, where `words` names the tokens."""
    base, names = _base(model.size), ["", *words, "</s>", "<s>"]
    digits = model.codes[:, None] // base ** np.arange(ORDER)[::-1] % base
    sections: list[list[str]] = [[] for _ in range(ORDER)]
    logs = np.column_stack([model.log_probabilities, model.log_backoffs]) / np.log(10)
    for row, (probability, backoff) in zip(digits.tolist(), logs.tolist(), strict=True):
        ngram = [names[digit] for digit in row if digit]
        line = f"{-99 if ngram == ['<s>'] else probability:.6f}\t{' '.join(ngram)}"
        sections[len(ngram) - 1].append(f"{line}\t{backoff:.6f}" if backoff else line)
    lines = ["\\data\\", *(f"ngram {n}={len(s)}" for n, s in enumerate(sections, 1))]
    for order, section in enumerate(sections, 1):
        lines += ["", f"\\{order}-grams:", *section]
    return "\n".join([*lines, "", "\\end\\", ""])


def _base(size: int) -> int:
    return size + 3


def _adjusted_counts(events: Array, size: int) -> list[tuple[Array, Array]]:
    """Codes and counts by order. A lower order counts the distinct tokens that precede it."""
    base = _base(size)
    opens_sentence = events < base**2
    trigrams = np.unique(events[~opens_sentence], return_counts=True)
    bigrams = np.unique(
        np.concatenate([trigrams[0] % base**2, events[opens_sentence]]), return_counts=True
    )
    unigrams = np.arange(1, base), np.bincount(bigrams[0] % base, minlength=base)[1:]
    return [unigrams, bigrams, trigrams]


def _estimate_discount(counts: Array) -> float:
    """Ney's leave-one-out estimate, kept from the extremes that tiny samples give."""
    once, twice = int(np.sum(counts == 1)), int(np.sum(counts == 2))
    return float(np.clip(once / max(once + 2 * twice, 1), 0.1, 0.95))


def _find(codes: Array, wanted: Array) -> tuple[Array, Array]:
    places = np.searchsorted(codes, wanted).clip(max=len(codes) - 1)
    return places, codes[places] == wanted
