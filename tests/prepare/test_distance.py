from collections import Counter

import pytest

from voxcue.audio.recording import Recording
from voxcue.engine.recipe_settings import DistanceDesign
from voxcue.errors import VoxcueError
from voxcue.prepare.distance import rearrange

DESIGN = DistanceDesign(3, (0, 4), (60, 10), 6, 60, 60, 10, 2, 4, 30, 1)
IDENTIFIED = ("distance", "long_enrolments")


def sides(speaker, *sessions, channel="clean"):
    return [
        Recording(
            f"{speaker}-{session}-{index}",
            seconds=seconds,
            labels={"speaker": speaker, "session": str(session), "channel": channel},
        )
        for session, lengths in enumerate(sessions)
        for index, seconds in enumerate(lengths)
    ]


@pytest.fixture
def sets():
    train = [*sides("c", [60], [14]), *sides("d", [60], [60]), *sides("e", [60], channel="far")]
    train += sides("long", [60, 60, 60, 25])
    corpus = {
        "dev": [*sides("a", [57], [40, 40]), *sides("once", [60, 60])],
        "eval": [*sides("b", [60], [50]), *sides("phoned", [60], [60], channel="tel")],
        "train": train,
        "asr_train": train,
    }
    return rearrange(corpus, DESIGN).sets


def test_the_longest_session_enrols_and_only_the_others_test(sets):
    uses = {(r.speaker, r.labels["session"], r.labels["use"]) for r in sets["distance"]}
    assert {use[:2] for use in uses if use[2] == "enrol"} == {("a", "1"), ("b", "0"), ("c", "0")}
    assert {use[:2] for use in uses if use[2] == "test"} == {("a", "0"), ("b", "1"), ("c", "1")}


def test_every_piece_is_heard_at_every_distance(sets):
    heard = Counter((r.labels["distance"], r.effect) for r in sets["distance"])
    pieces = len({r.labels["piece"] for r in sets["distance"]})
    assert heard == {("0", "distance:0"): pieces, ("4", "distance:4"): pieces}


def test_tests_have_their_length_or_are_a_side_nearly_as_long(sets):
    tests = [r for r in sets["distance"] if r.labels["use"] == "test" and r.effect == "distance:0"]
    assert Counter((r.speaker, r.labels["length"], r.end - r.start) for r in tests) == {
        ("a", "60", 57): 1,
        ("a", "10", 10): 5,
        ("b", "60", 50): 1,
        ("b", "10", 10): 5,
        ("c", "10", 10): 1,
    }


def test_no_speaker_enrols_more_than_the_others(sets):
    enrolled = [r for r in sets["distance"] if r.labels["use"] == "enrol"]
    assert Counter(r.speaker for r in enrolled) == {"a": 12, "b": 12, "c": 12}


def test_a_long_enrolment_is_counted_in_minutes_and_leaves_its_last_side_to_test(sets):
    pieces = Counter(
        (r.id.partition("-10s")[0], r.labels["use"], r.labels.get("minute"), r.effect)
        for r in sets["long_enrolments"]
    )
    assert pieces == {
        ("long-0-0", "enrol", "1", "distance:4"): 6,
        ("long-0-1", "enrol", "2", "distance:4"): 6,
        ("long-0-3", "own_session", None, "distance:4"): 2,
    }


def test_nothing_else_is_trained_on_the_identified_speakers(sets):
    trained = {r.speaker for name in sets if name not in IDENTIFIED for r in sets[name]}
    assert trained == {"d", "e"}


def test_a_corpus_without_second_sessions_is_refused():
    with pytest.raises(VoxcueError, match="two sessions"):
        rearrange({"dev": sides("a", [60]) + sides("b", [60])}, DESIGN)


def test_tests_from_the_enrolments_session_say_whose_speaker_has_another():
    dev = [*sides("back", [60, 60, 10], [10]), *sides("once", [60, 60, 10]), *sides("b", [9], [9])]
    pieces = rearrange({"dev": dev}, DESIGN).sets["long_enrolments"]
    assert {(r.speaker, r.labels["use"], r.labels.get("returns")) for r in pieces} == {
        ("back", "enrol", None),
        ("back", "own_session", "yes"),
        ("back", "test", None),
        ("once", "enrol", None),
        ("once", "own_session", "no"),
    }
