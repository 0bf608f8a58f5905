"""Audio files to Whisper's words, against faster-whisper on the same weights, from a cold start."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import soundfile
from timing import Row, row, time_command

from voxcue.audio.recording import Recording
from voxcue.corpus.intake import write_data
from voxcue.engine.workspace import Workspace
from voxcue.root import recipe_root
from voxcue.steps.word_errors import word_error_rate
from voxcue.streams.pretrained.weights import model_file
from voxcue.threads import usable_cores

PEER = Path(__file__).with_name("faster_whisper_script.py")
MODEL = "openai/whisper-base"
SIDES, CLIPS, CLIP_SECONDS = 24, 32, (3, 8)
SLACK = 2.0
"""Points of WER by which ours may be the higher: so few words tell no less apart."""


def race(work: Path) -> list[Row]:
    folder, rows = work / "races/words", []
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / "path.sh").symlink_to(recipe_root() / "path.sh")
    conf = recipe_root() / "conf/benchmark.conf"
    time_command(["voxcue", "step", "configure", "--conf", conf], folder)
    peer = (sys.executable, PEER, _converted(work / "races/ctranslate2"), str(usable_cores()))
    for name, recordings, said in _inputs(work / "races/corpus/verification", folder):
        write_data(folder / "data" / name, recordings)
        ours, _ = time_command(["voxcue", "step", "extract", "whisper", "--data", name], folder)
        theirs, lines = time_command([*peer, *(recording.source for recording in recordings)])
        words = {key: str(v) for key, v in Workspace(folder).values("whisper.words", name).items()}
        peer_words = dict(zip(said, lines.splitlines(), strict=True))
        own, other = (word_error_rate(recordings, said, heard)[0] for heard in (words, peer_words))
        check = f"WER {other:.1f}, against {own:.1f}"
        if own > other + SLACK:
            raise RuntimeError(f"faster-whisper hears the {name} better: {check}")
        step = f"words, {len(recordings)} {name}"
        rows.append(row(step, ours, f"faster-whisper in int8 ({check})", theirs))
    return rows


def _converted(folder: Path) -> Path:
    """The model in CTranslate2's format, by its own converter."""
    if not (folder / "tokenizer.json").exists():
        files = ("config.json", "generation_config.json", "model.safetensors", "tokenizer.json")
        *_, tokenizer = (model_file(MODEL, name) for name in files)
        converter = (sys.executable, "-m", "ctranslate2.converters.transformers", "--force")
        places = ("--model", tokenizer.parent, "--output_dir", folder)
        time_command([*converter, *places, "--quantization", "int8"])
        shutil.copyfile(tokenizer, folder / "tokenizer.json")
    return folder


def _inputs(corpus: Path, folder: Path) -> Iterator[tuple[str, list[Recording], dict[str, str]]]:
    """Sides of a minute, and single sentences cut from them, with what is said in each."""
    sides = pd.read_table(corpus / "recordings.tsv", index_col="id")[["path", "speaker", "seconds"]]
    reference = pd.read_table(corpus / "reference/eval.tsv", index_col="id")
    sentences = reference.join(sides, "recording")
    whole = sentences.groupby("recording").agg(
        {"path": "first", "speaker": "first", "seconds": "first", "text": " ".join}
    )
    whole["path"] = [corpus / path for path in whole.path]
    yield "sides", *_recordings(_spread(whole, SIDES))

    clips = _spread(sentences[(sentences.end - sentences.start).between(*CLIP_SECONDS)], CLIPS)
    paths = [folder / f"{key}.wav" for key in clips.index]
    for clip, path in zip(clips.itertuples(), paths, strict=True):
        samples, rate = soundfile.read(corpus / clip.path)
        soundfile.write(path, samples[round(clip.start * rate) : round(clip.end * rate)], rate)
    yield "clips", *_recordings(clips.assign(path=paths, seconds=clips.end - clips.start))


def _spread(table: pd.DataFrame, count: int) -> pd.DataFrame:
    return table[:: len(table) // count][:count]


def _recordings(table: pd.DataFrame) -> tuple[list[Recording], dict[str, str]]:
    recordings = [
        Recording(own.Index, str(own.path), seconds=own.seconds, labels={"speaker": own.speaker})
        for own in table.itertuples()
    ]
    return recordings, dict(table.text)
