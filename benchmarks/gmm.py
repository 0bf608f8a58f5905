"""UBM training and statistics, against gmm-global-* with Gaussian selection, on the same frames."""

import shutil
from pathlib import Path

import numpy as np
from timing import Row, row, time_command

from voxcue.arrays import load_arrays
from voxcue.engine.workspace import Workspace
from voxcue.kaldi.archives import read_table
from voxcue.kaldi.model_text import tagged
from voxcue.kaldi.programs import kaldi_scratch
from voxcue.representations.statistics import SAMPLE_PER_GAUSSIAN, GmmStatistics

PEER = Path(__file__).with_name("kaldi_gmm.sh")
STREAM = "mfcc_statistics"
PEER_ITERATIONS = 20  # as in Kaldi's speaker recipes


def race(work: Path) -> list[Row]:
    workspace = Workspace(work)
    ubm = workspace.settings.extractor(STREAM)
    assert isinstance(ubm, GmmStatistics)
    held_out = workspace.shard_folders(ubm.frames, "dev")[0] / "value.ark"
    workspace.extract([ubm.frames], ["train"])  # the recipe may have needed only some
    frames = work / "exp/streams" / ubm.frames / "train/value.scp"

    # A work folder that has the frames, and nothing made from them.
    folder = work / "races/gmm"
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "exp/streams").mkdir(parents=True)
    inputs = [f"exp/streams/{name}" for name in workspace.settings.upstream([ubm.frames])]
    for name in ("settings.json", "path.sh", "data", *inputs):
        (folder / name).symlink_to(work / name)
    (folder / "frames.scp").symlink_to(frames)
    ours = folder / "exp/streams" / STREAM

    sizes = (ubm.gaussians, SAMPLE_PER_GAUSSIAN * ubm.gaussians, PEER_ITERATIONS, ubm.passes)
    training, _ = time_command(["voxcue", "step", "extract", STREAM], folder)
    peer_training, _ = time_command([PEER, "train", *map(str, sizes)], folder)
    own, theirs = (
        _likelihood(m, held_out) for m in (ours / "model/final.dubm", folder / "final.dubm")
    )
    if own < theirs - 0.05:
        raise RuntimeError(f"log-likelihood {own:.3f} a frame, below Kaldi's {theirs:.3f}")

    statistics, _ = time_command(["voxcue", "step", "extract", STREAM, "--data", "train"], folder)
    shutil.copyfile(ours / "model/final.dubm", folder / "final.dubm")
    peer_statistics, _ = time_command([PEER, "statistics"], folder)
    shards = [read_table(path) for path in ours.glob("train/*/value.ark")]
    counts = np.sum([value[:, 0] for shard in shards for value in shard.values()], axis=0)
    (peer_counts,) = tagged("OCCUPANCY", (folder / "sums.txt").read_text())
    np.testing.assert_allclose(counts, np.ravel(peer_counts), rtol=0.01)

    size = f"{len(load_arrays(ours / 'model')['weights'])} Gaussians, {counts.sum():.0f} frames"
    peer = f"gmm-global-* ({size}; log-likelihood on dev {theirs:.2f}, against {own:.2f})"
    return [
        row("ubm", training, peer, peer_training),
        row(
            "statistics", statistics, f"gmm-gselect, gmm-global-acc-stats ({size})", peer_statistics
        ),
    ]


def _likelihood(model: Path, frames: Path) -> float:
    with kaldi_scratch() as kaldi:
        by_frame = kaldi.filter("gmm-global-get-frame-likes", read_table(frames), kaldi.link(model))
    return float(np.concatenate(list(by_frame.values())).mean())
