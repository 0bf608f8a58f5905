"""The bytes behind a recording: a file's, or the output of a wav.scp command."""

import io
import subprocess
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from voxcue.audio.recording import Recording
from voxcue.errors import VoxcueError

BROKEN_PIPE_STATUSES = (141, 224)
"""The shell's and FFmpeg's."""


def open_source(recording: Recording) -> BinaryIO:
    if recording.content is not None:
        return io.BytesIO(recording.content)
    try:
        if not recording.is_command:
            path = Path(recording.source)
            return io.BytesIO(path.read_bytes()) if path.is_fifo() else path.open("rb")
        is_segment = recording.start or recording.end is not None
        return io.BytesIO((_last_output if is_segment else _output)(recording.source))
    except subprocess.CalledProcessError as failure:
        said = failure.stderr.decode(errors="replace").strip()[-300:]
        raise VoxcueError(
            f"{recording.name}: the command exited with {failure.returncode}: "
            f"mend it in wav.scp\n{said}".strip()
        ) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise VoxcueError(f"{recording.name}: {reason}: correct its path") from None


def rereadable(recording: Recording) -> Recording:
    """For several uses: a pipe gives its bytes once, and decoding them takes time."""
    recording = replace(recording, decoded={})
    if recording.is_command or recording.samples is not None:
        return recording
    with open_source(recording) as file:
        is_pipe = isinstance(file, io.BytesIO)
        return replace(recording, content=file.read()) if is_pipe else recording


def _output(command: str) -> bytes:
    shell = ["bash", "-o", "pipefail", "-c", command]
    done = subprocess.run(shell, stdin=subprocess.DEVNULL, capture_output=True)
    # A program that needs only the start of its input breaks the pipe before it.
    is_broken_pipe = done.returncode in BROKEN_PIPE_STATUSES or b"Broken pipe" in done.stderr
    if not (is_broken_pipe and done.stdout):
        done.check_returncode()
    return done.stdout


_last_output = lru_cache(maxsize=1)(_output)  # the segments of one call come one after another
