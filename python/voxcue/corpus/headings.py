"""What the first lines of a key or score file tell: its delimiter, and its header if any."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

Row = Sequence[str]

MOST_TITLE_LINES = 20
ROLES = {
    "enrol": "enrol enroll enrolment enrollment enrolled model reference ref speaker spk claimed",
    "test": "test segment seg testsegment probe utterance utt filename",
    "side": "side",
    "label": "label labels key target targettype istarget trialtype truth groundtruth answer same "
    "issame samespeaker asvlabel",
    "score": "score scores llr loglikelihoodratio similarity cosine distance asvscore",
}
ROLE_OF = {name: role for role, names in ROLES.items() for name in names.split()}
SPOOF = "spoof"
SAID_TARGET = {"target", "tgt", "tar", "genuine"}
SAID = {*SAID_TARGET, "nontarget", "non-target", "non_target", "imp", "impostor", "imposter", SPOOF}
"""Labels that can be nothing else. The others may be ids, conditions or decisions."""
TARGET = {*SAID_TARGET, "1", "1.0", "true", "yes", "same"}
LABELS = {*SAID, *TARGET, "0", "0.0", "-1", "false", "no", "non", "different"}
NUMBER = re.compile(r"[-+]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|nan|inf(inity)?)", re.IGNORECASE)


@dataclass(frozen=True)
class Heading:
    delimiter: str
    """A space stands for any white space."""
    names: Sequence[str] = ()
    lines: int = 0
    """How many lines that are not blank stand above the first trial."""

    @classmethod
    def of(cls, lines: Sequence[str], has_scores: bool) -> Heading:
        delimiter = next((each for each in ";,\t" if _separates(each, lines)), " ")
        rows = [cells(line.removeprefix("# "), delimiter) for line in lines]
        remarks = next((n for n, line in enumerate(lines) if not line.startswith("# ")), 0)
        for place, row in enumerate(rows[:MOST_TITLE_LINES]):
            below = rows[place + 1 :]
            if _is_header(row, below, is_first=place == remarks, has_scores=has_scores):
                return cls(delimiter, [name.lower() for name in row], max(place + 1, remarks))
        # Without a header, tabs may be mixed with spaces.
        return cls(delimiter.replace("\t", " "), (), remarks)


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


def _is_header(row: Row, below: Sequence[Row], is_first: bool, has_scores: bool) -> bool:
    """`enrol test target` may also be a trial, whose ids then tend to come again."""
    is_title = sum(map(bool, row)) < 2 or any(len(_roles(other)) > 2 for other in below[:3])
    is_trial = any(a == b != "" for other in below for a, b in zip(row[:2], other, strict=False))
    if is_title or is_trial or _has_number(row) or "nontarget" in row:
        return False
    roles = _roles(row)
    names_ids, names_more = roles >= {"enrol", "test"}, bool(roles & {"label", "score"})
    if not is_first:  # only a full header proves that the lines above were no trials
        return names_ids and names_more
    if names_more:
        return True
    if has_scores:
        return row[-1].isidentifier() and any(map(_has_number, below))
    return bool(below) and (names_ids or _stands_over_labels(row, below))


def _stands_over_labels(row: Row, below: Sequence[Row]) -> bool:
    """Names that we do not know, none of which is a label or a misspelt one."""
    is_plain = all(name.isidentifier() for name in row if name) and len(row) > 2
    has_label = any(get_close_matches(name.lower(), LABELS, cutoff=0.7) for name in row)
    return is_plain and not has_label and all(LABELS & {*map(str.lower, own)} for own in below)


def _roles(row: Row) -> set[str]:
    return {own for name in row if name.lower() != "target" and (own := role(name))}


def _has_number(row: Row) -> bool:
    return any(map(is_number, row))
