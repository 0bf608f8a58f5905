"""NIST SRE 2008, as the LDC ships it, beside background data of the user's choice."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from voxcue.audio.recording import Recording
from voxcue.corpus.cells import parse_recording
from voxcue.corpus.folders import audio_files
from voxcue.corpus.lines import numbered_fields
from voxcue.corpus.trials import Trials
from voxcue.errors import VoxcueError, examples
from voxcue.prepare.folder import read_own_data
from voxcue.prepare.labels import labelled, with_lengths, with_speakers_joined, with_transcripts
from voxcue.prepare.layout import Corpus, TrialList, refuse_shared_speakers
from voxcue.prepare.splits import complete

log = logging.getLogger(__name__)

TRAINING, TEST = "LDC2011S05", "LDC2011S08"
KEYS = f"{TEST}/data/keys/NIST_SRE08_KEYS.v0.1"
LIST_NAMES = {"short2": "eval-core", "8conv": "eval-8conv"}
COMMON_CONDITIONS = 8
LANGUAGE_COLUMNS = {f"{KEYS}/segment-keys/*/*.segment.key": 4, "LDC*/doc*/*header_info*.csv": 1}
"""Tables that give each file's language, after its name in the first column."""
ENGLISH = {"EN", "ENG", "ENGLISH", "USE", "INE"}
"""The last two are NIST's codes for American and Indian English."""

Labels = dict[str, dict[str, str]]
"""By side: `thagc_B` is channel B of thagc.sph."""


def prepare(folder: Path, background: str = "train") -> Corpus:
    for name in (TRAINING, KEYS, background):
        if not (folder / name).exists():
            raise VoxcueError(f"{folder} has no {name}: docs/corpus.md shows the layout")
    sides: Labels = {}
    lists: dict[str, TrialList] = {}
    for condition, name in LIST_NAMES.items():
        key = folder / KEYS / f"trial-keys/NIST_SRE08_{condition}-short3.trial.key"
        if condition == "short2" or key.exists():
            lists |= _lists(key, name, _enrolments(folder, condition, sides), sides)
    for _, _, side, speaker, *_ in _rows(folder / KEYS / "model-keys/NIST_SRE08_short2.model.key"):
        sides.get(_side(side), {})["speaker"] = speaker

    files = {path.stem: path for part in (TRAINING, TEST) for path in audio_files(folder / part)}
    if missing := sorted({side[:-2] for side in sides} - set(files)):
        raise VoxcueError(
            f"{folder} lacks {len(missing)} .sph files ({examples(missing)}): add them"
        )
    languages = _languages(folder)
    for side, labels in sides.items():
        labels["language"] = _language(languages.get(side[:-2], ""))
    if unknown := [side for side, labels in sides.items() if not labels["language"]]:
        log.warning(
            "%d sides (%s) have no language in %s, and are taken for English in measuring",
            *(len(unknown), examples(unknown), " or ".join(LANGUAGE_COLUMNS)),
        )
    recordings = with_lengths(
        parse_recording(side, str(files[side[:-2]]), False, {"track": side[-1], **labels})
        for side, labels in sides.items()
    )
    sets = {"train": _background(folder / background), "eval": recordings}
    refuse_shared_speakers(sets)
    sets["eval"] = with_speakers_joined(recordings, lists.values())
    return with_transcripts(complete(Corpus(sets, lists)))


def _background(folder: Path) -> list[Recording]:
    """It alone teaches the language detector, and dev, which is held out of it, the combiner."""
    recordings = [
        labelled(r, language=_language(r.labels.get("language", ""))) for r in read_own_data(folder)
    ]
    if all(r.labels.get("language", "en") == "en" for r in recordings):
        log.warning(
            "%s has no speech but English, so scores cannot be compensated for language: "
            "add some, such as SRE04 to SRE06, with a `language` column or utt2lang",
            folder,
        )
    return recordings


def _languages(folder: Path) -> dict[str, str]:
    """NIST's code for each file, which holds for both its sides."""
    return {
        row[0].removesuffix(".sph"): row[column]
        for pattern, column in LANGUAGE_COLUMNS.items()
        for table in sorted(folder.glob(pattern))
        for _, fields in numbered_fields(table)
        if len(row := "".join(fields).split(",")) > column
    }


def _language(code: str) -> str:
    """A call in several languages, such as HIN.INE, is not in English."""
    return "en" if set(re.split(r"\W+", code.upper())) <= ENGLISH else code


def _enrolments(folder: Path, condition: str, sides: Labels) -> dict[str, list[str]]:
    """From lines of `MODEL name.sph:A,name.sph:B`."""
    models = {}
    for gender in ("female", "male"):
        listing = folder / TRAINING / "data/train" / gender / f"{condition}.trn"
        for _, (model, *entries) in numbered_fields(listing):
            models[model] = [_side(entry) for entry in "".join(entries).split(",")]
            sides |= {side: {"gender": gender} for side in models[model]}
    return models


def _lists(
    key: Path, name: str, models: dict[str, list[str]], sides: Labels
) -> dict[str, TrialList]:
    """All trials, and those of each common condition that has both targets and nontargets."""
    subsets: dict[str, list[tuple[str, str, bool]]] = {}
    for model, segment, channel, answer, *conditions in _rows(key):
        if model not in models:
            raise VoxcueError(f"{key}: the model {model} is in no .trn file of {TRAINING}")
        test = _side(f"{segment}:{channel}")
        sides.setdefault(test, {"gender": sides[models[model][0]]["gender"]})
        met = [n for n, flag in enumerate(conditions[:COMMON_CONDITIONS], 1) if flag == "Y"]
        for subset in (name, *(f"{name}-c{number}" for number in met)):
            subsets.setdefault(subset, []).append((model, test, answer == "target"))
    return {
        subset: TrialList(Trials.from_rows(rows), {row[0]: models[row[0]] for row in rows}, key)
        for subset, rows in sorted(subsets.items())
        if len({is_target for *_, is_target in rows}) == 2
    }


def _rows(key: Path) -> Iterator[list[str]]:
    lines = numbered_fields(key)
    next(lines, None)  # the header
    for number, fields in lines:
        if len(row := "".join(fields).split(",")) < 4:
            raise VoxcueError(f"{key}:{number}: fewer than four fields: use NIST's key as it came")
        yield row


def _side(entry: str) -> str:
    name, _, channel = entry.partition(":")
    return f"{name.removesuffix('.sph')}_{channel.upper() or 'A'}"
