"""The streams that pretrained models give. PyTorch is imported only once a model is loaded."""

import json
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from voxcue.errors import VoxcueError
from voxcue.extractor import Batch, Extracted, Extractor, Stream
from voxcue.extras import require_extra
from voxcue.ranges import Count, NonNegative
from voxcue.streams.windows import speech_windows

if TYPE_CHECKING:
    from voxcue.streams.pretrained.wav2vec import WaveformModel
    from voxcue.streams.pretrained.whisper import WhisperModel

    Pretrained = WhisperModel | WaveformModel

WAVEFORM_MODELS = ("wav2vec2", "hubert", "wavlm")


@dataclass(frozen=True)
class Encoder(Extractor):
    """Parts: `layers`, `languages` from a multilingual Whisper, and `words` if asked for.

    `layers` has a row per hidden layer: its mean over speech, then its standard deviation.
    `languages` holds log posteriors, in the order of the model's language tokens.
    """

    accelerated = True

    model: str
    """A name on Hugging Face, or a folder."""
    vad: Stream = Stream("")
    """Without one, pauses count as speech."""
    words: bool = False
    """Whether Whisper also transcribes, as English."""
    pad_to: NonNegative = 30
    """The fewest seconds that Whisper hears, silence included. It was trained on 30."""
    kept: Stream = Stream("")
    """`audio.kept`, which saves finding the speech again."""
    thinning: Count = 1
    """One in so many frames of the added silence is computed, and stands for the others."""

    def part_names(self) -> tuple[str, ...]:
        return ("layers", "languages", "words") if self.words else ("layers", "languages")

    def load(self, folder: Path) -> Pretrained:
        return open_model(self.model, self.pad_to, self.thinning, self.words)

    def extract(self, batch: Batch, model: Pretrained) -> Extracted:
        heard = model.listen(speech_windows(batch, self.vad, self.kept))
        for key, windows in groupby(heard, key=lambda pair: pair[0]):
            first, *later = (summary for _, summary in windows)
            yield key, sum(later, start=first).parts()


def open_model(name: str, pad_to: float = 0, thinning: int = 1, words: bool = False) -> Pretrained:
    require_extra("neural", "torch", "transformers")
    from safetensors import SafetensorError

    try:
        return _open(name, pad_to, thinning, words)
    except (SafetensorError, ValueError, KeyError) as error:
        raise VoxcueError(f"{name} is damaged ({error!r}): get it again") from None


def _open(name: str, pad_to: float, thinning: int, words: bool) -> Pretrained:
    from voxcue.streams.pretrained.weights import model_file

    kind = json.loads(model_file(name, "config.json").read_bytes()).get("model_type")
    usable = ("whisper",) if words else ("whisper", *WAVEFORM_MODELS)
    if kind not in usable:
        raise VoxcueError(f"{name} is of type {kind}: name a model of type {usable}")
    if kind == "whisper":
        from voxcue.streams.pretrained.whisper import WhisperModel

        return WhisperModel(name, pad_to, thinning, words)
    from voxcue.streams.pretrained.wav2vec import WaveformModel

    return WaveformModel(name)
