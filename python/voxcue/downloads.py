"""Files on Hugging Face, fetched once into the cache: whole, or not at all."""

import fcntl
import hashlib
import logging
import os
import re
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import TYPE_CHECKING
from urllib.parse import quote

from voxcue.errors import VoxcueError
from voxcue.root import cache_folder

if TYPE_CHECKING:
    from http.client import HTTPResponse

HUB = "hf://"
SECONDS_TO_ANSWER, SECONDS_OF_SILENCE = 6.0, 15.0

log = logging.getLogger(__name__)


class DownloadFailed(VoxcueError):
    """Its text is the reason, in a few words."""


@dataclass(frozen=True)
class HubFile:
    repository: str
    revision: str
    name: str
    sha256: str = ""

    @classmethod
    def named(cls, address: str, sha256: str = "") -> HubFile:
        word = r"\w[\w.+-]*"  # never .., since a pack from anyone may hold the address
        parts = re.fullmatch(rf"{HUB}({word}/{word})(?:@({word}))?/({word}(?:/{word})*)", address)
        if not parts:
            raise VoxcueError(
                f"{address} names no file: write {HUB}OWNER/REPOSITORY/FILE, "
                f"or {HUB}OWNER/REPOSITORY@REVISION/FILE"
            )
        return cls(parts[1], parts[2] or "main", parts[3], sha256)

    @property
    def url(self) -> str:
        hub = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
        return f"{hub}/{self.repository}/resolve/{self.revision}/{quote(self.name)}"

    @property
    def path(self) -> Path:
        """Where it lies once it is whole."""
        return cache_folder() / "downloads" / self.repository / self.revision / self.name

    def fetch(self) -> None:
        from http.client import HTTPException

        if self.path.exists():
            return
        if os.environ.get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "YES", "TRUE"):
            raise DownloadFailed("HF_HUB_OFFLINE is set")
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.with_name(f".{self.path.name}.lock").open("a") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not self.path.exists():  # another process may have got there first
                    self._download()
        except (OSError, HTTPException, ValueError) as error:
            raise DownloadFailed(" ".join(str(error).split())) from None

    def _download(self) -> None:
        partial, digest = self.path.with_name(f".{self.path.name}.partial"), hashlib.sha256()
        try:
            with _answer(self.url) as answer, partial.open("wb") as file:
                self._require_checkable(answer)
                log.info("Downloading %s, once, into %s", self.name, self.path.parent)
                while block := answer.read(1 << 20):
                    file.write(block)
                    digest.update(block)
                if answer.length:
                    raise DownloadFailed(f"the download broke off after {file.tell()} bytes")
            if self.sha256 and digest.hexdigest() != self.sha256:
                raise DownloadFailed("what came is not the published file: its checksum differs")
            partial.replace(self.path)
        finally:
            partial.unlink(missing_ok=True)

    def _require_checkable(self, answer: HTTPResponse) -> None:
        if answer.headers.get_content_type() == "text/html":
            raise DownloadFailed("a web page came in its place")
        if not (self.sha256 or answer.length or answer.chunked):
            raise DownloadFailed("the server does not say how long it is")


def _answer(url: str) -> HTTPResponse:
    """A socket's own timeout would not cover the name lookup, and start anew for each address."""
    from urllib.request import urlopen

    outcomes: SimpleQueue[HTTPResponse | Exception] = SimpleQueue()

    def ask() -> None:
        try:
            outcomes.put(urlopen(url, timeout=SECONDS_OF_SILENCE))
        except Exception as error:
            outcomes.put(error)

    Thread(target=ask, daemon=True).start()
    try:
        outcome = outcomes.get(timeout=SECONDS_TO_ANSWER)
    except Empty:
        raise DownloadFailed(f"no answer in {SECONDS_TO_ANSWER:g} s") from None
    if isinstance(outcome, Exception):
        raise outcome
    return outcome
