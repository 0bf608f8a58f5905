"""Disturb runs of the recipe, and check that each ends with the scores of an undisturbed one.

    . ./path.sh
    python tests/faults/disturb.py DIR --kills 20 --full-disk 50 --nj 2 7 -- --conf conf/demo.conf

What follows `--` goes to run.sh. The runs and their logs are left in DIR.
"""

import argparse
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from voxcue.engine.stamps import STAMP
from voxcue.root import recipe_root

TOLERANCE = 1e-4


@dataclass
class Run:
    work: Path
    options: list[str]

    @property
    def log(self):
        return self.work.with_name(f"{self.work.name}.log")

    @contextmanager
    def started(self):
        """Leaving the block kills what is left of the run: its own process group."""
        command = [recipe_root() / "run.sh", *self.options, "--work", self.work]
        with (
            self.log.open("a") as log,
            subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True) as process,
        ):
            try:
                yield process
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

    def finish(self):
        with self.started() as process:
            status = process.wait()
        assert status == 0, f"{self.log} ends:\n{self.log.read_text()[-2000:]}"

    def finished_outputs(self):
        """When each output was finished, by folder."""
        times = {}
        for folder, inner, files in os.walk(self.work):
            inner[:] = [name for name in inner if not name.startswith(".")]
            if STAMP in files:
                with suppress(FileNotFoundError):
                    times[folder] = Path(folder, STAMP).stat().st_mtime
        return times

    def figures(self):
        """The words of every score file and of the results, but for the recognisers' speed."""
        paths = [*self.work.glob("scores/*/*.scores"), *self.work.glob("results.tsv")]
        texts = {str(path.relative_to(self.work)): path.read_text() for path in paths}
        return {name: re.sub(r"\trtf\t.*", "", text).split() for name, text in texts.items()}


def compare(title, run, reference):
    found, expected = run.figures(), reference.figures()
    assert expected, "the undisturbed run left no scores"
    assert found.keys() == expected.keys(), f"{title}: {found.keys() ^ expected.keys()} differ"
    largest = 0.0
    for name, words in expected.items():
        for ours, theirs in zip(found[name], words, strict=True):
            if ours != theirs:
                difference = abs(float(ours) - float(theirs))
                assert difference <= TOLERANCE, f"{title}: {name} has {ours} for {theirs}"
                largest = max(largest, difference)
    print(f"{title}: {len(expected)} files agree; largest difference {largest:g}", flush=True)


def kill_repeatedly(run, moments, finish_times):
    """Kill the run at each moment of the undisturbed one, and give the number of kills.

    A restart loses time, so a moment is found again by the outputs that were finished before it.
    """
    kills = 0
    for moment in sorted(moments):
        before = [finished for finished in finish_times if finished <= moment]
        with run.started() as process:
            while process.poll() is None and len(run.finished_outputs()) < len(before):
                time.sleep(0.1)
            with suppress(subprocess.TimeoutExpired):
                process.wait(moment - max(before, default=0))
        assert process.returncode in (0, -signal.SIGKILL), f"a restart failed: see {run.log}"
        kills += process.returncode != 0
    assert kills, "the run always ended before it could be killed"
    run.finish()
    return kills


@contextmanager
def small_disk(folder, size):
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "voxcue", folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill_disk(run, reference, share):
    """Run on a disk that holds only a share of what the run writes, then on a larger one."""
    size = sum(path.lstat().st_size for path in reference.work.rglob("*"))
    with small_disk(run.work, int(size * share)):
        with run.started() as process:
            assert process.wait() != 0, "the disk did not fill"
        said = run.log.read_text()
        assert re.search("no space left|disk is full", said, re.I), f"{run.log} names no cause"
        assert "Traceback" not in said, f"{run.log} has a traceback"
        kept = run.finished_outputs()
        subprocess.run(["mount", "-o", f"remount,size={20 * size}", run.work], check=True)
        run.finish()
        assert kept.items() <= run.finished_outputs().items(), "finished outputs were redone"
        compare(f"a disk full at {share:.0%}, with {len(kept)} outputs kept", run, reference)


def main(words):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--kills", type=int, default=0, help="how often to send SIGKILL")
    parser.add_argument(
        "--full-disk", nargs="+", type=int, default=[], metavar="PERCENT", help="needs root"
    )
    parser.add_argument("--nj", nargs="+", default=[], help="numbers of jobs to try beside 1")
    parser.add_argument("--cmd", help="a runner to try beside the local one, with three jobs")
    parser.add_argument("--seed", type=int, default=0)
    split = words.index("--") if "--" in words else len(words)
    args = parser.parse_args(words[:split])
    generator = random.Random(args.seed)
    args.folder.mkdir(parents=True, exist_ok=True)

    def new_run(name, *options):
        defaults = ["--nj", "1", "--cmd", "run_local.sh"]
        run = Run(args.folder.resolve() / name, [*defaults, *words[split + 1 :], *options])
        shutil.rmtree(run.work, ignore_errors=True)
        run.log.unlink(missing_ok=True)
        return run

    reference, start = new_run("undisturbed"), time.time()
    reference.finish()
    seconds = time.time() - start
    print(f"the undisturbed run took {seconds:.0f} s", flush=True)

    if args.kills:
        run = new_run("killed")
        moments = [generator.uniform(0, seconds) for _ in range(args.kills)]
        finish_times = [finished - start for finished in reference.finished_outputs().values()]
        compare(f"killed {kill_repeatedly(run, moments, finish_times)} times", run, reference)
    for percent in args.full_disk:
        fill_disk(new_run(f"full{percent}"), reference, percent / 100)
    variants = {f"nj{count}": ("--nj", count) for count in args.nj}
    if args.cmd:
        variants["cmd"] = ("--cmd", args.cmd, "--nj", "3")
    for name, options in variants.items():
        run = new_run(name, *options)
        run.finish()
        compare(" ".join(options), run, reference)


if __name__ == "__main__":
    main(sys.argv[1:])
