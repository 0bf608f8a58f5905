from itertools import product, starmap

import pytest
import soundfile

from voxcue.corpus.intake import read_data
from voxcue.corpus.trials import read_enrolments, read_key, resolve_enrolments
from voxcue.demo import casting
from voxcue.demo.corpus import make_corpus
from voxcue.demo.takes import record
from voxcue.engine.recipe_settings import DemoSizes

SIZES = DemoSizes(
    train_speakers=2,
    test_speakers=4,
    side_sentences=1,
    nativeness_speakers=1,
    nativeness_sentences=1,
    proficiency_speakers=1,
    language_speakers=1,
    recognizer_speakers=1,
    clips=1,
)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    make_corpus(folder, SIZES, starmap)
    return folder


@pytest.fixture(scope="module")
def sides(corpus):
    return {side.id: side for side in read_data(corpus / "verification/recordings.tsv")}


def test_tables_describe_their_audio(corpus):
    assert "synthetic" in (corpus / "README").read_text()
    tables = sorted(corpus.glob("*/recordings.tsv"))
    assert len(tables) == 4
    for recording in (recording for table in tables for recording in read_data(table)):
        samples, rate = soundfile.read(recording.source)
        assert samples.std() > 0.01
        end = recording.end or len(samples) / rate
        assert recording.seconds == pytest.approx(end - recording.start, abs=0.02)


@pytest.mark.parametrize("name", ["core", "short", "multi"])
def test_trials_pair_one_gender_across_sessions(corpus, sides, name):
    folder = corpus / "verification/trials"
    trials, is_target = read_key(folder / f"eval-{name}.trials")
    enrolments = read_enrolments(folder / "eval-multi.enroll") if name == "multi" else None
    enrolled = resolve_enrolments(trials, list(sides.values()), enrolments)
    for model, test, target in zip(trials.enrol, trials.test, is_target, strict=True):
        one, two = sides[enrolled[model][0]].labels, sides[trials.test_ids[test]].labels
        assert one["gender"] == two["gender"] and one["session"] != two["session"]
        assert one["split"] == two["split"] == "eval"
        assert target == (one["speaker"] == two["speaker"])


def test_targets_and_nontargets_have_all_four_language_pairs(corpus, sides):
    trials, is_target = read_key(corpus / "verification/trials/dev-core.trials")
    in_english = {key: side.labels["language"] == "en" for key, side in sides.items()}
    pairs = zip(
        trials.enrol_ids[trials.enrol], trials.test_ids[trials.test], is_target, strict=True
    )
    found = {(in_english[one], in_english[two], target) for one, two, target in pairs}
    assert found == set(product([False, True], repeat=3))


def test_a_take_is_the_same_whichever_job_records_it(corpus, tmp_path):
    take = next(take for take in casting.verification(SIZES) if take.channel == "far")
    (tmp_path / "audio").mkdir()
    record(take, tmp_path)
    assert (tmp_path / take.path).read_bytes() == (corpus / "verification" / take.path).read_bytes()
