"""Linear SVMs from kernels, so that a background's inner products are computed only once."""

from collections.abc import Sequence

import numpy as np

from voxcue.arrays import Array, to_device, to_numpy
from voxcue.models.nap import inner_products

TOLERANCE = 1e-6
"""The usual 1e-3 would let rounding in the kernel show in the scores."""


def solve_dual(
    kernel: Array, is_positive: Array, cost: float, regression: bool = False
) -> tuple[Array, float]:
    """A coefficient per example, and the bias. Both classes weigh the same in all."""
    from sklearn import config_context
    from sklearn.svm import SVC, SVR

    share = np.where(is_positive, is_positive.mean(), 1 - is_positive.mean())
    machine = (SVR if regression else SVC)(kernel="precomputed", C=cost, tol=TOLERANCE)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        machine.fit(kernel, np.where(is_positive, 1, -1), sample_weight=0.5 / share)
    coefficients = np.zeros(len(kernel))
    coefficients[machine.support_] = machine.dual_coef_[0]
    return coefficients, float(machine.intercept_[0])


def target_planes(
    targets: Array,
    groups: Sequence[Sequence[int]],
    impostors: Array,
    impostor_kernel: Array,
    cost: float,
    regression: bool = False,
) -> Array:
    """For each group of rows of `targets`, the plane [w, b] between it and the impostors.

    w has unit length, so that w.x + b is a signed distance.
    """
    count = len(impostors)
    crossed = inner_products(targets, impostors)
    on_impostors = np.zeros((len(groups), count), np.float32)
    planes = np.zeros((len(groups), targets.shape[1] + 1), np.float32)
    kernels: dict[int, Array] = {}
    for index, group in enumerate(groups):
        own = targets[list(group)]
        if len(own) not in kernels:
            kernels[len(own)] = np.pad(impostor_kernel.astype(np.float64), (0, len(own)))
        kernel = kernels[len(own)]
        kernel[count:, :count] = crossed[list(group)]
        kernel[:count, count:] = crossed[list(group)].T
        kernel[count:, count:] = own @ own.T
        is_target = np.arange(len(kernel)) >= count
        coefficients, planes[index, -1] = solve_dual(kernel, is_target, cost, regression)
        on_impostors[index] = coefficients[:count]
        planes[index, :-1] = coefficients[count:] @ own
    planes[:, :-1] += to_numpy(to_device(on_impostors) @ to_device(impostors))
    return planes / np.maximum(np.linalg.norm(planes[:, :-1], axis=1, keepdims=True), 1e-10)
