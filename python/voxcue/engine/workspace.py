"""The work folder: makes each stream for each set once, and again when what makes it changes."""

import logging
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

from voxcue.audio.recording import Recording
from voxcue.corpus.intake import read_data
from voxcue.corpus.sampling import sample
from voxcue.engine import stamps
from voxcue.engine.behind import archives_behind
from voxcue.engine.code import code_of
from voxcue.engine.jobs import Jobs
from voxcue.engine.pieces import Piece, pieces_of
from voxcue.engine.pipeline import Pipeline
from voxcue.engine.recipe_settings import RecipeSettings
from voxcue.engine.settings import StreamTraining, files_of, named, part_of, stream_of
from voxcue.engine.shards import Shard, inputs_of, read_part, require_values, write_indexes
from voxcue.engine.training_data import StoredTrainingData
from voxcue.errors import VoxcueError
from voxcue.extractor import Extractor, ModelOf
from voxcue.files import whole_folder
from voxcue.kaldi.archives import Value

log = logging.getLogger(__name__)

ASR, ASR_SPEECH = Path("exp/asr"), "asr_speech"
"""The recogniser's folder, and the set in it that holds the speech chosen to train it."""

Rows = Collection[str] | None
"""The ids of the recordings that are needed; None for all."""
Places = Mapping[str, Sequence[int]]
"""By set, the numbers of some of its pieces."""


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
        self._pieces: dict[str, list[Piece]] = {}
        self._samples: dict[object, set[str]] = {}
        self._made: dict[tuple[str, str, int], Path] = {}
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

    def pieces(self, name: str) -> list[Piece]:
        if name not in self._pieces:
            self._pieces[name] = pieces_of(self.recordings(name))
        return self._pieces[name]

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

    def extract(self, streams: Iterable[str], sets: Sequence[str], rows: Rows = None) -> None:
        """Make the shards that hold `rows`: few, if those are a `sample` of their set."""
        places = {name: self._holding(name, rows) for name in sorted(sets)}
        for stream in streams:
            self.settings.upstream([stream])  # refuses a cycle
            self._extract(stream_of(stream), places)

    def shard_folders(self, stream: str, name: str, rows: Rows = None) -> list[Path]:
        """Where a set's values lie. As inputs of `once`, they stand for those values."""
        self.extract([stream], [name], rows)
        return [self._made[stream_of(stream), name, n] for n in self._holding(name, rows)]

    def values(self, stream: str, name: str, rows: Rows = None) -> dict[str, Value]:
        """In memory, and by id: for vectors and strings, not for frames."""
        found: dict[str, Value] = {}
        keys = None if rows is None else set(rows)
        for folder in self.shard_folders(stream, name, rows):
            table = read_part(folder, part_of(stream))
            found |= {key: table[key] for key in table if keys is None or key in keys}
        return {key: found[key] for key in sorted(found)}

    def extracted_rows(self, stream: str, name: str) -> set[str]:
        """Those that have a shard, be it up to date or not."""
        begun = self._on_disk(stream_of(stream), name).values()
        return {r.id for n in begun if n is not None for r in self.pieces(name)[n].recordings}

    def model(self, stream: str) -> str:
        """Train a stream's model if it has one, and return a digest of how it extracts."""
        if stream not in self._model_digests:
            extractor = self.settings.extractor(stream)
            table = self.settings.stream[stream]
            models = [*named(extractor, ModelOf), *inputs_of(self.settings, stream).passing]
            used = [self.model(stream_of(name)) for name in models]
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

    def _training_data(self, stream: str) -> StoredTrainingData:
        training = self.settings.training(stream)
        sets = list(filter(self.has, training.train_on))
        if training.train_on == ("train",) and not sets:
            raise VoxcueError(f"[stream.{stream}] needs a training set: give one with --train")
        rows = {name: self._sample(name, training) for name in sets}
        places = {name: self._holding(name, rows[name]) for name in sets}
        for source in inputs_of(self.settings, stream).stored:
            self._extract(source, places)
        pipeline = self._travelling()
        shards = [
            Shard(pipeline, stream, kept, self._input_folders(stream, name, n))
            for name in sets
            for n in places[name]
            for kept in [[r for r in self.pieces(name)[n].recordings if r.id in rows[name]]]
        ]
        return StoredTrainingData(self.pipeline, self.jobs, stream, shards)

    def _sample(self, name: str, training: StreamTraining) -> set[str]:
        where = training.where.items()
        if (key := (name, training.train_size, *where)) not in self._samples:
            own = [r for r in self.recordings(name) if all(r.labels.get(k) == v for k, v in where)]
            self._samples[key] = {recording.id for recording in sample(own, training.train_size)}
        return self._samples[key]

    def _extract(self, stream: str, places: Places) -> None:
        places = {
            name: numbers
            for name, numbers in places.items()
            if not all((stream, name, n) in self._made for n in numbers)
        }
        if not places:
            return
        # Before the model, so that its training set shares their job arrays.
        for source in inputs_of(self.settings, stream).stored:
            self._extract(source, places)
        planned = {(s, n): self._folder(stream, s, n) for s in places for n in places[s]}
        homes, pipeline = {s: self.pipeline.folder / stream / s for s in places}, self._travelling()
        with ExitStack() as locks:
            for home in homes.values():
                locks.enter_context(stamps.locked(home))
                home.mkdir(exist_ok=True)
            left = [
                (Shard(pipeline, stream, self.pieces(name)[n].recordings, inputs), folder)
                for (name, n), folder in planned.items()
                if not stamps.is_done(folder, folder.name)
                for inputs in [self._input_folders(stream, name, n)]
            ]
            if left:
                stamps.refuse_if_skipped(f"stream {stream}")
                log.debug("extracting %s (%s)", stream, ", ".join(places))
                accelerated = self.settings.extractor(stream).accelerated
                list(self.jobs.map(stream, Shard.extract, left, accelerated))
            self._made |= {(stream, *place): folder for place, folder in planned.items()}
            for name, home in homes.items():
                write_indexes(home, self._without_stale(stream, name))
                require_values(home)

    def _holding(self, name: str, rows: Rows) -> Sequence[int]:
        pieces = self.pieces(name)
        if rows is None:
            return range(len(pieces))
        keys = set(rows)
        return [n for n, own in enumerate(pieces) if any(r.id in keys for r in own.recordings)]

    def _travelling(self) -> Pipeline:
        """For jobs: the models that this process has loaded need not go along."""
        return Pipeline(self.settings, self.pipeline.folder)

    def _input_folders(self, stream: str, name: str, number: int) -> dict[str, Path]:
        return {s: self._made[s, name, number] for s in inputs_of(self.settings, stream).stored}

    def _folder(self, stream: str, name: str, number: int) -> Path:
        """A shard is named after its piece, and after all that it is made from."""
        piece, inputs = self.pieces(name)[number], self._input_folders(stream, name, number)
        run = [stream, *inputs_of(self.settings, stream).passing]
        labels = frozenset(label for each in run for label in self.settings.extractor(each).labels)
        made_from = stamps.fingerprint([self.model(stream), piece.state(labels), inputs])
        return self.pipeline.folder / stream / name / f"{piece.name}-{made_from}"

    def _on_disk(self, stream: str, name: str) -> dict[Path, int | None]:
        """Each shard, with the number of its piece if the set still has that."""
        numbers = {piece.name: n for n, piece in enumerate(self.pieces(name))}
        found = filter(Path.is_dir, sorted((self.pipeline.folder / stream / name).glob("[!.]*")))
        return {folder: numbers.get(folder.name.partition("-")[0]) for folder in found}

    def _without_stale(self, stream: str, name: str) -> list[Path]:
        """The shards that are up to date, whoever asked for them. The others are removed."""
        kept = []
        for folder, number in self._on_disk(stream, name).items():
            if number is not None and self._finished(stream, name, number) == folder:
                kept.append(folder)
            else:
                stamps.discard(folder)
        return kept

    def _finished(self, stream: str, name: str, number: int) -> Path | None:
        if (stream, name, number) not in self._made:
            sources = inputs_of(self.settings, stream).stored
            if all(self._finished(source, name, number) for source in sources):
                folder = self._folder(stream, name, number)
                if stamps.is_done(folder, folder.name):
                    self._made[stream, name, number] = folder
        return self._made.get((stream, name, number))


def _fill(folder: Path, fingerprint: str, make: Callable[[Path], object]) -> None:
    with stamps.locked(folder):
        if not stamps.is_done(folder, fingerprint):  # another process may have got there first
            stamps.mend(folder)
            with whole_folder(folder) as scratch:
                make(scratch)
                stamps.mark_done(scratch, fingerprint)


def _train(stream: str, extractor: Extractor, data: StoredTrainingData, folder: Path) -> None:
    log.debug("training %s", stream)
    extractor.train(data, folder)
