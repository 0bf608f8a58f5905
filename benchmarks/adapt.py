"""Adapt on half of a list's speakers and measure on the rest. WORK is a run of conf/builtin.conf.

python benchmarks/adapt.py WORK

The pack that is adapted was calibrated without that kind of speech. `elsewhere` is the adapted
pack's Cllr on the audiobooks.
"""

import os
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from voxcue.arrays import Array, load_arrays
from voxcue.combination.fusion import DEFAULT, FUSION_FILE, Fusion
from voxcue.engine.workspace import Workspace
from voxcue.evaluation.intervals import detection_intervals
from voxcue.pack import layout
from voxcue.pack.adaptation import Adapter
from voxcue.pack.sample import Sample
from voxcue.steps.combine import scored_trials
from voxcue.verification import work
from voxcue.verification.fusion_training import train_combinations
from voxcue.verification.kaldi_files import Representations
from voxcue.verification.plan import Plan
from voxcue.verification.scorer import Scorer
from voxcue.verification.sides import categorise
from voxcue.verification.system import System, gathered

KINDS = ("home", "children", "learners")
MOST_SPEAKERS = 30


class Bench:
    def __init__(self, names: list[str]) -> None:
        self.workspace, (self.dev, *_) = Workspace(), work.tested_sets()
        self.pack = layout.read_pack(Path("model"))
        self.systems = {name: System.named(name, self.pack.settings) for name in names}
        self.conditions = Adapter(self.pack, Fusion({}, [], [], {}), self.systems).conditions
        every, settings = list(self.pack.settings.system), self.workspace.settings
        self.trials = scored_trials(self.dev, every, work.NORMALISED, self.dev, settings)
        self.lists = self.dev.by_list(np.arange(len(self.trials)))
        stored = Representations(Path("exp/streams"), ["dev"])
        self.tables = {
            s: gathered(stored(s)) for s in ("embedding", "mfcc_statistics", "long_term", "vad")
        }

    def read(self, stream: str) -> list[dict[str, Array]]:
        return [self.tables[stream]]

    def without(self, kind: str) -> Fusion:
        rows = [own for stem, own in self.lists.items() if not stem.startswith(f"dev-{kind}")]
        trials = self.trials[np.concatenate(rows)]
        return train_combinations(self.workspace.settings, trials, self.workspace.jobs)[0]

    def sample(self, rows: Array, labels: str) -> Sample:
        ids = set(self.plan(rows).recording_ids)
        own = [r for r in self.dev.recordings if r.id in ids and r.id in self.tables["embedding"]]
        if labels == "one each":
            own = list({recording.speaker: recording for recording in own}.values())
        who = [r.speaker if labels == "labelled" else r.id for r in own]
        if labels != "labelled":
            own = [replace(recording, labels={}) for recording in own]
        numbers = np.unique(who, return_inverse=True)[1]
        return Sample(own, numbers, labels == "labelled", self.dev.sides, self.read)

    def plan(self, rows: Array) -> Plan:
        plan = self.dev.plan
        models, enrol = np.unique(plan.enrol[rows], return_inverse=True)
        tests, test = np.unique(plan.test[rows], return_inverse=True)
        return Plan(
            [plan.groups[n] for n in models], [plan.test_ids[n] for n in tests], enrol, test
        )

    def ratios(self, folder: Path, fusion: Fusion, rows: Array) -> Array:
        plan, settings = self.plan(rows), self.pack.settings
        sides = {key: self.dev.sides[key] for key in plan.recording_ids}
        for stream, extractor in self.conditions.items():
            model = load_arrays(folder / layout.STREAMS / stream / "model")
            for key in sides.keys() & self.tables[extractor.vectors].keys():
                own = {stream: extractor.measured(model, self.tables, key).tolist()}
                sides[key] = replace(sides[key], conditions={**sides[key].conditions, **own})
        raw = {
            name: Scorer(system, folder / layout.SYSTEMS / name).scores(plan, sides, self.read)
            for name, system in self.systems.items()
        }
        categories = categorise(plan, sides, settings.side_information)
        return np.nan_to_num(fusion.ratios(raw, categories, [DEFAULT])[DEFAULT])

    def figures(self, folder: Path, fusion: Fusion, rows: Array) -> list[str]:
        key = self.trials[rows]
        found = detection_intervals(
            self.ratios(folder, fusion, rows), key.is_target, *key.speakers.T
        )
        return ["{:.2f} [{:.2f}, {:.2f}]".format(*found[metric]) for metric in ("eer", "cllr")]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--systems", nargs="+", default=["embedding", "gmm"])
    args = parser.parse_args()
    os.chdir(args.work)
    bench = Bench(args.systems)
    print("list", "adapted", "eer", "cllr", "elsewhere", sep="\t")
    for kind in KINDS:
        fusion = bench.without(kind)
        for stem in (s for s in bench.lists if s.startswith(f"dev-{kind}") and "many" not in s):
            rows = bench.lists[stem]
            speakers = bench.trials.speakers[rows]
            is_seen = np.isin(speakers, np.unique(speakers)[::2][:MOST_SPEAKERS])
            seen, unseen = rows[is_seen.all(axis=1)], rows[~is_seen.any(axis=1)]
            print(stem, "no", *bench.figures(bench.pack.folder, fusion, unseen), sep="\t")
            for labels in ("unlabelled", "one each", "labelled"):
                with TemporaryDirectory() as scratch:
                    out = Path(scratch, "pack")
                    with layout.copied(bench.pack, out) as folder:
                        Adapter(bench.pack, fusion, bench.systems).adapt(
                            bench.sample(seen, labels), folder
                        )
                    adapted = Fusion.load(out / FUSION_FILE)
                    elsewhere = bench.figures(out, adapted, bench.lists["dev-books"])[1]
                    print(
                        stem,
                        labels,
                        *bench.figures(out, adapted, unseen),
                        elsewhere,
                        sep="\t",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
