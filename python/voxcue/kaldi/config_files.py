"""The files that Kaldi's programs take as --config, such as a setup's conf/mfcc.conf."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from voxcue.errors import VoxcueError

Config = Mapping[str, float | bool | str]

SWITCHES = {"": True, "t": True, "true": True, "f": False, "false": False}
TEXTS = {"window-type", "output-format", "vtln-map", "utt2spk", "write-utt2dur", "config"}
"""The feature programs' options that are neither numbers nor switches."""


def read_config(path: Path) -> dict[str, float | bool | str]:
    """As Kaldi reads it: an option a line, `#` before a comment, and the last mention counts."""
    options = {}
    # Only comments hold anything but ASCII, in whatever encoding.
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    for number, line in enumerate(lines, 1):
        if text := line.partition("#")[0].strip():
            if not (found := re.fullmatch(r"--([\w.-]+)\s*(?:=\s*(.*))?", text, re.ASCII)):
                raise VoxcueError(f"{path}:{number}: give one option a line, as in --num-ceps=20")
            name, value = found[1].lower().replace("_", "-"), found[2] or ""
            options[name] = value if name in TEXTS else _number(value, f"{path}:{number}: --{name}")
    return options


def config_lines(options: Config) -> str:
    texts = {name: v if isinstance(v, str) else json.dumps(v) for name, v in options.items()}
    return "".join(f"--{name}={texts[name]}\n" for name in sorted(texts))


def _number(text: str, place: str) -> float | bool:
    if re.fullmatch(r"[-+]?\d+", text):
        return int(text)
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text):
        return float(text)
    if text.lower() not in SWITCHES:
        raise VoxcueError(f"{place} is {text}: give a number, true or false")
    return SWITCHES[text.lower()]
