"""Kaldi's English recogniser: adaptation to each recording, then phones or words."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from voxcue.corpus.english import PHONES
from voxcue.errors import VoxcueError
from voxcue.extractor import Batch, External, Extracted, Extractor, ModelOf, Stream, TrainingData
from voxcue.kaldi.acoustic_model import AcousticModel, copy_model
from voxcue.kaldi.archives import Table
from voxcue.kaldi.decoding import Pieces, best_paths, make_phone_loop, read_lattices
from voxcue.kaldi.lang import read_symbols
from voxcue.kaldi.programs import Kaldi, flags, kaldi_scratch
from voxcue.models.lattices import expected_ngrams

PHONE_GRAPH = "phone_loop.fst"
LEAST_COUNT = 1e-3


@dataclass(frozen=True)
class AdaptedFrames(Extractor):
    """Holds the acoustic model. Parts: `frames` after fMLLR, and the first pass's `states`.

    The first pass is a narrow search of the phone loop, so it needs no words.
    """

    frames: Stream
    model: External
    acoustic_scale: float = 0.2
    beam: float = 8.0
    max_active: int = 60

    def train(self, data: TrainingData, folder: Path) -> None:
        copy_model(Path(self.model), folder)
        phones = list(AcousticModel.load(folder).kaldi_ids.values())
        with kaldi_scratch() as kaldi:
            make_phone_loop(kaldi, folder, phones, PHONE_GRAPH)
            shutil.copyfile(kaldi.folder / PHONE_GRAPH, folder / PHONE_GRAPH)

    def load(self, folder: Path) -> AcousticModel:
        return AcousticModel.load(folder)

    def extract(self, batch: Batch, model: AcousticModel) -> Extracted:
        with kaldi_scratch() as kaldi:
            frames = model.unadapted(kaldi, batch[self.frames])
            search = _search(self.acoustic_scale, self.beam, self.max_active)
            first, graph = model.folder / "final.alimdl", model.folder / PHONE_GRAPH
            _, states = best_paths(kaldi, first, graph, frames, search)
            for key, adapted in _fmllr(kaldi, model, frames, states).items():
                yield key, {"frames": adapted, "states": states[key]}


@dataclass(frozen=True)
class PhoneLoop(Extractor):
    """Parts: the best path's `phones` and `states`, the `lattices`, and their n-gram `counts`."""

    frames: Stream
    model: ModelOf
    acoustic_scale: float = 0.2
    beam: float = 9.0
    max_active: int = 120
    lattice_beam: float = 4.0
    posterior_scale: float = 1.0
    """Below 1, it spreads the counts over more of the lattice."""

    def extract(self, batch: Batch, model: Any) -> Extracted:
        acoustic: AcousticModel = batch.model_of(self.model)
        pieces = Pieces(batch[self.frames])
        with kaldi_scratch() as kaldi:
            kaldi.run(
                "gmm-latgen-faster",
                *_search(self.acoustic_scale, self.beam, self.max_active),
                *flags({"lattice-beam": self.lattice_beam, "phone-determinize": False}),
                *(kaldi.link(acoustic.folder / name) for name in ("final.mdl", PHONE_GRAPH)),
                kaldi.write("frames", pieces.frames),
                *("ark:lattices", "ark:labels", "ark:states"),
                may_find_nothing=True,
            )
            phones, states = pieces.join(kaldi.read("labels")), pieces.join(kaldi.read("states"))
            lattices = read_lattices(kaldi, "ark:lattices", self.acoustic_scale)
        for key, own in pieces.gather(lattices):
            counts = np.sum([expected_ngrams(lattice, len(PHONES)) for lattice in own], axis=0)
            codes = np.flatnonzero(counts > LEAST_COUNT)
            parts = {"phones": phones[key] - 1, "states": states[key], "lattices": np.vstack(own)}
            yield key, {**parts, "counts": np.column_stack([codes, counts[codes]])}


@dataclass(frozen=True)
class WordDecoder(Extractor):
    frames: Stream
    model: ModelOf
    graph: External
    acoustic_scale: float = 0.07
    beam: float = 11.0
    max_active: int = 1500

    def train(self, data: TrainingData, folder: Path) -> None:
        for name in ("HCLG.fst", "words.txt"):
            if not Path(self.graph, name).exists():
                raise VoxcueError(f"{self.graph} lacks {name}: run steps/make_word_graph.sh")
            shutil.copyfile(Path(self.graph, name), folder / name)

    def load(self, folder: Path) -> tuple[Path, dict[int, str]]:
        words = {index: word for word, index in read_symbols(folder / "words.txt").items()}
        return folder / "HCLG.fst", words

    def extract(self, batch: Batch, model: tuple[Path, dict[int, str]]) -> Extracted:
        graph, names = model
        acoustic = batch.model_of(self.model).folder / "final.mdl"
        search = _search(self.acoustic_scale, self.beam, self.max_active)
        with kaldi_scratch() as kaldi:
            labels, _ = best_paths(kaldi, acoustic, graph, batch[self.frames], search)
        for key, indexes in labels.items():
            if not names.keys() >= set(indexes):
                raise VoxcueError(f"{self.graph}: words.txt is not HCLG.fst's: give a matching one")
            # Kaldi's recipes name noises <UNK>, [laughter] or !SIL.
            if words := [names[index] for index in indexes if names[index][0] not in "<[!"]:
                yield key, " ".join(words)
            else:
                batch.skip(key, "no word recognised")


def _search(acoustic_scale: float, beam: float, max_active: int) -> list[str]:
    limits = {"beam": beam, "max-active": max_active, "min-active": min(20, max_active - 1)}
    return flags({"acoustic-scale": acoustic_scale, "allow-partial": True, **limits})


def _fmllr(kaldi: Kaldi, model: AcousticModel, frames: Table, states: Table) -> Table:
    """Kaldi leaves a recording as it is if it has under 5 s of speech."""
    if not states:
        return {}
    unadapted = kaldi.write("unadapted", {key: frames[key] for key in states})
    first, final = (kaldi.link(model.folder / name) for name in ("final.alimdl", "final.mdl"))
    silence = str(model.kaldi_ids["SIL"])
    kaldi.run("ali-to-post", kaldi.write("states", states), "ark:all")
    kaldi.run("weight-silence-post", "0", silence, first, "ark:all", "ark:speech")
    kaldi.run("gmm-post-to-gpost", first, unadapted, "ark:speech", "ark:gaussians")
    tables = (unadapted, "ark:gaussians", "ark:transforms")
    kaldi.run("gmm-est-fmllr-gpost", "--fmllr-num-iters=8", final, *tables)
    kaldi.run("transform-feats", "ark:transforms", unadapted, "ark:adapted")
    return kaldi.read("adapted")
