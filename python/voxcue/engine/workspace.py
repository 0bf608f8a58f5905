"""The work folder: makes each stream for each set once, and again when what makes it changes."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Concatenate, NamedTuple

from voxcue.audio.recording import Recording
from voxcue.corpus.intake import read_data
from voxcue.engine import stamps
from voxcue.engine.behind import archives_behind
from voxcue.engine.code import code_of
from voxcue.engine.jobs import Jobs
from voxcue.engine.pipeline import Pipeline, split, unlabelled
from voxcue.engine.recipe_settings import RecipeSettings
from voxcue.engine.settings import files_of, named, part_of, stream_of
from voxcue.engine.shards import Shard, read_part, require_values, write_indexes
from voxcue.errors import VoxcueError
from voxcue.extractor import (
    Batch,
    Extractor,
    Model,
    ModelOf,
    OptionalStream,
    P,
    R,
    Stream,
)
from voxcue.files import whole_folder
from voxcue.kaldi.archives import Value

log = logging.getLogger(__name__)

ASR, ASR_SPEECH = Path("exp/asr"), "asr_speech"
"""The recogniser's folder, and the set in it that holds the speech chosen to train it."""


class Output(NamedTuple):
    folder: Path
    inputs: object
    make: Callable[[Path], object]


class Workspace:
    def __init__(
        self,
        folder: Path = Path(),
        settings: RecipeSettings | None = None,
        sets: Mapping[str, Path] = {ASR_SPEECH: ASR / ASR_SPEECH},
        streams: Path = Path("exp/streams"),
        exp: Path = Path("exp"),
    ) -> None:
        """A step may be given other settings and places than a work folder's own.

        `sets` are data directories that need not be in data/, and `exp` takes the jobs' logs.
        """
        self.folder, self._sets = folder, sets
        if not settings and not (folder / "settings.json").exists():
            raise VoxcueError(f"{folder.resolve()} is no work folder: it has no settings.json")
        self.settings = settings or RecipeSettings.load(folder / "settings.json")
        self.pipeline = Pipeline(self.settings, folder.resolve() / streams)
        self.jobs = Jobs(folder, self.settings.device, self.settings.job_memory, exp)
        self._recordings: dict[str, list[Recording]] = {}
        self._shard_folders: dict[tuple[str, str], list[Path]] = {}
        self._model_digests: dict[str, str] = {}

    def data_folder(self, name: str) -> Path:
        return self.folder / self._sets.get(name, Path("data", name))

    def has(self, name: str) -> bool:
        folder = self.data_folder(name)
        return (folder if name in self._sets else folder / "recordings.tsv").exists()

    def recordings(self, name: str) -> list[Recording]:
        if name not in self._recordings:
            self._recordings[name] = read_data(self.data_folder(name))
        return self._recordings[name]

    def can_make(self, streams: Iterable[str]) -> bool:
        """Whether the models and archives that these streams stand on are there."""
        return all((self.folder / path).exists() for path in self.settings.externals(streams))

    def once(self, folder: Path, inputs: object, make: Callable[[Path], object]) -> None:
        """Have `make` fill `folder`, unless it is whole and from the same `inputs` and code."""
        fingerprint = stamps.fingerprint([inputs, code_of(make)])
        if not stamps.is_done(folder, fingerprint):
            stamps.refuse_if_skipped(folder)
            _fill(folder, fingerprint, make)

    def once_each(self, name: str, outputs: Iterable[Output], accelerated: bool = False) -> None:
        """As `once`, in a job array."""
        calls = [
            (folder, stamps.fingerprint([inputs, code_of(make)]), make)
            for folder, inputs, make in outputs
        ]
        if left := [call for call in calls if not stamps.is_done(*call[:2])]:
            stamps.refuse_if_skipped(left[0][0])
            log.debug("%s: %d to do", name.replace("_", " "), len(left))
            list(self.jobs.map(name, _fill, left, accelerated))

    def extract(self, streams: Iterable[str], sets: Sequence[str]) -> None:
        for stream in streams:
            self.settings.upstream([stream])  # refuses a cycle
            self._extract(stream_of(stream), sets)

    def shard_folders(self, stream: str, name: str) -> list[Path]:
        """Where a set's values lie. As inputs of `once`, they stand for those values."""
        self.extract([stream], [name])
        return self._shard_folders[stream_of(stream), name]

    def values(self, stream: str, name: str) -> dict[str, Value]:
        """A whole set's values in memory: for vectors and strings, not for frames."""
        tables = (read_part(path, part_of(stream)) for path in self.shard_folders(stream, name))
        return dict(
            sorted((item for table in tables for item in table.items()), key=lambda i: i[0])
        )

    def model(self, stream: str) -> str:
        """Train a stream's model if it has one, and return a digest of how it extracts."""
        if stream not in self._model_digests:
            extractor = self.settings.extractor(stream)
            table = self.settings.stream[stream]
            used = [self.model(stream_of(name)) for name in named(extractor, ModelOf)]
            externals = [self.folder / path for path in files_of(extractor).values()]
            externals += [archive for path in externals for archive in archives_behind(path)]
            made_from = stamps.fingerprint([table, used, externals, code_of(extractor, Shard)])
            folder = self.pipeline.model_folder(stream)
            if type(extractor).train is not Extractor.train:
                data = self._training_data(stream)
                inputs = [made_from, [(shard.recordings, shard.inputs) for shard in data.shards]]
                self.once(folder, inputs, partial(_train, stream, extractor, data))
            self._model_digests[stream] = stamps.fingerprint([made_from, folder])
        return self._model_digests[stream]

    def _training_data(self, stream: str) -> "StoredTrainingData":
        training = self.settings.training(stream)
        sets, where = list(filter(self.has, training.train_on)), training.where.items()
        if training.train_on == ("train",) and not sets:
            raise VoxcueError(f"[stream.{stream}] needs a training set: give one with --train")
        shards = []
        for shard in self._shards(stream, sets):
            kept = [r for r in shard.recordings if all(r.labels.get(k) == v for k, v in where)]
            if kept:
                shards.append(Shard(shard.pipeline, stream, kept, shard.inputs))
        return StoredTrainingData(self, stream, shards)

    def _shards(self, stream: str, sets: Sequence[str]) -> list[Shard]:
        """The sets in pieces, with every input of `stream` made."""
        inputs = named(self.settings.extractor(stream), Stream, OptionalStream)
        sources = list(dict.fromkeys(map(stream_of, inputs)))
        for source in sources:
            self._extract(source, sets)
        # Jobs get a pipeline of their own: this one's loaded models need not travel.
        pipeline = Pipeline(self.settings, self.pipeline.folder)
        return [
            Shard(pipeline, stream, piece, {s: self._shard_folders[s, name][i] for s in sources})
            for name in sets
            for i, piece in enumerate(split(self.recordings(name)))
        ]

    def _extract(self, stream: str, sets: Sequence[str]) -> None:
        if all((stream, name) in self._shard_folders for name in sets):
            return
        model, extractor = self.model(stream), self.settings.extractor(stream)
        self._shards(stream, sets)
        sets = sorted({name for name in sets if (stream, name) not in self._shard_folders})
        homes = {name: self.pipeline.folder / stream / name for name in sets}
        planned: dict[str, dict[Path, Shard]] = {name: {} for name in sets}
        for name in sets:
            for shard in self._shards(stream, [name]):
                shown = [unlabelled(r, extractor.labels) for r in shard.recordings]
                planned[name][homes[name] / stamps.fingerprint([model, shown, shard.inputs])] = (
                    shard
                )

        with ExitStack() as locks:
            for home in homes.values():
                locks.enter_context(stamps.locked(home))
                home.mkdir(exist_ok=True)
            left = [
                (shard, folder)
                for plan in planned.values()
                for folder, shard in plan.items()
                if not stamps.is_done(folder, folder.name)
            ]
            if left:
                stamps.refuse_if_skipped(f"stream {stream}")
                log.debug("extracting %s (%s)", stream, ", ".join(sets))
                list(self.jobs.map(stream, Shard.extract, left, extractor.accelerated))
            for name, plan in planned.items():
                for stale in {path for path in homes[name].glob("[!.]*") if path.is_dir()} - {
                    *plan
                }:
                    stamps.discard(stale)
                write_indexes(homes[name], list(plan))
                require_values(homes[name])
                self._shard_folders[stream, name] = list(plan)


def _fill(folder: Path, fingerprint: str, make: Callable[[Path], object]) -> None:
    with stamps.locked(folder):
        if not stamps.is_done(folder, fingerprint):  # another process may have got there first
            stamps.mend(folder)
            with whole_folder(folder) as scratch:
                make(scratch)
                stamps.mark_done(scratch, fingerprint)


def _train(stream: str, extractor: Extractor, data: "StoredTrainingData", folder: Path) -> None:
    log.debug("training %s", stream)
    extractor.train(data, folder)


@dataclass
class StoredTrainingData:
    """The `TrainingData` that extractors get."""

    workspace: Workspace
    stream: str
    shards: Sequence[Shard]
    passes: int = 0

    @property
    def recordings(self) -> Sequence[Recording]:
        return [recording for shard in self.shards for recording in shard.recordings]

    def batches(self) -> Iterator[Batch]:
        return (shard.batch() for shard in self.shards)

    def model_of(self, stream: str) -> Model:
        return self.workspace.pipeline.model_of(stream)

    def map(
        self, function: Callable[Concatenate[Batch, P], R], *args: P.args, **kwargs: P.kwargs
    ) -> Iterator[R]:
        return self._submit(_on_batch, [(function, shard, args, kwargs) for shard in self.shards])

    def run(self, function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        (result,) = self._submit(partial(function, *args, **kwargs), [()])
        return result

    def _submit(self, function: Callable[..., R], calls: Sequence[Sequence[object]]) -> Iterator[R]:
        self.passes += 1
        accelerated = self.workspace.settings.extractor(self.stream).accelerated
        name = f"train_{self.stream}.{self.passes}"
        return self.workspace.jobs.map(name, function, calls, accelerated)


def _on_batch(
    function: Callable[..., R], shard: Shard, args: Sequence[object], kwargs: Mapping[str, object]
) -> R:
    return function(shard.batch(), *args, **kwargs)
