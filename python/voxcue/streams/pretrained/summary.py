"""What a model heard in a window, in a form that adds up over a recording of any length."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch

from voxcue.arrays import Array, to_numpy
from voxcue.streams.windows import Window
from voxcue.text.spelling import spoken_words


@dataclass(frozen=True)
class Summary:
    frames: int
    moments: Array
    """2 x layers x width: the sums of the activations, and of their squares."""
    languages: Array = field(default_factory=lambda: np.zeros(0))
    """Log posteriors times `frames`, where the model has them."""
    text: str = ""

    def __add__(self, later: Summary) -> Summary:
        return Summary(
            self.frames + later.frames,
            self.moments + later.moments,
            self.languages + later.languages,
            f"{self.text} {later.text}",
        )

    def parts(self) -> dict[str, Array | str]:
        mean, square = self.moments / self.frames
        layers = np.hstack([mean, np.sqrt(np.maximum(square - mean**2, 0))])
        parts: dict[str, Array | str] = {"layers": layers.astype(np.float32)}
        if len(self.languages):
            languages = self.languages / self.frames
            parts["languages"] = (languages - np.logaddexp.reduce(languages)).astype(np.float32)
        if words := spoken_words(self.text):
            parts["words"] = " ".join(words)
        return parts


def pool(layers: Sequence[torch.Tensor], window: Window) -> Summary:
    """Sum each layer over the window's speech. Whisper and wav2vec 2.0 both step by 20 ms."""
    spoken = np.unique(np.minimum(np.flatnonzero(window.speech) // 2, len(layers[0]) - 1))
    rows = torch.from_numpy(spoken)
    chosen = (layer[rows].float() for layer in layers)
    sums = [torch.stack([frames.sum(dim=0), frames.square().sum(dim=0)]) for frames in chosen]
    return Summary(len(spoken), to_numpy(torch.stack(sums, dim=1)).astype(np.float64))
