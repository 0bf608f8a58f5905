from collections import Counter

from voxcue.audio.recording import Recording
from voxcue.corpus.augment import augmented, varied

KINDS = ["tel", "far"]


def side(key, seconds=60.0, **labels):
    return Recording(key, f"/{key}.wav", seconds=seconds, labels={"speaker": key[0], **labels})


def test_copies_of_clean_sides_keep_speaker_and_session():
    sides = [side("a1", session="x"), side("a2", channel="tel"), side("b1", channel="clean")]
    copies = augmented(sides, KINDS, 2, seed=0)
    made = sorted((copy.original, copy.speaker, copy.labels["channel"]) for copy in copies)
    assert made == [(key, key[0], kind) for key in ("a1", "b1") for kind in ("far", "tel")]
    assert all(copy.effect.startswith(copy.labels["channel"] + ":") for copy in copies)
    assert len({copy.id for copy in copies + sides}) == 7
    assert len({copy.effect for copy in copies}) == 4
    assert copies[0].labels["session"] == "x"


def test_varied_copies_are_cut_inside_their_recording_and_keep_a_real_channel():
    sides = [side(f"a{n}", seconds=8, text="HELLO") for n in range(40)]
    sides += [side("b1", seconds=2, text="HI"), side("c1", channel="far")]
    *cuts, short, far = varied(sides, ["clean", "tel"], 1, [3, 6, 20])
    assert {(c.labels["channel"], bool(c.effect), c.seconds) for c in cuts} == {
        (kind, kind == "tel", seconds) for kind in ("clean", "tel") for seconds in (3, 6)
    }
    assert all(0 <= cut.start < cut.end <= 8 and "text" not in cut.labels for cut in cuts)
    assert (short.end, short.labels["text"]) == (None, "HI")
    assert (far.labels["channel"], far.effect) == ("far", "")


def test_a_copy_depends_on_its_recording_and_the_seed_alone():
    alone = augmented([side("a1")], KINDS, 1, seed=0)
    assert alone[0] in augmented([side("a0"), side("b1"), side("a1")], KINDS, 1, seed=0)
    assert alone != augmented([side("a1")], KINDS, 1, seed=1)


def test_the_cap_per_speaker_covers_every_speaker_and_kind():
    sides = [side(f"a{number}") for number in range(9)] + [side("b1")]
    copies = augmented(sides, KINDS, 2, seed=0, max_per_speaker=4)
    counts = Counter((copy.speaker, copy.labels["channel"]) for copy in copies)
    assert counts == {("a", "tel"): 2, ("a", "far"): 2, ("b", "tel"): 1, ("b", "far"): 1}


def test_only_long_sides_are_cut_and_lose_their_text():
    sides = [side("a1", text="HELLO"), side("b1", 5.0, text="HELLO")]
    long, short = augmented(sides, KINDS, 1, seed=0, max_seconds=20)
    assert (long.end, long.seconds, long.labels.get("text")) == (20, 20, None)
    assert (short.end, short.seconds, short.labels["text"]) == (None, 5, "HELLO")
