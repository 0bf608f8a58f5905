"""A stream's values on disk: a folder for each batch of recordings, and indexes over them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from voxcue.audio.recording import Recording
from voxcue.engine.pipeline import NOT_FINITE, InMemory, InputBatch, Pipeline
from voxcue.engine.settings import Settings, named, part_of, stream_of
from voxcue.engine.stamps import mark_done, mend
from voxcue.errors import VoxcueError, examples
from voxcue.extractor import OptionalStream, Stream
from voxcue.files import remove, whole_folder, write_text
from voxcue.kaldi.archives import Table, is_text, read_lines, read_table, write_table


def read_part(folder: Path, part: str) -> Table:
    stored = [path for suffix in ("ark", "txt") if (path := folder / f"{part}.{suffix}").exists()]
    return read_table(stored[0]) if stored else {}


class Inputs(NamedTuple):
    stored: list[str]
    """The streams whose shards a job reads."""
    passing: list[str]
    """Those that it makes from them on the way, and does not keep."""


def inputs_of(settings: Settings, stream: str) -> Inputs:
    stored, passing = [], []
    for source in map(stream_of, named(settings.extractor(stream), Stream, OptionalStream)):
        if settings.training(source).stored:
            stored.append(source)
        else:
            further = inputs_of(settings, source)
            stored += further.stored
            passing += [*further.passing, source]
    return Inputs(list(dict.fromkeys(stored)), list(dict.fromkeys(passing)))


@dataclass(frozen=True)
class Shard:
    """All that a job needs to run `stream`'s extractor on some recordings."""

    pipeline: Pipeline
    stream: str
    recordings: Sequence[Recording]
    inputs: Mapping[str, Path]

    def batch(self) -> InputBatch:
        return self.pipeline.batch(self.stream, self.recordings, _Tables(self).__getitem__)

    def extract(self, folder: Path) -> None:
        """The folder's name is its fingerprint."""
        tables = _Tables(self)
        outputs = self.pipeline.extract(self.stream, self.recordings, tables.__getitem__)
        for passing in tables.outputs.values():
            outputs.skipped |= passing.skipped
        compress = self.pipeline.settings.training(self.stream).compress
        mend(folder)
        with whole_folder(folder) as scratch:
            for part, table in outputs.parts.items():
                if is_text(table):
                    write_table(scratch / f"{part}.txt", table)
                else:
                    offsets = write_table(scratch / f"{part}.ark", table, compress)
                    write_table(
                        scratch / f"{part}.offsets", {k: str(v) for k, v in offsets.items()}
                    )
            if outputs.skipped:
                write_table(scratch / "skipped", outputs.skipped)
            mark_done(scratch, folder.name)


class _Tables(InMemory):
    """A shard's inputs: read if they are stored, and made if not."""

    def __init__(self, shard: Shard) -> None:
        super().__init__(shard.pipeline, shard.recordings)
        self._folders = shard.inputs

    def __getitem__(self, name: str) -> Table:
        if folder := self._folders.get(stream_of(name)):
            return read_part(folder, part_of(name))
        return super().__getitem__(name)


def write_indexes(folder: Path, shards: Sequence[Path]) -> None:
    """Join the shards into a sorted scp, or text file, for each part."""
    entries: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for shard in shards:
        for path in shard.glob("*.offsets"):
            archive = path.with_suffix(".ark").resolve()
            entries[f"{path.stem}.scp"] += [
                (key, f"{archive}:{offset}") for key, offset in read_lines(path).items()
            ]
        for path in [*shard.glob("*.txt"), *shard.glob("skipped")]:
            entries[path.name] += read_lines(path).items()
    for name, lines in entries.items():
        text = "".join(f"{key} {rest}\n" for key, rest in sorted(lines))
        if not (folder / name).exists() or (folder / name).read_text(encoding="utf-8") != text:
            mend(folder)
            write_text(folder / name, text)
    for path in folder.iterdir():
        if path.is_file() and path.name not in entries and not path.name.startswith("."):
            remove(path)


def require_values(folder: Path) -> None:
    """Refuse an indexed set that got no value at all, where its recordings cannot be the cause.

    Any other set may, such as one of clips too short for the stream. Nothing can be learnt without
    the training set, though, and a set with no finite value shows a fault in the stream.
    """
    if [path.name for path in folder.glob("[!.]*") if path.is_file()] != ["skipped"]:
        return
    reasons = read_lines(folder / "skipped")
    if folder.name == "train" or (len(reasons) > 1 and {*reasons.values()} == {NOT_FINITE}):
        raise VoxcueError(
            f"[stream.{folder.parent.name}] gives nothing for any recording of data/{folder.name} "
            f"({examples([': '.join(item) for item in reasons.items()])}): "
            "check them and the stream's settings"
        )
