"""Plots: images that the report holds within itself, and `voxcue eval`'s picture."""

import base64
import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import Concatenate
from xml.etree.ElementTree import Element

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import ndtri

from voxcue.arrays import Array
from voxcue.evaluation.costs import SRE08, Costs
from voxcue.evaluation.metrics import det_points, sorted_by_class
from voxcue.evaluation.results import Result
from voxcue.files import whole_file
from voxcue.report.markup import tag
from voxcue.report.run import grouped

STYLE = Path(__file__).with_name("plots.mplstyle")
DET_PERCENTS = np.array([0.1, 0.5, 2, 5, 10, 20, 40, 60])
FAINT = "#9aa3af"
PLOTS_IN_A_ROW = 3


def _image[**P](
    draw: Callable[Concatenate[Axes, P], None],
) -> Callable[Concatenate[str, P], Element]:
    """Turn a function that draws on axes into one that takes a title and returns an image."""

    @wraps(draw)
    def plot(title: str, /, *args: P.args, **kwargs: P.kwargs) -> Element:
        svg = io.BytesIO()
        with matplotlib.rc_context(fname=STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # the browser has the fonts
            figure = Figure()
            axes = figure.add_subplot(title=title)
            draw(axes, *args, **kwargs)
            axes.legend()
            figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        source = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
        return tag("img", src=source, alt=title)

    return plot


def _det_curves(axes: Axes, scores: Mapping[str, Array], is_target: Array) -> None:
    for place, (system, values) in enumerate(scores.items()):
        false_alarms, misses = ndtri(np.clip(det_points(values, is_target), 1e-6, 1 - 1e-6))
        width = 2.4 if place == 0 else 1.1
        label = f" {system}" if system.startswith("_") else system  # or the legend would hide it
        axes.plot(false_alarms, misses, drawstyle="steps-pre", label=label, linewidth=width)
    ticks, labels = ndtri(DET_PERCENTS / 100), [f"{percent:g}" for percent in DET_PERCENTS]
    limits = ndtri([0.0005, 0.7])
    axes.plot(limits, limits, color=FAINT, linewidth=0.6)
    axes.set(xticks=ticks, yticks=ticks, xticklabels=labels, yticklabels=labels)
    axes.set(xlim=limits, ylim=limits, xlabel="false alarms %", ylabel="misses %")


def _calibration(axes: Axes, scores: Array, is_target: Array, costs: Costs = SRE08) -> None:
    reach = max(6, *(abs(point.threshold) + 1 for point in costs.points))
    log_odds = np.linspace(-reach, reach, 121)
    actual, least = bayes_errors(scores, is_target, log_odds)
    axes.plot(log_odds, actual, label="actual", linewidth=2.4)
    axes.plot(log_odds, least, label="best threshold", linestyle="--")
    marks = [-point.threshold for point in costs.points]
    axes.vlines(marks, 0, 1.2, color=FAINT, linewidth=0.8, label="the DCF's costs")
    axes.set(xlim=(-reach, reach), ylim=(0, 1.2), xlabel="prior log-odds", ylabel="normalised cost")


det_curves, calibration = _image(_det_curves), _image(_calibration)


def save_curves(path: Path, scores: Mapping[str, Array], is_target: Array, costs: Costs) -> None:
    """The DET curves, and beside them each system's calibration."""
    rows, columns = len(scores) // PLOTS_IN_A_ROW + 1, min(len(scores) + 1, PLOTS_IN_A_ROW)
    with matplotlib.rc_context(fname=STYLE), whole_file(path) as scratch:
        width, height = matplotlib.rcParams["figure.figsize"]
        figure = Figure((columns * width, rows * height), layout="tight")
        _det_curves(figure.add_subplot(rows, columns, 1, title="DET"), scores, is_target)
        for place, (system, own) in enumerate(scores.items(), 2):
            axes = figure.add_subplot(rows, columns, place, title=f"Calibration of {system}")
            _calibration(axes, own, is_target, costs)
        for axes in figure.axes:
            axes.legend()
        figure.savefig(scratch, format=path.suffix[1:].lower(), dpi=200)


def bayes_errors(scores: Array, is_target: Array, log_odds: Array) -> tuple[Array, Array]:
    """At each prior, the normalised cost of trusting the scores, and of the best threshold."""
    targets, nontargets = sorted_by_class(scores, is_target)
    odds = np.exp(log_odds)
    missed = np.searchsorted(targets, -log_odds) / len(targets)
    accepted = 1 - np.searchsorted(nontargets, -log_odds) / len(nontargets)
    false_alarms, misses = det_points(scores, is_target)
    least = np.array([(weight * misses + false_alarms).min() for weight in odds])
    return (odds * missed + accepted) / np.minimum(odds, 1), least / np.minimum(odds, 1)


@_image
def histograms(
    axes: Axes, scores: Array, is_target: Array, categories: Mapping[str, Array]
) -> None:
    edges = np.histogram_bin_edges(scores, 20)
    centres = (edges[:-1] + edges[1:]) / 2
    for place, (category, chosen) in enumerate(categories.items()):
        for side, style, label in ((is_target, "-", category), (~is_target, "--", None)):
            counts = np.histogram(scores[chosen & side], edges)[0]
            shares = 100 * counts / counts.sum().clip(min=1)
            axes.plot(centres, shares, style, color=f"C{place}", label=label)
    axes.set(xlabel="score", ylabel="% of the category's trials")
    axes.set_ylim(0, 1.3 * axes.get_ylim()[1])  # room for the legend


@_image
def eer_by_system(axes: Axes, results: Sequence[Result]) -> None:
    """A line per protocol across the systems, which are ordered by their mean error."""
    by_system = grouped(results, lambda result: result.system)
    systems = sorted(by_system, key=lambda name: float(np.mean([r.value for r in by_system[name]])))
    for protocol, own in grouped(results, lambda result: result.set).items():
        values = {result.system: result.value for result in own}
        style = "o-" if protocol.startswith("matched") else "s--"
        axes.plot([values.get(system, np.nan) for system in systems], style, label=protocol)
    axes.set_xticks(range(len(systems)), systems, rotation=25, ha="right")
    axes.set(ylabel="EER %", ylim=(0, None))
    axes.figure.set(size_inches=(8, 4))
    axes.figure.subplots_adjust(left=0.08, bottom=0.2)
