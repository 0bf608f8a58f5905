"""Cepstra normalised for vocal tract length, by Kaldi's linear VTLN.

Each warp of the frequency axis is approximated by a matrix on the cepstra. A small GMM picks each
recording's warp, so no decoding pass is needed and any language will do.
"""

import shutil
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from voxcue.audio.frames import with_length
from voxcue.errors import VoxcueError
from voxcue.extractor import Batch, Extracted, Extractor, Stream, TrainingData
from voxcue.kaldi.archives import Table, Wave
from voxcue.kaldi.programs import Kaldi, Options, flags, kaldi_scratch
from voxcue.streams.cepstra import Cepstra, CepstraKind

WARPS = tuple(round(1 + step * 0.025, 3) for step in range(-6, 7))
MATRICES, GMM = "final.lvtln", "final.dubm"
EXCERPTS, EXCERPT_SECONDS = 20, 5
GMM_SIZES = (4, 8, 16)
"""A large GMM would learn each length of tract as it is, and leave nothing to warp."""
ROUNDS = 3


@dataclass(frozen=True)
class WarpedCepstra(Extractor):
    """A row per frame of `vad`, without deltas, near zero mean and unit variance in speech."""

    audio: Stream
    vad: Stream
    kind: CepstraKind = "plp"
    options: Options = field(default_factory=dict)

    def kaldi_program(self) -> str:
        return f"compute-{self.kind}-feats"

    def train(self, data: TrainingData, folder: Path) -> None:
        """These models are so small that one batch is enough."""
        batch = next((batch for batch in data.batches() if batch.recordings), None)
        if batch is None:
            raise VoxcueError("VTLN has no speech to train on: check its stream's train_on")
        waves, vad = batch[self.audio], batch[self.vad]
        with kaldi_scratch() as kaldi:
            self._fit_matrices(kaldi, waves)
            warped = speech = _speech(self._cepstra(waves, vad), vad)
            for gaussians in GMM_SIZES:
                options = flags({"num-gauss": gaussians, "num-iters": 8, "num-threads": 1})
                kaldi.run("gmm-global-init-from-feats", *options, kaldi.write("all", warped), GMM)
                warped = _warped(kaldi, speech, speech)
            for name in (MATRICES, GMM):
                shutil.copyfile(kaldi.folder / name, folder / name)

    def load(self, folder: Path) -> Path:
        return folder

    def extract(self, batch: Batch, model: Path) -> Extracted:
        frames = self._cepstra(batch[self.audio], batch[self.vad])
        with kaldi_scratch() as kaldi:
            kaldi.link(model / MATRICES)
            kaldi.link(model / GMM)
            yield from _warped(kaldi, frames, _speech(frames, batch[self.vad])).items()

    def _cepstra(self, waves: Table, vad: Table | None = None, warp: float = 1.0) -> Table:
        knee = self.options.get("low-freq", 20) + 80  # Kaldi wants it inside the band
        options = {"vtln-low": knee, **self.options, "vtln-warp": warp}
        raw = Cepstra(self.audio, self.kind, options).of(waves)
        if vad:
            raw = {key: with_length(rows, len(vad[key])) for key, rows in raw.items()}
        return {
            key: (raw[key] - speech.mean(axis=0)) / (speech.std(axis=0) + 1e-6)
            for key, speech in (_speech(raw, vad) if vad else raw).items()
        }

    def _fit_matrices(self, kaldi: Kaldi, waves: Table) -> None:
        excerpts = {
            key: Wave(rate, samples[: EXCERPT_SECONDS * rate])
            for key, (rate, samples) in islice(waves.items(), EXCERPTS)
        }
        plain = self._cepstra(excerpts)
        dimension = next(iter(plain.values())).shape[1]
        sizes = {"dim": dimension, "num-classes": len(WARPS), "default-class": WARPS.index(1)}
        kaldi.run("gmm-init-lvtln", *flags(sizes), MATRICES)
        before = kaldi.write("before", plain)
        for index, warp in enumerate(WARPS):
            after = kaldi.write("after", self._cepstra(excerpts, warp=warp))
            # With the variances kept, no warp can win by shrinking the frames.
            options = flags({"warp": warp, "normalize-var": True})
            kaldi.run(
                "gmm-train-lvtln-special", *options, str(index), MATRICES, MATRICES, before, after
            )


def _speech(frames: Table, vad: Table) -> Table:
    return {key: rows[vad[key] > 0] for key, rows in frames.items()}


def _warped(kaldi: Kaldi, frames: Table, speech: Table) -> Table:
    """`frames`, each under the warp that makes its `speech` likeliest."""
    sample = latest = kaldi.write("speech", {key: rows[::3] for key, rows in speech.items()})
    for _ in range(ROUNDS):  # posteriors favour the warp that they were found under
        kaldi.run("gmm-global-get-post", "--n=5", GMM, latest, "ark:posteriors")
        tables = (sample, "ark:posteriors", "ark:transforms")
        kaldi.run("gmm-global-est-lvtln-trans", "--logdet-scale=0", GMM, MATRICES, *tables)
        latest = "ark:warped"
        kaldi.run("transform-feats", "ark:transforms", sample, latest)
    return kaldi.filter("transform-feats", frames, "ark:transforms")
