"""Tables in the layouts that well-known corpora ship."""

import pytest

from voxcue.cli import main
from voxcue.corpus.intake import read_data
from voxcue.errors import VoxcueError


@pytest.fixture
def corpus(tmp_path):
    def make(table, text, *files):
        for name in (table, *files):
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text if name == table else name)
        return tmp_path / table

    return make


def read(table, root, **options):
    found = read_data(table, **options)
    return [(r.id, r.source.removeprefix(f"{root}/"), r.speaker) for r in found]


def test_common_voice(corpus, tmp_path):
    text = (
        "client_id\tpath\tsentence\tgender\tlocale\tsegment\n"
        'c1\tcv_1.mp3\t"So, it goes\tmale_masculine\tfi\t\nc2\tcv_2.mp3\tYes\t\tfi\t\n'
    )
    table = corpus("validated.tsv", text, "clips/cv_1.mp3", "clips/cv_1.wav", "clips/cv_2.wav")
    assert read(table, tmp_path) == [
        ("cv_1", "clips/cv_1.mp3", "c1"),
        ("cv_2", "clips/cv_2.wav", "c2"),
    ]
    labels = read_data(table)[0].labels
    assert (labels["gender"], labels["language"], "text" in labels) == ("m", "fi", False)


@pytest.mark.parametrize(
    ("first", "second", "notes"),
    [
        ('"a\tb"', '"c\nd"', ["a b", "c d"]),  # as a spreadsheet saves them
        ('"Well, I', 'said so"', ['"Well, I', 'said so"']),  # as Common Voice has them
    ],
)
def test_quotation_marks_between_tabs(corpus, first, second, notes):
    text = f"path\tnote\tage\tspare\na.wav\t{first}\t20\t\nb.wav\t{second}\t30\t\n"
    found = [r.labels for r in read_data(corpus("t.tsv", text, "a.wav", "b.wav"))]
    assert found == [{"note": notes[0], "age": "20"}, {"note": notes[1], "age": "30"}]


def test_genders_in_a_code_are_not_dropped_in_silence(corpus, caplog):
    caplog.set_level("INFO")
    table = corpus("t.csv", "path,gender\na.wav,0\nb.wav,1\n", "a.wav", "b.wav")
    assert [r.labels for r in read_data(table, columns="kind=gender")] == [
        {"kind": k} for k in "01"
    ]
    assert "genders other than female and male (0, 1) count as unknown" in caplog.text


def test_the_speech_accent_archive_lists_files_that_it_lacks(corpus, tmp_path, caplog):
    text = (
        "age,birthplace,filename,native_language,sex,speakerid,file_missing?,,,\n"
        '24,"koussi, senegal",balanta,balanta,male,788,TRUE,,,\n'
        '27,"virginia, south africa",afrikaans1,afrikaans,female,1,FALSE,,,\n'
    )
    files = [f"recordings/recordings/afrikaans{n}.mp3" for n in (1, 11)]
    assert read(corpus("all.csv", text, *files), tmp_path) == [("afrikaans1", files[0], "1")]
    assert "1 of 2 rows are left out, as their audio is not there (balanta)" in caplog.text


def test_voxceleb_has_a_row_per_speaker(corpus, tmp_path):
    text = "VoxCeleb1 ID\tVGGFace1 ID\tGender\tNationality\tSet\nid10001\tA_B\tm\tIreland\tdev\n"
    files = [f"wav/id10001/{video}/00001.wav" for video in "vw"]
    table = corpus("vox1_meta.csv", text, *files, "wav/id10002/v/00001.wav")
    assert read(table, tmp_path) == [
        ("id10001-v-00001", files[0], "id10001"),
        ("id10001-w-00001", files[1], "id10001"),
    ]
    labels = read_data(table)[1].labels
    assert (labels["nationality"], labels["session"]) == ("Ireland", "id10001-w")


def test_esc50_keeps_its_table_in_a_folder_beside_the_audio(corpus, tmp_path):
    text = "filename,fold,category,src_file\n1-100032-A-0.wav,1,dog,100032\n"
    table = corpus("meta/esc50.csv", text, "audio/1-100032-A-0.wav")
    assert read(table, tmp_path) == [("1-100032-A-0", "audio/1-100032-A-0.wav", "1-100032-A-0")]


def test_columns_and_the_audio_folder_can_be_named(corpus, tmp_path, capsys):
    text = 'Survey, 2024\nTake No.;"Who; or what";Clip\n7;Jo;mon\\a.1\n'
    table = corpus("t.csv", text, "raw/mon/a.1.wav", "clean/mon/a.1.wav")
    columns = "path=clip id=Take No., speaker=who or what"
    with pytest.raises(VoxcueError, match=r"t.csv:3: .* could be .*clean/mon.* or .*raw/.*--audio"):
        read_data(table, columns=columns)
    found = read(table, tmp_path, columns=columns, audio=str(tmp_path / "raw"))
    assert found == [("7", "raw/mon/a.1.wav", "Jo")]
    options = ["--no-audio", "--audio", str(tmp_path / "raw"), "--columns"]
    assert main(["check", str(table), *options, columns]) == 0
    assert main(["check", str(table), *options, "path=clip, speaker=whoo"]) == 1
    assert "no column 'whoo'; choose from clip, take_no, who_or_what" in capsys.readouterr().err


def test_ids_are_made_from_paths_and_starts(corpus, tmp_path):
    text = "source,start\nx/a.wav,0\nx/a.wav,2.5\ny/a.wav,0\n"
    table = corpus("t.csv", text, "x/a.wav", "y/a.wav")
    assert [r.id for r in read_data(table)] == ["x-a-0", "x-a-2.5", "y-a-0"]


def test_paths_that_hold_as_written_are_never_looked_for_elsewhere(corpus, tmp_path):
    table = corpus("t.csv", "path\na.wav\nb.wav\n", "a.wav", "old/b.wav")
    assert [source for _, source, _ in read(table, tmp_path)] == ["a.wav", "b.wav"]


def test_subfolders_can_be_classes(corpus, tmp_path):
    corpus("notes.txt", "", "angry/a.wav", "calm/b.wav")
    found = read_data(tmp_path, columns="emotion=speaker, speaker=")
    assert [r.labels for r in found] == [{"emotion": "angry"}, {"emotion": "calm"}]
