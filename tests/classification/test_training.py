import json
import logging
from dataclasses import replace
from itertools import starmap
from pathlib import Path

import numpy as np
import pytest
import soundfile

from voxcue.audio.loading import load_audio
from voxcue.audio.recording import Recording
from voxcue.classification.detector import Detector
from voxcue.classification.training import classify
from voxcue.combination.multiclass import MulticlassCombiner
from voxcue.corpus.intake import write_data
from voxcue.engine.configuration import resolve
from voxcue.engine.derived import derive
from voxcue.engine.jobs import Jobs
from voxcue.engine.workspace import Workspace
from voxcue.errors import VoxcueError
from voxcue.evaluation.results import read_results
from voxcue.root import recipe_root

TASK = '[task.register]\nsets = ["voices"]\nsystems = ["long_term"]\nfolds = 3\n'


def buzz(pitch, seed):
    """Two seconds of harmonics, in four bursts."""
    time = np.arange(16000) / 8000
    harmonics = sum(np.sin(2 * np.pi * k * pitch * time) / k for k in range(1, 12))
    noise = np.random.default_rng(seed).normal(0, 1e-3, len(time))
    return 0.2 * harmonics * (time % 0.5 < 0.35) + noise


@pytest.fixture
def workspace_with(tmp_path, monkeypatch, caplog, all_is_speech):
    """Six low and six high synthetic voices, and one shrill. Jobs run in this process."""
    recordings = []
    for number, register in enumerate(["low"] * 6 + ["high"] * 6 + ["shrill"]):
        path = tmp_path / f"{number}.wav"
        soundfile.write(path, buzz((100 if register == "low" else 200) + number, number), 8000)
        labels = {"speaker": f"s{number}", "register": register, "language": register}
        labels["parity"] = ["even", "odd"][number % 2]
        recordings.append(Recording(f"s{number}-1", str(path), seconds=2, labels=labels))
    write_data(tmp_path / "data/voices", recordings)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Jobs, "map", lambda _, name, call, calls, *rest: starmap(call, calls))
    caplog.set_level(logging.INFO, "voxcue")

    def make(conf, systems=()):
        Path("own.conf").write_text(conf)
        settings = resolve(Path("own.conf"), recipe_root() / "conf", systems)
        Path("settings.json").write_text(json.dumps(settings))
        return Workspace()

    return make


def test_a_new_label_needs_only_a_table_and_is_not_redone(workspace_with, caplog):
    folder = classify(workspace_with(TASK), "register")
    figures = {(r.set, r.system, r.metric): r.value for r in read_results(folder / "results.tsv")}
    assert figures["matched", "fused", "count"] == 12
    assert figures["matched", "fused", "eer"] == 0
    assert Detector.load(folder / "model").classes == ["high", "low"]
    assert "leaves out shrill" in caplog.text

    made = (folder / "results.tsv").stat().st_ino
    classify(workspace_with(TASK), "register")
    assert (folder / "results.tsv").stat().st_ino == made

    assert classify(workspace_with(TASK, ["gmm"]), "register") is None
    assert "task register is skipped: none of its systems is on" in caplog.text
    assert not folder.exists()


def test_other_sets_teach_what_is_of_no_class_and_are_tested_where_named(workspace_with):
    conf = (
        TASK
        + """
        also = ["more"]
        open = true
        most = 12
        protocol.unseen = {open = true, test = {set = "more"}}"""
    )
    workspace = workspace_with(conf)
    more = [
        replace(r, id=f"more{n}", labels={"speaker": f"m{n}", "register": f"new{n}"})
        for n, r in enumerate(workspace.recordings("voices")[:3])
    ]
    write_data(Path("data/more"), more)
    folder = classify(workspace, "register")
    counts = {r.set: r.value for r in read_results(folder / "results.tsv") if r.metric == "count"}
    assert counts == {"unseen": 3}
    assert Detector.load(folder / "model").classes == ["high", "low", "other"]


def test_a_detector_of_an_inaudible_label_is_measured_but_left_out(workspace_with, caplog):
    folder = classify(workspace_with(TASK + 'label = "parity"'), "register")
    assert (folder / "results.tsv").exists()
    assert not (folder / "model").exists()
    assert "its detector is left out" in caplog.text


def test_systems_apart_stay_out_of_the_pack_and_may_skip_the_copies(workspace_with, monkeypatch):
    monkeypatch.setattr(MulticlassCombiner, "beats_chance", lambda *_: True)  # lengths are equal
    workspace = workspace_with("""
        derived.noisy = {of = "voices", kinds = ["noise"]}
        [task.register]
        sets = ["voices", "noisy"]
        always = ["duration"]
        contrastive = ["long_term"]
        augment_contrastive = false
        conditions = ""
        folds = 3""")
    detector = Detector.load(classify(workspace, "register") / "model")
    assert (detector.streams, len(detector.fusion.classes)) == (["vad"], 36)
    assert not Path("exp/streams/long_term/noisy").exists()


@pytest.mark.parametrize("task", ["channel", "nativeness", "proficiency", "language", "english"])
def test_the_shipped_tasks_are_skipped_without_their_data(workspace_with, task, caplog):
    assert classify(workspace_with('extras = ["neural"]'), task) is None
    assert f"task {task} is skipped: it needs two values" in caplog.text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fold = 3", 'did you mean "folds"'),
        ("inner_folds = 1", "or equal to 2"),
        ('contrastive = ["gmm"]', "a `classify` table"),
        ("protocol.p = {joins = 5}", r"protocol\.p\.joins = 5: no such setting"),
    ],
)
def test_a_mistake_in_the_table_is_named(workspace_with, line, message):
    with pytest.raises(VoxcueError, match=message):
        classify(workspace_with(TASK + line), "register")


def test_clips_are_joined_within_a_language_and_remember_their_speakers(workspace_with):
    workspace = workspace_with('derived.long = {of = "voi*", join = 6, kinds = ["noise"]}')
    assert derive(workspace, "long")
    languages = {r.speaker: r.labels["language"] for r in workspace.recordings("voices")}
    joined = workspace.recordings("long")
    assert len(joined) == 4
    for recording in joined:
        speakers = recording.labels["joined_speakers"].split()
        assert [languages.pop(speaker) for speaker in speakers] == [
            recording.labels["language"]
        ] * 3
        assert len(load_audio(recording, 8000)) == 6 * 8000
