"""Numbers out of Kaldi's models, by way of their text form."""

import re
from pathlib import Path

import numpy as np

from voxcue.arrays import Array
from voxcue.kaldi.programs import kaldi_scratch


def model_text(model: Path) -> str:
    with kaldi_scratch() as kaldi:
        kaldi.run("gmm-copy", "--binary=false", kaldi.link(model), "text")
        return (kaldi.folder / "text").read_text()


def tagged(tag: str, text: str) -> list[Array]:
    """The numbers that follow each `<tag>`, flattened."""
    bodies = re.findall(rf"<{tag}>[\s\[]*([^<\]]*)", text)
    return [np.fromstring(body, sep=" ") for body in bodies]
