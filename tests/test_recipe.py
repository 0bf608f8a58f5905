"""run.sh from end to end, on synthetic speech."""

import fcntl
import json
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from voxcue import Pack
from voxcue.cli import main
from voxcue.corpus.intake import read_data
from voxcue.evaluation.metrics import eer
from voxcue.evaluation.results import read_results
from voxcue.kaldi.archives import read_lines
from voxcue.root import recipe_root
from voxcue.verification.plan import Plan

SYSTEMS = """
gmm poly_mfcc poly_plp sv_mfcc sv_plp mllr_loop prosody_sv prosody_weights gmm_constrained mllr_asr
word_ngram dur_state dur_word snerf phone_ngram cepstral cep4 sri1 sri2 best4 fused
""".split()  # noqa: SIM905
MOST_EER = {
    **dict.fromkeys(("poly_mfcc", "poly_plp", "sv_mfcc", "sv_plp"), 31),
    **dict.fromkeys(("gmm_constrained", "mllr_loop", "phone_ngram"), 40),
    **dict.fromkeys(("mllr_asr", "word_ngram", "dur_state", "dur_word", "snerf"), 44),
    **dict.fromkeys(("prosody_sv", "prosody_weights"), 44),
}


def run(work, *options):
    command = [recipe_root() / "run.sh", "--conf", "conf/tiny.conf", "--work", work, *options]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture(scope="module")
def results(tiny_work):
    return {result[:4]: result for result in read_results(tiny_work / "results.tsv")}


@pytest.mark.parametrize("stem", ["eval-core", "eval-short", "eval-multi"])
def test_every_system_scores_every_trial_in_order(tiny_work, results, stem):
    trials = np.loadtxt(tiny_work / f"data/trials/{stem}.trials", str)
    assert sorted(path.stem for path in (tiny_work / "scores" / stem).iterdir()) == sorted(SYSTEMS)
    for system in SYSTEMS:
        lines = np.loadtxt(tiny_work / "scores" / stem / f"{system}.scores", str)
        np.testing.assert_array_equal(lines[:, :2], trials[:, :2])
        assert len(set(lines[:, 2].astype(float))) > 10, system
        eer = results["verification", stem, system, "eer"]
        assert eer.low <= eer.value <= eer.high


@pytest.mark.parametrize("system", SYSTEMS)
def test_each_system_tells_speakers_apart(results, system):
    """Over all six lists, since each is small. Shuffled scores get 45 to 50."""
    rates = [
        r.value
        for key, r in results.items()
        if key[::2] == ("verification", system) and key[3] == "eer"
    ]
    assert len(rates) == 6
    assert np.mean(rates) < MOST_EER.get(system, 25)


def test_each_system_knows_a_recording_from_a_later_start(tiny_work):
    """The weak systems are near chance on so little speech, but even they must pass this."""
    sides = [r for r in read_data(tiny_work / "data/eval") if r.end is None]
    sides = [r for r in sides if r.labels["channel"] == "clean" and r.labels["language"] == "en"]
    later = [replace(r, id=f"{r.id}-later", start=0.05) for r in sides]
    enrol, test = np.divmod(np.arange(len(sides) ** 2), len(sides))
    plan = Plan([(r.id,) for r in sides], [r.id for r in later], enrol, test)
    ratios, _ = Pack.load(tiny_work / "model").score_all([*sides, *later], plan)
    rates = {name: eer(np.nan_to_num(ratios[name]), enrol == test) for name in SYSTEMS}
    assert {name: rate for name, rate in rates.items() if rate > 15} == {}


def test_the_other_tasks_have_learnt_something(results):
    assert results["asr", "eval", "kaldi_words", "wer"].value < 50
    assert results["channel", "eval", "fused", "accuracy"].value > 90
    assert results["language", "matched", "fused", "accuracy"].value > 50
    assert {"gender", "nativeness", "proficiency", "english"} <= {key[0] for key in results}


def test_the_figures_are_those_of_the_score_files(tiny_work, results, capsys):
    key, scores = "data/trials/eval-core.trials", "scores/eval-core/sri1.scores"
    assert main(["eval", "--trials", str(tiny_work / key), str(tiny_work / scores), "--json"]) == 0
    measured = json.loads(capsys.readouterr().out)
    for metric in ("eer", "min_dcf", "act_dcf", "cllr", "min_cllr"):
        reported = results["verification", "eval-core", "sri1", metric].value
        assert measured[metric] == pytest.approx(reported, rel=1e-4)


def test_the_report_says_that_the_speech_is_synthetic(tiny_work):
    assert "synthetic" in (tiny_work / "report.html").read_text(encoding="utf-8")


def test_kaldi_reads_what_the_stages_write(tiny_work):
    def kaldi(*words):
        done = subprocess.run(words, cwd=tiny_work / "exp/streams", capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    ids = list(read_lines(tiny_work / "data/eval/utt2spk"))
    assert kaldi("wav-to-duration", "scp:audio/eval/value.scp", "ark,t:-").split()[::2] == ids
    assert kaldi("feat-to-len", "scp:mfcc/eval/value.scp", "ark,t:-").split()[::2] == ids
    assert kaldi("feat-to-len", "scp:../../data/eval/feats.scp", "ark,t:-").split()[::2] == ids
    ubm, frames = "mfcc_statistics/model/final.dubm", "scp:mfcc_speech/eval/value.scp"
    likelihoods = kaldi("gmm-global-get-frame-likes", "--average", ubm, frames, "ark,t:-")
    assert all(-100 < float(value) < -50 for value in likelihoods.split()[1::2])


def test_a_late_stage_resumes_without_redoing_anything(tiny_work):
    before = (tiny_work / "model/pack.json").stat().st_mtime_ns
    done = run(tiny_work, "--stage", "9")
    assert done.returncode == 0, done.stderr
    assert "Stage 8" not in done.stdout
    assert "fused" in done.stdout
    assert (tiny_work / "model/pack.json").stat().st_mtime_ns == before


def test_a_late_stage_is_refused_when_an_earlier_one_never_ran(tmp_path):
    done = run(tmp_path, "--stage", "7")
    assert done.returncode == 1
    assert "run again with --stage 0" in done.stderr


def test_a_folder_with_someones_data_is_left_alone(tmp_path):
    (tmp_path / "data").mkdir()
    done = run(tmp_path)
    assert done.returncode == 1
    assert "was not made by this recipe" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


def test_a_second_run_in_the_same_folder_is_refused(tmp_path):
    with (tmp_path / ".voxcue").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another run is using" in run(tmp_path).stderr
