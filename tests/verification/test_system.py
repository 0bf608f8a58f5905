from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from voxcue.arrays import load_arrays
from voxcue.audio.recording import Recording
from voxcue.combination.categories import DURATION, likeness, unfamiliarity
from voxcue.engine.settings import SideInformation
from voxcue.errors import VoxcueError
from voxcue.evaluation.metrics import eer
from voxcue.verification import plan as plans
from voxcue.verification import scorer as scorers
from voxcue.verification.backends.svm import Svm
from voxcue.verification.grid import Grid
from voxcue.verification.normalisation import Normalisation
from voxcue.verification.plan import Plan
from voxcue.verification.scorer import Scorer
from voxcue.verification.sides import Side, categorise
from voxcue.verification.system import ANY, System

SIZES = {"background": 1000, "impostors": 100, "cohort": 100}
SYSTEM = System("test", Svm(nap=2), Normalisation("zt"), {ANY: "vectors"}, SIZES)
random = np.random.default_rng(0)
VOICES, CHANNELS = random.normal(size=(50, 80)), 3 * random.normal(size=(2, 80))
VECTORS = {
    f"{speaker}-{take}": (voice + random.normal(size=2) @ CHANNELS + random.normal(size=80) / 2)
    for speaker, voice in enumerate(VOICES)
    for take in range(3)
}
BACKGROUND = [
    Recording(f"{speaker}-{take}", labels={"speaker": str(speaker), "gender": "fm"[speaker % 2]})
    for speaker in range(40)
    for take in range(3)
]
ENROL, TEST = np.divmod(np.arange(100), 10)
PLAN = Plan(
    [(f"{s}-0", f"{s}-1") for s in range(40, 50)], [f"{s}-2" for s in range(40, 50)], ENROL, TEST
)
GENDERS = ["f", "m"] * 5


def read(stream, vectors=VECTORS, size=7):
    keys = list(vectors)
    return [{k: vectors[k] for k in keys[i : i + size]} for i in range(0, len(keys), size)]


def score(folder, plan, genders, read, system=SYSTEM):
    sides = {
        key: Side(30, {"gender": gender})
        for group, gender in zip(plan.groups, genders, strict=False)
        for key in group
    }
    return Scorer(system, folder).scores(plan, sides, read)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("system")
    SYSTEM.train(BACKGROUND, read, folder)
    return folder


def test_it_tells_speakers_apart_across_channels(folder):
    assert eer(score(folder, PLAN, GENDERS, read), ENROL == TEST) < 2


def test_no_cohort_recording_is_one_of_the_svms_negatives(folder):
    impostors = load_arrays(folder / ANY / "model")["impostors"]
    cohort = load_arrays(folder / ANY / "cohort")["probes"][:, :-1]
    assert len(impostors) + len(cohort) == len(BACKGROUND)
    assert (cohort @ impostors.T).max() < 0.6


def test_scores_depend_on_neither_batches_nor_blocks(folder, monkeypatch):
    whole = score(folder, PLAN, GENDERS, read)
    monkeypatch.setattr(plans, "MODELS_AT_ONCE", 4)
    monkeypatch.setattr(plans, "TESTS_AT_ONCE", 3)
    monkeypatch.setattr(scorers, "NUMBERS_AT_ONCE", 200)
    for dense in (0, 40):
        monkeypatch.setattr(scorers, "DENSE", dense)
        scores = score(folder, PLAN, GENDERS, lambda stream: read(stream, size=1))
        np.testing.assert_allclose(scores, whole, atol=1e-4)


def test_the_representation_is_read_once_however_many_blocks_there_are(folder, monkeypatch):
    monkeypatch.setattr(plans, "MODELS_AT_ONCE", 2)
    reads = []
    score(folder, PLAN, GENDERS, lambda stream: reads.append(stream) or read(stream))
    assert reads == ["vectors"]


def test_the_cohort_follows_the_models_gender(folder):
    as_women, as_men = (score(folder, PLAN, [gender] * 10, read) for gender in "fm")
    mixed = score(folder, PLAN, GENDERS, read)
    np.testing.assert_allclose(mixed, np.where(ENROL % 2, as_men, as_women), atol=1e-4)
    assert np.abs(as_women - as_men).max() > 0.1


def test_each_gender_may_have_its_own_representation(tmp_path):
    system = replace(SYSTEM, streams={"f": "female", "m": "male"})
    widths = {"female": 80, "male": 60}

    def read_own(stream):
        return read(stream, {key: vector[: widths[stream]] for key, vector in VECTORS.items()})

    system.train(BACKGROUND, read_own, tmp_path)
    assert eer(score(tmp_path, PLAN, GENDERS, read_own, system), ENROL == TEST) < 15


def test_only_trials_with_a_missing_side_have_no_score(folder):
    vectors = {k: v for k, v in VECTORS.items() if k not in ("40-0", "40-1", "41-0", "45-2")}
    scores = score(folder, PLAN, GENDERS, lambda stream: read(stream, vectors))
    np.testing.assert_array_equal(np.isnan(scores), (ENROL == 0) | (TEST == 5))


def test_too_few_speakers_are_refused(tmp_path):
    with pytest.raises(VoxcueError, match="2 training speakers or more, and has 1"):
        SYSTEM.train(BACKGROUND[:3], read, tmp_path)


@pytest.mark.parametrize("speakers", [2, 6])
def test_a_handful_of_speakers_give_scores_without_a_cohort(tmp_path, speakers):
    SYSTEM.train(BACKGROUND[: 3 * speakers], read, tmp_path)
    assert np.isfinite(score(tmp_path, PLAN, GENDERS, read)).all()
    assert not (tmp_path / ANY / "cohort").exists()


def test_a_capped_background_has_several_recordings_of_its_speakers(tmp_path):
    seen = []

    class Watched(Svm):
        def train(self, values, recordings):
            seen.extend(recording.speaker for recording in recordings)
            return super().train(values, recordings)

    system = replace(SYSTEM, verifier=Watched(), sizes={**SIZES, "background": 80})
    system.train(BACKGROUND, read, tmp_path)
    assert sorted(Counter(seen).values()) == [2, *[3] * 26]


def test_two_recordings_get_the_mean_of_both_ways_and_several_only_one(folder, monkeypatch):
    monkeypatch.setattr(plans, "MODELS_AT_ONCE", 2)
    groups = [("40-0",), ("41-1",), ("40-0", "40-1")]
    plan = Plan(groups, ["41-1", "40-0"], np.array([0, 1, 2]), np.array([0, 1, 0]))
    sides = {key: Side(30, {"gender": "fm"[int(key[1]) % 2]}) for key in plan.recording_ids}

    def scores(symmetric):
        return Scorer(replace(SYSTEM, symmetric=symmetric), folder).scores(plan, sides, read)

    forth, back, several = scores(symmetric=False)
    assert abs(forth - back) > 0.01
    mean = (forth + back) / 2
    np.testing.assert_allclose(scores(symmetric=True), [mean, mean, several], atol=1e-4)


@pytest.mark.parametrize(("classes", "foreign"), [(4, "english-other"), (2, "other")])
def test_trials_fall_in_the_categories_of_their_sides(classes, foreign):
    sides = {
        "a": Side(15, {"channel": "tel", "nativeness": "native"}),
        "b": Side(10, {"channel": "far", "nativeness": "native"}),
        "c": Side(40, {"channel": "far", "nativeness": "nonnative", "english": "english"}),
        "d": Side(40, {"channel": "tel", "nativeness": "native", "english": "other"}),
    }
    plan = Plan([("a", "b"), ("b",)], ["c", "d"], np.array([0, 1]), np.array([0, 1]))
    found = categorise(plan, sides, SideInformation((), (), classes, 20))
    assert [found.cells[cell] for cell in found.cell] == [
        {
            "channel": "far-tel",
            "duration": "long",
            "enrolment": "many",
            "language": "english-english",
            "nativeness": "native-nonnative",
        },
        {"channel": "far-tel", "duration": "short", "enrolment": "one", "language": foreign},
    ]


def test_trials_are_measured_by_both_sides():
    sides = {
        "a": Side(2, {}, {"own": [0.2, 1, 0]}),
        "b": Side(4, {}, {"own": [0.4, 3, 2]}),
        "c": Side(3, {}, {"own": [0.5, 2, -1]}),
        "silent": Side(0, {}),
    }
    plan = Plan([("a", "b")], ["c", "silent"], np.array([0, 0]), np.array([0, 1]))
    found = categorise(plan, sides, SideInformation((), (), 4, 0))
    assert "duration" not in found.cells[0]
    for name, value in {DURATION: np.log(4), unfamiliarity("own"): 0.3, likeness("own"): 3}.items():
        np.testing.assert_allclose(found.measures[name], [value, np.nan], rtol=1e-6)


@pytest.mark.parametrize("streams", [{ANY: "vectors"}, {"f": "vectors", "m": "vectors"}])
@pytest.mark.parametrize(
    ("norm", "symmetric"),
    [("none", True), ("zt", False), ("tz", True), ("as", True), ("floored", True)],
)
def test_a_grid_gives_the_scorers_scores(tmp_path, streams, norm, symmetric):
    system = replace(
        SYSTEM, normalisation=Normalisation(norm, 10), streams=streams, symmetric=symmetric
    )
    system.train(BACKGROUND, read, tmp_path)
    groups = [("40-0",), ("41-0",), ("42-0",), ("43-0", "43-1"), ("44-0", "lost"), ("lost",)]
    plan = Plan.crossed(groups, ["40-2", "41-2", "42-2", "43-2", "lost"])
    genders = {"40": "f", "41": "m", "43": "m", "44": "f"}
    sides = {
        key: Side(30, {"gender": genders[key[:2]]} if key[:2] in genders else {})
        for key in plan.recording_ids
    }
    scorer = Scorer(system, tmp_path)
    grid = Grid(scorer)
    vectors = grid.compensated(read, sides.keys())

    def parts(groups):
        own = [genders.get(group[0][:2], "") for group in groups]
        return grid.parts([[vectors[key] for key in group] for group in groups], own)

    found = grid.scores(parts(groups), parts([(key,) for key in plan.test_ids]))
    np.testing.assert_allclose(found.ravel(), scorer.scores(plan, sides, read), atol=1e-3)
    assert np.isfinite(found[:2, :4]).all()
