from collections import Counter

from voxcue.audio.recording import Recording
from voxcue.corpus.augment import augmented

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
