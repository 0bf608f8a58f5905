"""A speaker store's file: an SQLite database, in which every change is one transaction.

To change the format, raise FORMAT, migrate older files, and add a stored one to tests/speakers.
"""

import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from voxcue.errors import VoxcueError
from voxcue.pack.matcher import Voice
from voxcue.speakers.rows import checksum_of, decoded, encoded

FORMAT = 1
APPLICATION = int.from_bytes(b"vxsp")
PATIENCE = 600
"""Seconds to wait for another command's transaction."""
VOICE = "description TEXT, checksum TEXT, numbers BLOB"
TABLES = (
    "about (pack TEXT, system TEXT)",
    f"recordings (speaker TEXT, audio TEXT, {VOICE}, PRIMARY KEY (speaker, audio))",
    f"speakers (speaker TEXT PRIMARY KEY, recordings INTEGER, seconds REAL, {VOICE})",
)


class About(NamedTuple):
    pack: str
    """Its fingerprint."""
    system: str


class Enrolled(NamedTuple):
    speaker: str
    recordings: int
    seconds: float
    """Of speech."""


class Database:
    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path, self._run = path, connection.execute
        self._connection = connection

    @contextmanager
    def transaction(self, writing: bool = False) -> Iterator[None]:
        self._run("BEGIN IMMEDIATE" if writing else "BEGIN")
        with self._connection:
            if writing and self._is_new():
                for table in TABLES:
                    self._run(f"CREATE TABLE {table}")
                self._run(f"PRAGMA application_id = {APPLICATION}")
                self._run(f"PRAGMA user_version = {FORMAT}")
            yield

    def about(self) -> About | None:
        """None while nobody is enrolled."""
        if self._is_new() or not self._run("SELECT 1 FROM speakers").fetchone():
            return None
        return About(*self._run("SELECT * FROM about").fetchone())

    def enrolled(self) -> list[Enrolled]:
        query = "SELECT speaker, recordings, seconds FROM speakers ORDER BY speaker"
        return [Enrolled(*row) for row in self._run(query)] if self.about() else []

    def voiceprints(self) -> Iterator[Voice]:
        return self._voices("speakers ORDER BY speaker")

    def recordings(self, speaker: str) -> list[Voice]:
        return list(self._voices("recordings WHERE speaker = ? ORDER BY audio", speaker))

    def audio(self, speaker: str) -> set[str]:
        """The digests of a speaker's recordings."""
        rows = self._run("SELECT audio FROM recordings WHERE speaker = ?", [speaker])
        return {digest for (digest,) in rows}

    def stage(self, recordings: Iterable[tuple[str, str, Voice]]) -> list[str]:
        """Hold each speaker, digest and voice where they lock nothing and a kill leaves no trace.

        Returns the speakers.
        """
        self._run(f"CREATE TEMP TABLE staged (speaker, audio, {VOICE})")
        with self.transaction():
            rows = ((speaker, audio, *encoded(voice)) for speaker, audio, voice in recordings)
            self._connection.executemany("INSERT INTO staged VALUES (?, ?, ?, ?, ?)", rows)
        return [name for (name,) in self._run("SELECT DISTINCT speaker FROM staged ORDER BY 1")]

    def add_staged(self, about: About) -> None:
        self._run("DELETE FROM about")
        self._run("INSERT INTO about VALUES (?, ?)", about)
        self._run("INSERT OR REPLACE INTO recordings SELECT * FROM staged")

    def put(self, voiceprints: Iterable[Voice]) -> None:
        rows = (
            (v.name, len(v.sides), sum(side.seconds for side in v.sides), *encoded(v))
            for v in voiceprints
        )
        self._connection.executemany("INSERT OR REPLACE INTO speakers VALUES (?,?,?,?,?,?)", rows)

    def delete(self, speakers: Collection[str]) -> None:
        for table in ("recordings", "speakers"):
            query = f"DELETE FROM {table} WHERE speaker = ?"
            self._connection.executemany(query, ([speaker] for speaker in speakers))

    def scrub(self) -> None:
        """Deleting zeroes a row, but not the copies that moving it between pages has left."""
        self._run("VACUUM")

    def _is_new(self) -> bool:
        """Refuses a file that is neither empty nor a store that this release reads."""
        (application,), (version,), (changes,) = (
            self._run(f"PRAGMA main.{name}").fetchone()
            for name in ("application_id", "user_version", "schema_version")
        )
        if not (application or changes):
            return True
        if application != APPLICATION:
            raise _foreign(self.path)
        if version > FORMAT:
            raise VoxcueError(
                f"{self.path} is a speaker store of format {version}, and this release reads "
                f"formats up to {FORMAT}: upgrade voxcue"
            )
        return False

    def _voices(self, source: str, *values: str) -> Iterator[Voice]:
        query = f"SELECT speaker, description, checksum, numbers FROM {source}"
        for speaker, description, checksum, numbers in self._run(query, values):
            if checksum != checksum_of(description, numbers):
                raise _damaged(self.path, f"at {speaker}")
            yield decoded(speaker, description, numbers)


@contextmanager
def opened(path: Path, create: bool = False) -> Iterator[Database]:
    path = path.absolute()
    if create and not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
    if not path.exists():
        raise VoxcueError(f"there is no {path}: `voxcue enrol` makes a speaker store")
    if not path.is_file() or path.stat().st_size % 512:  # SQLite would overwrite a single byte
        raise _foreign(path)
    if create and not path.stat().st_size:
        path.chmod(0o600)
    try:
        with closing(sqlite3.connect(path, timeout=PATIENCE, isolation_level=None)) as connection:
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("PRAGMA trusted_schema = OFF")
            yield Database(path, connection)
    except sqlite3.DatabaseError as error:
        raise _explained(path, error) from None


def _explained(path: Path, error: sqlite3.DatabaseError) -> VoxcueError:
    match getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF:
        case sqlite3.SQLITE_NOTADB:
            return _foreign(path)
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_ERROR:
            return _damaged(path, str(error))
        case sqlite3.SQLITE_BUSY:
            return VoxcueError(f"another command is using {path}: try again when it has finished")
    return VoxcueError(f"{path}: {error}: check its permissions and the free space")


def _foreign(path: Path) -> VoxcueError:
    return VoxcueError(f"{path} is no speaker store, or a cut one: name a store, or a new file")


def _damaged(path: Path, detail: str) -> VoxcueError:
    return VoxcueError(f"{path} is damaged ({detail}): copy it again, or enrol into a new store")
