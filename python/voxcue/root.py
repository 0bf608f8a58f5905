"""Where the recipe's scripts and settings are."""

from pathlib import Path


def recipe_root() -> Path:
    """The folder with run.sh and conf/: inside an installed package, or else the checkout."""
    package = Path(__file__).resolve().parent
    installed = package / "egs"
    return installed if installed.is_dir() else package.parents[1]
