"""What corpora call their columns, and which of those a user means."""

import re
from collections.abc import Collection, Mapping, Sequence

from voxcue.errors import VoxcueError, choices

Row = dict[str, str]

SYNONYMS = {
    "path": "file filename filepath fname audio audiofile audiofilename audiopath audiofilepath "
    "wav wavfile wavfilename wavpath slicefilename",
    "id": "utt uttid utteranceid recordingid clipid",
    "speaker": "speakerid spk spkid spkr spkrid clientid voxceleb1id voxceleb2id talker talkerid "
    "actor actorid participant participantid subjectid",
    "gender": "sex",
    "language": "lang locale",
}
"""Without spaces and underscores. They count only where no column has the name itself."""
KEYS = ("id", "path", "speaker")


def plain(name: str) -> str:
    """`Native Language` and `native-language` are both `native_language`."""
    return re.sub(r"\W+", "_", name.lower()).strip("_")


def meaning(name: str) -> str:
    """`speaker` for `client_id`, and so on."""
    bare = plain(name).replace("_", "")
    return next((key for key, own in SYNONYMS.items() if bare in own.split()), plain(name))


def parse_columns(text: str) -> dict[str, str]:
    """From `path=File Name, speaker=who`. Nothing after `=` says that there is no such column."""
    before, *words = re.split(r"(?:^|[\s,]+)(\w+)\s*=", text.strip())
    if before:
        raise VoxcueError(f"--columns takes pairs such as 'path=file, speaker=who', not '{text}'")
    return {
        key.lower(): name.strip(" ,") for key, name in zip(words[::2], words[1::2], strict=True)
    }


def column_named(name: str, columns: Collection[str], owner: object) -> str:
    """The column that a user's `name` stands for."""
    for spelling in (plain, meaning):
        if found := [column for column in columns if spelling(column) == spelling(name)]:
            return found[0]
    listed = sorted(set(map(plain, columns)))
    hint = choices(plain(name), listed)
    rest = "" if "choose from" in hint or len(listed) < 2 else f" (it has {', '.join(listed)})"
    raise VoxcueError(f"{owner} has no column '{name}'; {hint}{rest}")


def given_sources(given: Mapping[str, str], columns: Collection[str], owner: object) -> Row:
    """For each name that the user gave, the column that fills it, if any."""
    return {key: name and column_named(name, columns, owner) for key, name in given.items()}


def known_sources(columns: Sequence[str], given: Mapping[str, str], owner: object) -> Row:
    """`given`, and for what the table does not name plainly, the column with a known name."""
    sources = dict(given)
    for key in (key for key in SYNONYMS if key not in given):
        free = [column for column in columns if column not in given.values() or key not in KEYS]
        found = [key] if key in columns else [column for column in free if meaning(column) == key]
        if len(found) > 1 and key in KEYS:
            raise VoxcueError(
                f"{owner}: the column {' or '.join(found)} could be the {key}: "
                f"choose one, as in --columns '{key}={found[0]}'"
            )
        if found:
            sources[key] = found[0]
    return sources


def renamed(cells: Mapping[str, str], sources: Mapping[str, str]) -> Row:
    """A label keeps its own name too, so that it can be asked for by that."""
    taken = {sources.get(key) for key in KEYS}
    kept = {name: cell for name, cell in cells.items() if name not in taken}
    return kept | {key: cells.get(source, "") for key, source in sources.items()}
