"""The built-in pack's corpus, from a small made-up copy of the benchmark corpora."""

from pathlib import Path

import numpy as np
import soundfile

from voxcue.audio.loading import load_audio
from voxcue.prepare import builtin
from voxcue.prepare.layout import write_corpus


def write_set(folder, speakers, clips, seconds):
    folder.mkdir(parents=True)
    rows = ["id\tpath\tspeaker\tgender\tsplit\tseconds"]
    for speaker, split in speakers.items():
        for key in (f"{speaker}-{clip}" for clip in range(clips)):
            noise = np.random.default_rng(list(key.encode())).normal(0, 0.1, 8000 * seconds)
            soundfile.write(folder / f"{key}.wav", noise, 8000)
            rows.append(f"{key}\t{key}.wav\t{speaker}\tf\t{split}\t{seconds}")
    (folder / "recordings.tsv").write_text("\n".join(rows))


def test_it_trains_on_the_books_alone_and_calibrates_on_every_kind(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(builtin, "JOINED_SPEAKERS", 2)
    readers = {f"{split}{n}": split for split in ("train", "dev", "eval") for n in range(2)}
    write_set(tmp_path / "verification", readers, 3, 10)
    for name in ("proficiency", "field/home", "field/children"):
        write_set(tmp_path / name, {f"{Path(name).name}{n}": "" for n in range(4)}, 6, 1)
    corpus = builtin.prepare(tmp_path)
    write_corpus(corpus, Path("data"))

    assert {r.speaker for r in corpus.sets["train"]} == {"train0", "train1"}
    assert {r.speaker for r in corpus.sets["eval"]} == {"eval0", "eval1"}
    kinds = {name.split("-")[1] for name in corpus.lists if name.startswith("dev")}
    assert kinds == {"books", "home", "children", "learners", "learners_long"}
    assert all(0 < listed.trials.is_target.mean() < 1 for listed in corpus.lists.values())
    joined = next(r for r in corpus.sets["dev"] if "joined" in r.source)
    assert len(load_audio(joined, 8000)) == 2 * 8000

    sides = {r.id: r for r in corpus.sets["dev"]}
    books = corpus.lists["dev-books"].trials
    pairs = zip(books.enrol_ids[books.enrol], books.test_ids[books.test], strict=True)
    assert all(sides[one].source != sides[other].source for one, other in pairs)
