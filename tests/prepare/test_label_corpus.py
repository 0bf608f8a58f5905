"""What --labels makes of a corpus and of the tasks, up to where the work would start."""

import json
from pathlib import Path

import numpy as np
import pytest
import soundfile

from voxcue.cli import main
from voxcue.corpus.intake import read_data
from voxcue.root import recipe_root

FITTING = ["long_term", "embedding", "gmm_classes", "encoder"]


@pytest.fixture(autouse=True)
def work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("voxcue.steps.fit_tasks.find_spec", lambda name: None)


def table(count=12, home="corpus", **columns):
    """Each column's cells repeat down the rows."""
    Path(home).mkdir(parents=True, exist_ok=True)
    lines = [",".join(["id", "path", *columns])]
    for n in range(count):
        soundfile.write(f"{home}/{n}.wav", np.full(800 + n, 0.1), 8000)
        cells = (str(own[n % len(own)]) for own in columns.values())
        lines.append(",".join([f"u{n:02}", f"{n}.wav", *cells]))
    Path(home, "recordings.tsv").write_text("\n".join(lines))


def start(*options, layout="folder", conf="folder"):
    """The settings after stage 0, or None if it refused."""
    steps = [
        ["configure", "--conf", str(recipe_root() / f"conf/{conf}.conf"), *options],
        ["prepare-corpus", layout, "corpus", "data"],
        ["fit-tasks"],
    ]
    if not any(main(["step", *words]) for words in steps):
        return json.loads(Path("settings.json").read_text())
    return None


def cells(label, name="train"):
    return [r.labels.get(label) for r in read_data(Path("data", name))]


def sets():
    return sorted(path.name for path in Path("data").glob("[!.]*"))


def test_a_file_per_speaker_all_trains_and_the_settings_hold_those_tasks(caplog):
    table(**{"Home Town": ["Oslo", "Rome", "oslo", "Rome", "Oslo", "NA"], "mood": "ab"})
    tasks = start("--labels", "Home Town, mood")["task"]
    assert sets() == ["train"] and list(tasks) == ["home_town", "mood"]
    assert cells("home_town") == ["Oslo", "Rome", "Oslo", "Rome", "Oslo", None] * 2
    assert (tasks["mood"]["sets"], tasks["mood"]["systems"]) == (["train"], FITTING)
    assert "names no speakers, so each file counts as one" in caplog.text


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("modo", "no column 'modo'; did you mean \"mood\"? (choose from lone, mood, rare, sp"),
        ("mood lone", "lone cannot be learnt: it needs two values with 3 speakers each"),
        ("rare", "and has a (5), b (1)"),
        ("set", "--columns 'kind=set, set=' --labels kind"),
    ],
)
def test_a_label_that_cannot_be_learnt_is_refused_before_any_work(labels, message, capsys):
    table(speaker="stuvwx", mood="ab", lone="a", rare="aaaaab")
    assert start("--labels", labels) is None and not Path("data").exists()
    assert message in capsys.readouterr().err


def test_a_quantity_is_learnt_in_thirds_and_codes_are_not():
    table(36, age=[*range(20, 75, 5), "old"], code=range(12), digit=["1", "2.0", "2", "1"])
    start("--labels", "age code digit")
    assert cells("age")[:12] == [*["under 35"] * 3, *["35 to 55"] * 5, *["over 55"] * 3, None]
    assert (len(set(cells("code"))), set(cells("digit"))) == (12, {"1", "2"})


def test_rows_without_any_label_cost_nothing():
    table(mood=["a", "b", ""])
    Path("corpus/2.wav").unlink()
    start("--labels", "mood")
    assert cells("mood") == ["a", "b"] * 4


@pytest.mark.parametrize(
    ("column", "values", "sizes"),
    [
        ("split", ["Train"] * 6 + ["valid", "test"], {"train": 6, "dev": 1, "eval": 1}),
        ("Set", ["dev"] * 6 + ["test"] * 2, {"train": 6, "eval": 2}),
        ("set", "abcdefgh", {"train": 8}),
    ],
)
def test_splits_are_respected(column, values, sizes):
    table(8, mood="ab", **{column: values})
    assert {"matched", "dev", "eval"} == set(start("--labels", "mood")["task"]["mood"]["protocol"])
    assert {name: len(cells("mood", name)) for name in sets()} == sizes


def test_only_the_label_speaker_may_share_speakers_between_splits(capsys):
    table(24, speaker="stuvwx", mood="aaaaaabbbbbb", split=["train"] * 18 + ["test"] * 6)
    assert start("--labels", "mood") is None
    assert "6 speakers are in both train and eval" in capsys.readouterr().err
    assert start("--labels", "mood", "--columns", "split=") and sets() == ["train"]
    assert start("--labels", "speaker")["task"]["speaker"]["group"] == "original"


def test_a_kaldi_directory():
    table()
    Path("corpus/recordings.tsv").unlink()
    files = {"wav.scp": "u{0} corpus/{0}.wav", "utt2spk": "u{0} s{0}", "utt2lang": "u{0} {1}"}
    for name, line in (files | {"spk2gender": "s{0} {1}"}).items():
        Path("corpus", name).write_text("\n".join(line.format(n, "fm"[n % 2]) for n in range(12)))
    tasks = start("--labels", "lang gender")["task"]
    assert list(tasks) == ["lang", "gender"] and "matched" in tasks["gender"]["protocol"]
    assert "language_posteriors" in tasks["lang"]["systems"]
    assert cells("lang") == cells("language") == cells("gender")


@pytest.mark.parametrize("speakers", [12, 24])
def test_a_known_column_is_used_without_being_asked_for(speakers):
    table(24, speaker=range(speakers), language=["fi", "sv"], nativeness=["native"])
    tasks, has_trials = start()["task"], speakers == 12
    assert Path("data/trials").exists() == has_trials == (list(tasks) != ["language"])
    systems = tasks["language"]["systems"]
    assert {*FITTING, "language_posteriors"} <= set(systems) and "mpm" not in systems


def test_a_known_column_is_tidied_or_said_to_be_too_little(caplog):
    table(48, speaker=range(24), proficiency=range(40, 88, 2), nativeness=["a"] * 22 + ["b", "A"])
    assert "embedding" in start()["task"]["proficiency"]["systems"]
    assert set(cells("proficiency")) == {"under 56", "56 to 70", "over 70"}
    assert "nativeness cannot be learnt" in caplog.text


def test_a_corpus_without_trials_or_known_columns_points_to_labels(capsys):
    table(speaker=range(12), mood="ab")
    assert start() is None
    assert "To learn a column of labels instead, give --labels" in capsys.readouterr().err


def test_another_conf_trains_only_those_columns():
    table(home="corpus/nativeness", speaker=range(12), l1="ab", nativeness="xy")
    settings = start("--labels", "l1", layout="benchmark", conf="quick")
    assert {name: task["sets"] for name, task in settings["task"].items()} == {"l1": ["nativeness"]}
    assert "long_term" in settings["systems"] and "encoder" not in settings["systems"]
    assert settings["stream"]["embedding"]["train_on"] == ["nativeness"]


def test_chosen_systems_count_with_no_conf_to_allow_them():
    table(mood="ab")
    assert start("--labels", "mood", "--systems", "encoder")["systems"] == ["encoder"]


def test_a_pack_that_verifies_is_not_replaced(capsys):
    table(mood="ab")
    Path("model").mkdir()
    Path("model/fusion.json").touch()
    assert start("--labels", "mood") is None
    assert "choose another --work" in capsys.readouterr().err
