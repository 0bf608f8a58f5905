import numpy as np
import pandas as pd
import pytest

from voxcue import Costs, VoxcueError, evaluate
from voxcue.corpus.trials import read_key
from voxcue.evaluation.intervals import detection_difference, detection_intervals
from voxcue.evaluation.speakers import trial_speakers


@pytest.fixture
def table(tmp_path, monkeypatch):
    """A key as SRE18's, of 12 speakers with 10 segments each, and two systems' outputs."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    model, segment = np.indices((12, 120)).reshape(2, -1)
    is_target = model == segment // 10
    table = pd.DataFrame({"modelid": model, "segmentid": segment, "side": "a"})
    ids = table.copy()
    table["targettype"] = np.where(is_target, "target", "nontarget")
    table["gender"] = np.where(model < 3, "female", "male")
    table["phone_num_match"] = np.where(segment % 4 == 0, "Y", "N")
    table["data_source"] = np.where(segment % 10 == 9, "vast", "cmn2")
    table.to_csv("key.tsv", sep="\t", index=False)
    for name, gap in (("weak", 4), ("strong", 8)):
        table[name] = random.normal(gap * is_target - 1, np.where(model < 3, 3, 2))
        ids.assign(LLR=table[name]).to_csv(f"{name}.tsv", sep="\t", index=False)
    return table.assign(is_target=is_target)


def test_cprimary_weighs_partitions_equally(table):
    table = table.query("data_source == 'cmn2' and (is_target or phone_num_match == 'N')")
    targets, nontargets = (
        [own.weak for _, own in table[rows].groupby(["gender", "phone_num_match"])]
        for rows in (table.is_target, ~table.is_target)
    )

    def cost(beta, thresholds):
        misses = np.mean([(own.to_numpy() < thresholds).mean(1) for own in targets], 0)
        alarms = np.mean([(own.to_numpy() >= thresholds).mean(1) for own in nontargets], 0)
        return min(misses + beta * alarms)

    figures = evaluate("key.tsv", "weak.tsv", costs="sre18").figures()
    everywhere = table[["weak"]].to_numpy()
    assert figures["act_dcf"] == pytest.approx(np.mean([cost(b, np.log([[b]])) for b in (99, 199)]))
    assert figures["min_dcf"] == pytest.approx(np.mean([cost(b, everywhere) for b in (99, 199)]))
    for row in evaluate("key.tsv", "weak.tsv", costs="sre18", intervals=True).results:
        assert row.low < row.value == figures[row.metric] <= row.high


def test_several_files_get_the_intervals_of_the_true_speakers(table):
    results = evaluate("key.tsv", "weak.tsv", "strong.tsv").results
    found = {row.system: row[4:] for row in results if row.metric == "eer"}
    key = table.is_target, table.modelid, table.segmentid // 10
    assert found["weak"] == pytest.approx(detection_intervals(table.weak, *key)["eer"], rel=0.1)
    paired = detection_difference(table.strong, table.weak, *key)["eer"]
    assert found["strong minus weak"] == pytest.approx(paired, rel=0.1)
    assert paired.high < 0


def test_conditions_are_measured_apart(table):
    costs = Costs(0.5, 1, 1)
    results = evaluate("key.tsv", "weak.tsv", costs=costs, by=["Gender", "phone_num_match"]).results
    found = {row.set: row.value for row in results if row.metric == "act_dcf"}
    wrong = (table.weak >= 0) != table.is_target
    for name, rows in {
        "gender=female": table.gender == "female",
        "phone_num_match=Y": table.phone_num_match == "Y",
    }.items():
        assert found[name] == pytest.approx(wrong[rows].groupby(table.is_target).mean().sum())
    results = evaluate("key.tsv", "weak.tsv", costs="sre19", by="phone_num_match").results
    assert results[-1].set == "phone_num_match=Y against all nontargets"
    with pytest.raises(VoxcueError, match="no condition column 'age': it has gender, phone"):
        evaluate("key.tsv", "weak.tsv", by="age")


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("1 a1 a2\n1 a2 a3\n1 b1 b2\n0 a3 b1\n0 a1 stranger\n", 3),
        ("enrol test label enrol_speaker test_speaker\nu v 1 a a\nw x 1 a a\ny z 0 a b\n", 2),
    ],
)
def test_speakers_are_named_or_linked_by_targets(tmp_path, text, count):
    (tmp_path / "key").write_text(text)
    trials, is_target = read_key(tmp_path / "key")
    speakers = trial_speakers(trials, is_target)
    assert np.array_equal(speakers[0] == speakers[1], is_target)
    assert len(np.unique(speakers)) == count
