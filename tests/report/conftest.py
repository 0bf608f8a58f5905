"""A work folder with made-up scores and tables, whose names are hostile to HTML and to TeX."""

import json
from itertools import combinations

import numpy as np
import pytest

from voxcue.evaluation.metrics import measure
from voxcue.evaluation.results import Result, write_results
from voxcue.files import write_text, write_tsv

SEPARATIONS = {"gmm": 2.0, "<b>$x^$": 3.0, "sri1": 3.5, "fused": 4.0}
DETECTORS = {"prlm": 30.0, "snerf": 24.0, "mllr_asr": 12.0, "fused": 9.0}
PROTOCOLS = ("matched", "broad-to-narrow", "narrow-to-broad")


def write_verification(folder):
    random, results = np.random.default_rng(0), []
    is_target = np.arange(1500) % 5 == 0
    for name in ("dev-core", "eval-core", "eval-short"):
        key = [f"e{i} t{i} {'target' if t else 'nontarget'}\n" for i, t in enumerate(is_target)]
        write_text(folder / f"data/trials/{name}.trials", "".join(key))
        categories = ([random.choice(["far-tel", "tel-tel"]), "en-en"] for _ in is_target)
        path = folder / f"exp/verification/analysis/categories/{name}.tsv"
        write_tsv(path, ["channel", "language"], categories)
        for system, gap in SEPARATIONS.items():
            scores = gap * random.normal(gap * (is_target - 0.5))
            lines = [f"e{i} t{i} {score}\n" for i, score in enumerate(scores)]
            write_text(folder / f"scores/{name}/{system}.scores", "".join(lines))
            for metric, x in measure(scores, is_target).items():
                results.append(Result("verification", name, system, metric, x, x * 0.8, x * 1.3))

    write_tsv(
        folder / "exp/verification/analysis/side_information.tsv",
        ["side_information", *Result._fields],
        ([kind, *r] for kind in ("none", "channel") for r in results if r.system == "sri1"),
    )
    write_tsv(
        folder / "exp/verification/analysis/worth.tsv",
        ["system", "weight", "cllr_without", "cllr_with"],
        [["gmm", 0.1, 0.09, 0.1], ["<b>$x^$", 0.9, 0.35, 0.1]],
    )
    write_tsv(
        folder / "exp/verification/analysis/lists.tsv",
        ["list", "speakers", "targets", "nontargets", "best"],
        ([name, 24, 300, 1200, "<b>$x^$"] for name in ("dev-core", "eval-core", "eval-short")),
    )
    write_tsv(folder / "exp/left_out.tsv", ["systems", "reason"], [["snerf", "no words"]])
    gain = Result("verification", "eval-core", "fused minus that", "eer", -0.5, -1.25, 0.25)
    write_results(folder / "exp/verification/analysis/gains.tsv", [gain])
    return results


def write_nativeness(folder):
    home = folder / "exp/tasks/nativeness"
    singles = [name for name in DETECTORS if name != "fused"]
    subsets = [subset for size in (1, 2, 3) for subset in combinations(singles, size)]
    write_tsv(
        home / "subsets.tsv",
        ["set", "systems", "size", "eer"],
        (["matched", "+".join(s), len(s), min(map(DETECTORS.get, s)) - len(s)] for s in subsets),
    )
    confusions = [("native", "native", 17), ("native", "", 1), ("nonnative", "native", 3)]
    write_tsv(
        home / "confusions.tsv",
        ["set", "system", "truth", "decision", "count"],
        (["matched", "fused", *row] for row in [*confusions, ("nonnative", "nonnative", 29)]),
    )
    write_tsv(
        home / "groups.tsv",
        ["set", "system", "column", "group", "count", "metric", "value"],
        [["matched", "fused", "l1", "<script>alert(1)</script>", 7, "eer", 4.5]],
    )
    write_tsv(
        home / "perplexities.tsv",
        ["set", "system", "speech", "model", "perplexity"],
        [["matched", "prlm", "native", "native", 21.7]],
    )
    return [
        Result("nativeness", protocol, system, "eer", eer + 2 * place, eer - 3, eer + 8)
        for place, protocol in enumerate(PROTOCOLS)
        for system, eer in DETECTORS.items()
    ]


def write_work(folder):
    others = [Result("asr", "eval", "whisper", "wer", 17.25, 15, 19)]
    write_results(
        folder / "results.tsv", others + write_verification(folder) + write_nativeness(folder)
    )
    settings = {"synthetic": True, "combination": {"sri1": {"of": ["gmm"]}, "fused": {}}}
    write_text(folder / "settings.json", json.dumps(settings))
    skipped = [["dev", "<img src=x>&é", "vad", "too little speech"]]
    write_tsv(folder / "skipped.tsv", ["set", "id", "stream", "reason"], skipped)
    times = [[1, "Prepare the corpus", 30], [2, "Extract features", 90]]
    write_tsv(folder / "times.tsv", ["stage", "title", "seconds"], times)


@pytest.fixture(scope="session")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    write_work(folder)
    return folder
