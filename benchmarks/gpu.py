"""The heavy steps on a GPU, against one core. Start-up is left out, and copying is counted.

Whisper hears real speech. The other steps get random numbers in the benchmark's sizes.
VOXCUE_DEVICE=torch-cpu runs the same code without a GPU.
"""

import os
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from timing import Row, Timing, row, time_function

from voxcue.arrays import Array, device, use_device
from voxcue.audio.frames import FRAMES_PER_SECOND
from voxcue.audio.loading import load_audio
from voxcue.audio.recording import Recording
from voxcue.models.factors import train_factors
from voxcue.models.gmm import Gmm, train_gmm
from voxcue.models.mllr import Gaussians, estimate_transforms
from voxcue.models.nap import inner_products, train_nap
from voxcue.representations.mllr import TOGETHER
from voxcue.representations.polynomial import monomial_means
from voxcue.representations.statistics import SAMPLE_PER_GAUSSIAN
from voxcue.streams.encoder import open_model
from voxcue.streams.windows import RATE, Window
from voxcue.text.spelling import spoken_words

MODEL = "openai/whisper-base"
GAUSSIANS, DIMENSIONS = 256, 60
SIDES, SIDE_FRAMES, BACKGROUND = 100, 5000, 1500
WINDOWS, SECONDS = 32, 20
REPEATS = 3


def _distance(found: Array, expected: Array) -> float:
    return float(np.linalg.norm(found - expected) / np.linalg.norm(expected))


class Step(NamedTuple):
    name: str
    run: Callable[[], Any]
    tolerance: float = 1e-3
    difference: Callable[[Any, Any], float] = _distance


def race(work: Path) -> list[Row]:
    sides = sorted((work / "races/corpus/verification/audio/eval").iterdir())
    return [on_both(step) for step in (*array_steps(), *whisper_steps(MODEL, sides))]


def on_both(step: Step) -> Row:
    gpu = os.environ.get("VOXCUE_DEVICE", "cuda")
    (theirs, expected), (ours, found) = _median(step, "cpu"), _median(step, gpu)
    if not (difference := step.difference(found, expected)) <= step.tolerance:
        raise RuntimeError(f"{step.name}: {gpu} differs from the processor by {difference:.1e}")
    return row(f"{step.name}, on {gpu}", ours, f"one core (differs by {difference:.1e})", theirs)


def _median(step: Step, name: str) -> tuple[Timing, Any]:
    use_device(name)
    runs = sorted((time_function(step.run) for _ in range(REPEATS)), key=lambda run: run[0])
    return runs[REPEATS // 2]


def array_steps() -> Iterator[Step]:
    random = np.random.default_rng(0)

    def normal(*shape: int) -> Array:
        return random.standard_normal(shape, np.float32)

    centres = normal(GAUSSIANS, DIMENSIONS) / 2
    sides = normal(SIDES, SIDE_FRAMES, DIMENSIONS)
    sides += centres[random.integers(GAUSSIANS, size=sides.shape[:2])]
    sample = sides.reshape(-1, DIMENSIONS)[: SAMPLE_PER_GAUSSIAN * GAUSSIANS]
    yield Step(
        f"ubm, {GAUSSIANS} Gaussians, {len(sample)} frames",
        lambda: train_gmm(sample, GAUSSIANS).log_likelihoods(sides[-1]).mean(),
    )
    ubm = Gmm(np.full(GAUSSIANS, 1 / GAUSSIANS), centres, np.ones(centres.shape))
    yield Step(f"em pass, {SIDES} sides", lambda: sum(map(ubm.moments, sides)))
    yield Step(f"statistics, {SIDES} sides", lambda: np.array([*map(ubm.statistics, sides)]))
    yield Step(
        f"polynomials, {SIDES} sides", lambda: np.array([*map(monomial_means, sides[..., :40])])
    )

    pdfs = np.repeat(np.arange(900), 8)
    means = normal(len(pdfs), 40)
    model = Gaussians(pdfs, pdfs % 8, np.full(len(pdfs), 1 / 8), means, np.ones(means.shape))
    heard = random.integers(len(pdfs), size=(TOGETHER, SIDE_FRAMES))
    frames = means[heard] + normal(*heard.shape, 40)
    yield Step(
        f"mllr, {TOGETHER} sides",
        lambda: estimate_transforms(model, [*frames], [*pdfs[heard]], 200, 1000),
    )

    vectors = normal(BACKGROUND, centres.size) + normal(BACKGROUND, 60) @ normal(60, centres.size)
    counts = np.full((BACKGROUND, GAUSSIANS, 1), SIDE_FRAMES / GAUSSIANS, np.float32)
    statistics = np.concatenate([counts, vectors.reshape(BACKGROUND, *centres.shape)], axis=2)
    speakers = np.arange(BACKGROUND) // 6
    yield Step(
        f"eigenchannels, {BACKGROUND} sides",
        lambda: train_factors(statistics, 60).loadings.reshape(60, -1),
        difference=_between_spans,
    )
    yield Step(
        f"nap, {BACKGROUND} sides",
        lambda: train_nap(vectors, speakers, 60),
        difference=_between_spans,
    )
    yield Step(f"svm kernel, {BACKGROUND} sides", lambda: inner_products(vectors, vectors))


def whisper_steps(model: str, sides: list[Path]) -> Iterator[Step]:
    windows = [_window(path) for path in sides[:: len(sides) // WINDOWS][:WINDOWS]]
    opened = cache(lambda _, words: open_model(model, 15, 8, words))

    def listen(words: bool) -> list[Any]:
        return [summary for _, summary in opened(device(), words).listen(iter(windows))]

    size = f"{Path(model).name}, {WINDOWS} windows of {SECONDS} s"
    yield Step(
        f"layers, {size}", lambda: np.array([s.parts()["layers"] for s in listen(False)]), 0.05
    )
    yield Step(
        f"words, {size}",
        lambda: [word for summary in listen(True) for word in spoken_words(summary.text)],
        0.05,
        Levenshtein.normalized_distance,
    )


def _window(path: Path) -> Window:
    samples = load_audio(Recording(path.stem, str(path)), RATE)[: SECONDS * RATE]
    return Window(path.stem, samples, np.ones(len(samples) * FRAMES_PER_SECOND // RATE, bool))


def _between_spans(found: Array, expected: Array) -> float:
    """Rounding may turn a subspace's axes within it."""
    basis, _ = np.linalg.qr(expected.T)
    return _distance(found @ basis @ basis.T, found)
