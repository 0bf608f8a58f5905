"""Choose the recogniser's training speech, and make its features, lexicon and language model."""

import random
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from voxcue.audio.loading import duration
from voxcue.audio.recording import Recording
from voxcue.corpus.english import PHONES, is_english
from voxcue.corpus.intake import set_name, write_data
from voxcue.corpus.lines import read_keyed
from voxcue.corpus.sampling import sample
from voxcue.engine.workspace import ASR_SPEECH, Workspace
from voxcue.errors import VoxcueError
from voxcue.kaldi.lang import write_lang, write_rows
from voxcue.models.kneser_ney import arpa_text, train_trigrams
from voxcue.steps.experiment import add_options, open_workspace
from voxcue.text.lexicon import pronunciations
from voxcue.text.spelling import spoken_words

FRAMES = "asr_frames"
Texts = Mapping[str, Sequence[str]]


def add_arguments(parser: ArgumentParser) -> None:
    add_options(parser)
    parser.add_argument("--streams", type=Path, default=Path("exp/streams"))
    parser.add_argument("source", type=Path, help="a data directory")
    parser.add_argument("data", type=Path, help="the folder to write for steps/train_gmm.sh")
    parser.add_argument("lang", type=Path, help="the language directory to write")


def run(args: Namespace) -> None:
    work = open_workspace(args, [args.source], args.streams, asr=args.data.parent)
    name = set_name(args.source)
    texts = _texts(work, name)
    work.once(args.lang, texts, partial(_write_lang, texts))

    transcribed = [r for r in work.recordings(name) if r.id in texts]
    write_data(work.data_folder(ASR_SPEECH), _choose(transcribed, work.settings.asr.hours))
    chosen, shards = work.recordings(ASR_SPEECH), work.shard_folders(FRAMES, ASR_SPEECH)
    index = work.pipeline.folder / FRAMES / ASR_SPEECH / "value.scp"
    work.once(args.data, [chosen, texts, shards, index], partial(_write_data, chosen, texts, index))


def _texts(work: Workspace, name: str) -> Texts:
    english = [r for r in work.recordings(name) if is_english(r.labels.get("language", "en"))]
    lines = {r.id: r.labels["text"] for r in english if r.labels.get("text")}
    if not lines and "neural" not in work.settings.extras:
        raise VoxcueError(
            f'{name} has no transcripts: add a text column, or set extras = ["neural"] in the '
            "conf for a pretrained recogniser to write them, or run only the systems of sri2"
        )
    if not lines:
        rows = [r.id for r in sample(english, work.settings.training(FRAMES).train_size)]
        lines = work.values("whisper.words", name, rows)
    texts = {r.id: words for r in english if (words := spoken_words(lines.get(r.id, "")))}
    if not texts:
        raise VoxcueError(f"{work.data_folder(name)} has no English words to train a recogniser on")
    return texts


def _write_lang(texts: Texts, folder: Path) -> None:
    lexicon = pronunciations(word for words in texts.values() for word in words)
    write_lang(folder, lexicon, PHONES)
    tokens = {word: index for index, word in enumerate(lexicon)}
    sentences = [np.array([tokens[w] for w in words if w in tokens]) for words in texts.values()]
    arpa = arpa_text(train_trigrams(sentences, len(tokens)), list(tokens))
    (folder / "lm.arpa").write_text(arpa, encoding="utf-8")


def _side(recording: Recording) -> str:
    """What one fMLLR transform covers: the recording that a segment was cut from."""
    return recording.labels.get("recording", recording.id)


def _choose(recordings: Sequence[Recording], hours: float) -> list[Recording]:
    """Whole sides, at random."""
    sides: dict[str, list[Recording]] = {}
    for recording in recordings:
        sides.setdefault(_side(recording), []).append(recording)
    chosen: list[Recording] = []
    seconds = 0.0
    for side in random.Random(0).sample(list(sides.values()), len(sides)):
        if seconds < 3600 * hours:
            lengths = [recording.seconds or duration(recording) for recording in side]
            chosen += [replace(r, seconds=length) for r, length in zip(side, lengths, strict=True)]
            seconds += sum(lengths)
    return chosen


def _write_data(recordings: Sequence[Recording], texts: Texts, index: Path, folder: Path) -> None:
    features = read_keyed(index, [])
    usable = [r for r in recordings if r.id in features]
    write_rows(folder / "text", [(r.id, *texts[r.id]) for r in usable])
    write_rows(folder / "utt2spk", [(r.id, _side(r)) for r in usable])
    write_rows(folder / "feats.scp", [(r.id, features[r.id]) for r in usable])
    for gender in ("female", "male"):
        own = [r.id for r in usable if r.labels.get("gender") == gender[0]]
        write_rows(folder / f"{gender}.scp", [(key, features[key]) for key in own])
