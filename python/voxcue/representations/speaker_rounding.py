"""The default speaker model runs on bytes, in under a third of the time.

Other models run as they are, since only real speech can show what rounding does to one.
"""

import logging
from functools import partial
from pathlib import Path

import numpy as np

from voxcue.arrays import Array, wants_exact
from voxcue.models.babble import babble
from voxcue.representations.speaker_network import SIGNATURE, SpeakerNetwork

FRAMEWORK = "3d-speaker"
VOICES = (100, 0.001, 8000), (220, 0.003, 4000), (140, 0.1, 8000), (280, 0.01, 8000)
"""Pitch, noise and band, for the ranges of the network's values."""
OTHER_VOICE = 170, 0.02, 8000
FRAMES = 400
"""Whole blocks of 200, since releases of onnxruntime pool what is left of one differently."""
LEAST_COSINE = 0.98

log = logging.getLogger(__name__)


def default_network(path: Path) -> SpeakerNetwork:
    from voxcue.onnx_sessions import Rewrite, open_session

    if wants_exact():
        return SpeakerNetwork(path, FRAMEWORK)
    rewrite = Rewrite("bytes 2", partial(_rounded_if_sound, path))
    return SpeakerNetwork(path, FRAMEWORK, open_session(path, rewrite))


def _rounded_if_sound(path: Path, content: bytes) -> bytes:
    """The file may be any export, or another network."""
    from voxcue.onnx_sessions import session_of

    exact = SpeakerNetwork(path, FRAMEWORK, session_of(content, optimise=False))
    try:
        rounded = _rounded(content, exact)
        frames = exact.frames(babble(5, *OTHER_VOICE, exact.filter_bank.rate))[:FRAMES]
        found = SpeakerNetwork(path, FRAMEWORK, session_of(rounded)).run(frames)
        if not (cosine := _cosine(found, exact.run(frames))) >= LEAST_COSINE:
            raise ValueError(f"its vectors would have a cosine of {cosine:.3f} with its own")
    except Exception as error:  # onnxruntime's errors have no narrower base
        log.info("%s is not as published (%s), so it runs in floats, more slowly", path, error)
        return content
    return rounded


def _rounded(content: bytes, exact: SpeakerNetwork) -> bytes:
    import onnx

    from voxcue.models.campplus import in_bytes
    from voxcue.onnx_sessions import session_of

    model = onnx.load_from_string(content)
    speech = np.stack([exact.frames(babble(2, *own, exact.filter_bank.rate)) for own in VOICES])

    def probe(probed: bytes, names: list[str]) -> list[Array]:
        return session_of(probed, optimise=False).run(names, {model.graph.input[0].name: speech})

    rounded = in_bytes(model, probe)
    rounded.metadata_props.add(key=SIGNATURE, value=" ".join(map(str, exact.signature)))
    return rounded.SerializeToString()


def _cosine(one: Array, other: Array) -> float:
    return float(one @ other / np.linalg.norm(one) / np.linalg.norm(other))
