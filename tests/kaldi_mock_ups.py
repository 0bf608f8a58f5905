"""The folders that four of Kaldi's recipes leave behind, in miniature and from synthetic speech.

Names, options and features are the recipes' own. A vector is only the sum of its frames.
"""

import shutil
import subprocess
from functools import cache

import numpy as np
import soundfile
import soxr

from voxcue.demo.voices import Voice
from voxcue.text import espeak

SENTENCES = ["Seven boats left the harbour.", "Only two of them came home.", "We waited all night."]
GENDERS = {"female": "f", "male": "m"}
BACKGROUND, TESTED = range(8), range(8, 12)
TELEPHONE = """--sample-frequency=8000
--low-freq=20  # in Hz
--high-freq=3700
"""
VAD = "--vad-energy-threshold=5.5\n--vad-energy-mean-scale=0.5\n"
LENIENT_VAD = VAD + "--vad-proportion-threshold=0.12\n--vad-frames-context=2\n"


def gender_of(person):
    return "fm"[person % 2]


@cache
def said_by(person):
    random = np.random.default_rng(person)
    return espeak.synthesize(SENTENCES, Voice.draw(gender_of(person), random).file("en"))


class Setup:
    """A directory is a dict from utterance to its speaker, person and take."""

    def __init__(self, root, mfcc, vad, rate=8000):
        self.root = root
        self.put("conf/mfcc.conf", [mfcc])
        self.put("conf/vad.conf", [vad])
        for person in (*BACKGROUND, *TESTED):
            random = np.random.default_rng(person)
            for take, samples in enumerate(said_by(person)):
                samples = soxr.resample(np.pad(samples, 4000), espeak.RATE, rate)
                samples += random.normal(0, 1e-3, len(samples))
                gain = random.uniform(0.1, 0.9) / np.abs(samples).max()
                soundfile.write(root / f"{person}-{take}.wav", gain * samples, rate)

    def put(self, name, lines):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text("".join(f"{line}\n" for line in lines))

    def run(self, script):
        subprocess.run(["bash", "-ec", script], cwd=self.root, check=True, capture_output=True)

    def directory(self, name, own):
        rows = sorted(own.items())
        self.put(f"data/{name}/wav.scp", (f"{k} cat {p}-{t}.wav |" for k, (_, p, t) in rows))
        self.put(f"data/{name}/utt2spk", (f"{key} {speaker}" for key, (speaker, *_) in rows))
        self.put(
            f"data/{name}/spk2gender", sorted({f"{s} {gender_of(p)}" for _, (s, p, _) in rows})
        )

    def with_features(self, name, own):
        self.directory(name, own)
        self.run(f"""mkdir -p mfcc; d=data/{name}
            compute-mfcc-feats --config=conf/mfcc.conf scp:$d/wav.scp ark:- |
              copy-feats --compress --write-num-frames=ark,t:$d/utt2num_frames ark:- \
                "ark,scp:$PWD/mfcc/raw_mfcc_{name}.1.ark,$d/feats.scp"
            compute-vad --config=conf/vad.conf scp:$d/feats.scp \
              "ark,scp:$PWD/mfcc/vad_{name}.1.ark,$d/vad.scp"
            """)

    def subset(self, source, name, keys):
        """Of a data directory, or of an index of vectors."""
        for path in (self.root / source).glob("[fiuvw]*"):
            if path.suffix != ".ark":
                lines = path.read_text().splitlines()
                self.put(f"{name}/{path.name}", (n for n in lines if n.split()[0] in keys))

    def augmented(self, name, own):
        copies = {f"{key}-reverb": row for key, row in own.items()}
        self.directory(f"{name}_reverb", copies)
        self.with_features(f"{name}_combined", own | copies)
        silent = f"data/{name}_combined_no_sil"
        shutil.copytree(self.root / f"data/{name}_combined", self.root / silent)
        self.run(f"""d=data/{name}_combined; select-voiced-frames scp:$d/feats.scp scp:$d/vad.scp \
            ark,scp:mfcc/no_sil.ark,{silent}/feats.scp""")

    def vectors(self, name, folder, model):
        kind = "ivector" if model.endswith(".ie") else "xvector"
        log = "extract_ivectors" if kind == "ivector" else "extract"
        self.put(f"{folder}/log/{log}.1.log", [f"# {kind}-extract {model} ark:- ark:-"])
        tables = f"{folder}/{kind}.1.ark,{folder}/{kind}.scp"
        self.run(f"matrix-sum-rows scp:data/{name}/feats.scp ark,scp,t:{tables}")

    def trials(self, name, models, tests, more=""):
        rows = [
            f"{model} {test} {'target' if person == other else 'nontarget'}{more}"
            for model, person in sorted(models.items())
            for test, (_, other, _) in sorted(tests.items())
            if gender_of(person) == gender_of(other) and model != test
        ]
        self.put(name, rows)


def labelled(people, takes=range(3), speaker="s{}"):
    return {
        f"{speaker.format(p)}-call{t}_A": (speaker.format(p), p, t) for p in people for t in takes
    }


def anonymous(people):
    return {f"t{p}x{t}_B": (f"t{p}x{t}_B", p, t) for p in people for t in (1, 2)}


def only(own, gender):
    return {key: row for key, row in own.items() if gender_of(row[1]) == gender}


def models_of(own):
    return {speaker: person for speaker, person, _ in own.values()}


ENROLLED, TESTS = labelled(TESTED, [0], "100{}"), anonymous(TESTED)


def sre08(root):
    """egs/sre08/v1: an extractor for each gender, and tests without features beside those with."""
    setup = Setup(root, TELEPHONE + "--frame-length=20 # not 25.\n--num-ceps=20", VAD)
    setup.with_features("train", labelled(BACKGROUND))
    setup.directory("sre08_test_short3", TESTS)
    flags = " N N N N N Y Y N"
    setup.trials("data/sre08_trials/short2-short3.trials", models_of(ENROLLED), TESTS, flags)
    for word, gender in GENDERS.items():
        setup.subset("data/train", f"data/train_{word}", only(labelled(BACKGROUND), gender))
        setup.with_features(f"sre08_train_short2_{word}", only(ENROLLED, gender))
        setup.with_features(f"sre08_test_short3_{word}", only(TESTS, gender))
        listing = f"data/sre08_trials/short2-short3-{word}.trials"
        setup.trials(listing, models_of(ENROLLED), only(TESTS, gender), flags)
        for name in (f"train_{word}", f"sre08_train_short2_{word}", f"sre08_test_short3_{word}"):
            setup.vectors(name, f"exp/ivectors_{name}", f"exp/extractor_2048_{word}/final.ie")


def sre10(root):
    """egs/sre10/v1: one extractor, with indexes by gender, for a part of the background."""
    setup = Setup(root, TELEPHONE + "--num-ceps=20\n--snip-edges=false", VAD)
    setup.with_features("train", labelled(BACKGROUND))
    sets = {"sre": labelled(BACKGROUND[1:]), "sre10_train": ENROLLED, "sre10_test": TESTS}
    for name, own in sets.items():
        setup.with_features(name, own)
        setup.vectors(name, f"exp/ivectors_{name}", "exp/extractor/final.ie")
        for word, gender in GENDERS.items():
            for folder in (f"data/{name}", f"exp/ivectors_{name}"):
                setup.subset(folder, f"{folder}_{word}", only(own, gender))
    setup.trials("data/sre10_test/trials", models_of(ENROLLED), TESTS)
    for word, gender in GENDERS.items():
        setup.trials(f"data/sre10_test_{word}/trials", models_of(ENROLLED), only(TESTS, gender))


def sre16(root):
    """egs/sre16/v2: no data/train, and a list for each language."""
    setup = Setup(root, TELEPHONE + "--num-ceps=23\n--snip-edges=false", LENIENT_VAD)
    setup.with_features("swbd_sre", labelled(BACKGROUND))
    setup.subset("data/swbd_sre", "data/swbd", labelled(BACKGROUND[:1]))
    setup.subset("data/swbd_sre", "data/sre", sre := labelled(BACKGROUND[1:]))
    setup.augmented("swbd_sre", labelled(BACKGROUND))
    setup.subset(
        "data/swbd_sre_combined", "data/sre_combined", {*sre, *(f"{k}-reverb" for k in sre)}
    )
    setup.with_features("sre16_eval_enroll", ENROLLED)
    setup.with_features("sre16_eval_test", TESTS)
    for name in ("sre_combined", "sre16_eval_enroll", "sre16_eval_test"):
        setup.vectors(name, f"exp/xvectors_{name}", "exp/xvector_nnet_1a/final.raw")
    for ending, tests in {"": TESTS, "_tgl": only(TESTS, "f"), "_yue": only(TESTS, "m")}.items():
        setup.trials(f"data/sre16_eval_test/trials{ending}", models_of(ENROLLED), tests)


def voxceleb(root):
    """egs/voxceleb/v2: 16 kHz, utterance against utterance, and vectors beside the network."""
    mfcc = "--sample-frequency=16000\n--high-freq=7600\n--num-mel-bins=30\n--num-ceps=30\n"
    setup = Setup(root, mfcc + "--snip-edges=false", LENIENT_VAD, 16000)
    setup.with_features("train", labelled(BACKGROUND, speaker="id0{}"))
    setup.augmented("train", labelled(BACKGROUND, speaker="id0{}"))
    setup.with_features("voxceleb1_test", tests := labelled(TESTED, speaker="id1{}"))
    setup.trials("data/voxceleb1_test/trials", {k: row[1] for k, row in tests.items()}, tests)
    for name in ("train", "voxceleb1_test"):
        setup.vectors(name, f"exp/xvector_nnet_1a/xvectors_{name}", "exp/xvector_nnet_1a/final.raw")
