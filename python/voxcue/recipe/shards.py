"""A set's recordings in pieces that depend on the data, never on the number of jobs."""

import math
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from voxcue.corpus.recording import Recording
from voxcue.files import whole_folder, write_text
from voxcue.kaldi.archives import Table, is_text, read_table, write_table
from voxcue.pipeline import InputBatch, Pipeline
from voxcue.recipe.stamps import mark_done
from voxcue.settings import part_of, stream_of

SHARD_SECONDS = 1200
ASSUMED_SECONDS = 120


def split(recordings: Sequence[Recording]) -> list[list[Recording]]:
    """By a hash of the id, so that one recording more or less disturbs one shard."""
    seconds = sum(recording.seconds or ASSUMED_SECONDS for recording in recordings)
    count = 2 ** math.ceil(math.log2(max(2, seconds / SHARD_SECONDS)))
    shards = defaultdict(list)
    for recording in recordings:
        shards[zlib.crc32(recording.id.encode()) % count].append(recording)
    return [shards[index] for index in sorted(shards)]


def read_part(folder: Path, part: str) -> Table:
    stored = [path for suffix in ("ark", "txt") if (path := folder / f"{part}.{suffix}").exists()]
    return read_table(stored[0]) if stored else {}


@dataclass(frozen=True)
class Shard:
    """All that a job needs to run `stream`'s extractor on some recordings."""

    pipeline: Pipeline
    stream: str
    recordings: Sequence[Recording]
    inputs: Mapping[str, Path]

    def read(self, name: str) -> Table:
        return read_part(self.inputs[stream_of(name)], part_of(name))

    def batch(self) -> InputBatch:
        return self.pipeline.batch(self.stream, self.recordings, self.read)

    def extract(self, folder: Path) -> None:
        """The folder's name is its fingerprint."""
        outputs = self.pipeline.extract(self.stream, self.recordings, self.read)
        with whole_folder(folder) as scratch:
            for part, table in outputs.parts.items():
                if is_text(table):
                    write_table(scratch / f"{part}.txt", table)
                    continue
                index = scratch / f"{part}.offsets"
                write_table(scratch / f"{part}.ark", table, index)
                lines = read_table_lines(index)
                offsets = (f"{key} {place.rpartition(':')[2]}\n" for key, place in lines)
                index.write_text("".join(offsets), encoding="utf-8")
            if outputs.skipped:
                write_table(scratch / "skipped", outputs.skipped)
            mark_done(scratch, folder.name)


def read_table_lines(path: Path) -> list[tuple[str, str]]:
    lines = path.read_text(encoding="utf-8").split("\n")[:-1]
    return [(key, rest) for key, _, rest in (line.partition(" ") for line in lines)]


def write_indexes(folder: Path, shards: Sequence[Path]) -> None:
    """Join the shards into a sorted scp, or text file, for each part."""
    entries = defaultdict(list)
    for shard in shards:
        for path in shard.glob("*.offsets"):
            archive = path.with_suffix(".ark").resolve()
            entries[f"{path.stem}.scp"] += [
                (key, f"{archive}:{offset}") for key, offset in read_table_lines(path)
            ]
        for path in [*shard.glob("*.txt"), *shard.glob("skipped")]:
            entries[path.name] += read_table_lines(path)
    for name, lines in entries.items():
        text = "".join(f"{key} {rest}\n" for key, rest in sorted(lines))
        if not (folder / name).exists() or (folder / name).read_text(encoding="utf-8") != text:
            write_text(folder / name, text)
    for path in folder.iterdir():
        if path.is_file() and path.name not in entries:
            path.unlink()
