"""Encoders that hear the waveform: wav2vec 2.0, HuBERT and WavLM."""

from collections.abc import Iterator
from typing import Any

import torch
from transformers import AutoModel, Wav2Vec2FeatureExtractor

from voxcue.streams.pretrained.summary import Summary, pool
from voxcue.streams.pretrained.weights import model_file, placement
from voxcue.streams.windows import RATE, Window


class WaveformModel:
    def __init__(self, name: str) -> None:
        self.device, self.dtype = placement()
        self.front_end: Any = Wav2Vec2FeatureExtractor.from_json_file(
            model_file(name, "preprocessor_config.json")
        )
        # Left open, each of these could let the model's own files choose code to run.
        self.network = AutoModel.from_pretrained(
            model_file(name, "model.safetensors").parent,
            use_safetensors=True,
            trust_remote_code=False,
            attn_implementation="eager",
        ).to(self.device, self.dtype)

    def listen(self, windows: Iterator[Window]) -> Iterator[tuple[str, Summary]]:
        return ((window.key, pool(self.encode(window), window)) for window in windows)

    @torch.inference_mode()
    def encode(self, window: Window, depth: int | None = None) -> list[torch.Tensor]:
        """The input to the layers, and the outputs of `depth` of them."""
        wave = self.front_end(window.samples, sampling_rate=RATE, return_tensors="pt")
        heard = self.network(
            wave["input_values"].to(self.device, self.dtype), output_hidden_states=True
        )
        first, *outputs = (layer[0] for layer in heard.hidden_states)
        return [first, *outputs[:depth]]
