"""Finds the talkers in a recording, and makes a recording of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from voxcue.arrays import Array
from voxcue.audio.frames import FRAMES_PER_SECOND, Speech, cut, runs
from voxcue.audio.loading import load_audio
from voxcue.audio.recording import Recording
from voxcue.engine.pipeline import InMemory, Pipeline
from voxcue.extractor import Stream
from voxcue.models.diarisation import Clusters, diarise
from voxcue.models.resegmentation import resegment
from voxcue.representations.embeddings import Embedding
from voxcue.representations.speaker_model import DEFAULT, fetch_model, model_path
from voxcue.representations.speaker_network import SpeakerNetwork
from voxcue.verification.talkers import Talker, Turn, key_of

LONGEST_PAUSE = 50
"""Frames, within a turn."""


@dataclass(frozen=True)
class Diariser:
    pipeline: Pipeline
    audio: str
    """The stream that knows where the speech is."""
    embedding: str
    """The stream with the pack's speaker network. Without one, the default model is used."""

    @classmethod
    def of(cls, pipeline: Pipeline) -> Diariser | None:
        """None if no speaker model can be had, which one line says."""
        settings = pipeline.settings

        def made_by(extractor: str) -> list[str]:
            return [name for name, own in settings.stream.items() if own["extractor"] == extractor]

        if not (audio := made_by("audio")):
            return None
        for stream in made_by("embedding"):
            if isinstance(extractor := settings.extractor(stream), Embedding) and extractor.model:
                return cls(pipeline, audio[0], stream) if extractor.fetch() else None
        return cls(pipeline, audio[0], "") if fetch_model(DEFAULT) else None

    def split(
        self, recordings: Sequence[Recording], made: InMemory
    ) -> tuple[dict[str, list[Talker]], dict[str, Recording]]:
        """Each recording's talkers, and by key the audio of those who are not alone in theirs."""
        talkers: dict[str, list[Talker]] = {recording.id: [] for recording in recordings}
        audio, all_kept = {}, made[f"{self.audio}.kept"]
        for recording in (r for r in recordings if r.id in all_kept):
            kept = all_kept[recording.id] > 0
            spoken = kept.copy()
            spoken[kept] = made[f"{self.audio}.spoken"][recording.id] > 0
            talker, voices = self._clusters(recording, spoken)
            if len(voices) < 2:
                talkers[recording.id] = [Talker(recording.id, _turns(spoken, spoken), *voices)]
                continue
            # A pause is shared between the talkers at its ends.
            nearest = np.interp(range(len(kept)), np.flatnonzero(spoken), range(len(talker)))
            talker = talker[nearest.round().astype(int)]
            for number, voice in enumerate(voices):
                key, own = key_of(recording.id, number + 1), talker == number
                talkers[recording.id].append(Talker(key, _turns(spoken & own, spoken), voice))
                audio[key] = replace(recording, labels={}, speech=Speech(kept & own, spoken & own))
        return talkers, audio

    def _clusters(self, recording: Recording, spoken: Array) -> Clusters:
        """A short recording costs neither decoding nor the network."""

        @cache
        def speech() -> tuple[Array, int]:
            rate = self._network.filter_bank.rate
            return cut(load_audio(recording, rate), rate, spoken), rate

        def embed(frames: Array) -> Array:
            samples, rate = speech()
            hop = rate // FRAMES_PER_SECOND
            return self._network.embed(samples[(frames[:, None] * hop + np.arange(hop)).ravel()])

        return diarise(int(spoken.sum()), embed, lambda talker: resegment(talker, *speech()))

    @cached_property
    def _network(self) -> SpeakerNetwork:
        if self.embedding:
            return self.pipeline.model_of(self.embedding)
        return Embedding(Stream("")).network(model_path(DEFAULT))


def _turns(own: Array, spoken: Array) -> list[Turn]:
    own = own.copy()
    for first, last in runs(~spoken):
        if first and last < len(own) and last - first <= LONGEST_PAUSE:
            own[first:last] = own[first - 1] & own[last]
    return [Turn(*edges) for edges in (runs(own) / FRAMES_PER_SECOND).tolist()]
