"""Kaldi's MLLR estimator with fixed classes, and the Gaussians of a model file."""

from pathlib import Path

import numpy as np

from voxcue.arrays import Array
from voxcue.kaldi.archives import Table
from voxcue.kaldi.model_text import model_text, tagged
from voxcue.kaldi.programs import flags, kaldi_scratch
from voxcue.models.mllr import LEAST_FRAMES, Gaussians


def read_gaussians(model: Path, pdf_classes: Array) -> Gaussians:
    text = model_text(model)
    weights, scaled, precisions = (
        tagged(tag, text) for tag in ("WEIGHTS", "MEANS_INVVARS", "INV_VARS")
    )
    pdfs = np.repeat(np.arange(len(weights)), [len(mixture) for mixture in weights])
    means = np.concatenate(scaled) / np.concatenate(precisions)
    rows = (values.reshape(len(pdfs), -1) for values in (means, np.concatenate(precisions)))
    return Gaussians(pdfs, pdf_classes[pdfs], np.concatenate(weights), *rows)


def kaldi_transforms(
    model: Path, gaussians: Gaussians, frames: Table, transitions: Table, backoff: float
) -> dict[str, Array]:
    """Classes x dim x (dim + 1) by recording.

    A class with fewer than `backoff` frames takes the transform of all classes together.
    """
    options = {"mllr-use-regtree": backoff > 0, "mllr-min-count": backoff or LEAST_FRAMES}
    with kaldi_scratch() as kaldi:
        (kaldi.folder / "tree").write_text(_regression_tree(gaussians))
        kaldi.run("ali-to-post", kaldi.write("alignments", transitions), "ark:posteriors")
        kaldi.run(
            "gmm-est-regtree-mllr",
            *flags(options),
            *(kaldi.link(model), kaldi.write("frames", frames), "ark,o:posteriors"),
            *("tree", "ark,t:transforms"),
        )
        entries = (kaldi.folder / "transforms").read_text("utf-8").split("</MLLRXFORM>")[:-1]
    size = gaussians.means.shape[1]
    return {entry.split(maxsplit=1)[0]: _by_class(entry, size) for entry in entries}


def _by_class(entry: str, size: int) -> Array:
    matrices = [*tagged("XFORM", entry), np.eye(size, size + 1).ravel()]  # class -1: the last
    chosen = tagged("BCLASS2XFORMS", entry)[0].astype(int)
    return np.array(matrices, np.float32)[chosen].reshape(-1, size, size + 1)


def _regression_tree(gaussians: Gaussians) -> str:
    """The classes under one root. Kaldi needs every Gaussian, so unused ones join the first."""
    count = gaussians.classes.max() + 1
    within_pdf = np.arange(len(gaussians.pdfs)) - np.searchsorted(gaussians.pdfs, gaussians.pdfs)
    pairs = np.column_stack([gaussians.pdfs, within_pdf])
    lines = [
        f"<REGTREE> <NUMNODES> {count + 1} <PARENTS> [ {f'{count} ' * (count + 1)}] </PARENTS>",
        f"<BASECLASSES> <NUMBASECLASSES> {count}",
    ]
    for index in range(count):
        members = pairs[gaussians.classes.clip(min=0) == index]
        lines.append(f"<CLASS> {index} {len(members)} {' '.join(map(str, members.flat))} </CLASS>")
    return "\n".join([*lines, "</BASECLASSES>\n"])
