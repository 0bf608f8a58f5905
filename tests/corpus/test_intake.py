import csv
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from voxcue.audio.loading import load_audio
from voxcue.audio.recording import Recording
from voxcue.corpus.intake import inspect_data, read_data, write_data
from voxcue.errors import VoxcueError

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=40)


def directory(folder, **files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name.replace("_scp", ".scp")).write_bytes(text.encode())
    return folder


def table(folder, text):
    (folder / "table.csv").write_bytes(text.encode())
    return folder / "table.csv"


def test_an_untidy_directory_reads_as_a_clean_one_and_is_not_changed(tmp_path):
    clean = directory(
        tmp_path / "clean", wav_scp="13_1 /a b.wav\n1_2 /c.wav\n", utt2spk="13_1 13\n1_2 1\n"
    )
    untidy = directory(
        tmp_path / "untidy",
        wav_scp="\ufeff1_2\t/c.wav \r\n\r\n13_1   /a b.wav",
        utt2spk="1_2 1\r\n13_1\t13\r\n",
    )
    before = {path: path.read_bytes() for path in untidy.iterdir()}
    assert read_data(untidy) == read_data(clean)
    assert [(r.id, r.speaker, r.source) for r in read_data(clean)] == [
        ("13_1", "13", "/a b.wav"),
        ("1_2", "1", "/c.wav"),
    ]
    assert before == {path: path.read_bytes() for path in untidy.iterdir()}


def test_segments_sides_and_labels(tmp_path):
    folder = directory(
        tmp_path,
        wav_scp="call sox 'a|b.sph' -t wav - | cat |\n",
        segments="u1 call 0.5 -1\nu2 call 1 2 0\n",
        reco2file_and_channel="call call B\n",
        utt2spk="u1 s\nu2 s\n",
        spk2gender="s M\n",
        utt2lang="u1 fi\n",
        utt2dur="u2 1.0\n",
        text="u1 HELLO  THERE\n",
    )
    labels = {"speaker": "s", "gender": "m", "session": "call"}
    command = "sox 'a|b.sph' -t wav - | cat"
    assert read_data(folder) == [
        Recording(
            "u1", command, True, 1, 0.5, labels=labels | {"language": "fi", "text": "HELLO THERE"}
        ),
        Recording("u2", command, True, 0, 1.0, 2.0, seconds=1.0, labels=labels),
    ]


def test_relative_paths_are_found_from_the_recipe(tmp_path):
    directory(tmp_path / "audio", a="")
    folder = directory(tmp_path / "data/test", wav_scp="u audio/a\n")
    assert read_data(folder)[0].source == str(tmp_path / "audio/a")


def test_every_problem_of_a_directory_is_named(tmp_path):
    folder = directory(
        tmp_path,
        wav_scp="r /a.wav\nr /b.wav\n",
        segments="u1 r 0 1\nu2 gone 0 1\nu3 r 2 1\nu4 r zero 1\nu5 r\n",
        utt2spk="u2 s\nu3 s\nu4 s\nu5 s\nu6 s\n",
    )
    problems = "\n".join(inspect_data(folder)[1])
    for named in (
        "wav.scp:2: r is",
        "u1 has no speaker",
        "gone has no",
        "u3 runs",
        "'zero'",
        "u5",
        "u6",
    ):
        assert named in problems
    with pytest.raises(VoxcueError, match="and 2 more"):
        read_data(folder)


@pytest.mark.parametrize(
    "text",
    [
        "id,path,speaker,gender,end\nu,a.wav,Jo_Ann,m,1.5\n",
        "\ufeffID;Path;SPEAKER;Gender;End\r\nu;a.wav;Jo Ann;male;1,5\r\n;;;;\r\n",
        'Recordings of 2024,,,,\n\n"id","path","Speaker","Sex","end"\n"u","a.wav","Jo Ann",M,"1,5"',
        "id, path, speaker, gender, end,\nu, a.wav, Jo Ann, Male, 1.5,\n",
        'end\tid\tpath\tspeaker\tgender\tnote\n1.5\tu\t"a.wav"\tJo_Ann\tm\n',
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, text):
    labels = {"speaker": "Jo_Ann", "gender": "m"} | ({"sex": "M"} if "Sex" in text else {})
    expected = Recording("u", str(tmp_path / "a.wav"), end=1.5, labels=labels)
    assert read_data(table(tmp_path, text)) == [expected]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,what\nu,a\n", "which of the columns name, what names the audio"),
        ("file,wav\na.wav,b.wav\n", "the column file or wav could be the path"),
        ("name,file\nu,a.wav\n", "nowhere below .* give its folder with --audio"),
        ("id,path,end\nu,a.wav,1,5\n", ":2: 4 cells under 3"),
        ("id;path;end\nu;a.wav;1.234,5\n", ":2: end is '1.234,5'"),
        ("id,path,Speaker,SPEAKER\nu,a.wav,s,t\n", "two columns mean 'speaker'"),
        ("id,path\nu,a.wav\nu,b.wav\n", ":3: the id u is also on line 2"),
        ("id,path\nu 1,a.wav\n", ":2: the id 'u 1'"),
        ("id,path,track\nu,a.wav,0\n", ":2: u has the track '0'"),
        ('id,path\nu,"a.wav\nv,b.wav\n', "quotation mark"),
        ("id,path\n", "no recordings"),
    ],
)
def test_ambiguous_tables_are_refused(tmp_path, text, message):
    with pytest.raises(VoxcueError, match=message):
        read_data(table(tmp_path, text))


def test_other_encodings_are_named(tmp_path):
    (tmp_path / "t.csv").write_text("id,path\né,a.wav\n", encoding="utf-16")
    with pytest.raises(VoxcueError, match="save it as UTF-8"):
        read_data(tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("values", "tracks", "labels"),
    [("AB", [0, 1], [None] * 2), ("21", [1, 0], [None] * 2), ("xy", [None] * 2, ["x", "y"])],
)
def test_a_channel_column_of_sides_chooses_tracks(tmp_path, values, tracks, labels):
    found = read_data(table(tmp_path, "id,path,channel\nu,a,{}\nv,a,{}\n".format(*values)))
    assert [r.track for r in found] == tracks
    assert [r.labels.get("channel") for r in found] == labels


def test_a_path_in_a_table_never_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    recordings = read_data(table(tmp_path, "id,path,wav_command\nu,x; touch ran |,touch ran\n"))
    write_data(tmp_path / "data", recordings)
    for recording in (*recordings, *read_data(tmp_path / "data")):
        with pytest.raises(VoxcueError, match="No such file"):
            load_audio(recording, 8000)
    entry = (tmp_path / "data/wav.scp").read_text().removeprefix("u ").removesuffix("|\n")
    assert subprocess.run(entry, shell=True, capture_output=True).returncode != 0
    assert not (tmp_path / "ran").exists()

    write_data(tmp_path / "data", [Recording("u", "touch ran", is_command=True)])
    (tmp_path / "data/wav.scp").unlink()
    with pytest.raises(VoxcueError, match="u has no path"):
        read_data(tmp_path / "data")


def test_folders_of_audio(tmp_path):
    for name in ("Jo Ann/mon/a.WAV", "bo/b.flac", "bo/._b.flac", "bo/notes.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "bo/loop").symlink_to(tmp_path)
    assert [(r.id, r.labels) for r in read_data(tmp_path)] == [
        ("a", {"speaker": "Jo_Ann", "session": "Jo_Ann-mon"}),
        ("b", {"speaker": "bo"}),
    ]
    (tmp_path / "bo/a.wav").touch()
    assert [r.id for r in read_data(tmp_path)] == ["Jo_Ann-mon-a", "bo-a", "bo-b"]


words = st.text("ab<>é\"'$;,|1-", min_size=1, max_size=5)
phrases = st.lists(words, min_size=1, max_size=3).map(" ".join)
any_recordings = st.lists(
    st.builds(
        Recording,
        id=words,
        source=phrases.map("/{}".format),
        is_command=st.booleans(),
        track=st.sampled_from([None, 0, 1]),
        start=st.floats(0, 10),
        end=st.none() | st.floats(11, 20),
        effect=st.sampled_from(["", "tel:7"]),
        seconds=st.none() | st.floats(0, 20),
        labels=st.dictionaries(st.sampled_from(["text", "path", "a/b", "spk", "l1"]), phrases),
    ),
    min_size=1,
    max_size=4,
    unique_by=lambda recording: recording.id,
)


@SEEDED
@given(recordings=any_recordings)
def test_written_data_reads_back_in_full(tmp_path_factory, recordings):
    folder = tmp_path_factory.getbasetemp() / "round_trip"  # each example replaces the last
    write_data(folder, recordings)
    assert read_data(folder) == sorted(recordings, key=lambda recording: recording.id)
    for path in set(folder.glob("[!.]*")) - {folder / "recordings.tsv"}:
        keys = [line.split()[0] for line in path.read_bytes().splitlines()]
        assert keys == sorted(set(keys))


@SEEDED
@given(
    texts=st.dictionaries(words, phrases, min_size=1),
    delimiter=st.sampled_from("\t;,"),
    quoting=st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_any_csv_dialect_keeps_the_text(tmp_path_factory, texts, delimiter, quoting):
    path = tmp_path_factory.getbasetemp() / "dialect.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = [("id", "text", "path"), *((key, text, "/a.wav") for key, text in texts.items())]
        csv.writer(file, delimiter=delimiter, quoting=quoting).writerows(rows)
    assert {r.id: r.labels["text"] for r in read_data(path)} == texts


def test_rewriting_touches_only_what_changed(tmp_path):
    cut = Recording("u", "/a.wav", end=1.0, labels={"speaker": "s", "l1": "fi"})
    write_data(tmp_path, [cut])
    inodes = {path.name: path.stat().st_ino for path in tmp_path.iterdir()}
    write_data(tmp_path, [replace(cut, end=None, labels={"speaker": "s"})])
    assert (tmp_path / "utt2spk").stat().st_ino == inodes["utt2spk"]
    assert set(inodes) - {path.name for path in tmp_path.iterdir()} == {"segments", "utt2l1"}


def test_edits_to_kaldis_files_win_over_the_table(tmp_path):
    write_data(tmp_path, [Recording("u", "/a.wav")])
    (tmp_path / "wav.scp").write_text("u /b.wav\n")
    assert read_data(tmp_path)[0].source == "/b.wav"


@pytest.mark.skipif(not shutil.which("extract-segments"), reason="needs Kaldi")
def test_kaldi_reads_what_is_written(tmp_path):
    samples = np.random.default_rng(0).integers(-9999, 9999, (16000, 2), dtype=np.int16)
    soundfile.write(tmp_path / "it's a call.flac", samples, 8000)
    side = Recording("u", str(tmp_path / "it's a call.flac"), track=1, start=0.5)
    write_data(tmp_path, [side])
    extract = ["extract-segments", "scp:wav.scp", "segments", "ark,scp:cut.ark,cut.scp"]
    subprocess.run(extract, cwd=tmp_path, check=True, capture_output=True)
    (cut,) = read_data(directory(tmp_path / "cut", wav_scp=(tmp_path / "cut.scp").read_text()))
    assert np.array_equal(load_audio(cut, 8000) * 32768, samples[4000:, 1])
