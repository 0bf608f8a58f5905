"""Which file a conf's speaker model is, and getting it."""

import logging
import os
from functools import cache
from pathlib import Path

from voxcue.downloads import HUB, DownloadFailed, HubFile
from voxcue.errors import VoxcueError

DEFAULT = (
    f"{HUB}csukuangfj/speaker-embedding-models@0743f301363dec56491a490f6d6cbc9d67f9a3bf/"
    "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx"
)
"""3D-Speaker's Chinese-English CAM++."""
SHA256 = "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2"
OWN_COPY = "VOXCUE_SPEAKER_MODEL"

log = logging.getLogger(__name__)


def is_published(model: str) -> bool:
    return model.startswith(HUB)


def model_path(model: str) -> Path:
    """A published model is there only once it has been fetched."""
    if model == DEFAULT and (own := os.environ.get(OWN_COPY)):
        if not (path := Path(own).expanduser()).is_file():
            raise VoxcueError(f"{OWN_COPY} is {own}, which is no file: correct it, or unset it")
        return path
    return _on_hub(model).path if is_published(model) else Path(model)


def fetch_model(model: str) -> bool:
    """Whether a published model can be had. If not, one line says why."""
    path = model_path(model)
    return path.exists() or _fetch_once(model, path)


@cache
def _fetch_once(model: str, path: Path) -> bool:
    file = _on_hub(model)
    try:
        file.fetch()
    except DownloadFailed as error:
        cure = f"set {OWN_COPY} to a copy of" if model == DEFAULT else f"put at {path} a copy of"
        log.warning(
            "No speaker model (%s), so only the weaker systems are used, and two talkers in one "
            "recording go unnoticed: try again, or %s %s",
            *(error, cure, file.url),
        )
    return path.exists()


def _on_hub(model: str) -> HubFile:
    return HubFile.named(model, SHA256 if model == DEFAULT else "")
