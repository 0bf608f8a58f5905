"""Adapts a pack to the user's own kind of recordings, with or without speaker labels."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from voxcue.arrays import Array, load_arrays, save_arrays
from voxcue.combination.caution import Caution
from voxcue.combination.fusion import DEFAULT, FUSION_FILE, Fusion
from voxcue.combination.recalibration import recalibrated, with_assumed_targets
from voxcue.combination.trials import ScoredTrials
from voxcue.evaluation.intervals import Estimate, detection_intervals
from voxcue.models.nap import unit_rows
from voxcue.models.pseudo_labels import find_speakers
from voxcue.pack import layout
from voxcue.pack.front_end import FrontEnd
from voxcue.pack.sample import FEWEST_WITH_TARGETS, Sample, require_speakers
from voxcue.representations.conditions import Conditions
from voxcue.verification.backends.embeddings import EmbeddingVerifier
from voxcue.verification.scorer import Scorer
from voxcue.verification.sides import categorise
from voxcue.verification.system import ANY, System, gathered

FOLDS = 3


@dataclass(frozen=True)
class Changes:
    """What adapting did. Pairs of figures are of `fused`, before and after."""

    recordings: int
    is_labelled: bool
    speakers: int | None
    """Labelled or found; None where nothing could tell them apart."""
    centred: Sequence[str]
    recalibrated: Sequence[str]
    accepted: tuple[float, float]
    """The share of the pairs that are taken for strangers whose ratio is above 0."""
    held_out: tuple[Mapping[str, Estimate], Mapping[str, Estimate]] | None
    """With labels: the metrics on speakers that adapting did not see."""


@dataclass(frozen=True)
class Adapter:
    contents: layout.Contents
    fusion: Fusion
    systems: Mapping[str, System]
    """Those that can be scored here. The others stay as they are."""

    @cached_property
    def conditions(self) -> dict[str, Conditions]:
        settings = self.contents.settings
        extractors = {s: settings.extractor(s) for s in settings.conditions(self.systems)}
        return {s: each for s, each in extractors.items() if isinstance(each, Conditions)}

    @cached_property
    def _embeddings(self) -> dict[str, EmbeddingVerifier]:
        return {
            name: system.verifier
            for name, system in self.systems.items()
            if isinstance(system.verifier, EmbeddingVerifier) and ANY in system.streams
        }

    def widened(self, front_end: FrontEnd) -> FrontEnd:
        """So that it also keeps what the conditions are learnt from."""
        more = [s for each in self.conditions.values() for s in (each.vectors, each.vad)]
        return replace(front_end, streams=[*front_end.streams, *more])

    def adapt(self, sample: Sample, out: Path) -> Changes:
        """`out` holds a copy of the pack, and gets what changes."""
        if self._embeddings and not sample.is_labelled:
            sample = replace(sample, speakers=self._clustered(sample))
            require_speakers(sample.speakers, "seem to have")
        before = self._trials(sample, self.contents.folder, self.systems)
        fusion, after = self._adapted(sample, before, sample.speakers, out)
        fusion.save(out / FUSION_FILE)
        for stream, extractor in self.conditions.items():
            tables = {str(s): gathered(sample.read(s)) for s in (extractor.vectors, extractor.vad)}
            model = extractor.fitted([tables], dict(zip(sample.ids, sample.speakers, strict=True)))
            save_arrays(out / layout.STREAMS / stream / "model", model)

        unadapted = _ratios(self.fusion, before)
        was, now = (own[~before.is_target] > 0 for own in (unadapted, after))
        return Changes(
            len(sample.ids),
            sample.is_labelled,
            len(set(sample.speakers)) if sample.is_labelled or self._embeddings else None,
            list(self._embeddings),
            [name for name in fusion.names if fusion.needs([name]).intersection(self.systems)],
            (float(was.mean()), float(now.mean())),
            self._held_out(sample, before, unadapted) if sample.is_labelled else None,
        )

    def _clustered(self, sample: Sample) -> Array:
        system = self.systems[next(iter(self._embeddings))]
        model = load_arrays(self.contents.folder / _model_of(system.name))
        vectors = gathered(system.compensated(ANY, model, sample.read, set(sample.ids)))
        has_vector, speakers = np.isin(sample.ids, list(vectors)), np.arange(len(sample.ids))
        require_speakers(vectors, "have embeddings of at most")
        rows = unit_rows(np.stack([vectors[key] for key in sample.ids if key in vectors]))
        speakers[has_vector] = len(speakers) + find_speakers(rows, sample.genders[has_vector])
        return speakers

    def _adapted(
        self, sample: Sample, before: ScoredTrials, seen: Array, out: Path
    ) -> tuple[Fusion, Array]:
        """From the `seen` speakers alone: the fusion, and its ratios for everyone's pairs."""
        keys = np.array(sample.ids)[np.isin(sample.speakers, seen)]
        for name, verifier in self._embeddings.items():
            home, values = Path(layout.SYSTEMS, name), self.systems[name].streams[ANY]
            shutil.copytree(self.contents.folder / home, out / home, dirs_exist_ok=True)
            vectors, model = (
                gathered(sample.read(values)),
                load_arrays(self.contents.folder / _model_of(name)),
            )
            centre = verifier.centre(
                model, [vectors[key] for key in keys if key in vectors], len(set(seen))
            )
            save_arrays(out / _model_of(name), centre)
        after = self._trials(sample, out, self._embeddings)
        after = replace(after, scores={**before.scores, **after.scores})

        trials = after[np.logical_and(*np.isin(after.speakers, seen).T)]
        if trials.target_speakers < FEWEST_WITH_TARGETS:
            trials = with_assumed_targets(self.fusion, trials[~trials.is_target], self._embeddings)
        streams = {name: self.contents.settings.system[name].conditions for name in self.systems}
        renewed = {name: stream for name, stream in streams.items() if stream in self.conditions}
        fusion = recalibrated(self.fusion, trials, renewed)
        return fusion, _ratios(replace(fusion, caution=Caution()), after)

    def _held_out(
        self, sample: Sample, before: ScoredTrials, unadapted: Array
    ) -> tuple[dict[str, Estimate], dict[str, Estimate]] | None:
        folds, after = before.speakers % FOLDS, np.zeros(len(before))
        for fold in range(FOLDS):
            with TemporaryDirectory(prefix="voxcue.") as scratch:
                seen = sample.speakers[sample.speakers % FOLDS != fold]
                ratios = self._adapted(sample, before, seen, Path(scratch))[1]
            after = np.where(folds[:, 0] == fold, ratios, after)
        within = folds[:, 0] == folds[:, 1]
        key = before[within]
        if key.is_target.all() or key.target_speakers < FEWEST_WITH_TARGETS:
            return None
        was, now = (
            detection_intervals(own[within], key.is_target, *key.speakers.T)
            for own in (unadapted, after)
        )
        return was, now

    def _trials(self, sample: Sample, folder: Path, systems: Iterable[str]) -> ScoredTrials:
        plan = sample.pairs()
        scorers = {
            name: Scorer(self.systems[name], folder / layout.SYSTEMS / name) for name in systems
        }
        speakers = sample.speakers[np.column_stack([plan.enrol, plan.test])]
        return ScoredTrials(
            {name: each.scores(plan, sample.sides, sample.read) for name, each in scorers.items()},
            speakers[:, 0] == speakers[:, 1],
            categorise(plan, sample.sides, self.contents.settings.side_information),
            speakers,
        )


def _model_of(system: str) -> Path:
    return Path(layout.SYSTEMS, system, ANY, "model")


def _ratios(fusion: Fusion, trials: ScoredTrials) -> Array:
    return np.nan_to_num(fusion.ratios(trials.scores, trials.categories, [DEFAULT])[DEFAULT])
