"""Gather a bank's languages into the set recognizers_BANK, and lay that out for Kaldi's training.

DIR gets data/ and lang/, for the speakers who are not held out. With no language, it is emptied.
"""

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from voxcue.audio.recording import Recording
from voxcue.corpus.intake import write_data
from voxcue.corpus.lines import read_keyed
from voxcue.engine.recipe_settings import BankSettings
from voxcue.engine.stamps import discard
from voxcue.engine.workspace import Workspace
from voxcue.errors import VoxcueError, choices
from voxcue.kaldi.lang import write_lang, write_rows
from voxcue.text.phonetic import held_out_speakers, phones_of, transcribe, without_rare_phones

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("bank", metavar="BANK", help="a table under [recognizers]")
    parser.add_argument("dir", type=Path, metavar="DIR", help="its folder")


def run(args: Namespace) -> None:
    workspace = Workspace()
    bank = bank_settings(workspace, args.bank)
    voices = _available(workspace, bank.languages)
    if not voices:
        for earlier in args.dir.glob("*"):
            discard(earlier)
        return
    name = set_of(args.bank)
    write_data(Path("data", name), _pooled(workspace, voices, bank.held_out))

    training = [r for r in workspace.recordings(name) if r.labels["use"] == "train"]
    shards = workspace.shard_folders(bank.frames, name)
    index = workspace.pipeline.folder / bank.frames / name / "value.scp"
    inputs = [training, shards, index]
    workspace.once(args.dir / "data", inputs, partial(_write_for_kaldi, training, index))
    words = sorted({word for r in training for word in r.labels["text"].split()})
    lexicon = {word: [tuple(phones_of(word))] for word in words}
    write = partial(write_lang, lexicon=lexicon, states=bank.states)
    workspace.once(args.dir / "lang", [words, bank.states], write)


def bank_settings(workspace: Workspace, name: str) -> BankSettings:
    if name not in (banks := workspace.settings.recognizers.bank):
        raise VoxcueError(f"[recognizers] has no bank '{name}'; {choices(name, banks)}")
    return banks[name]


def set_of(bank: str) -> str:
    return f"recognizers_{bank}"


def _available(workspace: Workspace, voices: Mapping[str, str]) -> dict[str, str]:
    found = {
        name: voices[name] for name in sorted(voices) if Path(f"data/recognizer_{name}").exists()
    }
    if absent := sorted(voices.keys() - found.keys()):
        log.info("no data/recognizer_<language>, so no recogniser, for: %s", " ".join(absent))
    targets = workspace.recordings("languages") if workspace.has("languages") else []
    if both := sorted(found.keys() & {r.labels.get("language") for r in targets}):
        raise VoxcueError(
            f"{', '.join(both)}: a language to be identified (data/languages) may not have a "
            "recogniser; remove it from [recognizers.languages]"
        )
    return found


def _pooled(workspace: Workspace, voices: Mapping[str, str], share: float) -> list[Recording]:
    """With `text` in phones, and `use` as train or test."""
    clips, texts, held = [], [], set()
    for language, voice in voices.items():
        own = workspace.recordings(f"recognizer_{language}")
        transcripts = transcribe([r.labels.get("text", "") for r in own], voice)
        if not any(transcripts):
            raise VoxcueError(f"data/recognizer_{language} has no transcripts: add a file `text`")
        clips += [(language, recording) for recording in own]
        texts += transcripts
        held |= held_out_speakers([r.speaker for r in own], share)
    pooled = []
    for (language, r), text in zip(clips, without_rare_phones(texts), strict=True):
        use = "test" if r.speaker in held else "train"
        labels = {"speaker": r.speaker, "language": language, "text": text, "use": use}
        pooled.append(replace(r, id=f"{language}-{r.id}", labels=labels))
    return [recording for recording in pooled if recording.labels["text"]]


def _write_for_kaldi(clips: Sequence[Recording], index: Path, folder: Path) -> None:
    places = read_keyed(index, [])
    clips = [r for r in clips if r.id in places]
    write_rows(folder / "feats.scp", [(r.id, places[r.id]) for r in clips])
    write_rows(folder / "text", [(r.id, r.labels["text"]) for r in clips])
    write_rows(folder / "utt2spk", [(r.id, r.speaker) for r in clips])
