"""Beside a setup whose features, speech decisions, vectors and scores Kaldi's programs made."""

import shutil
import subprocess
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
from made_up import trained_and_extracted

from voxcue.audio.loading import load_audio
from voxcue.audio.recording import Recording
from voxcue.corpus.intake import read_data
from voxcue.engine.pipeline import InputBatch
from voxcue.errors import VoxcueError
from voxcue.kaldi.archives import read_table, write_table
from voxcue.prepare import kaldi
from voxcue.prepare.layout import write_corpus
from voxcue.streams.audio import Audio
from voxcue.streams.cepstra import Cepstra
from voxcue.streams.reused import ReusedCepstra, ReusedSpeechDetection

pytestmark = pytest.mark.skipif(not shutil.which("compute-vad"), reason="needs Kaldi")

CONF = tomllib.loads((Path(__file__).parents[2] / "conf/kaldi.conf").read_text())
SPEAKERS = {
    "train": {f"s{s}-{n}": f"s{s}" for s in range(4) for n in range(2)},
    "enroll": {"m1-a": "m1", "m1-b": "m1", "m2-a": "m2"},
    "test": {"x": "x", "y": "y"},
}
MFCC = """# For the telephone.
--sample_frequency=8000
--num-ceps=13
--num-ceps=20  # the last counts
--window-type=hamming
--dither=1.0
--use-energy
"""
RECIPE = """
for set in train enroll test; do
  mkdir -p exp/ivectors_$set
  compute-mfcc-feats --config=conf/mfcc.conf scp:data/$set/wav.scp ark:- |
    copy-feats --compress ark:- ark,scp:exp/$set.ark,data/$set/feats.scp
  compute-vad --vad-energy-threshold=8 scp:data/$set/feats.scp \
    ark,scp:exp/vad_$set.ark,data/$set/vad.scp
  matrix-sum-rows scp:data/$set/feats.scp \
    ark,scp,t:exp/ivectors_$set/ivector.ark,exp/ivectors_$set/ivector.scp
done
for set in enroll test; do copy-feats ark:exp/$set.ark ark:exp/plain_$set.ark; done
cp -r data/test data/test2
printf 'x m1\\ny m2\\n' > data/test2/utt2spk
ivector-mean ark:data/enroll/spk2utt scp:exp/ivectors_enroll/ivector.scp ark:exp/models.ark
cut -d' ' -f1,2 data/test/trials |
  ivector-compute-dot-products - ark:exp/models.ark scp:exp/ivectors_test/ivector.scp exp/cosine
"""


@pytest.fixture(scope="module")
def setup(tmp_path_factory):
    root = tmp_path_factory.mktemp("sre v1")
    random = np.random.default_rng(0)
    for name, speakers in SPEAKERS.items():
        data = root / "data" / name
        data.mkdir(parents=True)
        (data / "wav.scp").write_text("".join(f"{key} unpack {key}.wav |\n" for key in speakers))
        (data / "utt2spk").write_text("".join(f"{key} {s}\n" for key, s in speakers.items()))
        for key in speakers:
            loudness = np.repeat([0.1, 0.002, 0.1], 4000)
            soundfile.write(root / f"{key}.wav", loudness * random.normal(size=12000), 8000)
    (root / "conf").mkdir()
    (root / "conf/mfcc.conf").write_text(MFCC)
    (root / "unpack").symlink_to(shutil.which("cat"))
    (root / "path.sh").write_text('echo a greeting; export PATH="$PWD:$PATH"\n')
    (root / "data/enroll/spk2utt").write_text("m1 m1-a m1-b\nm2 m2-a\n")
    (root / "data/test/trials").write_text("m1 x target Y\nm1 y nontarget N\nm2 y target Y\n")
    script = f". ./path.sh\n{RECIPE}"
    subprocess.run(["bash", "-ec", script], cwd=root, check=True, capture_output=True)
    return root


@pytest.fixture(scope="module")
def data(setup, tmp_path_factory):
    def state():
        return {path: path.stat().st_mtime_ns for path in setup.rglob("*")}

    folder, before = tmp_path_factory.mktemp("data"), state()
    options = CONF["corpus"] | {"scores": {"cosine": "exp/cosine"}, "reuse_vad": True}
    write_corpus(kaldi.prepare(setup, **options), folder)
    assert state() == before
    return folder


@pytest.fixture
def batch(setup, all_is_speech):
    stored = kaldi.read_setup_data(setup / "data/enroll", setup)[:2]
    new = replace(stored[0], id="new", labels={})
    batch = InputBatch({r.id: r for r in (*stored, new)}, read=None, load=None)
    parts = dict(Audio().extract(batch, None))
    tables = {
        name: {key: own[part] for key, own in parts.items()}
        for name, part in (("audio", "value"), ("audio.kept", "kept"))
    }
    tables["mfcc"] = Cepstra("audio").of(tables["audio"])
    return replace(batch, read=tables.get)


def test_sets_trials_and_speakers(data):
    recordings = {r.id: r for r in read_data(data / "eval")}
    speakers = {key: recording.speaker for key, recording in recordings.items()}
    assert speakers == SPEAKERS["enroll"] | {"x": "m1", "y": "m2"}
    assert (data / "trials/eval-core.enroll").read_text() == "m1 m1-a m1-b\nm2 m2-a\n"
    assert {path.stem for path in (data / "trials").iterdir()} == {"dev-core", "eval-core"}
    assert len(read_data(data / "train")) == len(read_data(data / "dev")) == 4
    assert len(load_audio(recordings["x"], 8000)) == 12000


def test_vectors_and_scores_are_taken(setup, data):
    vectors = read_table(data / "embeddings.ark")
    assert set(vectors) == {key for speakers in SPEAKERS.values() for key in speakers}
    np.testing.assert_allclose(
        vectors["x"], read_table(setup / "exp/plain_test.ark")["x"].sum(0), atol=0.1
    )
    taken = data / "scores/eval-core/cosine.scores"
    assert taken.read_bytes() == (setup / "exp/cosine").read_bytes()


def test_ids_in_no_directory_are_refused(setup):
    with pytest.raises(VoxcueError, match=r"trials has 2 ids .*\(m1, m2\)"):
        kaldi.prepare(setup, **CONF["corpus"] | {"data": "data/test"})


@pytest.mark.parametrize(("changes", "fits"), [({}, True), ({"high-freq": 3000}, False)])
def test_cepstra_are_reused_only_if_they_fit(setup, data, batch, tmp_path, changes, fits):
    extractor = ReusedCepstra("audio", options=changes, config=str(data / "mfcc.conf"))
    values = trained_and_extracted(extractor, batch, tmp_path)
    stored = read_table(setup / "exp/plain_enroll.ark")["m1-a"]
    assert np.allclose(values["m1-a"][:, 1:], stored[:, 1:], atol=1e-3) == fits
    # The same audio, computed: the energy too is alike, but for dither and compression.
    assert np.abs(values["new"] - values["m1-a"]).mean(axis=0)[0] < 0.05
    assert np.abs(values["new"] - values["m1-a"]).mean() < 0.3


def test_features_without_their_silence_are_not_reused(setup, data, batch, tmp_path, caplog):
    offsets = write_table(tmp_path / "no_sil.ark", {"new": batch["mfcc"]["new"][50:]})
    new = replace(
        batch.recordings["new"], labels={"feats": f"{tmp_path}/no_sil.ark:{offsets['new']}"}
    )
    extractor = ReusedCepstra("audio", config=str(data / "mfcc.conf"))
    batch = replace(batch, recordings={"new": new}, _tables={})
    assert len(trained_and_extracted(extractor, batch, tmp_path)["new"]) == 148
    assert "no row for each 10 ms" in caplog.text


@pytest.mark.parametrize("fault", [b"low-freq 20", b'--low-freq="20"'])
def test_a_faulty_config_is_refused_by_its_line(setup, tmp_path, fault):
    (tmp_path / "mfcc.conf").write_bytes(b"\xef\xbb\xbf--num-ceps=20 # \xe9\r\n\r\n" + fault)
    with pytest.raises(VoxcueError, match=r"mfcc\.conf:3: .*give"):
        kaldi.prepare(setup, **CONF["corpus"], mfcc_config=str(tmp_path / "mfcc.conf"))


def test_speech_decisions_are_reused(setup, batch, tmp_path):
    everything = ReusedSpeechDetection("mfcc", options={"vad-energy-threshold": -99})
    values = trained_and_extracted(everything, batch, tmp_path)
    assert np.array_equal(values["m1-a"], read_table(setup / "exp/vad_enroll.ark")["m1-a"])
    assert values["new"].all()
    assert not values["m1-a"].all()


def test_speech_decisions_that_are_lost_are_not_replaced_in_silence(batch, tmp_path):
    labels = {"vad": f"{tmp_path}/gone.ark:4"}
    lost = replace(batch, recordings={"new": Recording("new", labels=labels)}, _tables={})
    with pytest.raises(VoxcueError, match=r"vad\.scp: new: .*gone\.ark"):
        dict(ReusedSpeechDetection("mfcc").extract(lost, {}))


def test_a_label_is_never_run(batch, tmp_path):
    labels = {"vad": f"/usr/bin/touch {tmp_path}/ran |"}
    tabled = replace(batch, recordings={"new": Recording("new", labels=labels)}, _tables={})
    assert "new" in dict(ReusedSpeechDetection("mfcc").extract(tabled, {}))
    assert not (tmp_path / "ran").exists()
