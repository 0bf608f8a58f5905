import numpy as np
import soundfile

from voxcue.cli import main


def test_every_problem_is_named(tmp_path, capsys, speech):
    noise = np.random.default_rng(0).normal(0, 0.1, (8000, 2))
    sounds = {"good": speech, "hiss": noise[:, 0], "zeros": np.zeros(8000), "brief": noise[:100, 0]}
    for name, samples in sounds.items():
        soundfile.write(tmp_path / f"{name}.wav", samples, 8000)
    (tmp_path / "empty.wav").touch()
    rows = [f"{name},{name}.wav,s,train" for name in (*sounds, "empty", "gone")]
    rows += ["good,good.wav,s,train", "again,good.wav,s,eval", "more,good.wav,S,eval"]
    (tmp_path / "t.csv").write_text("\n".join(["id,path,speaker,split", *rows]))
    (tmp_path / "trials").write_text("good stranger\n")

    assert main(["check", str(tmp_path / "t.csv"), "--trials", str(tmp_path / "trials")]) == 1
    said = capsys.readouterr().out
    for problem in (
        *("t.csv:8: the id good", "splits eval and train", "(stranger)", "zeros is silent"),
        *(
            "brief is only",
            "it is empty",
            "No such file",
            "hiss is sound with no speech",
            "10 problems",
            "the same audio",
            "speakers S and s",
        ),
    ):
        assert problem in said


def test_sound_data_passes(tmp_path, capsys, speech):
    (tmp_path / "ann").mkdir()
    soundfile.write(tmp_path / "ann/1.wav", speech, 8000)
    assert main(["check", str(tmp_path)]) == 0
    assert "1 recordings of 1 speakers, no problems" in capsys.readouterr().out
