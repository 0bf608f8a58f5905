"""Where the recipe's scripts and settings are, and where downloads go."""

import os
from pathlib import Path


def recipe_root() -> Path:
    """The folder with run.sh and conf/: inside an installed package, or else the checkout."""
    package = Path(__file__).resolve().parent
    installed = package / "egs"
    return installed if installed.is_dir() else package.parents[1]


def cache_folder() -> Path:
    """The same as path.sh chooses."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("VOXCUE_CACHE") or caches / "voxcue")
