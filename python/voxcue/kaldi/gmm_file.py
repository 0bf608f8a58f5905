"""A diagonal GMM in the text form that Kaldi's `gmm-global-*` programs read."""

from pathlib import Path

import numpy as np

from voxcue.arrays import Array


def write_kaldi_gmm(path: Path, weights: Array, means: Array, variances: Array) -> None:
    blocks = {"WEIGHTS": weights, "MEANS_INVVARS": means / variances, "INV_VARS": 1 / variances}
    with path.open("w", encoding="ascii") as file:
        file.write("<DiagGMM>\n")
        for name, values in blocks.items():
            file.write(f"<{name}> [ ")
            np.savetxt(file, np.atleast_2d(values), fmt="%.8g", newline="\n" * (values.ndim - 1))
            file.write(" ]\n")
        file.write("</DiagGMM>\n")
