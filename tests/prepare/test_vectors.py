"""conf/vectors.conf: from archives and labels alone to scores and a pack."""

import codecs
import json
import subprocess
import tomllib

import numpy as np
import pytest

from voxcue import Pack, VoxcueError
from voxcue.cli import main
from voxcue.evaluation.metrics import eer
from voxcue.kaldi.archives import write_table
from voxcue.prepare.vectors import prepare
from voxcue.root import recipe_root
from voxcue.spreadsheets import read_tsv

CONF = recipe_root() / "conf/vectors.conf"
SPEAKERS = {"train": 150, "dev": 15, "test": 12}
SIZE, RANK, EACH = 30, 8, 4


def write_setup(setup):
    """Voices lie in few of the dimensions, which PLDA finds and cosine does not."""
    random = np.random.default_rng(0)
    nuisances = random.normal(0, 2, (2, SIZE))
    for name, count in SPEAKERS.items():
        data, exp = setup / "data" / name, setup / "exp" / f"xvectors_{name}"
        data.mkdir(parents=True)
        exp.mkdir(parents=True)
        who = np.arange(count).repeat(EACH)
        speakers = {f"{name}{s:03}-{n % EACH}": f"{name}{s:03}" for n, s in enumerate(who)}
        vectors = (random.normal(0, 4, (count, SIZE)) * (np.arange(SIZE) < RANK))[who]
        vectors += random.normal(size=vectors.shape) + random.normal(size=(len(who), 2)) @ nuisances
        if name == "test":
            vectors[-1, 0] = np.nan
        offsets = write_table(exp / "xvector.ark", dict(zip(speakers, vectors, strict=True)))
        archive = (exp / "xvector.ark").relative_to(setup)
        write_table(exp / "xvector.scp", {key: f"{archive}:{n}" for key, n in offsets.items()})
        write_table(data / "utt2spk", speakers)
        if name != "train":
            ids, labels = list(speakers), ("nontarget", "target")
            pairs = zip(*np.triu_indices(len(ids), 1), strict=True)
            lines = (f"{ids[a]} {ids[b]} {labels[int(who[a] == who[b])]}\n" for a, b in pairs)
            (data / "trials").write_text("".join(lines))
    return setup


@pytest.fixture
def setup(tmp_path):
    return write_setup(tmp_path)


def prepared(setup):
    return prepare(setup, **tomllib.loads(CONF.read_text())["corpus"]).files


def speakers_of(files, split):
    return set(files[f"{split}/utt2spk"].split()[1::2])


def test_untidy_files_give_the_same_data(setup):
    tidy = prepared(setup)
    for path in [*setup.glob("data/*/utt2spk"), *setup.glob("exp/*/xvector.scp")]:
        lines = path.read_bytes().replace(b" ", b" \t").splitlines()
        path.write_bytes(codecs.BOM_UTF8 + b"\r\n\r\n".join([*reversed(lines), lines[0]]))
    (setup / "data/dev/trials").rename(setup / "data/dev/all.trials")
    assert prepared(setup) == tidy


def test_a_long_file_is_read_in_blocks_that_keep_its_line_numbers(setup, monkeypatch):
    tidy, path = prepared(setup), setup / "data/train/utt2spk"
    monkeypatch.setattr("voxcue.corpus.keyed.CHARACTERS_AT_ONCE", 1000)
    assert prepared(setup) == tidy
    path.write_text(path.read_text() + "\ntrain000-0 another\n")
    with pytest.raises(VoxcueError, match="utt2spk:602: train000-0 is listed twice"):
        prepared(setup)


def test_one_folder_will_do_and_dev_is_then_held_out(setup):
    (flat := setup / "flat").mkdir()
    for name, pattern in {"utt2spk": "data/t*/utt2spk", "all.ark": "exp/*_t*/*.ark"}.items():
        (flat / name).write_bytes(b"".join(path.read_bytes() for path in setup.glob(pattern)))
    (setup / "data/test/trials").rename(flat / "trials")
    train, dev, tested = (speakers_of(prepared(flat), s) for s in ("train", "dev", "eval"))
    assert (len(train), len(dev), len(tested)) == (120, 30, 12)
    assert len(train | dev | tested) == 162


def test_lengths_may_be_in_seconds(setup):
    (setup / "data/test/utt2dur").write_text("test000-1 3.456\n")
    assert prepared(setup)["eval/utt2num_frames"] == b"test000-1 346\n"


def test_a_speaker_is_enrolled_from_their_recordings(setup):
    (setup / "data/test/trials").write_text("test000 test001-0\ntest001 test001-0\n")
    enrolments = prepared(setup)["trials/eval-core.enroll"].decode().splitlines()
    assert enrolments[0] == "test000 test000-0 test000-1 test000-2 test000-3"


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("data/test/trials", "test000-1", "typo", r"1 ids with no vector and in no utt2spk \(typo"),
        ("data/train/utt2spk", " train000", " test000", "speakers are in both train and eval"),
        ("data/train/utt2spk", "-", "_", "no training recording with a vector"),
        ("data/train/utt2spk", " train001", "", "utt2spk:5: train001-0 has nothing after it"),
        ("data/train/utt2spk", " train001", " train001 f", "train001-0 has 'train001 f': give one"),
        ("exp/xvectors_dev/xvector.scp", "_dev", "_gone", "xvector.scp:1: .*correct its path"),
        ("exp/xvectors_dev/xvector.scp", "dev000-0", "train000-0", "has different vectors in"),
    ],
)
def test_a_fault_is_named(setup, name, old, new, message):
    (setup / name).write_text((setup / name).read_text().replace(old, new))
    with pytest.raises(VoxcueError, match=message):
        prepared(setup)


def test_vectors_of_two_sizes_are_refused(setup):
    write_table(setup / "exp/xvectors_dev/xvector.ark", {"dev000-0": np.ones(7)})
    write_table(setup / "exp/xvectors_dev/xvector.scp", {"dev000-0": "xvector.ark:9"})
    with pytest.raises(VoxcueError, match="give vectors from one model"):
        prepared(setup)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    setup = write_setup(tmp_path_factory.mktemp("vectors"))
    command = [recipe_root() / "run.sh", "--conf", CONF, "--corpus", setup, "--nj", "1"]
    done = subprocess.run(command, cwd=setup, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return setup


def test_dev_chooses_plda_and_a_bad_vector_is_no_evidence(finished):
    settings = json.loads(
        (finished / "work/exp/verification/systems/embedding/backend.json").read_text()
    )
    assert settings["verify"]["backend"] == "plda"
    trials = np.loadtxt(finished / "data/test/trials", str)
    lines = np.loadtxt(finished / "work/scores/eval-core/fused.scores", str)
    np.testing.assert_array_equal(lines[:, :2], trials[:, :2])
    scores, is_bad = lines[:, 2].astype(float), trials[:, 1] == "test011-3"
    assert not scores[is_bad].any()
    assert eer(scores[~is_bad], trials[~is_bad, 2] == "target") < 10
    assert [row[1] for row in read_tsv(finished / "work/skipped.tsv")] == ["id", "test011-3"]


def test_the_pack_scores_as_the_recipe_did(finished, tmp_path):
    model, vectors = finished / "work/model", finished / "exp/xvectors_test/xvector.ark"
    pack = ["--model", str(model), "--embeddings", str(vectors)]
    trials = ["--trials", str(finished / "data/test/trials")]
    assert main(["score", *pack, *trials, "--out", str(tmp_path / "out")]) == 0
    folders = tmp_path / "out", finished / "work/scores/eval-core"
    ours, expected = (np.loadtxt(folder / "fused.scores", usecols=2) for folder in folders)
    np.testing.assert_allclose(ours, expected, atol=1e-3)

    compare = Pack.load(model, vectors).compare
    ratio = compare("test000-0", "test000-1").log_likelihood_ratio
    assert ratio == pytest.approx(expected[0], abs=1e-3)
    unknown = compare("test000-0", "typo")
    assert (unknown.log_likelihood_ratio, unknown.skipped[0][0]) == (0, "typo")
    with pytest.raises(VoxcueError, match="--embeddings"):
        Pack.load(model)

    speakers = ["--speakers", str(tmp_path / "store")]
    assert main(["enrol", *pack, *speakers, "--data", str(finished / "data/test")]) == 0
    assert main(["identify", *pack, *speakers, "--out", str(tmp_path / "who.tsv")]) == 0
    header, *found = read_tsv(tmp_path / "who.tsv")
    assert np.mean([row[0][:-2] == row[header.index("candidate_1")] for row in found]) > 0.8
