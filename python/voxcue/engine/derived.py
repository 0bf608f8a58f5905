"""Sets that a `[derived.NAME]` table makes from others: joined clips, and varied copies."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from zlib import crc32

import numpy as np

from voxcue.audio.loading import UnreadableAudio, duration, load_audio
from voxcue.audio.recording import Recording
from voxcue.corpus.augment import varied
from voxcue.corpus.intake import write_data
from voxcue.corpus.sampling import sample
from voxcue.engine.task_settings import Derived
from voxcue.engine.workspace import Workspace
from voxcue.models.folds import runs

RATE = 16000
LEVEL = 0.03
VARIED = "_varied"
"""After any set's name: its copies, as `[derived.varied]` makes them."""


def recipe_of(workspace: Workspace, name: str) -> Derived | None:
    derived = workspace.settings.derived
    if name not in derived and name.endswith(VARIED):
        return replace(derived["varied"], of=name.removesuffix(VARIED))
    return derived.get(name)


def sources(workspace: Workspace, name: str) -> list[str]:
    """The prepared sets that a set stands on: itself, unless it is derived."""
    if not (recipe := recipe_of(workspace, name)):
        return [name] if workspace.has(name) else []
    found = sorted(path.name for path in (workspace.folder / "data").glob(recipe.of))
    return [each for each in found if workspace.has(each) and not recipe_of(workspace, each)]


def derive(workspace: Workspace, name: str) -> bool:
    """Bring data/NAME up to date if it is derived, and say whether there is such a set."""
    if not (recipe := recipe_of(workspace, name)):
        return workspace.has(name)
    taken: list[Recording] = []
    for source in sources(workspace, name):
        recordings = workspace.recordings(source)
        if recipe.join:
            folder = workspace.folder / "exp/derived" / name / source
            shuffled = sorted(recordings, key=lambda r: crc32(r.speaker.encode()))
            pools = _pools(shuffled, recipe.join)[: recipe.most]
            joined = [_joined(f"{source}-{n}", p, folder, recipe.join) for n, p in enumerate(pools)]
            workspace.once(folder, [pools, recipe.join], partial(_write_audio, joined, pools))
            recordings = joined
        taken += sample(recordings, recipe.most)
    if copies := varied(taken, recipe.kinds, recipe.copies, recipe.cuts):
        write_data(workspace.folder / "data" / name, copies)
    return bool(copies)


def _pools(recordings: Sequence[Recording], seconds: float) -> list[list[Recording]]:
    """No speaker's clips are parted, so that a pool can go into one fold."""
    clips: dict[str, dict[str, list[Recording]]] = defaultdict(lambda: defaultdict(list))
    for recording in recordings:
        clips[recording.labels.get("language", "")][recording.speaker].append(recording)
    pools = []
    for by_speaker in clips.values():
        speakers = list(by_speaker.values())
        for run in runs([sum(map(duration, own)) for own in speakers], seconds):
            pools.append([clip for index in run for clip in speakers[index]])
    return pools


def _joined(key: str, pool: Sequence[Recording], folder: Path, seconds: float) -> Recording:
    labels = {
        "language": pool[0].labels.get("language", ""),
        "joined_speakers": " ".join(sorted({clip.speaker for clip in pool})),
    }
    length = round(min(seconds, sum(map(duration, pool))), 2)
    return Recording(key, str(folder.resolve() / f"{key}.flac"), seconds=length, labels=labels)


def _write_audio(
    joined: Sequence[Recording], pools: Sequence[Sequence[Recording]], folder: Path
) -> None:
    import soundfile

    for recording, pool in zip(joined, pools, strict=True):
        pieces = [np.zeros(1, np.float32)]
        for clip in pool:
            try:
                samples = load_audio(clip, RATE)
            except UnreadableAudio:  # the clip's own set lists it
                continue
            pieces.append(samples * (LEVEL / (samples.std() + 1e-6)))
        audio = np.concatenate(pieces)[: int(RATE * duration(recording))]
        soundfile.write(folder / Path(recording.source).name, audio.clip(-1, 1), RATE)
