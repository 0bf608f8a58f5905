"""Made-up streams, for testing extractors without audio or a recogniser."""

import numpy as np

from voxcue.audio.recording import Recording
from voxcue.corpus.english import PHONE_IDS
from voxcue.engine.pipeline import InputBatch


def aligned(pronunciations, state_frames=lambda phone: (1, 2, 1)):
    """An alignment's `phones` for words such as "K AE T", with "SIL" for 30 frames of silence."""
    rows, frame, word = [], 0, -1
    for pronunciation in pronunciations:
        is_word = pronunciation != "SIL"
        word += is_word
        for phone in pronunciation.split():
            frames = state_frames(phone) if is_word else (10, 10, 10)
            rows.append([frame, PHONE_IDS[phone], word if is_word else -1, *frames])
            frame += sum(frames)
    return np.array(rows, np.float32)


def batch_of(**tables):
    keys = next(iter(tables.values()))
    return InputBatch({key: Recording(key) for key in keys}, tables.get, load=None)


class OneBatch:
    """Training data that runs its jobs in this process."""

    def __init__(self, batch):
        self.batch, self.recordings = batch, list(batch.recordings.values())

    def batches(self):
        return [self.batch]

    def sum(self, function, *args):
        return function(self.batch, *args)

    def map(self, function, *args):
        return [function(self.batch, *args)]

    def run(self, function, *args):
        return function(*args)


def trained_and_extracted(extractor, batch, folder):
    extractor.train(OneBatch(batch), folder)
    return dict(extractor.extract(batch, extractor.load(folder)))
