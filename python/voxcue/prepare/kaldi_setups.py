"""Where a Kaldi setup keeps its data, its trials and its vectors."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from glob import glob
from pathlib import Path

from voxcue.corpus.lines import numbered_fields
from voxcue.corpus.trials import Trials
from voxcue.errors import VoxcueError, examples
from voxcue.prepare.layout import read_split_trials

Globs = str | Sequence[str]

BACKGROUNDS = ("data/train", "data/swbd_sre", "data/sre")
VECTORS = ("exp/*/[ix]vector.scp", "exp/*/*/[ix]vector.scp")


def found(setup: Path, patterns: Globs) -> list[Path]:
    patterns = [patterns] if isinstance(patterns, str) else patterns
    names = (name for pattern in patterns for name in sorted(glob(pattern, root_dir=setup)))  # noqa: PTH207
    return [setup / name for name in dict.fromkeys(names)]


def named_lists(paths: Sequence[Path], split: str) -> Iterator[tuple[str, Path, Trials]]:
    """Copies count once, and the longest list is the split's `core`."""
    originals = {path.read_bytes(): path for path in reversed(paths)}.values()
    lists = [(path, read_split_trials(path, split)) for path in sorted(originals)]
    for place, (path, trials) in enumerate(sorted(lists, key=lambda pair: -len(pair[1]))):
        own = path.stem if path.suffix == ".trials" else f"{path.parent.name}-{path.name}"
        yield f"{split}-{own if place else 'core'}", path, trials


def homes(
    ids: Iterable[str],
    speakers: Mapping[Path, Mapping[str, str]],
    listing: Path,
    avoid: Set[str] = frozenset(),
) -> dict[Path, set[str]]:
    """The directories that hold most of the ids, as utterances or as speakers.

    Directories with utterances to `avoid` come last, so that speakers are not enrolled from their
    tests. Those that the recipe itself worked on, which have a vad.scp, come first. An original
    comes before the copies with longer names that recipes make of it.
    """
    left = set(ids)
    held = {folder: left & {*own, *own.values()} for folder, own in speakers.items()}
    avoided = {folder for folder, own in speakers.items() if not avoid.isdisjoint(own)}
    unused = {folder for folder in speakers if not (folder / "vad.scp").exists()}
    chosen = {}
    while left:
        if not (useful := [folder for folder in held if held[folder] & left]):
            raise VoxcueError(
                f"{listing} has {len(left)} ids that are in no data directory but the background "
                f"({examples(sorted(left))}): name their directory in [corpus] data"
            )
        best = min(
            useful, key=lambda f: (f in avoided, f in unused, -len(held[f] & left), len(f.name))
        )
        chosen[best] = held[best] & left
        left -= chosen[best]
    return chosen


def speakers_among(folder: Path, ids: Set[str]) -> dict[str, str]:
    """Only the lines with one of `ids`: a recipe's augmented copies run to millions."""
    lines = numbered_fields(folder / "utt2spk") if (folder / "utt2spk").exists() else ()
    return {words[0]: words[-1] for _, words in lines if not ids.isdisjoint(words)}
