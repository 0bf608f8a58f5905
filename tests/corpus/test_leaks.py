"""One person must not reach two splits, by `check` or by a run's preparation."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

from voxcue.cli import main
from voxcue.corpus.intake import read_data
from voxcue.corpus.leaks import parts, shared_audio
from voxcue.text.espeak import RATE, synthesize

SPLITS = ["train", "train", "dev", "dev", "eval", "eval"]


@pytest.fixture
def rows(tmp_path, monkeypatch):
    """Files of one size, as REGION/SPEAKER/FILE."""
    monkeypatch.chdir(tmp_path)
    (speech,) = synthesize(["nobody had a boat that morning"], "language en-us\nphonemes en-us\n")
    rows = []
    for number, split in enumerate(SPLITS):
        folder = tmp_path / f"tree/region{number % 2}/s{number}"
        folder.mkdir(parents=True)
        for take in (0, 1):
            path = folder / f"u{number}{take}.wav"
            soundfile.write(path, np.roll(speech, 2 * number + take), RATE)
            rows.append([path.stem, str(path), folder.name, split, "", ""])
    return rows


def table(rows):
    Path("t.csv").write_text("\n".join(["id,path,speaker,split,start,end", *map(",".join, rows)]))
    return "t.csv"


def assert_refused(data, message, capsys, *options):
    assert main(["check", data, "--no-audio", *options]) == 1
    assert message in capsys.readouterr().out
    assert main(["step", "prepare-corpus", "folder", data, "data"]) == 1
    assert message in capsys.readouterr().err


def test_one_file_or_its_copy_in_two_splits(rows, capsys):
    shutil.copy(rows[0][1], rows[-1][1])
    assert_refused(table(rows), "are the same audio", capsys)
    assert_refused("tree", "are the same audio", capsys)
    rows[-1][1] = rows[1][1]
    assert_refused(table(rows), "are the same audio", capsys)


def test_other_stretches_and_empty_files_are_no_leak(rows, tmp_path):
    rows[-1][1] = rows[0][1]
    rows[0][4:], rows[-1][4:] = ["0", "0.9"], ["0.8", "-1"]
    for row in (rows[1], rows[-2]):
        (tmp_path / row[1]).write_bytes(b"")
    assert not list(shared_audio(parts(read_data(tmp_path / table(rows)))))


def test_blank_speakers(rows, capsys):
    rows[0][2] = rows[-1][2] = ""
    assert_refused(table(rows), "2 recordings have no speaker", capsys)


def test_the_level_of_speakers_is_told_and_can_be_chosen(rows, tmp_path, capsys, caplog):
    assert main(["check", "tree", "--no-audio"]) == 0
    assert "SPEAKER/SESSION/FILE, with 2 speakers at level 1 (region0, region1)" in caplog.text
    assert main(["check", "tree", "--no-audio", "--speaker-level", "2"]) == 0
    assert "12 recordings of 6 speakers" in capsys.readouterr().out
    assert main(["check", "tree", "--speaker-level", "3"]) == 1

    (tmp_path / "settings.json").write_text('{"corpus": {"speaker_level": 2, "track": "B"}}')
    assert main(["step", "prepare-corpus", "folder", "tree", "data"]) == 0
    train = read_data(tmp_path / "data/train")
    assert {(r.speaker[0], r.track, r.labels["channel"]) for r in train} == {("s", 1, "clean")}
