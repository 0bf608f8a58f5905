"""What the first lines of a key or score file tell: its delimiter, and its header if any."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass

MOST_TITLE_LINES = 20
ROLES = {
    "enrol": "enrol enroll enrolment enrollment enrolled model reference ref speaker spk claimed",
    "test": "test segment seg testsegment probe utterance utt filename",
    "side": "side",
    "label": "label labels key target targettype istarget trialtype truth groundtruth answer same "
    "samespeaker asvlabel",
    "score": "score scores llr loglikelihoodratio similarity cosine distance asvscore",
}
ROLE_OF = {name: role for role, names in ROLES.items() for name in names.split()}
NUMBER = re.compile(r"[-+]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|nan|inf(inity)?)", re.IGNORECASE)


@dataclass(frozen=True)
class Heading:
    delimiter: str
    """A space stands for any white space."""
    names: Sequence[str] = ()
    lines: int = 0
    """How many lines that are not blank stand above the first trial."""

    @classmethod
    def of(cls, lines: Sequence[str], has_scores: bool) -> "Heading":
        delimiter = next((each for each in ";,\t" if _separates(each, lines)), " ")
        rows = [cells(line, delimiter) for line in lines]
        for number, row in enumerate(rows[:MOST_TITLE_LINES], 1):
            if _is_header(row, rows[number:], number == 1):
                names = [name.lstrip("#").strip().lower() for name in row if name != "#"]
                return cls(delimiter, names, number)
        is_named = rows[0][-1].isidentifier() and not _has_number(rows[0])
        is_titled = has_scores and is_named and any(map(_has_number, rows))
        # Without a header, tabs may be mixed with spaces.
        return cls(delimiter.replace("\t", " "), (), int(is_titled))


def role(name: str) -> str | None:
    """What a column of this name holds: `Model ID` and `enrol_path` are both `enrol`."""
    plain = re.sub(r"[-_ #]", "", name.lower())
    return ROLE_OF.get(plain) or ROLE_OF.get(re.sub(r"(id|path|file|wav|utt)$", "", plain))


def cells(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return line.split()
    row = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in row]


def is_number(word: str) -> bool:
    return NUMBER.fullmatch(word) is not None


def _separates(delimiter: str, lines: Sequence[str]) -> bool:
    """Ids may hold commas, but then some space is left inside the first cells."""
    rows = [row[:3] for line in lines if any(row := cells(line, delimiter))]
    fitting = [len(row) > 1 and all(len(cell.split()) < 2 for cell in row) for row in rows]
    return any(fitting[-2:]) and 2 * sum(fitting) >= len(rows)


def _is_header(row: Sequence[str], below: Sequence[Sequence[str]], is_first: bool) -> bool:
    """`enrol test target` may also be a trial, whose ids then tend to come again."""
    roles = _roles(row)
    names_ids, names_more = roles >= {"enrol", "test"}, bool(roles & {"label", "score"})
    # Below the first line, only a full header proves that the lines above were no trials.
    if not ((names_ids and names_more) or (is_first and (names_more or (names_ids and below)))):
        return False
    is_title = sum(map(bool, row)) < 2 or any(len(_roles(other)) > 2 for other in below[:3])
    is_trial = any(a == b != "" for other in below for a, b in zip(row[:2], other, strict=False))
    return not (is_title or is_trial or _has_number(row) or "nontarget" in row)


def _roles(row: Sequence[str]) -> set[str]:
    return {own for name in row if name.lower() != "target" and (own := role(name))}


def _has_number(row: Sequence[str]) -> bool:
    return any(map(is_number, row))
