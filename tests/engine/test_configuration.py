import json
from pathlib import Path

import pytest

from voxcue.cli import main
from voxcue.root import recipe_root


@pytest.fixture
def configure(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(text, systems=""):
        Path("own.conf").write_bytes(text.encode())
        if main(["step", "configure", "--conf", "own.conf", "--systems", systems]):
            return capsys.readouterr().err
        return json.loads(Path("settings.json").read_text())

    return run


@pytest.mark.parametrize("path", sorted(recipe_root().glob("conf/*.conf")), ids=lambda p: p.name)
def test_every_shipped_conf_holds_together(configure, path):
    assert "gmm" in configure(f'include = "{path.name}"')["system"]


def test_a_change_reaches_the_tables_that_are_like_its_own(configure):
    settings = configure("\ufeff[stream.mfcc_speech]\r\ndeltas = 1\r\n")
    assert settings["stream"]["mfcc_frames"]["deltas"] == 1
    assert settings["stream"]["mfcc_wide"]["deltas"] == 3


def test_a_named_set_switches_on_its_systems(configure):
    assert sorted(configure("", "cepstral snerf")["systems"]) == [
        *("gmm", "poly_mfcc", "poly_plp", "snerf", "sv_mfcc", "sv_plp")
    ]


@pytest.mark.parametrize(
    ("text", "systems", "message"),
    [
        ("", "gnm", "no system is named 'gnm'"),
        ("", "encoder", 'needs extras = ["neural"]'),
        ("devise = 'cuda'", "", "no setting 'devise'"),
        ("device = 'gpu'", "", "device must be one of"),
        ("device = cuda", "", "Settings are TOML"),
        ("stream.mfcc_statistics.gausians = 8", "", "no setting 'gausians'"),
        ("stream.mfcc_statistics.gaussians = '8'", "", "gaussians must be of type int"),
        ("stream.mfcc.audio = 'vad'", "", "made from each other"),
        ("stream.embedding.archive = 'gone.ark'", "", "gone.ark"),
        ("stream.vad.extractor = 'os.system'", "", "is no Extractor"),
        ("system.gmm.norm = 'q'", "", "norm 'q'"),
        ("system.gmm.nrom = 'z'", "", "no setting 'nrom'"),
        ("augment.copys = 1", "", "no setting 'copys'"),
        ("include = 'own.conf'", "", "includes itself"),
    ],
)
def test_a_faulty_conf_is_refused_before_any_work(configure, text, systems, message):
    assert message in configure(text, systems)
    assert not Path("settings.json").exists()
