"""A trained GMM-HMM, and what its transition ids mean."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from voxcue.arrays import Array, load_arrays, save_arrays
from voxcue.corpus.english import PHONE_IDS, PHONES, SILENCE
from voxcue.corpus.lines import open_text
from voxcue.errors import VoxcueError, examples
from voxcue.kaldi.archives import Table
from voxcue.kaldi.decoding import Hypothesis, Search
from voxcue.kaldi.lang import STATES_PER_PHONE, read_symbols
from voxcue.kaldi.mllr import read_gaussians
from voxcue.kaldi.programs import Kaldi, kaldi_scratch
from voxcue.models.mixtures import Mixtures

REQUIRED = ("final.mdl", "tree", "phones.txt")
OPTIONAL = ("final.mat", "delta_opts", "splice_opts")
VARIANTS = ("final.alimdl", "female.mdl", "male.mdl")
"""final.mdl stands in for any of these that a model lacks."""


@dataclass(frozen=True)
class AcousticModel:
    folder: Path
    kaldi_ids: dict[str, int]
    """The model's own number for each of `english.PHONES`."""
    phones: Array
    """By transition id, as are the next three: the index in `english.PHONES`."""
    states: Array
    pdfs: Array
    is_self_loop: Array

    @classmethod
    def load(cls, folder: Path) -> AcousticModel:
        symbols = {name.upper(): i for name, i in read_symbols(folder / "phones.txt").items()}
        english = np.full(max(symbols.values(), default=0) + 1, SILENCE)
        for name, index in symbols.items():  # AH0_B is AH; noises are silence
            english[index] = PHONE_IDS.get(re.sub(r"\d?(_[BEIS])?$", "", name), SILENCE)
        phones, states, pdfs, loops = _transitions(folder / "final.mdl").T
        if phones.max() >= len(english):
            raise VoxcueError(
                f"{folder}: phones.txt is not final.mdl's: give the one it was made with"
            )
        return cls(folder, _kaldi_ids(symbols, folder), english[phones], states, pdfs, loops > 0)

    def mixtures(self, name: str) -> Mixtures:
        """Of final.mdl or final.alimdl."""
        arrays = load_arrays(self.folder / f"{name}.arrays")
        return Mixtures(*(arrays[field] for field in Mixtures._fields))

    def unadapted(self, kaldi: Kaldi, cepstra: Table) -> Table:
        """Frames as the model was trained on, but for fMLLR."""
        spliced = (self.folder / "splice_opts").exists()
        program, name = ("splice-feats", "splice_opts") if spliced else ("add-deltas", "delta_opts")
        frames = kaldi.filter(program, cepstra, *_whole_number_options(self.folder / name))
        if (self.folder / "final.mat").exists():
            inputs = kaldi.link(self.folder / "final.mat"), kaldi.write("wide", frames)
            # It finds nothing in frames of the wrong size, which are refused below.
            kaldi.run("transform-feats", *inputs, "ark:projected", may_find_nothing=True)
            frames = kaldi.read("projected")
        if {rows.shape[1] for rows in frames.values()} != {self.mixtures("final.mdl").dimension}:
            size = next(iter(cepstra.values())).shape[1]
            raise VoxcueError(
                f"the acoustic model in {self.folder} does not fit {size} cepstra a frame: "
                "set [stream.asr_frames] to those that it was trained on"
            )
        return frames

    def decode(
        self, frames: Table, graph: Path, search: Search, name: str = "final.mdl"
    ) -> dict[str, Hypothesis]:
        return search.decode(self.folder / name, self.mixtures(name), graph, frames)

    def segments(self, transitions: Array) -> Array:
        """A row per phone: its first frame, its id, and the frames in each of three states."""
        states = self.states[transitions]
        # Kaldi's graphs put a state's way out before its self-loops.
        begins = (states == 0) & ~self.is_self_loop[transitions]
        begins[0] = True
        starts = np.flatnonzero(begins)
        cells = (np.cumsum(begins) - 1) * STATES_PER_PHONE + states.clip(max=STATES_PER_PHONE - 1)
        durations = np.bincount(cells, minlength=len(starts) * STATES_PER_PHONE)
        phones = self.phones[transitions[starts]]
        return np.column_stack([starts, phones, durations.reshape(-1, STATES_PER_PHONE)])


def copy_model(source: Path, folder: Path) -> None:
    if missing := [name for name in REQUIRED if not (source / name).exists()]:
        raise VoxcueError(
            f"the acoustic model {source} lacks {examples(missing)}: "
            "run steps/train_asr.sh, or see docs/recognisers.md for what your own model must hold"
        )
    for name in (*REQUIRED, *OPTIONAL, *VARIANTS):
        if (source / name).exists():
            shutil.copyfile(source / name, folder / name)
        elif name in VARIANTS:
            shutil.copyfile(source / "final.mdl", folder / name)
    for name in ("final.mdl", "final.alimdl"):  # as arrays too, which load at once
        save_arrays(folder / f"{name}.arrays", _read_mixtures(folder / name)._asdict())


def _read_mixtures(model: Path) -> Mixtures:
    each = read_gaussians(model, np.zeros(_transitions(model)[:, 2].max() + 1, int))
    return Mixtures.of(each.coefficients, each.pdfs)


def _kaldi_ids(symbols: dict[str, int], folder: Path) -> dict[str, int]:
    """Of a phone's variants, the stressed one from inside a word stands for all."""
    ids = {}
    for phone in PHONES:
        endings = ("",) if phone == PHONES[SILENCE] else ("1_I", "1", "_I", "")
        variants = [symbols[phone + ending] for ending in endings if phone + ending in symbols]
        if not variants:
            raise VoxcueError(
                f"{folder}/phones.txt lacks {phone}: give a model of CMUdict's phones"
            )
        ids[phone] = variants[0]
    return ids


def _whole_number_options(path: Path) -> list[str]:
    """Nothing else in the file reaches Kaldi, which could take a string for a command."""
    if not path.exists():
        return []
    with open_text(path) as file:
        return re.findall(r"--(?:delta-order|delta-window|(?:left|right)-context)=\d+", file.read())


def _transitions(model: Path) -> Array:
    """A row per transition id: Kaldi's phone, the HMM state, the pdf, and 1 for a self-loop."""
    with kaldi_scratch() as kaldi:
        kaldi.run("copy-transition-model", "--binary=false", kaldi.link(model), "transitions")
        text = (kaldi.folder / "transitions").read_text()
    topology, found, rest = text.partition("<Triples>")
    if not found:
        raise VoxcueError(f"{model} has a chain model's topology: give a GMM-HMM")
    targets: dict[int, list[list[str]]] = {}
    for entry in topology.split("<ForPhones>")[1:]:
        phones, _, hmm = entry.partition("</ForPhones>")
        by_state = [re.findall(r"<Transition> (\d+)", state) for state in hmm.split("</State>")]
        targets |= dict.fromkeys(map(int, phones.split()), by_state)
    triples = np.array(rest.partition("</Triples>")[0].split()[1:], int).reshape(-1, 3).tolist()
    rows = [
        (phone, state, pdf, int(target) == state)
        for phone, state, pdf in triples
        for target in targets[phone][state]
    ]
    return np.array([(0, 0, 0, 0), *rows])  # ids count from 1
