"""A store's file: what it keeps, whom it refuses, and how it survives."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import soundfile

from voxcue import Pack, SpeakerStore, VoxcueError
from voxcue.pack import matcher
from voxcue.pack.front_end import FrontEnd

KILLED = """
import os, sys
from voxcue import Pack, SpeakerStore
from voxcue.speakers.database import Database

def put(self, voiceprints, put=Database.put):
    self._run("PRAGMA cache_size = 1")
    put(self, voiceprints)
    os.kill(os.getpid(), 9)

Database.put = put
SpeakerStore(sys.argv[1], Pack.load(sys.argv[2])).enrol(sys.argv[3:], name="ann")
"""


@pytest.fixture(scope="module")
def clips(small_pack):
    return small_pack[1]


@pytest.fixture(scope="module")
def pack(small_pack):
    return Pack.load(small_pack[0])


@pytest.fixture(scope="module")
def original(pack, clips, tmp_path_factory):
    store = SpeakerStore(tmp_path_factory.mktemp("store") / "new folder" / "a?b#é", pack)
    store.enrol(clips[0], name="ann")
    store.enrol(clips[1], name="bartholomew")
    return store


@pytest.fixture
def store(original, tmp_path):
    return SpeakerStore(shutil.copy(original.path, tmp_path), original.pack)


def counts(store):
    return {each.speaker: each.recordings for each in store.speakers()}


def test_enrolling_by_degrees_gives_the_packs_ratios(store, pack, clips, monkeypatch):
    monkeypatch.setattr(matcher, "MOST_AT_ONCE", 1)
    store.enrol(clips[1], name="ann")
    expected = [pack.score(pack.enrol(own), clips[2]) for own in (clips[:2], clips[1])]
    found = store.score_matrix(clips[2], clips[0], jobs=2)
    assert list(found.index) == ["ann", "bartholomew"]
    assert list(found.columns) == [clips[2].stem, clips[0].stem]
    ratios = [each.log_likelihood_ratio for each in expected]
    assert list(found.iloc[:, 0]) == pytest.approx(ratios, abs=1e-3)


def test_a_recording_is_analysed_once_however_many_are_enrolled(store, clips, monkeypatch):
    heard, extract = [], FrontEnd.extract
    monkeypatch.setattr(FrontEnd, "extract", lambda s, own: heard.extend(own) or extract(s, own))
    (found,) = store.identify(soundfile.read(clips[1]), stranger_prior=0.1)
    assert (found.speaker, len(heard)) == ("bartholomew", 1)


def test_the_same_audio_counts_once_and_other_audio_of_its_name_is_added(store, clips, tmp_path):
    store.enrol(shutil.copy(clips[0], tmp_path / "copy.flac"), name="ann")
    assert counts(store)["ann"] == 1
    store.enrol(shutil.copy(clips[2], tmp_path / clips[0].name), name="ann")
    assert counts(store)["ann"] == 2


def test_a_files_name_alone_does_not_join_it_to_a_speaker(store, clips, tmp_path):
    store.enrol(shutil.copy(clips[0], tmp_path / "ann.flac"))
    with pytest.raises(VoxcueError, match=r"other audio under ann.*--name"):
        store.enrol(shutil.copy(clips[2], tmp_path / "ann.flac"))
    with pytest.raises(VoxcueError, match="give name="):
        store.enrol(soundfile.read(clips[2]))


def test_removal_leaves_nothing_of_the_speaker(store):
    with closing(sqlite3.connect(store.path)) as database:
        query = "SELECT numbers FROM {} WHERE speaker = 'bartholomew'"
        rows = [database.execute(query.format(t)).fetchone() for t in ("recordings", "speakers")]
    traces = [b"bartholomew", *(n[at : at + 16] for (n,) in rows for at in (8, 200, len(n) - 99))]
    assert sum(trace in store.path.read_bytes() for trace in traces) > 4
    with pytest.raises(VoxcueError, match='has no anne: did you mean "ann"'):
        store.remove("bartholomew", "anne")
    SpeakerStore(store.path).remove("bartholomew")
    assert counts(store) == {"ann": 1}
    assert not any(trace in store.path.read_bytes() for trace in traces)
    assert list(store.path.parent.iterdir()) == [store.path]


def test_only_its_owner_can_read_it(original, clips, tmp_path):
    (tmp_path / "empty").touch(0o644)
    SpeakerStore(tmp_path / "empty", original.pack).enrol(clips[0])
    assert {path.stat().st_mode & 0o777 for path in (original.path, tmp_path / "empty")} == {0o600}


def test_another_pack_or_system_is_refused_but_not_a_copy(store, clips, tmp_path):
    folder = shutil.copytree(store.pack.folder, tmp_path / "model")
    assert SpeakerStore(store.path, Pack.load(folder)).identify(clips[0])[0].candidates
    with pytest.raises(VoxcueError, match="is for the system fused"):
        store.enrol(clips[2], system="gmm")
    (folder / ".stamp").unlink(missing_ok=True)
    means = folder / "systems/gmm/any/model/eigenchannels.npy"
    np.save(means, np.load(means) * 2)
    other = SpeakerStore(store.path, Pack.load(folder))
    for attempt in (other.identify, other.enrol):
        with pytest.raises(VoxcueError, match="was made with another pack"):
            attempt(clips[2])


def test_a_kill_while_it_is_written_changes_nothing(store, clips):
    before = store.path.read_bytes()
    command = [sys.executable, "-c", KILLED, store.path, store.pack.folder, *clips]
    assert subprocess.run(command).returncode == -signal.SIGKILL
    assert store.path.read_bytes() != before
    assert os.stat(f"{store.path}-journal").st_mode & 0o777 == 0o600  # noqa: PTH116
    assert counts(store) == {"ann": 1, "bartholomew": 1}
    assert store.path.stat().st_size == len(before)


def test_writers_at_once_lose_nothing(small_pack, clips, tmp_path):
    def enrol(clip):
        SpeakerStore(tmp_path / "new", Pack.load(small_pack[0])).enrol(clip, name="ann")

    with ThreadPoolExecutor() as pool:
        list(pool.map(enrol, clips))
    assert counts(SpeakerStore(tmp_path / "new")) == {"ann": 3}


@pytest.mark.parametrize("content", [b"x", b"notes\n" * 512, None])
def test_someone_elses_file_is_left_alone(pack, clips, tmp_path, content):
    path = tmp_path / "theirs"
    path.write_bytes(content or b"")
    if not content:
        with closing(sqlite3.connect(path)) as database:
            database.execute("CREATE TABLE speakers (name)")
    before = path.read_bytes()
    with pytest.raises(VoxcueError, match="is no speaker store"):
        SpeakerStore(path, pack).enrol(clips[0])
    assert path.read_bytes() == before


def test_damage_and_a_newer_format_are_refused(store, clips):
    whole = store.path.read_bytes()
    for content in (whole[:8192], whole[:-2000] + bytes(2000), whole[:4096].ljust(len(whole))):
        store.path.write_bytes(content)
        with pytest.raises(VoxcueError, match="is damaged"):
            store.identify(clips[0])
    store.path.write_bytes(whole[:63] + b"\2" + whole[64:])
    with pytest.raises(VoxcueError, match=r"format 2.*upgrade voxcue"):
        store.speakers()


def test_a_store_of_format_1_identifies_and_grows_as_it_did(pack, clips, tmp_path):
    """It holds the stored pack's first clip as ann, and the first two as both. Never remake it."""
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path)
    store = SpeakerStore(tmp_path / "speakers.db", pack)
    ratios = store.score_matrix(clips[2]).iloc[:, 0]
    assert ratios["ann"] == pytest.approx(0.827, abs=0.02)
    store.enrol(clips[1], name="ann")
    assert store.score_matrix(clips[2]).iloc[0, 0] == pytest.approx(ratios["both"], abs=0.02)
