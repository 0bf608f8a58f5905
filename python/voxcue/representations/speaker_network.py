"""A speaker network in an ONNX file: 3D-Speaker's, WeSpeaker's or NeMo's."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from voxcue.arrays import Array
from voxcue.errors import VoxcueError
from voxcue.models.filter_banks import FilterBank, KaldiBank, NemoBank

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

LEVEL = 0.05
"""Root mean square. Fainter speech would sink below the filter bank's floor."""
SAME_NETWORK = 0.05
"""How far apart two exports' signatures may lie, relative to their length."""
SIGNATURE = "voxcue_signature"
"""In the metadata of a network that was rounded: the signature that it had before."""


class SpeakerNetwork:
    def __init__(
        self, path: Path, framework: str = "", session: InferenceSession | None = None
    ) -> None:
        """`framework` counts where the file's metadata, as sherpa-onnx writes it, names none."""
        from voxcue.onnx_sessions import open_session

        self.path, self._session = path, session or open_session(path)
        self._inputs = self._session.get_inputs()
        self._metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        self.framework = self._metadata.get("framework") or framework or self._by_inputs()

    def _by_inputs(self) -> str:
        """As each toolkit's own export has them."""
        if len(self._inputs) > 1:
            return "nemo"
        return "wespeaker" if self._inputs[0].name == "feats" else "3d-speaker"

    @cached_property
    def filter_bank(self) -> FilterBank:
        def stated(key: str, usual: int) -> int:
            value = self._metadata.get(key, str(usual))
            if not (value.isdecimal() and int(value)):
                raise VoxcueError(f"{self.path} has '{value}' for {key}: correct its metadata")
            return int(value)

        shape = self._inputs[0].shape
        if len(shape) != 3 or self.framework not in ("3d-speaker", "wespeaker", "nemo"):
            raise VoxcueError(
                f"{self.path} ({self.framework}, input {shape}) is no network on a filter bank: "
                "give a speaker model of 3D-Speaker, WeSpeaker or NeMo"
            )
        bands = shape[1 if self.framework == "nemo" else 2]
        sizes = (
            stated("sample_rate", 16000),
            bands if isinstance(bands, int) else stated("feat_dim", 80),
            stated("window_size_ms", 25),
            stated("window_stride_ms", 10),
        )
        if self.framework == "nemo":
            return NemoBank(*sizes)
        if self.framework == "wespeaker":
            return KaldiBank(*sizes, hamming=True, scale=32768)
        return KaldiBank(*sizes)

    def embed(self, samples: Array) -> Array:
        return self.run(self.frames(samples))

    def frames(self, samples: Array) -> Array:
        """Of float32 samples at the filter bank's rate, at any level."""
        gain = LEVEL / max(float(samples.std()), 1e-12)
        return self.filter_bank(samples * np.float32(gain))

    def run(self, frames: Array) -> Array:
        values, outputs = [frames[None]], [each.name for each in self._session.get_outputs()]
        if self.framework == "nemo":  # its first output scores the training speakers
            values, outputs = [frames.T[None], np.array([len(frames)])], outputs[-1:]
        feed = {each.name: value for each, value in zip(self._inputs, values, strict=False)}
        try:
            return self._session.run(outputs[:1], feed)[0].ravel()
        except Exception as error:
            reason = " ".join(str(error).split())
            raise VoxcueError(
                f"{self.path} does not take {len(frames)} frames of {frames.shape[1]} bands "
                f"({reason}): export it for that many bands and any number of frames"
            ) from None

    @cached_property
    def signature(self) -> Array:
        """The vector of a fixed signal: a buzz whose pitch and resonances wander."""
        if noted := self._metadata.get(SIGNATURE):
            return np.array(noted.split(), np.float32)
        rate = self.filter_bank.rate
        # 200 frames, since exports of CAM++ may pool what is left of such a block differently.
        time = np.arange(round(2.015 * rate)) / rate
        cycles = 140 * time + 3 * np.sin(2 * np.pi * 1.3 * time)
        buzz = cycles % 1 - 0.5
        for hertz, sway in ((500, 2.1), (1500, 3.4), (2600, 0.9)):
            ringing = hertz * (1 + 0.3 * np.sin(2 * np.pi * sway * time)) * (cycles % 1) / 140
            buzz += np.exp(-4 * (cycles % 1)) * np.sin(2 * np.pi * ringing)
        return self.embed((buzz * (1.2 + np.sin(2 * np.pi * 3 * time))).astype(np.float32))

    def gives(self, signature: Array) -> bool:
        return signature.shape == self.signature.shape and bool(
            np.linalg.norm(self.signature - signature) <= SAME_NETWORK * np.linalg.norm(signature)
        )
