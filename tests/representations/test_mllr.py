from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from made_up import batch_of

from voxcue.corpus.english import PHONE_IDS, PHONES
from voxcue.errors import VoxcueError
from voxcue.kaldi.acoustic_model import AcousticModel, copy_model
from voxcue.kaldi.programs import Kaldi
from voxcue.representations.mllr import CLASSES, Mllr

SIZE = 4
UNIT = np.eye(SIZE, SIZE + 1)
MEANS = 3 * np.random.default_rng(0).normal(size=(3 * len(PHONES), SIZE))
KALDI = Mllr("model", "frames", "states", batched=False, backoff=0)
BATCHED = replace(KALDI, batched=True)


def speech(count, seed, transform=UNIT):
    """Frames around their pdfs' means, and the ids of those pdfs' self-loops."""
    random = np.random.default_rng(seed)
    pdfs = random.integers(len(MEANS), size=count)
    frames = MEANS[pdfs] @ transform[:, :-1].T + transform[:, -1]
    return (frames + random.normal(size=frames.shape)).astype("f"), (2 * pdfs + 1).astype("i")


@pytest.fixture(scope="module")
def acoustic(tmp_path_factory):
    """Monophones of about three Gaussians a state, trained by Kaldi's programs."""
    kaldi = Kaldi(tmp_path_factory.mktemp("acoustic"))
    states = " ".join(
        f"<State> {s} <PdfClass> {s} <Transition> {s} 0.5 <Transition> {s + 1} 0.5 </State>"
        for s in range(3)
    )
    ids = " ".join(str(index + 1) for index in range(len(PHONES)))
    (kaldi.folder / "topo").write_text(
        f"<Topology> <TopologyEntry> <ForPhones> {ids} </ForPhones> {states} "
        "<State> 3 </State> </TopologyEntry> </Topology>"
    )
    (kaldi.folder / "phones.txt").write_text(
        "".join(f"{p} {i + 1}\n" for p, i in PHONE_IDS.items())
    )
    kaldi.run("gmm-init-mono", "topo", str(SIZE), "final.mdl", "tree")
    for seed, name in enumerate(("final.mdl", "male.mdl", "female.mdl")):
        frames, path = speech(20000, seed)
        tables = kaldi.write("frames", {"a": frames}), kaldi.write("states", {"a": path})
        kaldi.run("gmm-acc-stats-ali", "final.mdl", *tables, "sums")
        kaldi.run("gmm-est", "--mix-up=350", "--perturb-factor=0.5", "final.mdl", "sums", name)
    folder = tmp_path_factory.mktemp("model")
    copy_model(kaldi.folder, folder)
    return AcousticModel.load(folder)


@pytest.fixture
def transforms(acoustic, tmp_path):
    def extract(extractor, **recordings):
        batch = batch_of(
            frames={key: frames for key, (frames, _) in recordings.items()},
            states={key: path for key, (_, path) in recordings.items()},
        )
        batch.load = lambda name: acoustic
        extractor.train(SimpleNamespace(model_of=batch.load), tmp_path)
        vectors = extractor.extract(batch, extractor.load(tmp_path))
        return {key: vector.reshape(2, -1, *UNIT.shape) for key, vector in vectors}

    return extract


@pytest.mark.parametrize("count", CLASSES)
def test_classes_hold_every_phone_once(count):
    assert sorted(sum(CLASSES[count], ())) == list(PHONES[1:])
    assert len(CLASSES[count]) == count


@pytest.mark.parametrize("classes", CLASSES)
def test_without_backoff_the_batched_transforms_are_kaldis(transforms, classes):
    recordings = {"long": speech(3000, 5, 1.2 * UNIT + 0.1), "short": speech(700, 6)}
    theirs = transforms(replace(KALDI, classes=classes), **recordings)
    ours = transforms(replace(BATCHED, classes=classes), **recordings)
    assert theirs["long"].shape[1] == classes
    assert not np.allclose(theirs["long"][0], theirs["long"][1], atol=1e-3)
    assert (theirs["short"] == UNIT).all(axis=(2, 3)).any() == (classes == 8)
    for key in recordings:
        np.testing.assert_allclose(ours[key], theirs[key], atol=1e-4)


def test_a_speakers_transform_is_recovered(transforms):
    truth = UNIT + 0.05 * np.random.default_rng(1).normal(size=UNIT.shape)
    found = transforms(replace(BATCHED, classes=2, prior_frames=50), a=speech(20000, 7, truth))["a"]
    assert np.abs(found - truth).mean() < 0.25 * np.abs(UNIT - truth).mean()


def test_cepstra_pass_through_the_models_front_end(transforms, acoustic):
    frames, path = speech(1000, 12)
    (acoustic.folder / "splice_opts").write_text("--left-context=0 --right-context=0")
    (acoustic.folder / "final.mat").write_text("[\n2 0 0 0\n0 2 0 0\n0 0 2 0\n0 0 0 2 ]\n")
    found = transforms(replace(BATCHED, adapted=False), a=(frames / 2, path))
    np.testing.assert_allclose(found["a"], transforms(BATCHED, a=(frames, path))["a"], atol=1e-6)


def test_the_prior_is_smooth(transforms):
    short = speech(300, 8, 1.3 * UNIT)
    found = [transforms(replace(BATCHED, prior_frames=b), a=short)["a"] for b in (20, 200, 2000)]
    distances = [np.linalg.norm(each - UNIT, axis=(2, 3)) for each in found]
    assert (np.diff(distances, axis=0) < 0).all()
    assert distances[-1].min() > 0


def test_backoff_means_the_same_in_both_estimators(transforms):
    recordings = {str(n): speech(n, 5, 1.2 * UNIT + 0.1) for n in (150, 700, 1700, 4000)}
    theirs = transforms(replace(KALDI, backoff=200), **recordings)
    ours = transforms(replace(BATCHED, backoff=200), **recordings)
    assert 1 < len(np.unique(theirs["1700"][0], axis=0)) < 8
    for key in recordings:
        np.testing.assert_allclose(ours[key], theirs[key], atol=1e-4)


def test_backoff_gives_rare_classes_the_transform_of_all_speech(transforms):
    found = transforms(replace(KALDI, backoff=200), a=speech(400, 9, 1.3 * UNIT), b=speech(50, 9))
    assert (found["a"] == found["a"][:, :1]).all()
    assert np.trace(found["a"][0, 0]) / SIZE == pytest.approx(1.3, abs=0.1)
    assert (found["b"] == UNIT).all()


def test_neither_silence_nor_other_recordings_matter(transforms):
    frames, path = speech(1000, 10)
    is_silence = path <= 6
    noisy = np.where(is_silence[:, None], np.float32(50), frames)
    others = {f"other{seed}": speech(100, seed) for seed in range(20)}
    extractor = replace(BATCHED, prior_frames=100)
    together = transforms(extractor, **others, a=(noisy, path), mute=(frames[:9], path[:9] * 0 + 1))
    np.testing.assert_allclose(
        together["a"], transforms(extractor, a=(frames, path))["a"], atol=1e-5
    )
    assert "mute" not in together


@pytest.mark.parametrize("settings", [{}, {"backoff": 150}, {"prior_frames": 100}])
def test_the_gpus_code_gives_the_same_transforms(transforms, request, settings):
    extractor, recording = replace(BATCHED, **settings), speech(1000, 11)
    expected = transforms(extractor, a=recording)["a"]
    request.getfixturevalue("mock_gpu")
    np.testing.assert_allclose(transforms(extractor, a=recording)["a"], expected, atol=1e-4)


def test_a_prior_is_refused_for_kaldis_estimator():
    with pytest.raises(VoxcueError, match="no prior"):
        replace(KALDI, prior_frames=200)
