"""Records the four corpora, and writes their tables and trial lists."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from pathlib import Path

from voxcue.demo import casting
from voxcue.demo.takes import Sentence, Take, record
from voxcue.engine.recipe_settings import DemoSizes
from voxcue.files import write_text, write_tsv

Row = dict[str, str]
Starmap = Callable[..., Iterable[list[Sentence]]]

CORPORA = {
    "verification": casting.verification,
    "nativeness": casting.nativeness,
    "proficiency": casting.proficiency,
    "languages": casting.languages,
}
NOTICE = """\
This corpus is synthetic: every voice is espeak-ng's, and every channel is simulated.
Results on it show that the recipe runs. They say nothing about real speech.
"""


def make_corpus(folder: Path, sizes: DemoSizes, starmap: Starmap) -> None:
    """`starmap` calls a function on each tuple of arguments, as `itertools.starmap` does."""
    write_text(folder / "README", NOTICE)
    for name in CORPORA:
        (folder / name / "audio").mkdir(parents=True)
    planned = [(take, folder / name) for name, cast in CORPORA.items() for take in cast(sizes)]
    recorded = list(zip(planned, starmap(record, planned), strict=True))
    for name in CORPORA:
        takes = [(take, said) for (take, home), said in recorded if home.name == name]
        if name == "verification":
            _write_verification(folder / name, takes)
        else:
            rows = [_row(t, said) | {"text": " ".join(s.text for s in said)} for t, said in takes]
            _write_table(folder / name / "recordings.tsv", rows)


def _write_verification(folder: Path, takes: Sequence[tuple[Take, list[Sentence]]]) -> None:
    rows = []
    for split, group in groupby(takes, key=lambda pair: pair[0].labels["split"]):
        members = list(group)
        sides = [_row(take, said) | {"start": "", "end": ""} for take, said in members]
        rows += sides
        transcripts = "segments.tsv" if split == "train" else f"reference/{split}.tsv"
        _write_table(folder / transcripts, [row for pair in members for row in _segments(*pair)])
        if split != "train":
            rows += _write_trials(folder / "trials", split, sides)
    _write_table(folder / "recordings.tsv", rows)


def _write_trials(folder: Path, split: str, sides: list[Row]) -> list[Row]:
    """Write the three lists, and return the cuts that `short` tests."""
    sessions = [list(group) for _, group in groupby(sides, key=lambda side: side["session"])]
    several = [session for session in sessions if len(session) > 1]
    models = [session[0] | {"id": session[0]["session"]} for session in several]
    cuts = [_middle_third(session[0]) for session in sessions if len(session) == 1]
    lists = {"core": (sides, sides), "short": (sides, cuts), "multi": (models, sides)}
    for name, (enrolments, tests) in lists.items():
        trials = [
            (one["id"], two["id"], "target" if one["speaker"] == two["speaker"] else "nontarget")
            for one in enrolments
            for two in tests
            if one["gender"] == two["gender"] and one["session"] != two["session"]
        ]
        _write_lines(folder / f"{split}-{name}.trials", trials)
    enrolled = [[session[0]["session"], *(side["id"] for side in session)] for session in several]
    _write_lines(folder / f"{split}-multi.enroll", enrolled)
    return cuts


def _middle_third(side: Row) -> Row:
    third = round(float(side["seconds"]) / 3, 2)
    span = {"start": f"{third}", "end": f"{2 * third}", "seconds": f"{third}"}
    return side | span | {"id": f"{side['id']}-cut"}


def _row(take: Take, said: list[Sentence]) -> Row:
    who = {"speaker": take.speaker.id, "gender": take.speaker.gender}
    return {"id": take.id, "path": take.path, **who, **take.labels, "seconds": f"{said[-1].end}"}


def _segments(take: Take, said: list[Sentence]) -> list[Row]:
    """Only English is transcribed."""
    return [
        {
            "id": f"{take.id}-{number:02}",
            "recording": take.id,
            "start": f"{sentence.start}",
            "end": f"{sentence.end}",
            "text": sentence.text.upper(),
        }
        for number, sentence in enumerate(said)
        if take.language == "en"
    ]


def _write_table(path: Path, rows: Sequence[Row]) -> None:
    columns = list(rows[0])
    write_tsv(path, columns, ([row[name] for name in columns] for row in rows))


def _write_lines(path: Path, lines: Iterable[Sequence[str]]) -> None:
    write_text(path, "".join(" ".join(line) + "\n" for line in lines))
