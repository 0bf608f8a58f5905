"""Moves a fusion to another kind of speech, on far fewer trials than it was trained on.

The systems keep their relative weights. Each ratio gets a new offset, and a scale of at most 1:
targets that were found by clustering, or that share a session, look easier than they are.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from voxcue.arrays import Array
from voxcue.combination.categories import likeness, unfamiliarity
from voxcue.combination.caution import Caution
from voxcue.combination.evidence import Bounds, doubt
from voxcue.combination.fusion import Fusion
from voxcue.combination.logistic import train_correction
from voxcue.combination.regression import Regression
from voxcue.combination.trials import ScoredTrials
from voxcue.models.pseudo_labels import typical_and_spread

EMBEDDING_SEPARATION, MOST_SEPARATION = 4.6, 1.5
"""The d' to assume of a neural embedding, and at most of another system."""
SPREAD_OF_TARGETS = 1.5
"""In units of the strangers'. A calibration's scale implies a d' only along with this."""


def recalibrated(fusion: Fusion, trials: ScoredTrials, conditions: Mapping[str, str]) -> Fusion:
    """`conditions` gives, by system, the streams that are trained anew on the same recordings."""
    calibrations, combiners = dict(fusion.calibrations), dict(fusion.combinations)
    fusion = replace(fusion, calibrations=calibrations, combinations=combiners)
    caution, fusion = fusion.caution, replace(fusion, caution=Caution())
    for system, ratios in fusion.calibrated(trials.scores, trials.categories).items():
        (scale, offset), (factor, shift) = calibrations[system], _correction(ratios, trials)
        calibrations[system] = (factor * scale, factor * offset + shift)

    known = fusion.calibrated(trials.scores, trials.categories)
    for name, combiner in fusion.combinations.items():
        if known.keys() & combiner.systems:
            own = replace(trials, scores=known)
            regressions = [_moved(each, own, conditions.values()) for each in combiner.regressions]
            combiners[name] = replace(combiner, regressions=regressions)
            known[name] = combiners[name].apply(known, trials.categories)

    bounds = Bounds.of_each(known, trials)
    limits = {**caution.limits, **dict.fromkeys(conditions.values(), 0.0)}
    caution = replace(caution, conditions={**caution.conditions, **conditions}, limits=limits)
    return replace(fusion, bounds={**fusion.bounds, **bounds}, caution=caution)


def with_assumed_targets(
    fusion: Fusion, strangers: ScoredTrials, embeddings: Collection[str]
) -> ScoredTrials:
    """Adds each pair again as a target, higher by the d' that its system may be trusted with."""
    scores = {}
    for system, own in strangers.scores.items():
        spread = typical_and_spread(own)[1] if np.isfinite(own).any() else 0
        implied = min(SPREAD_OF_TARGETS * fusion.calibrations[system][0] * spread, MOST_SEPARATION)
        separation = EMBEDDING_SEPARATION if system in embeddings else implied
        scores[system] = np.append(own, own + separation * spread)
    twice = np.tile(np.arange(len(strangers)), 2)
    speakers = np.vstack([strangers.speakers, strangers.speakers[:, [0, 0]]])
    is_target = np.arange(len(twice)) >= len(strangers)
    return ScoredTrials(scores, is_target, strangers.categories[twice], speakers)


def _moved(regression: Regression, trials: ScoredTrials, streams: Collection[str]) -> Regression:
    """What it learnt about conditions goes: they were measured from the former training data."""
    gone = {name(stream) for stream in streams for name in (unfamiliarity, likeness)}
    measures = {name: own for name, own in regression.measures.items() if name not in gone}
    is_kept = [True] * (len(regression.categories) + 1) + [
        k in measures for k in regression.measures
    ]
    weights = np.array(regression.weights)[is_kept]
    regression = replace(regression, weights=weights.tolist(), measures=measures)
    if not trials.scores.keys() >= set(regression.systems):
        return regression
    ratios = regression.apply(trials.scores, trials.categories)
    return regression.corrected(*_correction(ratios, trials))


def _correction(ratios: Array, trials: ScoredTrials) -> tuple[float, float]:
    has_score = ~np.isnan(ratios)
    own = replace(trials, scores={})[has_score]
    if own.is_target.all() or not own.is_target.any():
        return 1.0, 0.0
    return train_correction(ratios[has_score], own.is_target, doubt(len(np.unique(own.speakers))))
