"""The files that the manual's examples name, from synthetic speech and made-up scores."""

import shutil
from itertools import combinations

import kaldi_mock_ups
import numpy as np
import soundfile

from voxcue.kaldi.archives import write_table
from voxcue.root import recipe_root
from voxcue.text import espeak

PEOPLE, TAKES = range(3, 15), range(3)
SMALL = """include = "{root}/conf/folder.conf"
synthetic = true
systems = ["gmm"]
augment.copies = 0
combiner.shrinkage = [1]
derived.varied.most = 4
stream.mfcc_statistics = {{gaussians = 4, passes = 0}}
system.gmm.verify.eigenchannels = [2]
task.any_label = {{systems = ["long_term"], folds = 3}}
"""


def write_examples(folder):
    """`conf/folder.conf` stands before the recipe's own, and makes the runs small."""
    (folder / "conf").mkdir()
    (folder / "conf/folder.conf").write_text(SMALL.format(root=recipe_root()))
    (folder / "run.sh").write_text(f'#!/bin/sh\nexec "{recipe_root()}/run.sh" --nj 1 "$@"\n')
    (folder / "run.sh").chmod(0o755)
    (setup := folder / "kaldi/egs/sre16/v2").mkdir(parents=True)
    kaldi_mock_ups.sre16(setup)
    _write_audio(folder)
    _write_vectors(folder / "lab")
    _write_scores(folder)


def _write_audio(folder):
    places = {"a.wav": (0, 0), "b.wav": (0, 1), "c.wav": (1, 1)}
    places |= {"known/abe/abe1.wav": (0, 0), "known/bob/bob1.wav": (1, 0)}
    places |= {f"new/{person + 1}.wav": (person, 2) for person in range(3)}
    places |= {f"speakers/{p}/{t}/{p}-{t}.wav": (p, t) for p in PEOPLE for t in TAKES}
    places |= {f"clips/{p}-{t}.wav": (p, t) for p in PEOPLE for t in TAKES}
    for name, (person, take) in places.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        samples = np.pad(kaldi_mock_ups.said_by(person)[take], 4000)
        soundfile.write(folder / name, samples / np.abs(samples).max() / 2, espeak.RATE)
    shutil.copytree(folder / "speakers", folder / "calls")
    (folder / "pairs.txt").write_text("1 2\n1 3\n")
    ages = {"f": "child", "m": "adult"}  # so that the voice tells it
    rows = (f"{p}-{t},{p},{ages[kaldi_mock_ups.gender_of(p)]}\n" for p in PEOPLE for t in TAKES)
    (folder / "people.csv").write_text("file,who,age\n" + "".join(rows))


def _write_vectors(lab):
    random = np.random.default_rng(0)
    voices = random.normal(size=(30, 20))
    speakers = {f"{p}-{t}": p for p in range(len(voices)) for t in TAKES}
    lab.mkdir()
    write_table(lab / "utt2spk", {key: str(p) for key, p in speakers.items()})
    write_table(
        lab / "vectors.ark", {k: random.normal(voices[p], 0.7) for k, p in speakers.items()}
    )


def _write_scores(folder):
    random = np.random.default_rng(0)
    ids = [(p, f"{p}-{t}") for p in PEOPLE for t in TAKES]
    trials = {f"{a} {b}": p == q for (p, a), (q, b) in combinations(ids, 2)}
    for split in ("dev", "eval"):
        lines = (f"{name} {'' if same else 'non'}target\n" for name, same in trials.items())
        (folder / f"{split}.key").write_text("".join(lines))
        for system in ("gmm", "cosine"):
            lines = (f"{name} {random.normal(3 * same)}\n" for name, same in trials.items())
            (folder / f"{system}.{split}").write_text("".join(lines))
