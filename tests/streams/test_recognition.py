"""The recogniser from training to alignment, on synthetic speech."""

import json
import os
import shutil
import subprocess

import numpy as np
import pytest
import soundfile
from rapidfuzz.distance import Levenshtein

from voxcue.audio.recording import Recording
from voxcue.corpus.english import PHONES, SILENCE
from voxcue.corpus.intake import write_data
from voxcue.engine.configuration import resolve
from voxcue.engine.pipeline import InMemory, Pipeline
from voxcue.engine.recipe_settings import RecipeSettings
from voxcue.errors import VoxcueError
from voxcue.kaldi import decoding
from voxcue.kaldi.acoustic_model import AcousticModel, copy_model
from voxcue.kaldi.programs import Kaldi
from voxcue.root import recipe_root
from voxcue.text.espeak import RATE, synthesize

VOCABULARY = ["BLUE", "CATS", "FISH", "GREEN", "JUMP", "MOON", "RIVER", "SEVEN", "TABLE", "WHITE"]
CONF = """
stream.words.source = "transcripts"
[asr]
monophones = {hours = 0, gaussians = 150, iterations = 7}
triphones = {hours = 0, leaves = 130, gaussians = 150, iterations = 1}
lda_mllt = {hours = 0, leaves = 130, gaussians = 150, iterations = 2}
sat = {hours = 0, leaves = 130, gaussians = 200, iterations = 3}
"""


def speak(words, pitch=100):
    voice = f"language en-us\nphonemes en-us\npitch {pitch} {pitch + 30}\n"
    (samples,) = synthesize([" ".join(words).lower()], voice)
    padded = np.pad(samples, RATE // 5)
    return (padded + np.random.default_rng(0).normal(0, 1e-3, len(padded))).astype(np.float32)


def sentence(seed, length):
    return np.random.default_rng(seed).choice(VOCABULARY, length).tolist()


@pytest.fixture(scope="module")
def pipeline(tmp_path_factory):
    work = tmp_path_factory.mktemp("JOB; work")
    for name in ("steps", "utils"):
        (work / name).symlink_to(recipe_root() / name)
    (work / "tiny.conf").write_text(CONF)
    settings = resolve(work / "tiny.conf", recipe_root() / "conf")
    (work / "settings.json").write_text(json.dumps(settings))
    recordings = []
    for index in range(40):
        words, path = sentence(index, 2 + index % 5), work / f"{index}.wav"
        soundfile.write(path, speak(words, 90 + 40 * (index % 2)), RATE)
        labels = {"text": " ".join(words), "gender": "mf"[index % 2], "recording": f"r{index % 2}"}
        recordings.append(Recording(f"u{index:02}", str(path), labels=labels))
    write_data(work / "data/asr_train", recordings)
    environment = {**os.environ, "train_cmd": "utils/run_local.sh", "nj": "1"}
    command = ["steps/train_asr.sh", "data/asr_train", "exp/asr"]
    subprocess.run(command, cwd=work, env=environment, check=True)

    made = Pipeline(RecipeSettings.load(work / "settings.json"), work / "exp/streams")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(work)
        for stream in ("asr_features", "kaldi_words"):
            made.model_folder(stream).mkdir(parents=True)
            made.settings.extractor(stream).train(None, made.model_folder(stream))
    return made


def streams(pipeline, **takes):
    """Each take is its samples and its transcript."""
    recordings = [
        Recording(key, samples=(RATE, samples), labels={"text": " ".join(words)})
        for key, (samples, words) in takes.items()
    ]
    return InMemory(pipeline, recordings)


def test_new_sentences_are_recognised_and_the_phone_loop_agrees_with_alignment(pipeline):
    words = sentence(100, 20)
    made = streams(pipeline, a=(speak(words, 110), words))
    assert Levenshtein.distance(made["kaldi_words"]["a"].split(), words) <= 2
    aligned, heard = made["alignment.phones"]["a"][:, 1].astype(int), made["phone_loop.phones"]["a"]
    assert Levenshtein.normalized_distance(aligned.tolist(), heard.tolist()) < 0.35
    codes, counts = made["phone_loop.counts"]["a"].T
    assert counts[codes <= len(PHONES)].sum() == pytest.approx(len(heard), rel=0.1)
    assert made["asr_features.frames"]["a"].shape == (len(made["vad"]["a"]), 39)


def test_phones_and_states_are_those_that_kaldi_reads_from_the_alignment(pipeline, tmp_path):
    words = ["GREEN", "MOONFISH", "JUMP"]  # one is in neither CMUdict nor the training text
    made = streams(pipeline, a=(speak(words), words))
    rows, model = made["alignment.phones"]["a"].astype(int), pipeline.model_of("asr_features")
    assert made["alignment.words"]["a"].split() == words
    assert " ".join(PHONES[phone] for phone in rows[rows[:, 2] == 1, 1]) == "M UW N F IH SH"
    kaldi, states = Kaldi(tmp_path), made["alignment.states"]
    final = kaldi.link(model.folder / "final.mdl")
    phones = kaldi.filter("ali-to-phones", states, "--per-frame", final)["a"]
    np.testing.assert_array_equal(np.repeat(rows[:, 1], rows[:, 3:].sum(axis=1)), phones - 1)
    pdfs = kaldi.filter("ali-to-pdf", states, final)["a"]
    np.testing.assert_array_equal(model.pdfs[states["a"]], pdfs)
    changes = np.flatnonzero(np.diff(pdfs, append=-1)) + 1
    np.testing.assert_array_equal(np.cumsum(rows[:, 3:]), changes)


@pytest.mark.usefixtures("all_is_speech")  # its times are those of the whole audio
def test_a_long_recording_survives_a_missing_and_an_invented_passage(pipeline, monkeypatch):
    monkeypatch.setattr(decoding, "PIECE_FRAMES", 1500)
    said = [sentence(200 + index, 6) for index in range(14)]
    takes = [speak(words) for words in said]
    written = [*said[:3], *said[6:9], ["ANTIDISESTABLISHMENTARIANISM"] * 3, *said[9:]]
    made = streams(pipeline, a=(np.concatenate(takes), [w for words in written for w in words]))
    rows, words = made["alignment.phones"]["a"], made["alignment.words"]["a"].split()
    assert words[-12:] == said[-2] + said[-1]
    last_start = 100 * sum(map(len, takes[:-1])) / RATE + 20
    # That word is CATS, whose closure may count as part of the pause.
    assert rows[rows[:, 2] == len(words) - 6][0, 0] == pytest.approx(last_start + 5, abs=10)
    assert ((rows[:, 1] == SILENCE) == (rows[:, 2] == -1)).all()
    assert rows[:, 3:].sum() == len(made["phone_loop.states"]["a"]) == len(made["vad"]["a"])


def test_words_that_cannot_fit_are_listed_and_do_not_touch_the_batch(pipeline):
    good = (speak(VOCABULARY), VOCABULARY)
    made = streams(pipeline, bad=(speak(VOCABULARY[:3]), VOCABULARY * 2 + ["RIVER"]), good=good)
    alone = streams(pipeline, good=good)
    for part in ("alignment.phones", "phone_loop.counts"):
        np.testing.assert_array_equal(made[part]["good"], alone[part]["good"])
    assert made.outputs["alignment"].skipped == {"bad": "its words do not fit the audio"}


def test_likelihoods_are_those_of_kaldi(pipeline, tmp_path):
    frames = streams(pipeline, a=(speak(VOCABULARY[:4]), []))["asr_features.frames"]
    model, kaldi = pipeline.model_of("asr_features"), Kaldi(tmp_path)
    theirs = kaldi.filter("gmm-compute-likes", frames, kaldi.link(model.folder / "final.mdl"))["a"]
    ours = model.mixtures("final.mdl").log_likelihoods(frames["a"])
    within_reach = theirs > theirs.max(axis=1, keepdims=True) - 45
    np.testing.assert_allclose(ours[within_reach], theirs[within_reach], atol=0.02)
    assert (ours > theirs - 0.02).all()


def test_the_reference_models_differ(pipeline):
    folder = pipeline.model_folder("asr_features")
    assert len({(folder / f"{n}.mdl").read_bytes() for n in ("final", "female", "male")}) == 3


def test_a_model_from_elsewhere(pipeline, tmp_path):
    source, folder = tmp_path / "theirs", tmp_path / "ours"
    shutil.copytree(pipeline.model_folder("asr_features"), source)
    names = ["<eps>", "sil", *(f"{phone}1_I" for phone in PHONES[1:])]
    (source / "phones.txt").write_text("".join(f"{n} {i}\n" for i, n in enumerate(names)))
    (source / "delta_opts").write_text("--delta-order=3 --config='touch ran |'")
    (source / "male.mdl").unlink()
    folder.mkdir()
    copy_model(source, folder)
    model, ours = AcousticModel.load(folder), pipeline.model_of("asr_features")
    np.testing.assert_array_equal(model.phones, ours.phones)
    assert (folder / "male.mdl").read_bytes() == (folder / "final.mdl").read_bytes()
    assert model.unadapted(Kaldi(tmp_path), {"a": np.ones((9, 13), "f")})["a"].shape == (9, 39)
    assert not (tmp_path / "ran").exists()
    with pytest.raises(VoxcueError, match="does not fit"):
        model.unadapted(Kaldi(tmp_path), {"a": np.ones((9, 20), "f")})
    with pytest.raises(VoxcueError, match=r"lacks final\.mdl"):
        copy_model(tmp_path / "nowhere", folder)
