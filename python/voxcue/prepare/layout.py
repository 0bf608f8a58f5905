"""A prepared corpus, and how it is laid out under data/."""

import logging
import shutil
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

from voxcue.corpus.intake import update_file, write_data
from voxcue.corpus.recording import Recording
from voxcue.errors import VoxcueError, examples

SPLITS = ("train", "dev", "eval")
MANIFEST = ".prepared"


@dataclass
class Corpus:
    sets: dict[str, list[Recording]] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    """Trial lists, references, vectors and scores, by their path under data/."""


def write_corpus(corpus: Corpus, data: Path) -> None:
    """Check everything first; then change only what differs, and remove an earlier corpus."""
    sets = {name: recordings for name, recordings in sorted(corpus.sets.items()) if recordings}
    _refuse_shared_speakers(sets)
    manifest = data / MANIFEST
    earlier = set(manifest.read_text(encoding="utf-8").splitlines() if manifest.exists() else [])
    names = {*sets, *corpus.files}
    for name in earlier - names:
        _remove(data / name)
    update_file(manifest, "".join(f"{name}\n" for name in sorted(names)).encode())
    for name, recordings in sets.items():
        write_data(data / name, recordings)
        speakers = len({recording.speaker for recording in recordings})
        logging.getLogger(__name__).info(
            "%s: %d recordings of %d speakers", data / name, len(recordings), speakers
        )
    for name, content in corpus.files.items():
        update_file(data / name, content)


def _refuse_shared_speakers(sets: dict[str, list[Recording]]) -> None:
    speakers = {split: {r.speaker for r in sets.get(split, [])} for split in SPLITS}
    for one, other in combinations(SPLITS, 2):
        if shared := sorted(speakers[one] & speakers[other]):
            raise VoxcueError(
                f"{len(shared)} speakers are in both {one} and {other} ({examples(shared)}): "
                "keep each speaker in one split"
            )


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def by_split(recordings: list[Recording]) -> dict[str, list[Recording]]:
    """Sort recordings by their `split` label."""
    if strays := [r.id for r in recordings if r.labels.get("split", "").lower() not in SPLITS]:
        raise VoxcueError(
            f"{len(strays)} recordings are in no split ({examples(strays)}): "
            "give train, dev or eval in the column `split`"
        )
    return {s: [r for r in recordings if r.labels["split"].lower() == s] for s in SPLITS}
