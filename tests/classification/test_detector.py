import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from voxcue.audio.recording import Recording
from voxcue.classification.detector import Detector
from voxcue.classification.examples import Examples, Heard
from voxcue.classification.label_system import LabelSystem
from voxcue.classification.label_tables import Measured
from voxcue.classification.outcomes import gather, run_split
from voxcue.classification.protocols import Task, group_numbers
from voxcue.engine.task_settings import Protocol
from voxcue.errors import VoxcueError

SYSTEMS = [
    LabelSystem("svm", "vectors", {"backend": "linear_svm", "scaling": "rank"}),
    LabelSystem("probe", "layers", {"backend": "probe"}),
]


def task_of(**protocol):
    systems = ("svm", "probe")
    protocols = {"p": Protocol(**protocol)}
    sets = ("own", "copies")
    return Task("mood", sets, systems=systems, folds=4, protocol=protocols, name="mood")


def heard(values):
    return Heard({"svm": values, "probe": values}, np.full(len(values), 2.0), [None] * len(values))


def examples(signal=3.0, speakers=24):
    """Each speaker has a strong voice of their own, four recordings of 2 s, and a copy of one."""
    rng, recordings, values = np.random.default_rng(0), [], []
    for speaker in range(speakers):
        labels = {
            "speaker": f"s{speaker}",
            "mood": "ab"[speaker % 2],
            "site": "xy"[speaker // 2 % 2],
        }
        voice = rng.normal(size=20) + signal * (speaker % 2) * (np.arange(20) < 5)
        for take in range(5):
            own = {"set": "copies", "original": f"s{speaker}-0"} if take == 4 else {"set": "own"}
            own["take"] = str(take)
            recordings.append(Recording(f"s{speaker}-{take}", seconds=2, labels=labels | own))
            values.append(rng.normal(voice, 0.1).astype(np.float32))
    classes = np.array([r.labels["mood"] == "b" for r in recordings], int)
    groups = group_numbers(recordings, "speaker")
    return Examples(recordings, ["a", "b"], classes, groups, 0 * groups, heard(values))


def measured(task, data):
    tested = [
        (split.test, split.test, run_split(task, SYSTEMS, data, split, keep=False).scores)
        for split in task.splits("p", data)
    ]
    return Measured(task, "p", data, gather(task.protocol["p"], data, tested))


def figure(test, metric):
    return next(r.value for r in test.results() if (r.system, r.metric) == ("fused", metric))


def test_folds_test_each_original_once_and_keep_copies_with_their_speaker():
    data = examples()
    splits = task_of().splits("p", data)
    tested = [data.recordings[row] for split in splits for row in split.test]
    assert sorted(r.id for r in tested) == sorted(r.id for r in data.recordings if r.id[-1] != "4")
    for split in splits:
        trained, held = ({data.recordings[row].speaker for row in rows} for rows in split)
        assert not trained & held
        assert len(split.train) == 5 * len(trained)


def test_copies_are_tested_when_a_protocol_names_their_set():
    splits = task_of(test={"set": "copies"}).splits("p", examples())
    assert sorted(row for split in splits for row in split.test) == list(range(4, 120, 5))


def test_a_speaker_on_both_sides_is_refused_unless_another_column_is_the_group():
    task, data = task_of(train={"take": [0, 1]}, test={"take": 2}), examples()
    with pytest.raises(VoxcueError, match=r"speaker s0, s1, .* both trained on and tested"):
        task.splits("p", data)
    by_take = replace(data, groups=group_numbers(data.recordings, "take"))
    assert len(replace(task, group="take").splits("p", by_take)) == 1


def test_each_trains_and_tests_within_a_columns_values():
    data = examples()
    splits = task_of(each="site").splits("p", data)
    sites = [{data.recordings[row].labels["site"] for row in np.concatenate(s)} for s in splits]
    assert sites == [{"x"}] * 4 + [{"y"}] * 4


def test_joined_speakers_fall_into_one_group():
    labels = [{"speaker": "a"}, {"speaker": "b"}, {"speaker": "c"}, {"joined_speakers": "a c"}]
    a, b, c, joined = group_numbers([Recording("r", labels=own) for own in labels], "speaker")
    assert a == c == joined != b


def test_a_real_cue_is_found_but_recognising_the_speakers_gains_nothing():
    assert figure(measured(task_of(), examples()), "eer") < 5
    assert figure(measured(task_of(), examples(signal=0, speakers=80)), "eer") > 35


def test_a_rows_scores_depend_on_no_test_label_and_no_other_test_row():
    task, data = task_of(), examples(signal=1)
    split = task.splits("p", data)[0]
    classes, values = data.classes.copy(), list(data.heard.values["svm"])
    classes[split.test] ^= 1
    for row in split.test[1:]:
        values[row] = values[row] * -9
    altered = replace(data, classes=classes, heard=heard(values))
    before, after = (run_split(task, SYSTEMS, d, split, keep=False).scores for d in (data, altered))
    for system in ("svm", "probe", "fused"):
        np.testing.assert_allclose(after[system][0], before[system][0], rtol=1e-5)


@pytest.mark.parametrize(("protocol", "count"), [({"per": "speaker"}, 24), ({"join": 6}, 32)])
def test_rows_are_decided_together_only_within_a_class_and_a_fold(protocol, count):
    task, data = task_of(**protocol), examples()
    test = measured(task, data)
    assert figure(test, "count") == count
    for rows in test.outcome.members:
        assert len(set(data.classes[rows])) == 1
        assert any(set(rows) <= set(split.test) for split in task.splits("p", data))


def test_a_row_without_values_is_undecided_and_counts_as_an_error():
    data = examples(signal=9)
    values = [None, *data.heard.values["svm"][1:]]
    test = measured(task_of(), replace(data, heard=heard(values)))
    assert ("fused", "a", "", 1) in test.confusions()
    assert figure(test, "accuracy") == pytest.approx(100 * 95 / 96)


def test_the_perceptron_table_has_every_subset_and_groups_have_their_own_figures():
    task = task_of(train={"site": "x"}, test={"site": "y"}, subsets="both", by=["mood"])
    test = measured(replace(task, combinations={"both": ["svm", "probe"]}), examples(signal=9))
    assert list(test.subsets()) == [("svm", 1, 0), ("probe", 1, 0), ("svm+probe", 2, 0)]
    assert ("fused", "mood", "b", 24, "eer", 0) in test.groups()


def test_best_of_takes_the_better_of_a_columns_models():
    data, rows = examples(), np.arange(120)
    values, system = data.heard.values["svm"], replace(SYSTEMS[0], best_of="site")
    halves = (rows[rows // 10 % 2 == site] for site in (0, 1))
    apart = [SYSTEMS[0].score(SYSTEMS[0].train(data, half), values, 2) for half in halves]
    np.testing.assert_array_equal(
        system.score(system.train(data, rows), values, 2), np.max(apart, 0)
    )


def test_a_saved_detector_scores_alike_and_bears_missing_streams(tmp_path):
    data = examples()
    trained = Detector.train(task_of(), SYSTEMS, data, np.arange(120))
    trained.save(tmp_path)
    a, b = data.heard.values["svm"][0], data.heard.values["svm"][5]
    tables, ids = {"vectors": {"a": a, "b": b}, "layers": {"a": a}}, ["a", "b", "unheard"]
    loaded = Detector.load(tmp_path)
    log_odds = loaded.log_odds(tables, ids)
    assert (loaded.classes, loaded.streams) == (["a", "b"], ["vectors", "layers", "vad"])
    np.testing.assert_allclose(log_odds, trained.log_odds(tables, ids))
    assert np.sign(log_odds).tolist() == [[1, -1], [-1, 1], [0, 0]]
    cheaper = loaded.without([SYSTEMS[1].name])
    assert cheaper.streams == ["vectors", "vad"]
    alone = loaded.log_odds({"vectors": tables["vectors"]}, ids)
    np.testing.assert_allclose(cheaper.log_odds(tables, ids), alone)

    script = """
import pathlib, sys, numpy
from voxcue.classification.detector import Detector
table = {"a": numpy.ones(20, "float32")}
Detector.load(pathlib.Path(sys.argv[1])).log_odds(dict(vectors=table, layers=table), ["a"])
print(*sys.modules)"""
    modules = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).split()
    assert not {"sklearn", "pandas", "scipy"} & set(modules)

    (tmp_path / "held_out.npy").write_bytes(b"")
    with pytest.raises(VoxcueError, match="is damaged"):
        Detector.load(tmp_path)


def test_odds_shrink_on_unfamiliar_speech_and_the_decision_stays(tmp_path):
    data, rng = examples(), np.random.default_rng(1)
    data = replace(data, heard=replace(data.heard, conditions=list(rng.normal(size=(120, 30)))))
    Detector.train(task_of(), SYSTEMS, data, np.arange(120)).save(tmp_path)
    usual, value = rng.normal(size=30) / 2, data.heard.values["svm"][0]
    tables = {
        "vectors": dict.fromkeys("abc", value),
        "vad": dict.fromkeys("abc", np.ones(200)),
        "long_term": {"a": usual, "b": usual + 3},
    }
    familiar, unfamiliar, unknown = Detector.load(tmp_path).log_odds(tables, "abc")[:, 0]
    assert familiar == unknown > 1
    assert 0 < unfamiliar < familiar / 10


def posteriors(languages, seed=0):
    """Of a pretrained model that knows eight languages."""
    logits = 6 * np.eye(8)[languages] + np.random.default_rng(seed).normal(size=(len(languages), 8))
    return list(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))


@pytest.mark.parametrize("heard_languages", [3, 5])
def test_an_open_detector_answers_other_with_or_without_examples_of_it(heard_languages, tmp_path):
    languages, rows = np.arange(150) % heard_languages, np.arange(150)
    own = Heard({"own": posteriors(languages)}, np.ones(150), [None] * 150)
    recordings = [Recording(str(row)) for row in rows]
    data = Examples(recordings, ["a", "b", "c"], languages.clip(max=3), rows, 0 * rows, own)
    system = LabelSystem("own", "languages", {"backend": "posteriors"})
    Detector.train(replace(task_of(), open=True), [system], data, rows).save(tmp_path)

    detector, table = Detector.load(tmp_path), dict(enumerate(posteriors([0, 1, 2, 6, 7], seed=1)))
    log_odds = detector.log_odds({"languages": table}, [*table, "silence"])
    assert [detector.classes[n] for n in log_odds[:-1].argmax(axis=1)] == [*"abc", *["other"] * 2]
    assert not log_odds[-1].any()
