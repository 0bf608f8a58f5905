"""The Python API, which `voxcue score`, `compare` and `classify` are thin commands over."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from voxcue.arrays import Array
from voxcue.audio.recording import Recording
from voxcue.combination.categories import Categories
from voxcue.combination.fusion import DEFAULT, FUSION_FILE, Fusion
from voxcue.engine.pipeline import Pipeline
from voxcue.errors import VoxcueError
from voxcue.pack import layout
from voxcue.pack.comparison import Comparison, Pairing
from voxcue.pack.diariser import Diariser
from voxcue.pack.front_end import Features, FrontEnd
from voxcue.pack.inputs import Audio, Several, as_recording, as_recordings, refuse_namesakes
from voxcue.pack.labeller import Labeller
from voxcue.pack.matcher import Matcher
from voxcue.pack.sample import MOST_RECORDINGS, sampled
from voxcue.pack.skipped import Skipped
from voxcue.pack.vectors import Embedder
from voxcue.threads import on_one_thread
from voxcue.verification.grid import Grid
from voxcue.verification.plan import Plan
from voxcue.verification.scorer import Scorer
from voxcue.verification.sides import TRAITS, TRAITS_BEHIND, Describer, Side, categorise
from voxcue.verification.system import Reader, System
from voxcue.verification.talkers import ByTalker, Talker, mention_voices

if TYPE_CHECKING:
    import pandas as pd

    from voxcue.pack.adaptation import Changes

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Speaker:
    """Enrolled recordings, ready to be scored against."""

    system: str
    features: Features
    recordings: Sequence[Recording]


@on_one_thread
class Pack:
    def __init__(self, contents: layout.Contents, diarise: bool = True) -> None:
        self.folder, self.settings, self._contents = contents.folder, contents.settings, contents
        self._pipeline = Pipeline(self.settings, self.folder / layout.STREAMS)
        self._labeller, self._diarises = Labeller(contents, self._pipeline), diarise
        fusion = contents.documents.get(FUSION_FILE)
        self._fusion = Fusion.from_plain(fusion) if fusion else Fusion({}, [], [], {})
        for name in self._fusion.names:
            layout.require_plain_name(name, self.folder)

    @classmethod
    def load(
        cls,
        folder: str | os.PathLike[str] | None = None,
        embeddings: str | os.PathLike[str] | None = None,
        parts: str | os.PathLike[str] | None = None,
        diarise: bool = True,
    ) -> Pack:
        """Without a folder, the built-in pack.

        `embeddings` is a Kaldi archive of vectors by recording id (for a file, its stem).
        `parts` is the folder of your own extractors and back ends, if it was trained with any.
        Without `diarise`, every recording is taken to hold one talker.
        """
        folder = layout.BUILT_IN if folder is None else Path(folder)
        contents = layout.read_pack(folder, None if parts is None else Path(parts))
        streams = contents.settings.stream
        readers = {
            name: {**table, "archive": str(Path(embeddings).absolute()) if embeddings else ""}
            for name, table in streams.items()
            if table["extractor"] in ("embedding", "archive_embedding")
        }
        if embeddings and not readers:
            raise VoxcueError(f"{folder} was trained without embeddings, so it cannot use any")
        if not (embeddings or contents.settings.needs_audio):
            raise VoxcueError(
                f"{folder} was trained on vectors alone, and cannot make them from audio: give "
                "those of the same extractor with --embeddings, or in Python with embeddings="
            )
        settings = replace(contents.settings, stream={**streams, **readers})
        # An archive's vector is of the whole recording, whoever talks in it.
        return cls(replace(contents, settings=settings), diarise and not embeddings)

    @property
    def systems(self) -> list[str]:
        """The verification systems and their combinations."""
        return self._offered(self._fusion.names)

    @property
    def labels(self) -> list[str]:
        return sorted(self._labellers)

    def enrol(self, *audio: Several, system: str = DEFAULT) -> Speaker:
        recordings = as_recordings(audio, by_id=self.reads_embeddings)
        features = self._front_end([system]).extract(recordings)
        mention_voices(features.talkers)
        return Speaker(system, features, recordings)

    def score(self, speaker: Speaker, audio: Audio) -> Comparison:
        recording = self._test_against(speaker.recordings, audio)
        test = self._front_end([speaker.system]).extract([recording])
        return self._comparison(speaker, test, both_ways=False)

    def compare(
        self, first: Audio, second: Audio, system: str = DEFAULT, jobs: int = 1
    ) -> Comparison:
        """The mean of both ways round, which differ only if a system is not `symmetric`."""
        enrolled = as_recordings([first], self.reads_embeddings)
        recording = self._test_against(enrolled, second)
        features, test = self._front_end([system]).extract_each([enrolled, [recording]], jobs)
        mention_voices(features.talkers)
        return self._comparison(Speaker(system, features, enrolled), test, both_ways=True)

    def score_matrix(
        self,
        enrolled: Mapping[str, Several] | Iterable[Audio],
        tests: Several,
        system: str = DEFAULT,
        jobs: int = 1,
    ) -> pd.DataFrame:
        """Log-likelihood ratios: a row per speaker or recording, and a column per test."""
        from voxcue.pack.matrix import ratio_table

        return ratio_table(self.matcher(system), enrolled, tests, jobs, self.reads_embeddings)

    def embed(
        self, *audio: Several, system: str | None = None, compensated: bool = False, jobs: int = 1
    ) -> Array:
        """A row per recording, which is NaN where it has nothing to go on."""
        recordings = as_recordings(audio, self.reads_embeddings)
        return self.embedder(system, compensated).matrix(recordings, jobs)

    def classify(self, label: str, audio: Audio) -> dict[str, float]:
        """Each class's log-odds against the others, at equal priors."""
        classes, log_odds, _ = self.classify_all(label, [as_recording(audio)])
        return dict(zip(classes, log_odds[0].tolist(), strict=True))

    def classify_all(
        self, label: str, recordings: Sequence[Recording], jobs: int = 1
    ) -> tuple[Sequence[str], Array, Skipped]:
        """The classes, and a row of log-odds per recording."""
        if label not in self.labels:
            raise VoxcueError(
                f"{self.folder} cannot tell '{label}', only: {', '.join(self.labels)}"
            )
        return self._labellers[label].classify(label, recordings, jobs)

    def score_all(
        self,
        recordings: Sequence[Recording],
        plan: Plan,
        systems: Sequence[str] = (),
        jobs: int = 1,
        use_labels: bool = False,
        talkers: dict[str, list[Talker]] | None = None,
    ) -> tuple[dict[str, Array], Skipped]:
        """A log-likelihood ratio per trial for each system; NaN where there is no evidence.

        `talkers` gains who spoke when in each recording.
        """
        names, wanted = systems or self.systems or [DEFAULT], set(plan.recording_ids)
        front_end = self._front_end(names, use_labels)
        used = [recording for recording in recordings if recording.id in wanted]
        with front_end.spooled(used, jobs) as (read, found):
            mention_voices({k: found.talkers.get(k, ()) for group in plan.groups for k in group})
            pairs = ByTalker.of(plan, found.talkers)
            ratios = self._fusion.ratios(*self._scores(names, pairs.plan, found.sides, read), names)
        if talkers is not None:
            talkers |= found.talkers
        return {n: pairs.mean(ratios[n]) for n in self._fusion.names if n in ratios}, found.skipped

    def adapt(
        self,
        audio: Several,
        out: str | os.PathLike[str],
        use_speakers: bool = True,
        most: int = MOST_RECORDINGS,
        jobs: int = 1,
    ) -> Changes:
        """Write a new pack for this kind of recordings, from a sample of them."""
        from voxcue.pack.adaptation import Adapter

        front_end = self._front_end([DEFAULT, *self.systems])
        adapter = Adapter(self._contents, self._fusion, self._usable(self.systems))
        recordings = as_recordings([audio], self.reads_embeddings)
        with (
            layout.copied(self._contents, Path(out)) as folder,
            sampled(adapter.widened(front_end), recordings, use_speakers, most, jobs) as sample,
        ):
            return adapter.adapt(sample, folder)

    def matcher(self, system: str) -> Matcher:
        front_end = self._front_end([system])
        return Matcher(system, self._grids([system]), front_end, self._fusion)

    def embedder(self, system: str | None, compensated: bool) -> Embedder:
        """Without a name, of the neural embedding if it can be had, or else of the first system."""
        own = [name for name in self.settings.system if name in self._fusion.calibrations]
        wanted = [system] if system else sorted(own, key=lambda name: name != "embedding")
        if not (name := next((n for n in wanted if n in own and self._usable([n])), None)):
            raise VoxcueError(
                f"{self.folder} has no vectors of '{system or 'embedding'}'; it has: "
                f"{', '.join(self._usable(own)) or 'no verification system'}"
            )
        if name not in (system, "embedding"):
            log.warning("these are the vectors of %s, for want of a neural embedding", name)
        self._contents.checksums.verify_under(layout.SYSTEMS, [name])
        grid = self._grids([name])[name]
        front_end = FrontEnd(self._pipeline, list(grid.system.streams.values()))
        return Embedder(grid, self._verified(front_end), compensated)

    @cached_property
    def fingerprint(self) -> str:
        return self._contents.fingerprint()

    def _grids(self, names: Sequence[str]) -> dict[str, Grid]:
        home = self.folder / layout.SYSTEMS
        return {n: Grid(Scorer(system, home / n)) for n, system in self._usable(names).items()}

    @property
    def reads_embeddings(self) -> bool:
        return any(table.get("archive") for table in self.settings.stream.values())

    def _test_against(self, enrolled: Sequence[Recording], audio: Audio) -> Recording:
        recording = as_recording(audio)
        if self.reads_embeddings:
            refuse_namesakes([*enrolled, recording])
        return recording

    def _comparison(self, speaker: Speaker, test: Features, both_ways: bool) -> Comparison:
        name = speaker.system
        pairing = Pairing(speaker.features, [r.id for r in speaker.recordings], test)
        plan, both = pairing.plan(both_ways), pairing.features
        raw, categories = self._scores([name], plan, both.sides, both.read)
        is_unfamiliar = self._fusion.caution.is_unfamiliar(categories)
        return pairing.comparison(self._fusion.shares(name, raw, categories), is_unfamiliar)

    @cached_property
    def _diariser(self) -> Diariser | None:
        if diariser := Diariser.of(self._pipeline) if self._diarises else None:
            self._contents.checksums.verify_under(layout.STREAMS, [diariser.embedding])
        return diariser

    @cached_property
    def _labellers(self) -> dict[str, Labeller]:
        labellers = [self._labeller]
        if self.folder == layout.BUILT_IN.resolve():
            labellers.append(Labeller.of(layout.read_pack(layout.BUILT_IN_LANGUAGE)))
        return {label: labeller for labeller in labellers for label in labeller.labels}

    def _offered(self, names: Sequence[str]) -> list[str]:
        """Only what is asked about is fetched."""
        known = [name for name in self._fusion.names if name in names]
        usable = self._usable(known)
        return [name for name in known if self._fusion.needs([name]).intersection(usable)]

    def _usable(self, names: Sequence[str]) -> dict[str, System]:
        """The systems behind `names`, but for those whose scores or vectors come from outside."""
        needed = self._fusion.needs(names)
        return {
            name: System.named(name, self.settings)
            for name in self.settings.system
            if name in needed and self._contents.can_make(self.settings.representations(name))
        }

    def _front_end(self, names: Sequence[str], use_labels: bool = False) -> FrontEnd:
        if unknown := [name for name in names if name not in self._offered([name])]:
            raise VoxcueError(
                f"{self.folder} cannot score with '{unknown[0]}'; it has: "
                f"{', '.join(self.systems) or 'no verification system'}"
            )
        systems, needed = self._usable(names), self._fusion.needs(names)
        kinds = {"language"} if needed.intersection(self._fusion.english_only) else set()
        for name in needed.intersection(self._fusion.combinations):
            kinds |= self._fusion.combinations[name].side_information
        traits = sorted({"gender", *(t for kind in kinds for t in TRAITS_BEHIND.get(kind, ()))})
        options = self.settings.side_information
        self._contents.checksums.verify_under(layout.SYSTEMS, systems)
        told = [trait for trait in traits if trait in self._labeller.labels]
        describer = Describer(
            {trait: self._labeller.detector(trait).without(options.without) for trait in told},
            [s for s in self.settings.conditions(systems) if self._contents.can_make([s])],
            TRAITS if use_labels else options.given,
        )
        streams = [stream for system in systems.values() for stream in system.streams.values()]
        return self._verified(FrontEnd(self._pipeline, streams, describer, self._diariser))

    def _verified(self, front_end: FrontEnd) -> FrontEnd:
        self._contents.verify_streams([*front_end.streams, *front_end.describer.streams])
        return front_end

    def _scores(
        self, names: Sequence[str], plan: Plan, sides: Mapping[str, Side], read: Reader
    ) -> tuple[dict[str, Array], Categories]:
        raw = {
            name: Scorer(system, self.folder / layout.SYSTEMS / name).scores(plan, sides, read)
            for name, system in self._usable(names).items()
        }
        return raw, categorise(plan, sides, self.settings.side_information)
