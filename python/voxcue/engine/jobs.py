"""Python calls as a job array through `$train_cmd`, or `$cuda_cmd` for the GPU.

Calls and results travel as pickles, which never leave the work folder. Those of a failed array
stay until the next run, so that the command at the top of a log can be run by hand.
"""

import logging
import os
import pickle
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from voxcue.arrays import use_device
from voxcue.engine.runners import exports, runner_words
from voxcue.engine.stamps import BY_HAND
from voxcue.errors import VoxcueError
from voxcue.files import scratch_file
from voxcue.progress import progress
from voxcue.threads import thread_variables

log = logging.getLogger(__name__)

POLL_SECONDS = 1
LINE_SECONDS = 60
"""Between lines of progress, where there is no terminal for a bar."""
FAILED = "failed"


@dataclass(frozen=True)
class Jobs:
    work: Path
    device: str = "cpu"
    memory: str = "4G"
    exp: Path = Path("exp")
    """Where the calls and logs go, from `work`."""

    def map[R](
        self,
        name: str,
        function: Callable[..., R],
        argument_tuples: Iterable[Sequence[object]],
        accelerated: bool = False,
    ) -> Iterator[R]:
        """Make every call now, spread over `$nj` jobs, and give the results in order."""
        calls = list(enumerate(argument_tuples))
        if not calls:
            return iter(())
        name = re.sub(r"[^\w.-]", "_", name).replace("JOB", "job")
        device = self.device if accelerated else "cpu"
        runner, most = _runner_for(device)
        words = runner_words(runner, self.memory, device == "cuda", [self.work])
        count = min(len(calls), most)
        (self.work / self.exp / "jobs").mkdir(parents=True, exist_ok=True)
        folder = Path(mkdtemp(prefix=f"{name}.", dir=self.work / self.exp / "jobs"))
        try:
            for job in range(count):
                order = pickle.dumps((function, calls[job::count]))
                (folder / f"{job + 1}.calls").write_bytes(order)
            (folder / "variables.sh").write_bytes(os.fsencode(exports()))
            home = f"{self.exp}/jobs/{folder.name}"
            command = [
                *words,
                *(f"JOB=1:{count}", f"{self.exp}/log/{name}.JOB.log"),
                *(".", f"{home}/variables.sh", "&&"),
                *("voxcue", "step", "work", "--device", device, home, "JOB"),
            ]
            self._wait(command, count, name, folder, len(calls))
        except VoxcueError:
            for result in folder.glob("*.result"):
                result.unlink()
            (folder / FAILED).touch()
            raise
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return _results(folder, len(calls))

    def _wait(self, command: list[str], jobs: int, name: str, folder: Path, total: int) -> None:
        began, shown, told = time.monotonic(), 0, 0
        title = name.partition(".")[0].replace("_", " ")
        with (
            subprocess.Popen(
                command, cwd=self.work, env=os.environ | thread_variables(jobs)
            ) as runner,
            progress(total, "parts", title) as bar,
        ):
            while (status := _status(runner)) is None:
                done, seconds = len(list(folder.glob("[0-9]*.result"))), time.monotonic() - began
                bar(done - shown)
                shown = done
                if done and seconds // LINE_SECONDS > told and not sys.stderr.isatty():
                    told, left = int(seconds // LINE_SECONDS), seconds * (total / done - 1) / 60
                    log.info("%s: %d of %d, about %.0f min left", title, done, total, left)
        if status != 0:
            causes = [path.read_text(encoding="utf-8") for path in folder.glob("[0-9]*.error")]
            if shutil.disk_usage(folder).free < 1 << 20:
                causes = ["the disk is full; free some space and run the same command again"]
            raise VoxcueError(f"{name}: {causes[0] if causes else 'a job failed; see its log'}")


def _runner_for(device: str) -> tuple[str, int]:
    """Its command and its number of jobs, from the variables of cmd.sh."""
    chosen = os.environ.get
    command, count = chosen("train_cmd") or "run_local.sh", chosen("nj") or "1"
    if device != "cpu":
        command, count = chosen("cuda_cmd") or command, chosen("cuda_nj") or count
    if not count.isdecimal() or int(count) < 1:
        raise VoxcueError(f"nj and cuda_nj take a number from 1, not '{count}'")
    return command, int(count)


def _status(runner: subprocess.Popen[bytes]) -> int | None:
    try:
        return runner.wait(POLL_SECONDS)
    except subprocess.TimeoutExpired:
        return None


def _results[R](folder: Path, count: int) -> Iterator[R]:
    """One at a time, so that a sum over them needs the memory of one."""
    try:
        for index in range(count):
            yield pickle.loads((folder / f"{index}.result").read_bytes())
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def work_off(folder: Path, job: int, device: str) -> None:
    """The job's side of `Jobs.map`."""
    function, calls = pickle.loads((folder / f"{job}.calls").read_bytes())
    if (folder / FAILED).exists():
        os.environ[BY_HAND] = "1"
    try:
        use_device(device)
        for index, arguments in calls:
            result = function(*arguments)
            with scratch_file(folder / f"{index}.result") as path:
                path.write_bytes(pickle.dumps(result))
    except (VoxcueError, OSError) as error:
        (folder / f"{job}.error").write_text(str(error), encoding="utf-8")
        raise
    except MemoryError:
        cure = "out of memory: lower --nj, or on a grid raise job_memory or the runner's --mem"
        (folder / f"{job}.error").write_text(cure, encoding="utf-8")
        raise
