"""Counts of a recording's word n-grams, in the form that `models.ngrams` takes."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from xxhash import xxh32_intdigest

from voxcue.arrays import Array
from voxcue.errors import VoxcueError
from voxcue.extractor import Batch, Extracted, Extractor, Stream, TrainingData
from voxcue.ranges import Count, CountOrZero

CODES = 2**24
"""An n-gram's code is a hash, so no vocabulary is needed. Float32 holds this many exactly."""


@dataclass(frozen=True)
class WordNgrams(Extractor):
    words: Stream
    order: Count = 3
    pieces: CountOrZero = 0
    """If above 0, count up to this many SentencePiece units in place of words."""

    def train(self, data: TrainingData, folder: Path) -> None:
        if not self.pieces:
            return
        from sentencepiece import SentencePieceTrainer

        texts = [text for batch in data.batches() for text in batch[self.words].values()]
        try:
            with (folder / "pieces.model").open("wb") as file:
                SentencePieceTrainer.train(
                    sentence_iterator=iter(texts),
                    model_writer=file,
                    vocab_size=self.pieces,
                    hard_vocab_limit=False,
                    max_sentence_length=2**30,
                    num_threads=1,
                    minloglevel=2,
                )
        except RuntimeError as error:
            raise VoxcueError(f"pieces = {self.pieces} does not suit the text: {error}") from error

    def load(self, folder: Path) -> Callable[[str], list[str]]:
        """The function that splits a text into units."""
        if not self.pieces:
            return str.split
        from sentencepiece import SentencePieceProcessor

        return SentencePieceProcessor(str(folder / "pieces.model")).encode_as_pieces

    def extract(self, batch: Batch, model: Callable[[str], list[str]]) -> Extracted:
        for key, text in batch[self.words].items():
            if units := model(text):
                yield key, count_ngrams(units, self.order)
            else:
                batch.skip(key, "no words")


def count_ngrams(units: Sequence[str], order: int) -> Array:
    counts = Counter(
        xxh32_intdigest(" ".join(units[start : start + length]).encode()) % CODES
        for length in range(1, order + 1)
        for start in range(len(units) - length + 1)
    )
    return np.array(sorted(counts.items()), np.float32)
