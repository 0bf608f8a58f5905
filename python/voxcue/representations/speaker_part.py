"""The speaker's part of a GMM supervector, by joint factor analysis."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from voxcue.arrays import load_arrays, save_arrays
from voxcue.extractor import Batch, Extracted, Extractor, ModelOf, Stream, TrainingData
from voxcue.models.jfa import Jfa, train_jfa
from voxcue.ranges import Count, CountOrZero


@dataclass(frozen=True)
class SpeakerPart(Extractor):
    """The offsets of the means that JFA puts down to the speaker, by their Gaussians' weights."""

    statistics: Stream
    background: ModelOf
    """The stream that holds the statistics' GMM."""
    speaker_rank: Count = 70
    channel_rank: CountOrZero = 50
    iterations: Count = 5

    def train(self, data: TrainingData, folder: Path) -> None:
        values = {key: v for batch in data.batches() for key, v in batch[self.statistics].items()}
        recordings = [recording for recording in data.recordings if recording.id in values]
        statistics = np.stack([values[recording.id] for recording in recordings])
        speakers = np.array([recording.speaker for recording in recordings])
        ranks = self.speaker_rank, self.channel_rank
        jfa = data.run(train_jfa, statistics, speakers, *ranks, self.iterations)
        save_arrays(folder, jfa.arrays())

    def load(self, folder: Path) -> Jfa:
        arrays = load_arrays(folder)
        return Jfa(arrays["voices"], arrays["channels"], arrays["diagonal"])

    def extract(self, batch: Batch, model: Jfa) -> Extracted:
        root_weights = np.sqrt(batch.model_of(self.background).weights)[:, None]
        for key, statistics in batch[self.statistics].items():
            yield key, (model.speaker_offsets(statistics) * root_weights).ravel()
