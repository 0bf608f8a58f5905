"""Extractors and back ends by name. A part's module is imported only when the part is used.

voxcue's own have short names, which confs and packs hold, so they never change. A user's is named
as `FILE.py:Class`, and is looked for only in the folders that the user has given.
"""

import re
import sys
from collections.abc import Iterable, Mapping
from importlib import import_module
from importlib.util import find_spec
from inspect import get_annotations
from pathlib import Path

from voxcue.engine.former_names import FORMER_NAMES
from voxcue.engine.tables import ConfTable, built
from voxcue.errors import VoxcueError, choices

NAMES: Mapping[str, Mapping[str, str]] = {
    "Extractor": {
        "adapted_frames": "streams.recognition.AdaptedFrames",
        "alignment": "streams.alignment.Alignment",
        "archive_embedding": "representations.embeddings.ArchiveEmbedding",
        "audio": "streams.audio.Audio",
        "cepstra": "streams.cepstra.Cepstra",
        "conditions": "representations.conditions.Conditions",
        "constraints": "streams.constraints.Constraints",
        "embedding": "representations.embeddings.Embedding",
        "encoder": "streams.encoder.Encoder",
        "encoder_frames": "streams.encoder_frames.EncoderFrames",
        "frames": "streams.cepstra.Frames",
        "gmm_statistics": "representations.statistics.GmmStatistics",
        "joined": "representations.weights.Joined",
        "lda_mllt": "streams.projection.LdaMllt",
        "long_term_statistics": "representations.long_term.LongTermStatistics",
        "mllr": "representations.mllr.Mllr",
        "onnx_embedding": "representations.embeddings.OnnxEmbedding",
        "phone_decoder": "streams.recognition.PhoneDecoder",
        "phone_strings": "streams.multilingual.PhoneStrings",
        "pitch": "streams.pitch.Pitch",
        "polynomial": "representations.polynomial.Polynomial",
        "pseudo_syllables": "streams.prosody.PseudoSyllables",
        "reused_cepstra": "streams.reused.ReusedCepstra",
        "reused_speech_detection": "streams.reused.ReusedSpeechDetection",
        "short_pauses": "streams.multilingual.ShortPauses",
        "source_frames": "streams.source_frames.SourceFrames",
        "speaker_part": "representations.speaker_part.SpeakerPart",
        "speech_detection": "streams.cepstra.SpeechDetection",
        "state_durations": "representations.durations.StateDurations",
        "stated_length": "streams.stated_length.StatedLength",
        "supervectors": "representations.supervectors.Supervectors",
        "syllable_prosody": "streams.prosody.SyllableProsody",
        "transcripts": "streams.words.Transcripts",
        "unadapted_frames": "streams.recognition.UnadaptedFrames",
        "warped_cepstra": "streams.vtln.WarpedCepstra",
        "weights": "representations.weights.Weights",
        "wiener": "streams.denoising.Wiener",
        "word_decoder": "streams.recognition.WordDecoder",
        "word_durations": "representations.durations.WordDurations",
        "word_ngrams": "representations.word_ngrams.WordNgrams",
        "words": "streams.words.Words",
    },
    "Verifier": {
        "cosine": "verification.backends.cosine.Cosine",
        "gmm_ratio": "verification.backends.gmm_ratio.GmmRatio",
        "plda": "verification.backends.plda.Plda",
        "svm": "verification.backends.svm.Svm",
    },
    "Classifier": {
        "centroids": "classification.backends.centroids.Centroids",
        "duration": "classification.backends.duration.Duration",
        "ecoc": "classification.backends.ecoc.Ecoc",
        "gmm_classes": "classification.backends.gmm_classes.GmmClasses",
        "linear_svm": "classification.backends.linear.LinearSvm",
        "perplexity": "classification.backends.phonotactic.Perplexity",
        "posteriors": "classification.backends.posteriors.Posteriors",
        "probe": "classification.backends.probe.Probe",
    },
}
TRAINING_KEYS = ("train_on", "where", "train_size", "stored", "compress")
OWN = ".py:"

_folders: list[Path] = []
"""Where this process may look for a user's parts."""


def allow_parts_in(folders: Iterable[str | Path]) -> None:
    for folder in (Path(each).resolve() for each in folders):
        _folders[:] = [*(other for other in _folders if other != folder), folder]
        if str(folder) not in sys.path:
            sys.path.append(str(folder))  # last, so that no file there can hide a library


def part_folders() -> list[Path]:
    return list(_folders)


def instantiate[T](base: type[T], table: ConfTable) -> T:
    """The subclass of `base` that a checked table names, with the other keys as its fields."""
    return built(find_part(base, str(table[key_of(base)])), fields_in(base, table))


def is_built_in(name: object) -> bool:
    return any(name in names for names in NAMES.values())


def key_of(base: type) -> str:
    return "extractor" if base.__name__ == "Extractor" else "backend"


def other_keys(base: type) -> tuple[str, ...]:
    """Those of a part's table that are not its fields."""
    return ("extractor", *TRAINING_KEYS) if key_of(base) == "extractor" else ("backend",)


def fields_in(base: type, table: ConfTable) -> ConfTable:
    return {key: value for key, value in table.items() if key not in other_keys(base)}


def find_part[T](base: type[T], name: str) -> type[T]:
    names = NAMES[base.__name__]
    if name in FORMER_NAMES:
        raise VoxcueError(f'it is now named "{FORMER_NAMES[name]}"')
    if OWN in name:
        kind = _own(*name.split(OWN, 1))
    elif name in names:
        kind = _in_package(names[name])
    else:  # one that a user has added to the package
        kind = _in_package(name if key_of(base) == "extractor" else f"backends.{name}")
    if kind is None:
        raise VoxcueError(
            f'it is neither "FILE.py:Class" nor a part of voxcue; {choices(name, names)}'
        )
    if not (isinstance(kind, type) and issubclass(kind, base)):
        raise VoxcueError(f"that is no subclass of {base.__name__}")
    if get_annotations(kind) and "__dataclass_fields__" not in vars(kind):
        raise VoxcueError(f"put @dataclass(frozen=True) before class {kind.__name__}")
    return kind


def _in_package(name: str) -> object:
    # A pack's settings come from anyone, and importing __main__ would run it.
    if not re.fullmatch(r"([a-z]\w*\.)+[A-Z]\w*", name):
        return None
    module, _, attribute = f"voxcue.{name}".rpartition(".")
    try:
        return getattr(import_module(module), attribute, None)
    except ModuleNotFoundError as error:
        if not module.startswith(str(error.name)):
            raise VoxcueError(f"{module} cannot be imported: {error}") from None
        return None


def _own(module: str, attribute: str) -> object:
    if not module.isidentifier():
        raise VoxcueError(f"give {module}.py a name that Python can import, such as my_part.py")
    files = [path for folder in _folders if (path := folder / f"{module}.py").is_file()]
    if not files:
        raise VoxcueError(f"there is no {module}.py in {', '.join(map(str, _folders))}")
    spec = None if module == "__main__" else find_spec(module)
    if spec is None or Path(str(spec.origin)) != files[-1]:
        raise VoxcueError(f"Python already has another module '{module}': rename {files[-1]}")
    try:
        found = vars(import_module(module))
    except (ImportError, SyntaxError) as error:
        raise VoxcueError(f"{files[-1]} cannot be imported: {error}") from None
    if attribute not in found:
        classes = [name for name, value in found.items() if isinstance(value, type)]
        raise VoxcueError(f"{files[-1]} has no such class; {choices(attribute, classes)}")
    return found[attribute]
