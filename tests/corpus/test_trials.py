import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voxcue.audio.recording import Recording
from voxcue.corpus import columns
from voxcue.corpus.trials import read_enrolments, read_key, read_trials, resolve_enrolments
from voxcue.errors import VoxcueError


def listing(folder, text):
    (folder / "list").write_bytes(text.encode())
    return folder / "list"


def rows(trials):
    return [(trials.name(n), bool(trials.is_target[n])) for n in range(len(trials))]


@pytest.mark.parametrize(
    "text",
    [
        "b 1 target\nNA <b> nontarget\n",
        "\ufeffb\t1\tTarget\r\n\r\n  NA  <b> NONTARGET ",
        "b 1 tgt\rNA <b> imp\r",
        "1 b 1\n0 NA <b>\n",
        "b 1 1\nNA <b> 0\n",
        "b 1 target Y N N\nNA <b> nontarget N N Y\n",
        "b 1 target\nNA <b> nontarget with a remark\n",
        "modelid\tsegmentid\tside\ttargettype\tgender\nb\t1\ta\ttarget\t\nNA\t<b>\ta\tnontarget\tf\n",
        "b,1,a,target,Y,N\nNA,<b>,a,nontarget,N,Y\n",
        "b 1 bonafide target\nNA <b> bonafide nontarget\n",
        'My key;;\n"Test ID";"Model ID";Label\n1; b;TRUE\n;;\n"<b>";NA;FALSE\n',
        ",enrol,test,target\n0,b,1,1\n1,NA,<b>,0\n",
        "# label utt1 utt2\n1 b 1\n0 NA <b>\n",
        "spk1 spk2 class\nb 1 target\nNA <b> nontarget\n",
        "utt1,utt2,label\nb,1,1\nNA,<b>,0\n",
    ],
)
def test_spellings_of_one_key(tmp_path, text):
    assert rows(read_trials(listing(tmp_path, text))) == [("b 1", True), ("NA <b>", False)]


def test_the_sides_of_a_call_are_two_tests(tmp_path):
    trials = read_trials(listing(tmp_path, "7,call,b,target,Y\n7,call,a,nontarget,N\n"))
    assert rows(trials) == [("7 call_B", True), ("7 call_A", False)]
    assert list(trials.conditions) == ["5"]


def test_spoofs_are_scored_but_not_measured(tmp_path, caplog):
    path = listing(tmp_path, "s a bonafide target\nt b A07 spoof\ns c bonafide nontarget\n")
    assert len(read_trials(path)) == 3
    assert rows(read_key(path)[0]) == [("s a", True), ("s c", False)]
    assert "1 spoofed trials are left out" in caplog.text


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("enrol test\n", 1),
        ("enrol test target\nenrol other nontarget\n", 2),
        ("utt1 utt2 target\nutt3 utt4 nontarget\n", 2),
        ("a b\nenrol test\nc d\n", 3),
        ("enrol test\na b\n", 1),
        ("modelid\tsegmentid\tside\nm\ts\ta\n", 1),
        ("m s a\nm s b\n", 2),
    ],
)
def test_no_trial_is_taken_for_a_header(tmp_path, text, count):
    assert len(read_trials(listing(tmp_path, text))) == count


def test_trials_need_no_labels(tmp_path):
    trials = read_trials(listing(tmp_path, "b x\na x\n"))
    assert (trials.is_target, trials.enrol_ids.tolist(), trials.enrol.tolist()) == (
        None,
        ["a", "b"],
        [1, 0],
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a b target\n\na c maybe\n", ":3: 'a c maybe' has an unknown label"),
        ("a b target\na c\n", ":2: 'a c' has no label"),
        ("a|b|target\n", ":1: 'a|b|target' is no trial"),
        ("a b targte Y\na c nontarget N\n", ":1: .* unknown label in column 3"),
        ("a b targte\nc d nontarget\n", ":1: .* unknown label"),
        ("1 a b\n0 a c\n2 a d\n", ":3: .* unknown label in column 1"),
        ("enrol,test,label\n\na,b,target\na,c,\n", ":4: 'a,c,' has no label"),
        ("1 5 0\n0 6 1\n", "column 1 or 3 could be the label"),
        ("a b target\nc d imp\na b nontarget\n", r"1 trials both target and nontarget \(a b\)"),
        ("enrol test label\n", "only a header"),
        ("\n \n", "is empty"),
        ("a b\n", "has no labels"),
        ("a b target\n", "has no nontarget trials"),
        ("a b nontarget\n", "has no target trials"),
    ],
)
def test_bad_keys_are_refused(tmp_path, text, message):
    with pytest.raises(VoxcueError, match=message):
        read_key(listing(tmp_path, text))


def test_other_encodings_and_huge_lists_are_refused(tmp_path):
    path = tmp_path / "list"
    for encoding in ("utf-16", "latin-1"):
        path.write_text("é b target\n", encoding=encoding)
        with pytest.raises(VoxcueError, match="save it as UTF-8"):
            read_trials(path)
    with path.open("wb") as file:
        file.truncate((columns.MOST_GIGABYTES << 30) + 1)
    with pytest.raises(VoxcueError, match="split it"):
        read_trials(path)


ids = st.text("ab\"'#,é/<\\", min_size=1, max_size=4).filter(lambda id: id[-1] != "," and id != "#")
gaps = st.sampled_from([" ", " ", "\t", "  ", " \t"])
ends = st.sampled_from(["\n", "\n", "\r\n", " \n", "\n\n", "\n ", " extra\n"])


@settings(derandomize=True, deadline=None, database=None, max_examples=100)
@given(
    lines=st.lists(
        st.tuples(ids, gaps, ids, st.booleans(), ends),
        min_size=1,
        max_size=8,
        unique_by=lambda line: (line[0], line[2]),
    ),
    block=st.integers(1, 60),
)
def test_any_spacing_in_any_blocks(tmp_path_factory, lines, block):
    text = "".join(f"{a}{gap}{b}{gap}{same}{end}" for a, gap, b, same, end in lines)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(columns, "BLOCK_BYTES", block)
        trials = read_trials(listing(tmp_path_factory.getbasetemp(), text))
    assert rows(trials) == [(f"{a} {b}", same) for a, _, b, same, _ in lines]


RECORDINGS = [Recording(key, labels={"speaker": key[0]}) for key in ("a1", "a2", "b1")]


def test_an_enrolled_id_is_a_model_or_a_recording_or_a_speaker(tmp_path):
    enrolments = read_enrolments(listing(tmp_path, "\ufeffb a1\r\n\r\nb\ta2 a1"))
    trials = read_trials(listing(tmp_path, "a b1\na2 b1\nb b1\n"))
    groups = resolve_enrolments(trials, RECORDINGS, enrolments)
    assert groups == [["a1", "a2"], ["a2"], ["a1", "a2"]]


def test_unknown_ids_are_counted_and_shown(tmp_path):
    trials = read_trials(listing(tmp_path, "m b1\nx b1\na1 y\na1 b\n"))
    with pytest.raises(VoxcueError, match=r"key has 4 ids .* \(b, w, x, \.\.\.\)"):
        resolve_enrolments(trials, RECORDINGS, {"m": ["a1", "w"]}, "key")
