"""Synthetic embeddings that share a line, over one clip of synthetic speech."""

import numpy as np
import pytest
import soundfile

from voxcue.audio.recording import Recording
from voxcue.cli import main
from voxcue.evaluation.metrics import measure
from voxcue.kaldi.archives import write_entries
from voxcue.pack.pack import Pack

SEEN, UNSEEN, EACH = 20, 8, 3


@pytest.fixture(scope="module")
def callers(tmp_path_factory, speech):
    folder, random = tmp_path_factory.mktemp("callers"), np.random.default_rng(0)
    soundfile.write(folder / "call.wav", speech[:16000], 8000)
    line, voices = random.normal(size=192), random.normal(size=(SEEN + UNSEEN, 192))
    vectors = {
        f"{speaker:02}-{n}": (line + voice + 0.7 * random.normal(size=192)).astype(np.float32)
        for speaker, voice in enumerate(voices)
        for n in range(EACH)
    }
    write_entries(folder / "vectors.ark", vectors.items())
    return folder, list(vectors)[: SEEN * EACH], list(vectors)[SEEN * EACH :]


def adapt(folder, ids, out, *more, speaker=lambda key: key[:2]):
    table = out.with_suffix(".tsv")
    rows = (f"{key}\t{folder / 'call.wav'}\t{speaker(key)}\n" for key in ids)
    table.write_text("id\tpath\tspeaker\n" + "".join(rows))
    given = ["--data", table, "--out", out, "--embeddings", folder / "vectors.ark", "--nj", 1]
    return main(["adapt", *map(str, given), *more])


def cllr(pack, folder, ids):
    tests = [Recording(key, str(folder / "call.wav")) for key in ids]
    pack = Pack.load(pack, folder / "vectors.ark")
    ratios = pack.score_matrix(tests, tests, "embedding").to_numpy()
    first, second = np.triu_indices(len(ids), 1)
    return measure(ratios[first, second], first // EACH == second // EACH)["cllr"]


@pytest.mark.parametrize("more", [[], ["--unlabelled"]])
def test_other_callers_are_told_apart_afterwards(callers, tmp_path, capsys, more):
    folder, seen, unseen = callers
    assert adapt(folder, seen, tmp_path / "new", *more) == 0
    said = capsys.readouterr().out
    assert f"{SEEN} speakers" in said if more else "Cllr, on held-out speakers" in said
    assert cllr(tmp_path / "new", folder, unseen) < 0.15 < 0.3 < cllr(None, folder, unseen)
    assert str(folder) not in (tmp_path / "new/pack.json").read_text()


def test_callers_on_another_line_are_unfamiliar_to_the_new_pack(callers, tmp_path):
    folder, seen, _ = callers
    assert adapt(folder, seen, tmp_path / "new") == 0
    random = np.random.default_rng(1)
    strangers = (random.normal(size=192) + random.normal(size=(2, 192))).astype(np.float32)
    write_entries(tmp_path / "other.ark", zip("ab", strangers, strict=True))
    pack = Pack.load(tmp_path / "new", tmp_path / "other.ark")
    result = pack.compare(*(Recording(key, str(folder / "call.wav")) for key in "ab"), "embedding")
    assert result.unfamiliar
    assert result.log_likelihood_ratio < 1


def test_one_recording_of_each_speaker_serves(callers, tmp_path):
    folder, seen, unseen = callers
    assert adapt(folder, seen[::EACH], tmp_path / "new") == 0
    assert cllr(tmp_path / "new", folder, unseen) < 0.3


@pytest.mark.parametrize("more", [[], ["--unlabelled"]])
def test_too_few_speakers_are_refused(callers, tmp_path, capsys, more):
    folder, seen, _ = callers
    assert adapt(folder, seen[: 5 * EACH], tmp_path / "new", *more) == 1
    assert "needs 10 speakers" in capsys.readouterr().err
    assert not (tmp_path / "new").exists()


def test_other_files_and_the_pack_itself_are_kept(callers, small_pack, tmp_path, capsys):
    folder, seen, _ = callers
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/notes.txt").write_text("mine")
    assert adapt(folder, seen, tmp_path / "mine") == 1
    assert [path.name for path in (tmp_path / "mine").iterdir()] == ["notes.txt"]
    pack = str(small_pack[0])
    assert main(["adapt", "--model", pack, "--data", str(folder / "call.wav"), "--out", pack]) == 1
    assert "would change the pack" in capsys.readouterr().err


def test_a_pack_of_format_1_is_adapted_without_any_embedding(small_pack, tmp_path):
    old, clips = Pack.load(small_pack[0]), small_pack[1]
    cuts = [
        Recording(f"{clip.stem}-{n}", str(clip), start=n / 5) for clip in clips for n in range(4)
    ]
    changes = old.adapt(cuts, tmp_path / "new")
    assert (changes.recordings, changes.speakers, changes.held_out) == (12, None, None)
    new = Pack.load(tmp_path / "new")
    assert (new.systems, new.labels) == (old.systems, old.labels)
    ratios = [pack.compare(*clips[:2]).log_likelihood_ratio for pack in (old, new)]
    assert np.isfinite(ratios).all() and ratios[0] != ratios[1]
