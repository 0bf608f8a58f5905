"""The listings of docs/steps.md, run outside any work folder."""

import os
import re
import shutil
import subprocess
from itertools import combinations

import numpy as np
import pytest
import soundfile

from voxcue.kaldi.archives import read_lines, read_table, write_table
from voxcue.kaldi.vectors import read_vectors
from voxcue.models.nap import unit_rows
from voxcue.root import recipe_root

MLLR, IVECTORS = re.findall(
    r"```bash\n(.*?)```", (recipe_root() / "docs/steps.md").read_text(), re.S
)


def shell(script, folder, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    command = ["bash", "-euc", script]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_mllr_loop_gets_the_recipes_scores(tiny_work, tmp_path):
    assert len(MLLR.splitlines()) <= 20
    for name in ("train", "dev", "eval", "trials"):
        own = shutil.ignore_patterns(".*", "feats.scp", "vad.scp", "utt2dur")
        shutil.copytree(tiny_work / "data" / name, tmp_path / "mine" / name, ignore=own)
    done = shell(MLLR, tmp_path, data="mine", work=tiny_work, conf="conf/tiny.conf")
    assert done.returncode == 0, done.stderr
    for stem in ("dev-short", "eval-core", "eval-multi"):
        made, recipes = (
            np.loadtxt(folder / "scores" / stem / "mllr_loop.scores", usecols=2)
            for folder in (tmp_path, tiny_work)
        )
        np.testing.assert_allclose(made, recipes, atol=1e-3)
    assert shell("feat-to-dim scp:mine/dev/feats.scp -", tmp_path).stdout == "20\n"


@pytest.fixture(scope="module")
def setup(tmp_path_factory):
    """Voices under five strong nuisance directions, which plain cosine cannot see past."""
    folder, random = tmp_path_factory.mktemp("a setup"), np.random.default_rng(0)
    channels, vectors = random.normal(size=(5, 60)), {}
    for name, count in (("train", 60), ("dev", 12), ("eval", 12)):
        ids = [f"{name}{speaker:02}-{take}" for speaker in range(count) for take in range(4)]
        voices = random.normal(size=(count, 60)).repeat(4, axis=0)
        noise = random.normal(size=(len(ids), 5)) @ channels + random.normal(0, 0.6, voices.shape)
        vectors |= zip(ids, (voices + noise).astype("f"), strict=True)
        (data := folder / "data" / name).mkdir(parents=True)
        write_table(data / "utt2spk", {key: key[:-2] for key in ids})
        pairs = [(a, b, "" if a[:-2] == b[:-2] else "non") for a, b in combinations(ids, 2)]
        (data / "trials").write_text("".join(f"{a} {b} {non}target\n" for a, b, non in pairs))
    del vectors["eval00-0"]
    offsets = write_table(folder / "theirs.ark", vectors)
    write_table(folder / "ivector.scp", {k: f"theirs.ark:{at}" for k, at in offsets.items()})
    done = shell(IVECTORS, folder)
    assert done.returncode == 0, done.stderr
    return folder


def test_someones_ivectors_become_calibrated_scores(setup):
    lines = np.loadtxt(setup / "scores/eval/fused.scores", str)
    is_target = np.array([enrol[:-2] == test[:-2] for enrol, test, _ in lines])
    scores, has_vector = lines[:, 2].astype(float), lines[:, 0] != "eval00-0"
    assert np.mean((scores > 0)[has_vector] == is_target[has_vector]) > 0.98
    assert not scores[~has_vector].any()
    for step in ("raw", "tz"):
        assert (
            len(np.loadtxt(setup / f"exp/{step}/ivector/eval/eval.scores", str)) == has_vector.sum()
        )


def test_kaldi_applies_the_projection_and_reads_the_vectors(setup):
    kaldi = """transform-vec exp/nap/ivector/transform.mat ark:ivector.ark ark:projected.ark
    copy-vector scp:exp/vectors/ivector/dev/vectors.scp ark:ours.ark"""
    assert shell(kaldi, setup).returncode == 0
    ours, kaldis = read_table(setup / "ours.ark"), read_vectors(setup / "projected.ark")
    expected = unit_rows(np.array([kaldis[key] for key in ours]))
    np.testing.assert_allclose(list(ours.values()), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train_nap.sh --scaling rnak data/train ivector.ark exp/other", 'did you mean "rank"?'),
        ("normalise_scores.sh data/dev exp/svm exp/raw exp/raw", "is an input too"),
        ("apply_nap.sh data/dev ivector.ark exp/none exp/other", "holds no systems"),
        ("score_trials.sh data/dev exp/vectors exp/svm", "give 4 paths or more"),
    ],
)
def test_a_wrong_call_gets_a_message(setup, line, message):
    done = shell(f'"$(voxcue --root)"/steps/{line}', setup)
    assert done.returncode != 0
    assert message in done.stderr


def test_feats_and_vad_keep_the_recordings_own_clock(speech, tmp_path):
    beep = np.sin(np.arange(4000) * np.pi / 4) / 3
    (data := tmp_path / "calls").mkdir()
    soundfile.write(tmp_path / "a.wav", np.concatenate([beep, speech]), 8000)
    (data / "wav.scp").write_text(f"a {tmp_path}/a.wav\n")
    (data / "utt2spk").write_text("a a\n")
    script = """"$(voxcue --root)"/steps/make_features.sh calls exp/streams
    copy-vector scp:calls/vad.scp ark:vad.ark; feat-to-len scp:calls/feats.scp ark,t:lengths"""
    done = shell(script, tmp_path)
    assert done.returncode == 0, done.stderr
    vad, seconds = read_table(tmp_path / "vad.ark")["a"], float(read_lines(data / "utt2dur")["a"])
    assert seconds == 0.5 + len(speech) / 8000
    assert len(vad) == int(read_lines(tmp_path / "lengths")["a"]) == round(100 * seconds) - 2
    assert not vad[:75].any()
    assert vad[85:150].mean() > 0.7
