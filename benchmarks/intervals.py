"""How often the 95% intervals hold the truth, on synthetic scores. Takes some minutes."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import expit

from voxcue.arrays import Array
from voxcue.evaluation.intervals import (
    Estimate,
    accuracy_interval,
    detection_difference,
    detection_intervals,
)
from voxcue.evaluation.metrics import measure

Random = np.random.Generator
Model = Callable[[Random, Array, Array, Array], Array]
"""From each side's speaker, and each trial's two sides, to scores."""
SIZES = ((24, 7), (10, 4), (100, 3))
POPULATION, RUNS = 20_000, 400
SEED = 1  # the detection intervals' constants were chosen with 0


def additive(random: Random, speaker: Array, one: Array, other: Array) -> Array:
    """Gaussian effects of the speaker or pair of speakers, of each side, and of the trial."""
    pairs = random.normal(0, 0.5, (speaker[-1] + 1,) * 2)[speaker[one], speaker[other]]
    sides = random.normal(0, 0.4, len(speaker))
    return pairs + sides[one] + sides[other] + random.normal(0, 0.65, len(one))


def vectors(random: Random, speaker: Array, one: Array, other: Array) -> Array:
    """Cosines of voices in session noise, whose level varies by speaker and by side."""
    voices = random.normal(size=(speaker[-1] + 1, 32))
    levels = random.lognormal(-0.4, 0.15, len(voices))[speaker]
    levels *= random.lognormal(0, 0.2, len(speaker))
    sides = voices[speaker] + levels[:, None] * random.normal(size=(len(speaker), 32))
    sides /= np.linalg.norm(sides, axis=1, keepdims=True)
    return 6 * (sides @ sides.T)[one, other]


def goats(random: Random, speaker: Array, one: Array, other: Array) -> Array:
    """A few speakers and sides make most misses, and a small list may have none of them."""
    flaws = random.exponential(0.6, speaker[-1] + 1)[speaker] / 2
    flaws += random.exponential(0.4, len(speaker))
    is_target = speaker[one] == speaker[other]
    return 0.7 * additive(random, speaker, one, other) - is_target * (flaws[one] + flaws[other])


class World:
    """All pairs of sides, from a population whose EER is `percent`."""

    def __init__(self, model: Model, percent: float, speakers: int, sides: int) -> None:
        self.model, self.random = model, np.random.default_rng(SEED)
        self.speaker = np.arange(speakers).repeat(sides)
        self.one, self.other = np.triu_indices(len(self.speaker), 1)
        self.speakers = self.speaker[self.one], self.speaker[self.other]
        self.is_target = np.equal(*self.speakers)
        kept = self.is_target | (self.random.random(len(self.one)) < 4 / speakers)
        raw = np.array([self._raw()[kept] for _ in range(POPULATION // speakers)])
        is_target = np.broadcast_to(self.is_target[kept], raw.shape)
        self.thresholds = (
            np.percentile(raw[is_target], percent),
            np.percentile(raw[~is_target], 100 - percent),
        )
        ratios = self._ratios(raw, is_target)
        self.truth = measure(ratios.ravel(), is_target.ravel())
        rival = measure(self.rival(ratios).ravel(), is_target.ravel())
        self.gaps = {name: rival[name] - value for name, value in self.truth.items()}

    def draw(self) -> Array:
        return self._ratios(self._raw(), self.is_target)

    def rival(self, scores: Array) -> Array:
        """A somewhat worse system that makes like errors."""
        return scores + self.random.normal(0, 1.5, scores.shape)

    def _raw(self) -> Array:
        return self.model(self.random, self.speaker, self.one, self.other)

    def _ratios(self, raw: Array, is_target: Array) -> Array:
        return 4 * (raw - np.where(is_target, *self.thresholds))


def held(estimates: list[Estimate], truth: float) -> str:
    _, low, high = np.array(estimates).T
    return f"{100 * np.mean((low <= truth) & (truth <= high)):.1f} ({np.mean(high - low):.3g})"


def detection_rows(runs: int) -> Iterator[list[object]]:
    for speakers, sides in SIZES:
        for model in (additive, vectors, goats):
            for percent in (0.7, 3, 15):
                world, alone, paired = World(model, percent, speakers, sides), [], []
                for run in range(runs if speakers < 100 else runs // 2):
                    scores, key = world.draw(), (world.is_target, *world.speakers)
                    alone.append(detection_intervals(scores, *key))
                    if run % 4 == 0:
                        paired.append(detection_difference(world.rival(scores), scores, *key))
                cells = [held([each[m] for each in alone], x) for m, x in world.truth.items()]
                cells += [held([each[m] for each in paired], x) for m, x in world.gaps.items()]
                yield [f"{speakers}x{sides}", model.__name__, percent, *cells]


def accuracy_rows(runs: int) -> Iterator[list[object]]:
    """Speakers differ in their log-odds of being right."""
    random = np.random.default_rng(SEED)
    for speakers, each in ((43, 1), (10, 4), (24, 7), (100, 14), (24, 1000)):
        speaker, cells = np.arange(speakers).repeat(each), []
        for centre in (0.5, 2, 4, 6):
            truth = 100 * expit(random.normal(centre, 1, 10**6)).mean()
            chances = expit(random.normal(centre, 1, (runs, speakers)))[:, speaker]
            found = [accuracy_interval(random.random(len(p)) < p, speaker) for p in chances]
            cells.append(f"at {truth:.1f}%: {held(found, truth)}")
        yield [f"{speakers}x{each}", "accuracy", *cells]


if __name__ == "__main__":
    print("Percent held (mean width): eer, min_dcf, act_dcf, cllr, min_cllr; then the same, paired")
    for rows in (detection_rows(RUNS), accuracy_rows(RUNS)):
        for cells in rows:
            print(*cells, sep="\t", flush=True)
