import json
import logging
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

from voxcue.audio.recording import Recording
from voxcue.corpus.intake import write_data
from voxcue.corpus.sampling import sample
from voxcue.engine import pieces
from voxcue.engine.configuration import resolve
from voxcue.engine.jobs import Jobs
from voxcue.engine.pipeline import InMemory
from voxcue.engine.workspace import Workspace
from voxcue.errors import VoxcueError
from voxcue.root import recipe_root

EVERYTHING = ["audio", "mfcc", "vad", "mfcc_speech", "train_mfcc_statistics", "mfcc_statistics"]


def record(name, seed):
    noise = np.random.default_rng(seed).normal(0, 0.1, 16000)
    soundfile.write(f"{name}.wav", noise * (np.arange(16000) % 4000 < 3000), 8000)
    return Recording(name, str(Path(f"{name}.wav").resolve()), seconds=2)


@pytest.fixture
def redone(tmp_path, monkeypatch, caplog, all_is_speech):
    """Extracts GMM statistics for dev, and tells how many calls each stream's jobs made."""
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.INFO, "voxcue")
    for name in ("train", "dev"):
        write_data(Path("data", name), [record(f"{name}{n}", n) for n in range(6)])
    calls = {}

    def in_process(self, name, function, arguments, *rest):
        calls[name.partition(".")[0]] = len(arguments)
        return [function(*each) for each in arguments]

    monkeypatch.setattr(Jobs, "map", in_process)

    def run(conf=""):
        Path("own.conf").write_text(f"stream.mfcc_statistics.gaussians = 2\n{conf}")
        settings = resolve(Path("own.conf"), recipe_root() / "conf")
        Path("settings.json").write_text(json.dumps(settings))
        calls.clear()
        Workspace().extract(["mfcc_statistics"], ["dev"])
        return calls

    assert list(run()) == EVERYTHING
    return run


def test_nothing_is_done_twice(redone):
    assert redone() == {}


def test_a_setting_redoes_what_stands_on_it(redone):
    assert list(redone("stream.mfcc_speech.deltas = 1")) == EVERYTHING[3:]


def test_a_changed_test_recording_redoes_its_shard_and_no_training(redone):
    record("dev3", seed=99)
    assert redone() == dict.fromkeys([*EVERYTHING[:4], "mfcc_statistics"], 1)


def test_a_lost_or_cut_output_is_made_again_and_what_follows_it_stands(redone):
    shutil.rmtree("exp/streams/vad/train")
    next(Path("exp/streams/mfcc/dev").glob("*/value.ark")).write_bytes(b"dev")
    assert redone() == {"vad": 2, "mfcc": 1}


def test_a_skipped_stage_that_is_out_of_date_is_refused(redone, monkeypatch):
    monkeypatch.setenv("VOXCUE_SKIPPED_STAGE", "1")
    assert redone() == {}
    with pytest.raises(VoxcueError, match="run again with --stage 1"):
        redone("stream.mfcc.options.num-ceps = 13")


def test_a_sample_is_extracted_alone_and_serves_the_whole_set_later(redone, monkeypatch):
    monkeypatch.setattr(pieces, "USED_WHOLE", 2)
    monkeypatch.setattr(pieces, "FIRST_TIER", 2)
    write_data(Path("data/large"), [record(f"large{n}", n) for n in range(8)])
    rows = sorted(r.id for r in sample(Workspace().recordings("large"), 2))
    assert list(Workspace().values("vad", "large", rows)) == rows
    assert sorted(Workspace().extracted_rows("audio", "large")) == rows

    first = {path: path.stat().st_mtime_ns for path in Path().glob("exp/*/*/large/*/*.ark")}
    assert len(Workspace().values("vad", "large")) == 8
    Workspace().extract(["vad"], ["large"], rows)
    assert len(Path("exp/streams/vad/large/value.scp").read_text().splitlines()) == 8
    assert first and first == {path: path.stat().st_mtime_ns for path in first}


def test_a_stream_that_is_not_stored_gives_the_same_values_and_still_counts_as_an_input(redone):
    redone("stream.mfcc_speech.compress = false")
    expected = Workspace().values("mfcc_statistics", "dev")
    shutil.rmtree("exp/streams/mfcc_speech")
    conf = "stream.mfcc_speech.stored = false"
    assert list(redone(conf)) == EVERYTHING[4:]
    np.testing.assert_equal(Workspace().values("mfcc_statistics", "dev"), expected)
    assert not Path("exp/streams/mfcc_speech").exists()
    assert list(redone(f"{conf}\nstream.mfcc_speech.deltas = 1")) == EVERYTHING[4:]


def test_a_pack_would_see_the_numbers_that_are_stored_compressed(redone):
    workspace = Workspace()
    assert b"CM2" in (workspace.shard_folders("mfcc_speech", "dev")[0] / "value.ark").read_bytes()
    in_memory = InMemory(workspace.pipeline, workspace.recordings("dev"))
    np.testing.assert_equal(workspace.values("mfcc_speech", "dev"), in_memory["mfcc_speech"])


def test_an_unusable_training_recording_is_skipped_and_listed(redone):
    soundfile.write("train2.wav", np.zeros(8000), 8000)
    Path("train4.wav").write_bytes(b"")
    assert "mfcc_statistics" in redone()
    listed = Path("exp/streams/audio/train/skipped").read_text().splitlines()
    assert [line.split()[0] for line in listed] == ["train2", "train4"]
