import re
import shutil
import subprocess

from voxcue import Pack
from voxcue.evaluation.results import read_results
from voxcue.root import recipe_root


def test_the_manuals_new_system_needs_only_its_two_files(tmp_path):
    checkout = tmp_path / "voxcue"
    for name in ("conf", "local", "python", "steps", "utils"):
        shutil.copytree(recipe_root() / name, checkout / name)
    for name in ("run.sh", "path.sh", "cmd.sh", "pyproject.toml"):
        shutil.copy(recipe_root() / name, checkout)
    manual = (recipe_root() / "docs/extending.md").read_text()
    listings = re.findall(r"`([\w/.]+)`:\n\n```\w+\n(.*?)```", manual, re.DOTALL)
    assert len(listings) == 2
    for name, text in listings:
        (checkout / name).write_text(text)

    small = ("--conf", recipe_root() / "tests/faults/short.conf")
    command = ["./run.sh", *small, "--systems", "gmm correlations"]
    done = subprocess.run(command, cwd=checkout, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    figures = {row[1:4]: row.value for row in read_results(checkout / "work/results.tsv")}
    assert figures["eval-core", "correlations", "eer"] < 45
    assert "correlations" in Pack.load(checkout / "work/model").settings.system
