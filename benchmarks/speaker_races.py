"""What the races against sherpa-onnx share: its copy of the model, audio, and their agreement."""

import os
import sys
from pathlib import Path

import numpy as np
import onnx
import soundfile

from voxcue.arrays import Array
from voxcue.audio.loading import load_audio
from voxcue.audio.recording import Recording
from voxcue.corpus.intake import read_data
from voxcue.models.nap import unit_rows
from voxcue.representations.speaker_model import DEFAULT, fetch_model, model_path

PEER, RATE = "sherpa-onnx", 16000
SCRIPT = Path(__file__).with_name("sherpa_script.py")
METADATA = {
    "framework": "3d-speaker",
    "language": "Chinese-English",
    "sample_rate": str(RATE),
    "output_dim": "192",
    "normalize_samples": "1",
    "feature_normalize_type": "global-mean",
}
TUNING = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "MALLOC_")
"""What path.sh sets, and a user who installed with pip lacks."""
PYTHON = ["env", *(f"--unset={n}" for n in os.environ if n.startswith(TUNING)), sys.executable]
LEAST_COSINE = 0.85
"""On average. The peer's filter bank ends at 7,600 Hz, not at the network's 8,000: with that bank
the cosine is 0.99. It also hears what is no speech, and takes a long recording in one piece."""


def peer_model(folder: Path) -> Path:
    """The default model with the metadata that sherpa-onnx needs, which an export may lack."""
    if not fetch_model(DEFAULT):
        raise SystemExit("this race needs the speaker model")
    model = onnx.load(model_path(DEFAULT))
    onnx.helper.set_model_props(model, METADATA)
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(model, folder / "peer.onnx")
    return folder / "peer.onnx"


def eval_sides(work: Path) -> list[Recording]:
    """Those at the model's rate, since sherpa-onnx's resampler gives other vectors."""
    rows = read_data(work / "races/corpus/verification/recordings.tsv")
    sides = (row for row in rows if row.labels["split"] == "eval" and row.end is None)
    return [side for side in sides if side.labels["channel"] != "tel"]


def write_wave(path: Path, *recordings: Recording) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.concatenate([load_audio(each, RATE) for each in recordings]), RATE)
    return path


def require_agreement(name: str, ours: Array, theirs: Array) -> None:
    """A recording that got no vector counts as a cosine of 0."""
    cosines = np.nan_to_num(np.sum(unit_rows(ours) * unit_rows(theirs), axis=1))
    found = f"{name}: cosine with {PEER}'s vectors {cosines.mean():.3f}, least {cosines.min():.3f}"
    if cosines.mean() < LEAST_COSINE:
        raise SystemExit(found)
    print(found, file=sys.stderr)
