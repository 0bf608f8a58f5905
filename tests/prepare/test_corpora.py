"""Each preparation, on a small made-up tree in its corpus's layout."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile

from voxcue.audio.loading import load_audio
from voxcue.audio.recording import Recording
from voxcue.cli import main
from voxcue.corpus.intake import read_data
from voxcue.corpus.trials import read_enrolments
from voxcue.errors import VoxcueError
from voxcue.prepare import benchmark, folder, librispeech, splits, sre08, voxceleb
from voxcue.prepare.layout import write_corpus

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def corpus(tmp_path):
    return tmp_path / "my corpus; $é"


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def sound(path, **options):
    put(path, "")
    soundfile.write(
        path,
        np.tile([[0.25, -0.5], [-0.25, 0.5]], (400, 1))[:, : 2 if options else 1],
        8000,
        **options,
    )


def speakers_in(root, count=8):
    for speaker in range(count):
        for name in ("mon/1", "mon/2", "tue/1"):
            sound(root / f"s{speaker}/{name}.wav")


def prepared(name):
    return {recording.id: recording for recording in read_data(Path("data", name))}


def lines(name):
    return Path("data", name).read_text().splitlines()


def benchmark_tree(corpus, eval_speaker="e"):
    rows = ["t1 a t train  ", "d1 a d dev  ", "d2 a c dev 1 3", f"e1 a {eval_speaker} eval  "]
    tables = {
        "verification/recordings": ["id path speaker split start end", *rows],
        "verification/segments": ["id recording start end text", "t1-0 t1 0.5 2 HI"],
        "verification/reference/dev": [
            "id recording start end text",
            "b d1 9 10 TWO",
            "a d1 10 11 X",
        ],
        "languages/recordings": ["id path language role", "j a ja target", "f a fi recognizer"],
    }
    for name, table in tables.items():
        put(corpus / f"{name}.tsv", "\n".join(table).replace(" ", "\t"))
    put(corpus / "verification/trials/dev-core.trials", "m d1 target\nm d2 nontarget\n")
    put(corpus / "verification/trials/dev-core.enroll", "m d1\n")


def test_benchmark(corpus):
    benchmark_tree(corpus)
    subprocess.run([ROOT / "local/prepare_benchmark.sh", corpus], check=True, capture_output=True)
    segment = prepared("asr_train")["t1-0"]
    assert (segment.start, segment.end, segment.speaker, segment.labels["text"]) == (
        0.5,
        2,
        "t",
        "HI",
    )
    assert (list(prepared("languages")), list(prepared("recognizer_fi"))) == (["j"], ["f"])
    assert lines("reference/dev.txt") == ["d1 TWO X"]
    assert lines("trials/dev-core.enroll") == ["m d1"]


def test_a_rerun_changes_nothing_and_an_earlier_corpus_goes(corpus):
    def state():
        return {p: p.stat().st_ino for p in Path("data").rglob("[!.]*") if p.is_file()}

    benchmark_tree(corpus)
    write_corpus(benchmark.prepare(corpus), Path("data"))
    put(Path("data/scores/dev-core/mine.scores"), "")
    before = state()
    write_corpus(benchmark.prepare(corpus), Path("data"))
    assert state() == before
    shutil.rmtree(corpus / "verification")
    write_corpus(benchmark.prepare(corpus), Path("data"))
    assert {p.parts[1] for p in state()} == {"languages", "recognizer_fi", "scores"}


def test_faults_are_refused_before_anything_is_written(corpus, capsys):
    command = ["step", "prepare-corpus", "benchmark", str(corpus), "data"]
    benchmark_tree(corpus, eval_speaker="t")
    assert main(command) == 1
    assert "1 speakers are in both train and eval (t)" in capsys.readouterr().err
    benchmark_tree(corpus)
    put(corpus / "verification/trials/eval-core.trials", "e1 d1\n")
    assert main(command) == 1
    assert "eval-core.trials has 1 ids that are not in the data (d1)" in capsys.readouterr().err
    assert not Path("data").exists()


def test_a_folder_is_split_by_speaker(corpus):
    speakers_in(corpus, 10)
    write_corpus(folder.prepare(corpus), Path("data"))
    assert [len(prepared(name)) for name in ("train", "dev", "eval")] == [18, 6, 6]
    recordings = prepared("eval")
    trials = [line.split() for line in lines("trials/eval-core.trials")]
    assert sorted(label for *_, label in trials) == ["nontarget"] * 9 + ["target"] * 4
    for one, other, label in trials:
        assert recordings[one].seconds == 0.1
        assert (recordings[one].speaker == recordings[other].speaker) == (label == "target")
        assert recordings[one].labels["session"] != recordings[other].labels["session"]


def test_too_few_speakers_are_refused(corpus):
    speakers_in(corpus, 5)
    with pytest.raises(VoxcueError, match=r"5 speakers.*too few"):
        folder.prepare(corpus)


def test_made_trials_keep_to_a_gender_and_a_size():
    recordings = [
        Recording(f"{g}{s}-{n}", f"{g}{s}-{n}", labels={"speaker": f"{g}{s}", "gender": g})
        for g in "fm"
        for s in range(3)
        for n in range(30)
    ]
    trials = splits.make_trials(recordings, "dev", most_nontargets=500)
    names = [trials.name(n) for n in range(len(trials))]
    assert trials.is_target.sum() == 6 * 20 * 19 / 2
    assert 200 < (~trials.is_target).sum() <= 500
    assert all(one[0] == other[0] for one, other in map(str.split, names))
    again = splits.make_trials(recordings[::-1], "dev", most_nontargets=500)
    assert names == [again.name(n) for n in range(len(again))]


def test_librispeech(corpus):
    subsets = {"train-clean-100": (19, 26), "dev-clean": (84, 174), "test-clean": (61, 121)}
    listed = [f"{s:<5}| F | {name} | 8.0 | |CB|Name" for name, own in subsets.items() for s in own]
    put(corpus / "LibriSpeech/SPEAKERS.TXT", "\n".join([";ID |SEX| SUBSET", *listed]))
    for subset, speakers in subsets.items():
        for speaker in speakers:
            for chapter in (1, 2):
                stem = corpus / f"LibriSpeech/{subset}/{speaker}/{chapter}/{speaker}-{chapter}"
                sound(Path(f"{stem}-0000.flac"))
                put(Path(f"{stem}.trans.txt"), f"{stem.name}-0000 SOME WORDS\n")
    write_corpus(librispeech.prepare(corpus), Path("data"))
    labels = prepared("asr_train")["19-2-0000"].labels
    assert (labels["gender"], labels["session"], labels["text"]) == ("f", "19-2", "SOME WORDS")
    assert "121-1-0000 SOME WORDS" in lines("reference/eval.txt")
    assert len(lines("trials/dev-core.trials")) == 6


def test_voxceleb(corpus):
    for speaker in ("id00012", "id00015", "id10001", "id10002", "id10270", "id10271"):
        for video in ("5r0dWxy-17C", "x6uYqmx31kE"):
            sound(corpus / f"vox{speaker[2]}/dev/wav/{speaker}/{video}/00001.wav")
    put(corpus / "vox1_meta.csv", "VoxCeleb1 ID\tVGGFace1 ID\tGender\tSet\nid10270\tA_B\tf\ttest\n")
    put(
        corpus / "vox2_meta.csv", "VoxCeleb2 ID ,VGGFace2 ID ,Gender ,Set \nid00012 ,n12 ,m ,dev \n"
    )
    put(
        corpus / "veri_test2.txt",
        "1 id10270/x6uYqmx31kE/00001.wav id10270/5r0dWxy-17C/00001.wav\n"
        "0 id10270/x6uYqmx31kE/00001.wav id10271/5r0dWxy-17C/00001.wav\n",
    )
    write_corpus(voxceleb.prepare(corpus, {"core": "veri_test2.txt"}), Path("data"))
    first = "id10270-x6uYqmx31kE-00001 id10270-5r0dWxy-17C-00001 target"
    assert lines("trials/eval-core.trials")[0] == first
    others = prepared("train") | prepared("dev")
    assert {r.speaker for r in others.values()} == {"id00012", "id00015", "id10001", "id10002"}
    assert others["id00012-5r0dWxy-17C-00001"].labels["gender"] == "m"
    assert prepared("eval")["id10270-5r0dWxy-17C-00001"].labels["gender"] == "f"


def test_sre08(corpus):
    speakers_in(corpus / "train", 4)
    for name in ("train/data/short2/tfem", "train/data/short2/tman", "train/data/8conv/tmore"):
        sound(corpus / f"LDC2011S05/data/{name}.sph", format="NIST", subtype="ULAW")
    sound(corpus / "LDC2011S08/data/test/data/short3/fcall.sph", format="NIST", subtype="ULAW")
    listings = {
        "female/short2": "10001 tfem.sph:B",
        "male/short2": "10002 tman.sph:A",
        "female/8conv": "80001 tfem.sph:B,tmore.sph:A",
        "male/8conv": "",
    }
    for name, text in listings.items():
        put(corpus / f"LDC2011S05/data/train/{name}.trn", text)
    keys = {
        "model-keys/NIST_SRE08_short2.model": ["10001,f,tfem:b,110", "10002,m,tman:a,220"],
        "trial-keys/NIST_SRE08_short2-short3.trial": [
            "10001,fcall,b,target,N,N,N,N,N,Y,Y,N",
            "10001,fcall,a,nontarget,N,N,N,N,N,Y,N,N",
            "10002,fcall,a,nontarget,N,N,N,N,N,N,N,N",
        ],
        "trial-keys/NIST_SRE08_8conv-short3.trial": [
            "80001,fcall,b,target",
            "80001,fcall,a,nontarget",
        ],
    }
    for name, rows in keys.items():
        put(corpus / sre08.KEYS / f"{name}.key", "\n".join(["header", *rows]))
    headers = (
        "file,language,speech,channel\ntfem.sph,USE,phonecall,phn\ntman.sph,HIN.INE,phonecall,phn"
    )
    put(corpus / "LDC2011S05/docs/NIST_SRE08_header_info.all.train.csv", headers)
    segment = "fcall,short3,phn,phonecall,RUS,110:phn:a,main,RUS"
    put(corpus / sre08.KEYS / "segment-keys/test/NIST_SRE08_short3.test.segment.key", segment)

    write_corpus(sre08.prepare(corpus), Path("data"))
    lists = {path.stem for path in Path("data/trials").iterdir()}
    assert lists == {"dev-core", "eval-core", "eval-core-c6", "eval-8conv"}
    assert lines("trials/eval-core-c6.trials") == [
        "10001 fcall_B target",
        "10001 fcall_A nontarget",
    ]
    assert read_enrolments(Path("data/trials/eval-8conv.enroll")) == {
        "80001": ["tfem_B", "tmore_A"]
    }
    sides = prepared("eval")
    assert {key for key in sides if sides[key].speaker == "110"} == {"tfem_B", "tmore_A", "fcall_B"}
    assert sides["tman_A"].labels["gender"] == "m"
    languages = [sides[key].labels.get("language") for key in sorted(sides)]
    assert languages == ["RUS", "RUS", "en", "HIN.INE", None]
    assert load_audio(sides["fcall_B"], 8000)[0] == pytest.approx(-0.5, abs=0.02)


def test_another_spelling_of_the_corpus_path_changes_nothing(corpus):
    sound(corpus / "nativeness/a.wav")
    put(corpus / "nativeness/recordings.tsv", "id\tpath\tspeaker\na\ta.wav\ts\n")
    put(Path("settings.json"), '{"corpus": {}}')
    tables = []
    for spelling in (corpus, corpus / "nativeness/.."):
        assert main(["step", "prepare-corpus", "benchmark", str(spelling), "data"]) == 0
        tables.append(Path("data/nativeness/recordings.tsv").read_text())
    assert tables[0] == tables[1]
