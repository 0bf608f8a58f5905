"""Kaldi's English recogniser: adaptation to each recording, then phones or words."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from voxcue.corpus.english import PHONES
from voxcue.errors import VoxcueError
from voxcue.extractor import Batch, External, Extracted, Extractor, ModelOf, Stream, TrainingData
from voxcue.kaldi.acoustic_model import AcousticModel, copy_model
from voxcue.kaldi.archives import Table
from voxcue.kaldi.decoding import Search, make_phone_loop
from voxcue.kaldi.lang import read_symbols
from voxcue.kaldi.programs import Kaldi, kaldi_scratch
from voxcue.models.lattices import expected_ngrams
from voxcue.ranges import Count, Positive

PHONE_GRAPH = "phone_loop.fst"
LEAST_COUNT = 1e-3


@dataclass(frozen=True)
class AdaptedFrames(Extractor):
    """Holds the acoustic model. Parts: `frames` after fMLLR, and the first pass's `states`.

    The first pass is a narrow search of the phone loop, so it needs no words.
    """

    frames: Stream
    model: External
    acoustic_scale: Positive = 0.25
    beam: Positive = 8.0
    max_active: Count = 50

    def part_names(self) -> tuple[str, ...]:
        return "frames", "states"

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
            search = Search(self.acoustic_scale, self.beam, self.max_active)
            first_pass = model.decode(frames, model.folder / PHONE_GRAPH, search, "final.alimdl")
            states = {key: best.states for key, best in first_pass.items()}
            for key, adapted in _fmllr(kaldi, model, frames, states).items():
                yield key, {"frames": adapted, "states": states[key]}


@dataclass(frozen=True)
class UnadaptedFrames(Extractor):
    """The acoustic model's frames before fMLLR, which cost no decoding pass."""

    frames: Stream
    model: ModelOf

    def extract(self, batch: Batch, model: object) -> Extracted:
        with kaldi_scratch() as kaldi:
            yield from batch.model_of(self.model).unadapted(kaldi, batch[self.frames]).items()


@dataclass(frozen=True)
class PhoneDecoder(Extractor):
    """Parts: the best path's `phones` and `states`, the `lattices`, and their n-gram `counts`."""

    frames: Stream
    model: ModelOf
    acoustic_scale: Positive = 0.25
    beam: Positive = 8.0
    max_active: Count = 100
    lattice_beam: Positive = 4.0

    def part_names(self) -> tuple[str, ...]:
        return "phones", "states", "lattices", "counts"

    def extract(self, batch: Batch, model: object) -> Extracted:
        acoustic: AcousticModel = batch.model_of(self.model)
        search = Search(self.acoustic_scale, self.beam, self.max_active, self.lattice_beam)
        found = acoustic.decode(batch[self.frames], acoustic.folder / PHONE_GRAPH, search)
        for key, (labels, states, lattices) in found.items():
            counts = np.sum([expected_ngrams(each, len(PHONES)) for each in lattices], axis=0)
            codes = np.flatnonzero(counts > LEAST_COUNT)
            parts = {"phones": labels - 1, "states": states, "lattices": np.vstack(lattices)}
            yield key, {**parts, "counts": np.column_stack([codes, counts[codes]])}


@dataclass(frozen=True)
class WordDecoder(Extractor):
    frames: Stream
    model: ModelOf
    graph: External
    acoustic_scale: Positive = 0.1
    beam: Positive = 11.0
    max_active: Count = 1000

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
        acoustic: AcousticModel = batch.model_of(self.model)
        search = Search(self.acoustic_scale, self.beam, self.max_active)
        for key, (indexes, *_) in acoustic.decode(batch[self.frames], graph, search).items():
            if not names.keys() >= set(indexes):
                raise VoxcueError(f"{self.graph}: words.txt is not HCLG.fst's: give a matching one")
            # Kaldi's recipes name noises <UNK>, [laughter] or !SIL.
            if words := [names[index] for index in indexes if names[index][0] not in "<[!"]:
                yield key, " ".join(words)
            else:
                batch.skip(key, "no word recognised")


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
