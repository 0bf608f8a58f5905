"""From the text that describes a recording, in a table or a data directory, to a `Recording`."""

import math
import re
from collections.abc import Mapping

from voxcue.audio.recording import Recording
from voxcue.errors import VoxcueError

TRACKS = {"a": 0, "b": 1} | {str(number): number - 1 for number in range(1, 65)}
GENDERS = {
    **dict.fromkeys(("f", "female", "woman", "female_feminine"), "f"),
    **dict.fromkeys(("m", "male", "man", "male_masculine"), "m"),
}


def parse_recording(key: str, source: str, is_command: bool, cells: Mapping[str, str]) -> Recording:
    """Cells other than track, start, end, effect and seconds become labels."""
    if key.split() != [key]:
        raise VoxcueError(f"the id '{key}' is empty or holds a space: give one word")
    labels = {name: " ".join(text.split()) for name, text in cells.items() if text.strip()}
    start, end, seconds = (_seconds(name, labels) for name in ("start", "end", "seconds"))
    start, end = start or 0.0, None if end == -1 else end
    if start < 0 or (end is not None and end <= start):
        raise VoxcueError(f"{key} runs from {start} to {end}: give 0 <= start < end, or end -1")
    track = parse_track(labels.pop("track", ""), key)
    effect = labels.pop("effect", "")
    if "speaker" in labels:
        labels["speaker"] = one_word(labels["speaker"])
    if gender := GENDERS.get(labels.pop("gender", "").lower()):
        labels["gender"] = gender
    return Recording(key, source, is_command, track, start, end, effect, seconds, labels)


def parse_track(text: str, owner: object) -> int | None:
    if text and text.lower() not in TRACKS:
        raise VoxcueError(f"{owner} has the track '{text}': give A or B, or a number from 1")
    return TRACKS.get(text.lower())


def one_word(name: str) -> str:
    """Bytes of a file's name that are not UTF-8 are spelt out, since no output could hold them."""
    text = name.encode(errors="surrogateescape").decode(errors="backslashreplace")
    return "_".join(text.split())


def _seconds(name: str, labels: dict[str, str]) -> float | None:
    text = labels.pop(name, None)
    if text is None:
        return None
    if re.fullmatch(r"-?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", text):
        value = float(text.replace(",", "."))
        if math.isfinite(value):
            return value
    raise VoxcueError(f"{name} is '{text}': give a number of seconds, such as 1234.5")
