"""How a speaker's phones differ from two reference models', as MLLR transforms."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from voxcue.arrays import Array, load_arrays, save_arrays
from voxcue.corpus import english
from voxcue.errors import VoxcueError
from voxcue.extractor import Batch, Extracted, Extractor, ModelOf, Stream, TrainingData
from voxcue.kaldi.archives import Table
from voxcue.kaldi.mllr import kaldi_transforms, read_gaussians
from voxcue.kaldi.programs import kaldi_scratch
from voxcue.models.mllr import Gaussians, estimate_transforms
from voxcue.ranges import NonNegative

REFERENCES = ("male", "female")
CLASSES = {
    2: (
        english.STOPS + english.FRICATIVES,
        english.VOWELS + english.NASALS + english.APPROXIMANTS,
    ),
    8: (
        ("B", "D", "G", "JH", "DH", "V", "Z", "ZH"),  # voiced obstruents
        ("P", "T", "K", "CH"),
        ("F", "HH", "S", "SH", "TH"),
        english.NASALS,
        ("ER", "R", "L"),
        ("IY", "IH", "EY", "Y"),  # high front
        ("AA", "AE", "EH", "AW", "AY"),  # low
        ("AH", "AO", "OW", "OY", "UH", "UW", "W"),  # central and back
    ),
}
TOGETHER = 16
"""Recordings estimated at once. The work on each frame grows with it."""


@dataclass(frozen=True)
class Mllr(Extractor):
    """A mean transform per reference model and class of phones, joined into one vector."""

    accelerated = True

    acoustic_model: ModelOf
    frames: Stream
    states: Stream
    classes: Literal[2, 8] = 8
    adapted: bool = True
    """Whether `frames` are the model's own, after fMLLR, or the cepstra that it starts from."""
    batched: bool = True
    """Kaldi's estimator gives the same transforms, and takes 26 times as long."""
    backoff: NonNegative = 200
    """A class with fewer frames takes the transform of all speech."""
    prior_frames: NonNegative = 0
    """The unit transform counts as this many frames in every class."""

    def __post_init__(self) -> None:
        if self.prior_frames and not self.batched:
            raise VoxcueError(
                "Kaldi's MLLR estimator has no prior: "
                "with batched = false, set prior_frames = 0 and backoff = 200"
            )

    def train(self, data: TrainingData, folder: Path) -> None:
        acoustic = data.model_of(self.acoustic_model)
        phone_classes = np.full(len(english.PHONES), -1)
        for index, phones in enumerate(CLASSES[self.classes]):
            phone_classes[[english.PHONE_IDS[phone] for phone in phones]] = index
        pdf_classes = np.full(acoustic.pdfs.max() + 1, -1)
        pdf_classes[acoustic.pdfs] = phone_classes[acoustic.phones]
        for name in REFERENCES:
            gaussians = read_gaussians(acoustic.folder / f"{name}.mdl", pdf_classes)
            save_arrays(folder / name, gaussians._asdict())

    def load(self, folder: Path) -> dict[str, Gaussians]:
        return {name: Gaussians(**load_arrays(folder / name)) for name in REFERENCES}

    def extract(self, batch: Batch, model: dict[str, Gaussians]) -> Extracted:
        acoustic = batch.model_of(self.acoustic_model)
        all_frames = batch[self.frames]
        if not self.adapted:
            with kaldi_scratch() as kaldi:
                all_frames = acoustic.unadapted(kaldi, all_frames)
        frames, states = {}, {}
        for key, path in batch[self.states].items():
            if (is_speech := acoustic.phones[path] != english.SILENCE).any():
                frames[key], states[key] = all_frames[key][is_speech], path[is_speech]
        if not frames:
            return
        pdfs = {key: acoustic.pdfs[path] for key, path in states.items()}
        transforms = [
            self._batched(gaussians, frames, pdfs)
            if self.batched
            else kaldi_transforms(
                acoustic.folder / f"{name}.mdl", gaussians, frames, states, self.backoff
            )
            for name, gaussians in model.items()
        ]
        for key in frames:
            yield key, np.ravel([by_recording[key] for by_recording in transforms])

    def _batched(self, gaussians: Gaussians, frames: Table, pdfs: Table) -> dict[str, Array]:
        transforms: dict[str, Array] = {}
        for start in range(0, len(frames), TOGETHER):
            keys = list(frames)[start : start + TOGETHER]
            own = [frames[key] for key in keys], [pdfs[key] for key in keys]
            estimates = estimate_transforms(gaussians, *own, self.backoff, self.prior_frames)
            transforms.update(zip(keys, estimates, strict=True))
        return transforms
