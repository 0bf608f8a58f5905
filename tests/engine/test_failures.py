import numpy as np
import pytest

from voxcue.audio.recording import Recording
from voxcue.engine.pipeline import NOT_FINITE, Pipeline
from voxcue.engine.settings import Settings
from voxcue.engine.shards import require_values
from voxcue.errors import VoxcueError
from voxcue.kaldi.archives import Wave, write_table
from voxcue.kaldi.programs import kaldi_scratch


def cepstra(folder, options, **lengths):
    random = np.random.default_rng(0)
    waves = {k: Wave(8000, random.integers(-900, 900, n, np.int16)) for k, n in lengths.items()}
    table = {"extractor": "cepstra", "audio": "audio", "options": options}
    pipeline = Pipeline(Settings({"mfcc": table}, {}, None, False), folder)
    return pipeline.extract("mfcc", [Recording(key) for key in waves], lambda name: waves)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"high-freq": 7600}, "Bad values in options"),
        ({"no-such-option": 1}, "Invalid option"),
    ],
)
def test_a_program_that_fails_on_every_recording_is_an_error(tmp_path, options, cause):
    with pytest.raises(VoxcueError, match=rf"\[stream.mfcc\]: compute-mfcc-feats .*{cause}"):
        cepstra(tmp_path, options, a=8000, b=8000)


def test_options_for_another_sample_rate_are_refused(tmp_path):
    with pytest.raises(VoxcueError, match="at 8000 Hz, and sample-frequency says otherwise"):
        cepstra(tmp_path, {"sample-frequency": 16000}, a=8000)


@pytest.mark.parametrize("others", [{}, {"long": 8000}])
def test_a_recording_without_a_frame_is_skipped_even_alone(tmp_path, others):
    outputs = cepstra(tmp_path, {}, short=100, **others)
    assert list(outputs.skipped) == ["short"]
    assert list(outputs.parts.get("value", {})) == list(others)


def test_a_warning_is_the_cause_where_kaldi_gives_no_error():
    with kaldi_scratch() as kaldi, pytest.raises(VoxcueError, match="bad dimension"):
        transforms = kaldi.write("transforms", {"a": np.eye(5, dtype="f")})
        kaldi.filter("transform-feats", {"a": np.ones((9, 3), "f")}, transforms)


def test_finding_nothing_does_not_excuse_an_error():
    with kaldi_scratch() as kaldi, pytest.raises(VoxcueError, match="Frequency mismatch"):
        waves = kaldi.write("waves", {"a": Wave(8000, np.ones(800, np.int16))})
        kaldi.run("compute-mfcc-feats", waves, "ark:out", may_find_nothing=True)


def indexed(folder, name, reasons):
    home = folder / "pitch" / name
    home.mkdir(parents=True)
    write_table(home / "skipped", {f"r{i}": reason for i, reason in enumerate(reasons)})
    (home / ".ledger").touch()
    return home


@pytest.mark.parametrize(("name", "reason"), [("train", "silent"), ("eval", NOT_FINITE)])
def test_a_set_without_any_value_is_an_error(tmp_path, name, reason):
    home = indexed(tmp_path, name, [reason] * 2)
    with pytest.raises(VoxcueError, match=rf"stream.pitch.*data/{name} \(r0: {reason}"):
        require_values(home)
    (home / "value.scp").write_text("good value.ark:5\n")
    require_values(home)
