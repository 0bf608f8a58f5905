"""Two synthetic talkers in one channel, through a pack that has no speaker network of its own."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr
from networks import write_network

from voxcue import Pack, SpeakerStore, VoxcueError
from voxcue.cli import main
from voxcue.representations.speaker_model import OWN_COPY
from voxcue.representations.speaker_network import SpeakerNetwork
from voxcue.text import espeak

RATE, WAIT = 8000, 6
SENTENCES = [
    "Seven boats left the harbour before dawn, and only two of them came home.",
    "Nobody on the island remembers a longer or a colder winter than the last one.",
    "We mended all the nets in the morning, and painted the old barn in the evening.",
]
VOICES = {"low": "pitch 80 95", "high": "pitch 200 230\nformant 1 115 100 100"}


def pitch_vector(_, samples):
    """Stands in for a trained network: how much of the voice is high, and how much low."""
    frames = samples[: len(samples) // 640 * 640].reshape(-1, 640)
    echoes = np.fft.irfft(np.abs(np.fft.rfft(frames, 1280)) ** 2)
    is_high = echoes[:, 60:100].max(axis=1) > echoes[:, 150:220].max(axis=1)
    return np.bincount(is_high, echoes[:, 0], 2)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The call starts after a silence, and has two turns of each talker."""
    folder, said = tmp_path_factory.mktemp("calls"), {}
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), folder)
    write_network(folder / "network.onnx")
    for name, voice in VOICES.items():
        spoken = espeak.synthesize(SENTENCES, f"language en\n{voice}\n")
        said[name] = [soxr.resample(s * (0.05 / s.std()), espeak.RATE, RATE) for s in spoken]
        soundfile.write(folder / f"{name}.wav", np.concatenate(said[name]), RATE)
        soundfile.write(folder / f"{name}-turns.wav", np.concatenate(said[name][:2]), RATE)
    turns = [said[name][n] for n in range(2) for name in VOICES]
    soundfile.write(folder / "call.wav", np.concatenate([np.zeros(WAIT * RATE), *turns]), RATE)
    np.save(folder / "changes.npy", WAIT + np.cumsum([0, *map(len, turns)]) / RATE)
    (folder / "data").write_text("id,path\n" + "".join(f"{n},{n}.wav\n" for n in [*said, "call"]))
    return folder


@pytest.fixture
def pack(folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setenv(OWN_COPY, "network.onnx")
    monkeypatch.setattr(SpeakerNetwork, "embed", pitch_vector)
    return Pack.load("model")


def test_it_says_who_spoke_when_and_allows_for_the_choice(pack, caplog):
    result, changes = pack.compare("high.wav", "call.wav"), np.load("changes.npy")
    assert len(result.enrolment_talkers) == 1 and not caplog.messages
    low, high = result.test_talkers
    turns = np.column_stack([changes[:-1], changes[1:]])
    assert np.array(low.turns) == pytest.approx(turns[::2], abs=0.35)
    assert np.array(high.turns) == pytest.approx(turns[1::2], abs=0.35)
    ratios = [talker.log_likelihood_ratio for talker in (low, high)]
    alone = [pack.compare("high.wav", f"{n}-turns.wav").log_likelihood_ratio for n in VOICES]
    assert ratios == pytest.approx(alone, abs=0.3)
    assert result.test == result.test_talkers[np.argmax(ratios)].side
    assert np.exp(result.log_likelihood_ratio) == pytest.approx(np.exp(ratios).mean())
    assert sum(result.shares.values()) == pytest.approx(result.log_likelihood_ratio)

    back = pack.compare("call.wav", "high.wav")
    assert back.shares == pytest.approx(result.shares, abs=1e-5)
    assert "more than one voice in call" in caplog.text


def test_one_talker_scores_as_without_the_check(pack):
    trusting = Pack.load("model", diarise=False)
    assert (
        pack.compare("low.wav", "high.wav").shares == trusting.compare("low.wav", "high.wav").shares
    )
    assert not trusting.compare("low.wav", "call.wav").test_talkers


def test_an_enrolment_keeps_the_voice_that_its_recordings_share(pack):
    result = pack.score(pack.enrol("call.wav", "high.wav"), "high.wav")
    assert [t.log_likelihood_ratio is None for t in result.enrolment_talkers] == [
        True,
        False,
        False,
    ]


def test_a_call_may_come_through_a_pipe(pack):
    with subprocess.Popen(["cat", "call.wav"], stdout=subprocess.PIPE) as cat:
        piped = pack.compare("low.wav", f"/dev/fd/{cat.stdout.fileno()}")
    assert piped.shares == pack.compare("low.wav", "call.wav").shares


def test_compare_shows_the_talkers(pack, capsys):
    command = ["compare", "--model=model", "low.wav", "call.wav"]
    assert main(command) == 0
    assert "call.wav: 2 talkers\n  talker 1: ratio" in capsys.readouterr().out
    for options, count in (([], 2), (["--one-talker"], 0)):
        assert main([*command, "--json", *options]) == 0
        assert len(json.loads(capsys.readouterr().out)["test_talkers"]) == count


def test_score_gives_the_same_ratios_and_writes_the_turns(pack, tmp_path):
    pairs = [("high", "call"), ("call", "low"), ("call", "call"), ("low", "high")]
    (tmp_path / "trials").write_text("".join(f"{a} {b}\n" for a, b in pairs))
    files = f"--trials={tmp_path}/trials", f"--out={tmp_path}/out"
    assert main(["score", "--model=model", "--data=data", "--nj=1", *files]) == 0
    results = [pack.score(pack.enrol(f"{a}.wav"), f"{b}.wav") for a, b in pairs]
    assert np.loadtxt(tmp_path / "out/fused.scores", usecols=2) == pytest.approx(
        [result.log_likelihood_ratio for result in results], abs=1e-3
    )
    lines = [line.split() for line in (tmp_path / "out/talkers.rttm").read_text().splitlines()]
    assert {len(line) for line in lines} == {10}
    call = [line for line in lines if line[1] == "call"]
    assert [line[7] for line in call] == ["talker1", "talker2"] * 2
    start, end = results[0].test_talkers[1].turns[0]
    assert [*map(float, call[1][3:5])] == pytest.approx([start, end - start])


def test_many_against_many_gives_the_same_ratios(pack):
    enrolled = {"call": ["call.wav"], "high": ["call.wav", "high.wav"], "low": ["low.wav"]}
    tests = ["low.wav", "call.wav", "high.wav"]
    speakers = [pack.enrol(own) for own in enrolled.values()]
    ratios = [[pack.score(each, test).log_likelihood_ratio for test in tests] for each in speakers]
    assert pack.score_matrix(enrolled, tests).values == pytest.approx(np.array(ratios), abs=1e-3)


def test_a_store_keeps_only_a_voice_that_is_known_to_be_the_speakers(pack, tmp_path, caplog):
    store = SpeakerStore(tmp_path / "store", pack)
    with pytest.raises(VoxcueError, match="nobody is enrolled"):
        store.enrol("call.wav", name="high")
    assert "more than one voice in call, so left out" in caplog.text
    store.enrol("call.wav", "high.wav", name="high")
    result = pack.score(pack.enrol("call.wav", "high.wav"), "call.wav")
    assert store.speakers() == [("high", 2, pytest.approx(result.enrolment.seconds))]
    (found,) = store.identify("call.wav")
    assert found.log_likelihood_ratio == pytest.approx(result.log_likelihood_ratio, abs=1e-3)


def test_without_a_speaker_model_a_call_is_scored_whole_and_one_line_says_so(
    pack, tmp_path, monkeypatch, caplog
):
    monkeypatch.delenv(OWN_COPY)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr("voxcue.downloads.cache_folder", lambda: tmp_path)
    assert pack.compare("low.wav", "call.wav") == Pack.load("model", diarise=False).compare(
        "low.wav", "call.wav"
    )
    (line,) = caplog.messages
    assert "two talkers" in line and OWN_COPY in line
