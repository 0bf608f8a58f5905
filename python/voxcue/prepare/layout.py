"""A prepared corpus, and how it is laid out under data/."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

import numpy as np

from voxcue.audio.recording import Recording
from voxcue.corpus.augment import with_channel
from voxcue.corpus.intake import update_file, write_data
from voxcue.corpus.leaks import shared_audio
from voxcue.corpus.lines import refuse
from voxcue.corpus.trials import Trials, read_enrolments, read_key, read_trials, resolve_enrolments
from voxcue.errors import VoxcueError, examples
from voxcue.files import remove

log = logging.getLogger(__name__)

SPLITS = ("train", "dev", "eval")
MANIFEST = ".prepared"


@dataclass(frozen=True)
class TrialList:
    trials: Trials
    enrolments: Mapping[str, list[str]] = field(default_factory=dict)
    origin: Path | None = None


@dataclass
class Corpus:
    sets: dict[str, list[Recording]] = field(default_factory=dict)
    lists: dict[str, TrialList] = field(default_factory=dict)
    """Named dev-* or eval-*, after the set that holds their recordings."""
    files: dict[str, bytes] = field(default_factory=dict)
    """References, vectors and scores, by their path under data/."""
    held_out: Sequence[str] = ()
    """The splits that were taken out of train, for the sake of trials."""
    shares_speakers: bool = False
    """Whether splits may, as where the speaker is the label."""


def read_lists(folder: Path) -> dict[str, TrialList]:
    """A folder's *.trials, each with the *.enroll of its name."""
    lists = {}
    for path in sorted(folder.glob("*.trials")):
        if not path.stem.startswith(("dev-", "eval-")):
            raise VoxcueError(f"{path} belongs to no split: start its name with dev- or eval-")
        enroll = path.with_suffix(".enroll")
        enrolments = read_enrolments(enroll) if enroll.exists() else {}
        lists[path.stem] = TrialList(read_split_trials(path, path.stem), enrolments, path)
    return lists


def read_split_trials(path: Path, name: str) -> Trials:
    """Dev trials train the combination, so they need labels."""
    return read_key(path)[0] if name.startswith("dev") else read_trials(path, with_spoofs=False)


def write_corpus(corpus: Corpus, data: Path) -> None:
    """Check everything first; then remove an earlier corpus, and change only what differs."""
    sets = {name: recordings for name, recordings in sorted(corpus.sets.items()) if recordings}
    if not corpus.shares_speakers:
        refuse_shared_speakers(sets)
    refuse(list(shared_audio({split: sets.get(split, []) for split in SPLITS})))
    if "train" in sets:
        sets["train"] = list(map(with_channel, sets["train"]))
    files = dict(corpus.files)
    for name, listed in corpus.lists.items():
        recordings = sets.get(name.partition("-")[0], [])
        resolve_enrolments(listed.trials, recordings, listed.enrolments, listed.origin or name)
        files |= list_files(name, listed)

    _keep_only({*sets, *files}, data)
    for name, recordings in sets.items():
        write_data(data / name, recordings)
    for name, content in files.items():
        update_file(data / name, content, home=data)
    if sets:
        log.info("recordings: %s", ", ".join(f"{name} {len(rows)}" for name, rows in sets.items()))
    if corpus.lists:
        log.info("trials: %s", ", ".join(f"{n} {len(t.trials)}" for n, t in corpus.lists.items()))


def refuse_shared_speakers(sets: Mapping[str, Sequence[Recording]]) -> None:
    refuse_shared({split: {r.speaker for r in sets.get(split, [])} for split in SPLITS})


def refuse_shared(speakers: Mapping[str, set[str]]) -> None:
    for one, other in combinations(speakers, 2):
        if shared := sorted(speakers[one] & speakers[other]):
            raise VoxcueError(
                f"{len(shared)} speakers are in both {one} and {other} ({examples(shared)}): "
                "keep each speaker in one split"
            )


def list_files(name: str, listed: TrialList) -> dict[str, bytes]:
    files = {f"trials/{name}.trials": trial_lines(listed.trials).encode()}
    if listed.enrolments:
        files[f"trials/{name}.enroll"] = keyed_lines(listed.enrolments)
    return files


def keyed_lines(words: Mapping[str, Sequence[str]]) -> bytes:
    return "".join(f"{key} {' '.join(words[key])}\n" for key in sorted(words)).encode()


def trial_lines(trials: Trials) -> str:
    columns = [trials.enrol_ids[trials.enrol], trials.test_ids[trials.test]]
    if trials.is_target is not None:
        columns.append(np.array(["nontarget", "target"], object)[trials.is_target.astype(int)])
    return "".join(" ".join(words) + "\n" for words in zip(*columns, strict=True))


def _keep_only(names: set[str], data: Path) -> None:
    """Remove what an earlier preparation wrote, and leave what the user put there."""
    manifest = data / MANIFEST
    earlier = manifest.read_text(encoding="utf-8").splitlines() if manifest.exists() else []
    for path in (data / name for name in earlier if name not in names):
        remove(path, home=data)
    update_file(manifest, "".join(f"{name}\n" for name in sorted(names)).encode())
