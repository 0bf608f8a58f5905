"""A table of recordings, under voxcue's own column names or as a corpus ships it."""

import logging
import os
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from voxcue.audio.recording import Recording
from voxcue.corpus.cells import GENDERS, one_word, parse_recording
from voxcue.corpus.file_names import Found, find_audio, without_suffix
from voxcue.corpus.naming import (
    KEYS,
    Row,
    given_sources,
    known_sources,
    meaning,
    parse_columns,
    plain,
    renamed,
)
from voxcue.corpus.tables import read_table
from voxcue.errors import VoxcueError, examples

log = logging.getLogger(__name__)

Rows = dict[int, Row]


def read_recording_table(
    path: Path, problems: list[str], columns: str = "", audio: str = ""
) -> list[Recording]:
    """Paths are relative to `audio` or else to the table, and are only ever opened as files."""
    given = parse_columns(columns)
    wanted = {*KEYS, *map(plain, given.values())} - {""}
    names, rows = read_table(path, lambda own: _likeness(own, wanted), problems)
    sources = known_sources(names, given_sources(given, names, path), path)
    if not sources.get("path"):
        sources["path"] = _path_column(path, names, rows.values(), sources)
    if others := [f"{key}={sources[key]}" for key in KEYS if sources.get(key, key) != key]:
        log.info("%s is read as if with --columns '%s'", path, ", ".join(others))
    rows = {number: renamed(row, sources) for number, row in rows.items()}
    _take_channels_as_tracks(rows.values())
    _mention_other_genders(path, rows.values())

    home = Path(audio).expanduser().absolute() if audio else path.absolute().parent
    found = _searched(path, rows, home, is_given=bool(audio), is_own=not others)
    if found:
        rows = {number: row for number, row in rows.items() if row["path"] in found}
    if not sources.get("id"):
        _name_after_files(rows.values())
    return list(_recordings(path, rows, home, found, problems))


def _likeness(names: list[str], wanted: set[str]) -> int:
    """A header has more known names than a title has, and else more cells."""
    known = {spelling(name) for name in names for spelling in (plain, meaning)} & wanted
    filled = sum(map(bool, names))
    return 1000 * len(known) * (filled > 1) + filled + len(known)


def _path_column(path: Path, names: list[str], rows: Collection[Row], sources: Row) -> str:
    """The one that holds names of audio files; else the ids or speakers may be such names."""

    def holds_files(name: str) -> bool:
        return 2 * sum(without_suffix(row[name]) != row[name] for row in rows) > len(rows)

    keys = [name for key in ("id", "speaker") if (name := sources.get(key))]
    unique = [name for name in keys if len({row[name] for row in rows}) == len(rows)]
    if len(fitting := list(filter(holds_files, names)) or unique[:1]) != 1:
        raise VoxcueError(
            f"{path}: which of the columns {examples(fitting or names, 30)} names the audio? Say "
            "so, as in --columns 'path=NAME, speaker=NAME', or add a header with `path`"
        )
    return fitting[0]


def _searched(path: Path, rows: Rows, home: Path, is_given: bool, is_own: bool) -> dict[str, Found]:
    """Nothing where the paths hold as they are written, so that a missing file stays an error."""
    names = dict.fromkeys(row["path"] for row in rows.values() if row["path"])
    if not names or any(Path(n).is_absolute() or os.path.isfile(home / n) for n in names):  # noqa: PTH113
        return {}
    found = find_audio(names, home, with_neighbours=not is_given)
    if not found and (is_given or not is_own):
        raise VoxcueError(
            f"{path} names audio ({examples(names)}) that is nowhere below {home}: "
            "give its folder with --audio, or another column with --columns 'path=NAME'"
        )
    # A corpus's table also lists what was withdrawn, or lies in parts that were not downloaded.
    absent = [r["path"] or f"line {n}" for n, r in rows.items() if r["path"] not in found]
    if found and absent:
        message = "%s: %d of %d rows are left out, as their audio is not there (%s)"
        log.warning(message, path, len(absent), len(rows), examples(absent))
    return found


def _name_after_files(rows: Collection[Row]) -> None:
    """As in a folder: a file's name or, if any name repeats, its path."""
    files = {row["path"] for row in rows}
    parts = {file: without_suffix(file).replace("\\", "/").strip("./").split("/") for file in files}
    names_differ = len({own[-1] for own in parts.values()}) == len(files)
    for row in rows:
        words = parts[row["path"]][-1 if names_differ else 0 :]
        place = [row.get(name, "") for name in ("track", "start") if len(files) < len(rows)]
        row["id"] = one_word("-".join(filter(None, [*words, *place])))


def _recordings(
    path: Path, rows: Rows, home: Path, found: Mapping[str, Found], problems: list[str]
) -> Iterator[Recording]:
    first_lines: dict[str, int] = {}
    for number, row in rows.items():
        key, name = row.pop("id"), row.pop("path")
        try:
            if not name:
                raise VoxcueError(f"{key or 'this row'} has no path: name its audio file")
            if first_lines.setdefault(key, number) != number:
                raise VoxcueError(
                    f"the id {key} is also on line {first_lines[key]}: change one, "
                    "or choose another column with --columns 'id=NAME'"
                )
            files, folders = found.get(name) or Found([home / name], [])
            if len(places := folders or files) > 1:
                raise VoxcueError(
                    f"{name} could be {' or '.join(map(str, places[:2]))}: "
                    "give the folder that is meant with --audio, or more of the path"
                )
            if folders:
                yield from _in_folder(key, folders[0], files, row)
            else:
                yield parse_recording(key, str(files[0]), False, row)
        except VoxcueError as error:
            problems.append(f"{path}:{number}: {error}")


def _in_folder(key: str, folder: Path, files: list[Path], row: Row) -> Iterator[Recording]:
    """A row that names a folder describes a speaker, whose subfolders are sessions."""
    for file in files:
        parents = [key, *map(one_word, file.parent.relative_to(folder).parts)]
        cells = {"speaker": key, "session": "-".join(parents) if parents[1:] else ""} | row
        yield parse_recording("-".join([*parents, one_word(file.stem)]), str(file), False, cells)


def _mention_other_genders(path: Path, rows: Collection[Row]) -> None:
    if others := sorted({row.get("gender", "").lower() for row in rows} - {"", *GENDERS}):
        log.info(
            "%s: genders other than female and male (%s) count as unknown. To learn them: "
            "--columns 'kind=gender' --labels kind",
            *(path, examples(others)),
        )


def _take_channels_as_tracks(rows: Collection[Row]) -> None:
    """`channel` is an acoustic label such as `tel`, unless it only names sides of a call."""
    values = {row.get("channel", "").lower() for row in rows}
    if values <= {"a", "b", "1", "2", ""}:
        for row in rows:
            channel = row.pop("channel", "")
            row["track"] = row.get("track") or channel
