"""Fuses systems' class scores into calibrated log-odds, whichever systems a recording has."""

from dataclasses import dataclass

import numpy as np

from voxcue.arrays import Array
from voxcue.models.multinomial import fit_mixture, one_against_rest


@dataclass(frozen=True)
class ClassFusion:
    """Keeps its training scores, since each set of present systems needs weights of its own."""

    held_out: Array
    """Cross-fitted scores by row, system and class; NaN where a system has none."""
    classes: Array

    def log_odds(self, scores: Array) -> Array:
        """Each class against the rest at equal priors; zeros where there is nothing to go on."""
        count = self.held_out.shape[2]
        trained = ~np.isnan(self.held_out[..., 0])
        present = ~np.isnan(scores[..., 0]) & trained.any(axis=0)
        result = np.zeros((len(scores), count))
        for systems in np.unique(present, axis=0):
            complete = trained[:, systems].all(axis=1)
            if systems.any() and len(set(self.classes[complete])) == count:
                mixture = fit_mixture(self.held_out[complete][:, systems], self.classes[complete])
                rows = (present == systems).all(axis=1)
                result[rows] = one_against_rest(mixture.log_likelihoods(scores[rows][:, systems]))
        return result
