"""path.sh and set-up, in a small checkout whose dependencies are wheels made here."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).parents[2]


class Machine:
    """A home folder, a checkout, a Kaldi of the user's own, and no network."""

    def __init__(self, folder):
        self.home = folder / "my home"
        self.cache = self.home / ".cache/voxcue"
        self.checkout = self.clone("first checkout")
        program = self.home / "kaldi/src/featbin/compute-mfcc-feats"
        program.parent.mkdir(parents=True)
        program.touch(mode=0o755)
        for name, version in [("base", "1"), ("base", "2"), ("more", "1"), ("more_gpu", "1")]:
            make_wheel(self.home, name, version)
        self.environment = {
            "HOME": str(self.home),
            "PATH": f"{Path(sys.base_prefix) / 'bin'}:/usr/bin:/bin",
            "KALDI_ROOT": str(self.home / "kaldi"),
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": self.home.as_uri(),
        }

    def clone(self, name):
        checkout = self.home / name
        shutil.copytree(ROOT / "utils", checkout / "utils", ignore=shutil.ignore_patterns("__*"))
        for script in ("path.sh", "cmd.sh"):
            shutil.copy(ROOT / script, checkout)
        (checkout / "python/voxcue/engine").mkdir(parents=True)
        for module in ("errors.py", "engine/conf_files.py"):
            shutil.copy(ROOT / "python/voxcue" / module, checkout / "python/voxcue" / module)
        (checkout / "python/voxcue/audio").mkdir()
        (checkout / "python/voxcue/audio/silero_file.py").touch()
        (checkout / "python/voxcue/__init__.py").touch()
        (checkout / "python/voxcue/__main__.py").write_text(f"print({name!r})")
        require(checkout, "base==1")
        return checkout

    def start(self, script, checkout=None, **variables):
        return subprocess.Popen(
            ["bash", "-euc", script],
            cwd=checkout or self.checkout,
            env=self.environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, script, checkout=None, **variables):
        return self.start(script, checkout, **variables).communicate()[0].strip()


def require(checkout, requirement):
    (checkout / "pyproject.toml").write_text(
        f'[project]\ndependencies = ["{requirement}"]\noptional-dependencies.extra = ["more"]'
    )


def make_wheel(folder, name, version):
    info = f"{name}-{version}.dist-info"
    with ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", f"print('{name} {version}')")
        wheel.writestr(
            f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}"
        )
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr(f"{info}/RECORD", "")


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_the_life_of_a_cache(machine):
    """One test, since making an environment takes seconds."""
    files = set(machine.checkout.rglob("*"))
    use = "utils/setup.sh && . ./path.sh && cd / && voxcue && python -m base"

    # What a set-up that was broken off left is cleared, by only one of two that start at once.
    (machine.cache / "python").mkdir(parents=True)
    (machine.cache / "python/half").touch()
    said = [process.communicate()[0] for process in [machine.start(use), machine.start(use)]]
    assert all(text.endswith("first checkout\nbase 1\n") for text in said)
    assert "".join(said).count("Installing") == 1
    assert not (machine.cache / "python/half").exists()
    assert set(machine.checkout.rglob("*")) == files

    assert machine.run(use, machine.clone("second")) == "second\nbase 1"

    require(machine.checkout, "base==3")
    assert "pip failed" in machine.run(use)
    require(machine.checkout, "base==1")
    assert machine.run(use) == "first checkout\nbase 1"

    require(machine.checkout, "base==2")
    (machine.checkout / "a.conf").write_text('include = "b.conf"')
    (machine.checkout / "b.conf").write_text('extras = ["extra"]')
    said = machine.run(f"utils/setup.sh --conf a.conf && {use} && python -m more")
    assert said.count("Installing") == 1
    assert said.endswith("base 2\nmore 1")


def test_a_users_own_python_is_checked_and_left_alone(machine):
    said = machine.run("utils/setup.sh extra", VOXCUE_PYTHON=sys.executable)
    assert said.endswith("-m pip install base==1 more")
    assert not (machine.cache / "python").exists()


def test_a_packages_gpu_build_serves_for_it(machine):
    require(machine.checkout, "more")
    ZipFile(machine.home / "more_gpu-1-py3-none-any.whl").extractall(machine.home / "site")
    own = {"VOXCUE_PYTHON": sys.executable, "PYTHONPATH": str(machine.home / "site")}
    assert machine.run("utils/setup.sh", **own) == ""


def test_bad_requests_are_refused(machine):
    assert "no extra is named 'absent': choose from extra" in machine.run("utils/setup.sh absent")
    assert "not valid TOML" in machine.run("utils/setup.sh --conf path.sh")
    assert "':' in its name" in machine.run("utils/setup.sh", VOXCUE_CACHE="a:b")
    require(machine.checkout, "pytest")
    own = {"VOXCUE_PYTHON": sys.executable}
    assert machine.run("utils/setup.sh", **own) == ""
    assert "no compiled programs" in machine.run("utils/setup.sh", KALDI_ROOT="absent", **own)


def test_path_sh_puts_a_users_kaldi_first_and_can_be_sourced_twice(machine):
    said = machine.run('. ./path.sh; once=$PATH; . ./path.sh; [[ $PATH == "$once" ]]; echo "$PATH"')
    folders = said.split(":")
    assert folders.index(f"{machine.home}/kaldi/src/featbin") < folders.index("/usr/bin")
    assert folders[-1] == f"{machine.cache}/kaldi/bin"


def test_cmd_sh_keeps_an_exported_runner(machine):
    show = '. ./path.sh; echo "$train_cmd"'
    assert machine.run(show) == "run_local.sh"
    assert machine.run(show, train_cmd="queue.pl -q all") == "queue.pl -q all"
