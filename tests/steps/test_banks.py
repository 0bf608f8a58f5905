import json
from pathlib import Path

import pytest

from voxcue.audio.recording import Recording
from voxcue.cli import main
from voxcue.corpus.intake import write_data
from voxcue.engine.configuration import resolve
from voxcue.root import recipe_root

NEURAL = 'extras = ["neural"]\n'
CEPSTRAL = """
recognizers.banks = []
[stream.multilingual_phones]
frames = "recognizer_frames"
recognizers = "exp/recognizers/small/final"
"""


@pytest.mark.parametrize(
    ("conf", "banks"),
    [
        ("", "small"),
        (NEURAL, "encoder"),
        ('include = "benchmark.conf"', "encoder"),
        (NEURAL + 'recognizers.banks = ["large"]', "large encoder"),
        (NEURAL + CEPSTRAL, "small"),
    ],
)
def test_banks_are_trained_if_listed_or_in_use(conf, banks, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("own.conf").write_text(conf)
    Path("settings.json").write_text(json.dumps(resolve(Path("own.conf"), recipe_root() / "conf")))
    clips = [Recording(name, f"/{name}.wav", labels={"language": name}) for name in ("es", "ja")]
    write_data(Path("data/languages"), clips)
    assert main(["step", "banks", "exp/recognizers"]) == 0
    assert capsys.readouterr().out == f"{banks}\n"
