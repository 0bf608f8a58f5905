"""A hook for Hatchling: the wheel carries the speech detector, so that it works offline."""

from pathlib import Path
from runpy import run_path
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class SpeechDetector(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, dict[str, str]]) -> None:
        if version == "editable":  # it runs from the checkout, and so from the cache
            return
        self.scratch = TemporaryDirectory()
        folder = Path(self.scratch.name)
        run_path(f"{self.root}/python/voxcue/audio/silero_file.py")["fetch"](folder)
        for path in folder.iterdir():
            build_data["force_include"][str(path)] = f"voxcue/audio/{path.name}"
