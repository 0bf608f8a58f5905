import json
from pathlib import Path

import pytest

from voxcue.backends.base import Classifier, Verifier
from voxcue.cli import main
from voxcue.engine.former_names import FORMER_NAMES
from voxcue.engine.parts import NAMES, find_part
from voxcue.engine.recipe_settings import RecipeSettings
from voxcue.extractor import Extractor
from voxcue.root import recipe_root

CORPORA = sorted({path.name for path in recipe_root().glob("conf/*.conf")} - {"recipe.conf"})


@pytest.fixture
def configure(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(text, systems="", include="folder.conf"):
        Path("own.conf").write_bytes(f"\ufeffinclude = {json.dumps(include)}\r\n{text}".encode())
        if main(["step", "configure", "--conf", "own.conf", "--systems", systems]):
            assert not Path("settings.json").exists()
            return capsys.readouterr().err
        return RecipeSettings.load(Path("settings.json"))

    return run


@pytest.mark.parametrize("name", CORPORA)
def test_every_shipped_conf_holds_together(configure, name):
    assert configure("", include=name).prepare.startswith("local/prepare_")


def test_every_name_leads_to_a_part_and_no_released_one_is_lost():
    for base in (Extractor, Verifier, Classifier):
        assert all(issubclass(find_part(base, name), base) for name in NAMES[base.__name__])
    assert set(FORMER_NAMES.values()) <= {name for names in NAMES.values() for name in names}


def test_a_change_reaches_the_tables_that_are_like_its_own(configure):
    settings = configure("[stream.mfcc_speech]\r\ndeltas = 1\r\n")
    assert settings.extractor("mfcc_frames").deltas == 1
    assert settings.extractor("mfcc_wide").deltas == 3


def test_defaults_fill_what_a_table_leaves_out(configure):
    settings = configure("verification.cohort = 7\ncombination.sri2.penalties.category_weights = 3")
    assert settings.system["gmm"].cohort == 7
    penalties = settings.combination["sri2"].penalties
    assert (penalties.weights, penalties.category_weights) == (
        settings.combiner.penalties.weights,
        3,
    )


def test_an_empty_table_switches_a_back_end_off(configure):
    assert configure("system.embedding.rival = {}").system["embedding"].rival == {}


def test_a_named_set_switches_on_its_systems(configure):
    assert sorted(configure("", "cepstral snerf").systems) == [
        *("gmm", "poly_mfcc", "poly_plp", "snerf", "sv_mfcc", "sv_plp")
    ]


@pytest.mark.parametrize(
    ("systems", "message"),
    [("gnm", 'did you mean "gmm"?'), ("encoder", 'needs extras = ["neural"]')],
)
def test_a_system_that_cannot_run_is_refused(configure, systems, message):
    assert message in configure("", systems)


@pytest.mark.parametrize(
    ("line", "cure"),
    [
        # keys
        ('devise = "cuda"', '"device"?'),
        ("augment.copys = 1", '"copies"?'),
        ('system.gmm.nrom = "z"', '"norm"?'),
        ("stream.mfcc_statistics.gausians = 8", '"gaussians"?'),
        ('stream.mfcc_statistics.trainon = ["dev"]', '"train_on"?'),
        ("system.encoder.classify.sharpnes = 1", '"sharpness"?'),
        ("asr.sat.leafs = 10", '"leaves"?'),
        ("recognizers.small.gausians = 4", '"gaussians"?'),
        ("combiner.penalties.weight = 1", '"weights"?'),
        ("task.language.protocol.matched.joins = 5", '"join"?'),
        ("derived.languages_joined.copys = 1", '"copies"?'),
        ("distance.speaker = 3", '"speakers"?'),
        ('stream.new.extracter = "audio"', '"extractor"?'),
        # types
        ('system.gmm.augmented = "no"', "did you mean false?"),
        ('verification.augmented = "no"', "did you mean false?"),
        ('stream.mfcc_statistics.gaussians = "8"', "did you mean 8?"),
        ("stream.mfcc_statistics.gaussians = true", "a whole number"),
        ("system.gmm.verify.eigenchannels = 50", "did you mean [50]?"),
        ('systems = "gmm sv_mfcc"', 'did you mean ["gmm", "sv_mfcc"]?'),
        ('system.gmm.verify = "svm"', "a table"),
        ("system.gmm.representation = 3", "text in quotes, or a table"),
        ("stream.mfcc_statistics.where.gender = 1", "text in quotes"),
        ("stream = 1", "a table"),
        ("system = 1", "a table"),
        ("verification = 1", "a table"),
        ("recognizers = 1", "a table"),
        ("task.language = 1", "a table"),
        # choices
        ('device = "gpu"', "cuda"),
        ('extras = ["nueral"]', '"neural"?'),
        ('combiner.side_information = ["chanel"]', '"channel"?'),
        ('system.snerf.verify.scaling = "rnak"', '"rank"?'),
        ('system.gmm.norm = "ZT"', '"zt"?'),
        ('side_information.given = ["gendre"]', '"gender"?'),
        ('augment.kinds = ["tell"]', '"tel"?'),
        ('stream.mfcc.kind = "mfc"', '"mfcc"?'),
        ("stream.mllr_phones.classes = 3", "2, 8"),
        ('job_memory = "lots"', '"4G"'),
        # ranges
        ("stream.mfcc_statistics.gaussians = 0", "greater than or equal to 1"),
        ("system.gmm.verify.eigenchannels = [-1]", "greater than or equal to 0"),
        ("demo.clips = 0", "greater than or equal to 1"),
        ("combiner.prior = 1", "less than 1"),
        ("combiner.shrinkage = []", "may not be empty"),
        ("recognizers.small.penalty = NaN", "finite"),
        # names
        ('stream.mfcc_speech.cepstra = "mfc"', '"mfcc"?'),
        ('stream.mfcc_speech.cepstra = "mfcc.frames"', '"mfcc"?'),
        ('stream.mfcc_speech.cepstra = ""', "name a stream"),
        ('stream.words.source = "whisper.word"', '"whisper.words"?'),
        ('stream.mllr_phones.acoustic_model = "asr_feature"', '"asr_features"?'),
        ('system.prlm.representation = "phone_loop"', "phone_loop.phones"),
        ('system.encoder.representation = "wisper.layers"', '"whisper"?'),
        ('system.gmm.like = "sv_mfc"', '"sv_mfcc"?'),
        ('stream.mfcc_speech.like = "mfcc_speech"', "leads back"),
        ('combination.sri2.of = ["gmm", "sv_mfc"]', '"sv_mfcc"?'),
        ('combination.gmm_constrained.of = ["gmm_constrained"]', "made of itself"),
        ('task.language.systems = ["gmm"]', "`classify` table"),
        ('task.language.protocol.matched.subsets = "paper"', "no combination"),
        ('side_information.without = ["large_encodr"]', '"large_encoder"?'),
        ('recognizers.banks = ["smal"]', '"small"?'),
        ('systems = ["gnm"]', '"gmm"?'),
        ('prepare = "local/prepare_foldr.sh"', '"local/prepare_folder.sh"?'),
        ('prepare = ""', 'include = "folder.conf"'),
        ('stream.embedding.archive = "gone.ark"', "there is no"),
        ('corpus.background = "train"', "no such setting"),
        # parts
        ('system.gmm.verify.backend = "svn"', '"svm"?'),
        ('system.gmm.verify.backend = "svm.Svm"', 'now named "svm"'),
        ('stream.phone_loop.extractor = "streams.recognition.PhoneLoop"', 'named "phone_decoder"'),
        ('stream.vad.extractor = "os.system"', "choose from"),
        ('stream.vad.extractor = "engine.jobs.Jobs"', "no subclass of Extractor"),
        # Kaldi's options
        ("stream.mfcc.options.num_ceps = 13", '"num-ceps"?'),
        ("stream.mfcc.options.num-ceps = 13.5", "a whole number"),
        ("stream.plp.options.use-energy = 1", "true or false"),
        ('stream.mfcc.options.vtln-map = "ark:touch x|"', "a number"),
    ],
)
def test_a_fault_is_named_once_with_its_file_its_key_and_the_cure(configure, line, cure):
    (message,) = configure(line.replace("NaN", "nan"), "gmm").splitlines()
    assert f"own.conf: {line}: " in message
    assert cure in message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("device = cuda", "not valid TOML"),
        ("stream.mfcc.audio = 'vad'", "made from each other"),
        ("stream.mfcc_statistic.gaussians = 8", "[stream.mfcc_statistic]: it needs `extractor`"),
        ("stream.mfcc_statistic.gaussians = 8", 'did you mean "mfcc_statistics"?'),
        ("system.gmn.norm = 'z'", 'did you mean "gmm"?'),
        ("task.langauge.folds = 3", 'did you mean "language"?'),
        ("system.fused.like = 'gmm'", "has that name too"),
        ("stream.new = {extractor = 'frames', vad = 'vad'}", "it needs `cepstra`"),
        ("stream.pitch.lowest_hz = 500", "own.conf: [stream.pitch]: lowest_hz must be below"),
        ("[combinr]\nprior = 0.1", '[combinr]: no such setting; did you mean "combiner"?'),
        ("system.gmm.representation = {female = 'vad'}", "no gender 'female'"),
    ],
)
def test_a_faulty_table_is_refused(configure, text, message):
    assert message in configure(text)


@pytest.mark.parametrize(
    ("include", "message"),
    [
        ("own.conf", "includes itself"),
        ("foldr.conf", 'did you mean "folder.conf"?'),
        (["folder.conf"], "takes one file"),
    ],
)
def test_a_faulty_include_is_refused(configure, include, message):
    assert message in configure("", include=include)


def test_every_fault_of_a_kind_is_told_with_the_file_that_set_it(configure):
    Path("base.conf").write_text('include = "kaldi.conf"\nverification.norm = "tzz"')
    said = configure("augment.copies = -1", include="base.conf")
    assert 'base.conf: verification.norm = "tzz"' in said
    assert "own.conf: augment.copies = -1" in said
    assert 'did you mean "train"?' in configure("corpus.trian = []", include="kaldi.conf")


def test_a_path_starts_at_the_file_that_holds_it(configure, tmp_path):
    Path("site").mkdir()
    Path("site/x.ark").touch()
    Path("site/prepare.sh").touch()
    Path("site/a.conf").write_text('prepare = "prepare.sh"\nstream.embedding.archive = "x.ark"')
    assert "chmod +x" in configure("", include="site/a.conf")
    Path("site/prepare.sh").chmod(0o755)
    settings = configure("corpus.anything = 1", include="site/a.conf")
    assert settings.prepare == str(tmp_path / "site/prepare.sh")
    assert settings.extractor("embedding").archive == str(tmp_path / "site/x.ark")
