"""How each stage's time, disk and memory grow when the corpus grows tenfold. For Linux.

    . ./path.sh; python benchmarks/growth.py DIR

It runs `cepstral` on 3,000 and 30,000 synthetic utterances, and every other verification system on
300 and 3,000. It fails if a stage grows over 11 times, or a job takes more than `job_memory`.
Nothing is augmented: there is a limit to the copies, so their cost would only hide growth.
"""

import json
import os
import re
import resource
import shutil
import subprocess
import sys
import time
from argparse import ArgumentParser
from bisect import bisect
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from many_voices import write_corpus

from voxcue.engine.configuration import resolve
from voxcue.engine.recipe_settings import RecipeSettings
from voxcue.files import write_tsv

ROOT = Path(__file__).resolve().parents[1]
SIZES = {"cepstral": (3000, 30), "others": (300, 10)}
"""The utterances of the smaller run, and how many of them a speaker has."""
HELD_OUT = 3
"""Speakers in the smaller run's dev, and in its eval."""
MOST_GROWTH = 11
LEAST_SECONDS, LEAST_MB = 1.0, 0.1
"""Less than this is noise, and counts as this."""


@dataclass
class Stage:
    number: int
    cpu_seconds: float = 0
    disk_mb: float = 0
    files: int = 0
    peak_job_mb: float = 0
    largest_job: str = ""


def measure(group: str, utterances: int, folder: Path, jobs: int) -> list[Stage]:
    """One run from an empty folder. A file counts for the stage that wrote it last."""
    shutil.rmtree(folder / "work", ignore_errors=True)
    if not (table := folder / "corpus/recordings.tsv").exists():
        shutil.rmtree(table.parent, ignore_errors=True)
        fewest, each = SIZES[group]
        write_corpus(table.parent, utterances // each, each, HELD_OUT * utterances // fewest)
    conf, peaks = folder / "run.conf", folder / "peaks.txt"
    conf.write_text(f'include = "{ROOT}/conf/folder.conf"\nsynthetic = true\naugment.copies = 0\n')
    conf.write_text(f"{conf.read_text()}systems = {json.dumps(_systems(group, conf))}\n")
    peaks.write_text("")
    runner = f"{sys.executable} -S {ROOT}/benchmarks/run_measured.py"
    options = {"conf": conf, "corpus": table, "work": folder / "work", "cmd": runner, "nj": jobs}
    command = [f"{ROOT}/run.sh", *(f"--{name}={value}" for name, value in options.items())]
    stages, starts = _timed(command, {"VOXCUE_PEAKS": str(peaks)})

    def stage_at(moment: float) -> Stage:
        return stages[max(0, bisect(starts, moment) - 1)]

    for parent, _, names in os.walk(folder / "work"):
        for status in (Path(parent, name).lstat() for name in names):
            stage_at(status.st_mtime).disk_mb += status.st_size / 1e6
            stage_at(status.st_mtime).files += 1
    for moment, peak, job in map(str.split, peaks.read_text().splitlines()):
        if float(peak) > (stage := stage_at(float(moment))).peak_job_mb:
            stage.peak_job_mb, stage.largest_job = float(peak), job
    return stages


def _systems(group: str, conf: Path) -> list[str]:
    settings = RecipeSettings.of(resolve(conf, ROOT / "conf"))
    cepstral = settings.combination["cepstral"].of
    verifiers = [name for name in settings.systems if settings.system[name].verify]
    return [name for name in verifiers if (name in cepstral) == (group == "cepstral")]


def _timed(command: list[str], variables: dict[str, str]) -> tuple[list[Stage], list[float]]:
    """Each stage with its CPU seconds, jobs included, and when each began."""
    stages, starts, spent = [], [], []
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | variables) as run:
        for line in run.stdout or ():
            print(line.decode(), end="", flush=True)
            if found := re.match(rb"== Stage (\d+)", line):
                stages.append(Stage(int(found[1])))
                starts.append(time.time())
                spent.append(_childrens_seconds(run.pid))
        spent.append(_childrens_seconds(run.pid))
    if run.returncode != 0:
        sys.exit("the recipe failed")
    for stage, before, after in zip(stages, spent[:-1], spent[1:], strict=True):
        stage.cpu_seconds = after - before
    return stages, starts


def _childrens_seconds(process: int) -> float:
    user, system = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def holds(group: str, small: list[Stage], large: list[Stage], most_mb: float) -> bool:
    verdicts = []
    for before, after in zip(small, large, strict=True):
        seconds = after.cpu_seconds / max(before.cpu_seconds, LEAST_SECONDS)
        disk = after.disk_mb / max(before.disk_mb, LEAST_MB)
        peak = max(before.peak_job_mb, after.peak_job_mb)
        verdicts.append(max(seconds, disk) <= MOST_GROWTH and peak <= most_mb)
        figures = f"time x{seconds:.1f}, disk x{disk:.1f}, largest job {peak:.0f} MB"
        print(f"{group}, stage {after.number}: {figures}{'' if verdicts[-1] else ': too much'}")
    return all(verdicts)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gets the corpora, the runs and GROUP.tsv")
    parser.add_argument("--groups", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--nj", type=int, default=1)
    args = parser.parse_args()
    verdicts = []
    for group in args.groups:
        runs = {}
        for size in (SIZES[group][0], 10 * SIZES[group][0]):
            folder = args.folder.resolve() / f"{group}-{size}"
            runs[size] = measure(group, size, folder, args.nj)
            rows = [(count, *astuple(stage)) for count, own in runs.items() for stage in own]
            header = ["utterances", "stage", *(field.name for field in fields(Stage)[1:])]
            write_tsv(args.folder / f"{group}.tsv", header, rows)
        print((args.folder / f"{group}.tsv").read_text())
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        print(f"the largest process so far, in or outside a job, took {peak:.0f} MB")
        memory = RecipeSettings.load(folder / "work/settings.json").job_memory
        small, large = runs.values()
        verdicts.append(holds(group, small, large, 1024 * float(memory.removesuffix("G"))))
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
