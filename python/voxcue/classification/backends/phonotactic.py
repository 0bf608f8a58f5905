"""Phone trigrams for each recogniser and class: `prlm` with one recogniser, `mpm` with many."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from voxcue.arrays import Array, Arrays
from voxcue.backends.base import Classifier
from voxcue.errors import VoxcueError
from voxcue.models.kneser_ney import Trigrams, perplexities, train_trigrams
from voxcue.ranges import CountOrZero

END_OF_STRING = -1


@dataclass(frozen=True)
class Perplexity(Classifier):
    """The class of lowest mean perplexity wins.

    A score is minus the log of that mean, which for one recogniser is the log-likelihood per phone.
    """

    is_absolute = True

    recognizers: tuple[CountOrZero, ...] = ()
    """Which of a value's phone strings to use; all by default."""

    def train(self, values: Sequence[Array], classes: Array, speakers: Array) -> Arrays:
        members = [classes == label for label in range(classes.max() + 1)]
        models, sizes = [], []
        for strings in self._by_recognizer(values):
            # The last token stands for every phone that training never saw.
            sizes.append(int(np.concatenate(strings).max(initial=0)) + 2)
            models += [train_trigrams([*compress(strings, own)], sizes[-1]) for own in members]
        return {
            "sizes": np.array(sizes),
            "ends": np.cumsum([len(model.codes) for model in models]),
            "codes": np.concatenate([model.codes for model in models]),
            "probabilities": np.concatenate([model.log_probabilities for model in models]),
            "backoffs": np.concatenate([model.log_backoffs for model in models]),
        }

    def score(self, model: Arrays, values: Sequence[Array]) -> Array:
        return -np.log(self.matrix(model, values).mean(axis=1))

    def matrix(self, model: Arrays, values: Sequence[Array]) -> Array:
        """Perplexities by value, recogniser and class."""
        sizes, ends = model["sizes"].tolist(), model["ends"][:-1]
        parts = (np.split(model[name], ends) for name in ("codes", "probabilities", "backoffs"))
        tables = list(zip(*parts, strict=True))
        count = len(tables) // len(sizes)
        matrices = [
            perplexities(
                [Trigrams(size, *table) for table in tables[index * count : (index + 1) * count]],
                [np.minimum(string, size - 1) for string in strings],
            )
            for index, (size, strings) in enumerate(
                zip(sizes, self._by_recognizer(values), strict=True)
            )
        ]
        return np.stack(matrices, axis=1)

    def _by_recognizer(self, values: Sequence[Array]) -> list[Sequence[Array]]:
        strings: list[Sequence[Array]] = list(zip(*map(_strings, values), strict=True))
        if any(index >= len(strings) for index in self.recognizers):
            raise VoxcueError(
                f"recognizers = {list(self.recognizers)}: there are {len(strings)}, counted from 0"
            )
        return [strings[index] for index in self.recognizers] or strings


def _strings(value: Array) -> list[Array]:
    """One recogniser's phones, or several recognisers' with a mark after each."""
    ends = np.flatnonzero(value == END_OF_STRING).tolist() or [len(value)]
    return [value[start + 1 : end] for start, end in zip([-1, *ends], ends, strict=False)]
