"""Make each language's recogniser from the pooled model: its own phones, adapted by MAP.

Reads DIR/data and DIR/pooled, and writes the bank to DIR/final.
"""

import logging
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from voxcue.arrays import Array
from voxcue.audio.recording import Recording
from voxcue.corpus.lines import read_keyed
from voxcue.engine.workspace import Workspace
from voxcue.kaldi.archives import read_table, read_value
from voxcue.kaldi.lang import SILENCE_PHONE, read_symbols
from voxcue.kaldi.monophones import read_phone_loop
from voxcue.kaldi.programs import flags, kaldi_scratch
from voxcue.models.phone_loops import PhoneLoop
from voxcue.steps.pool_languages import add_arguments as add_arguments
from voxcue.steps.pool_languages import bank_settings, set_of
from voxcue.streams.multilingual import Bank
from voxcue.text.phonetic import phones_of

LEAST_COUNT = 3  # rarer phones come from a loanword or two


def run(args: Namespace) -> None:
    workspace = Workspace()
    settings = bank_settings(workspace, args.bank)
    inputs = [args.dir / "data", args.dir / "pooled", settings.prior_frames, settings.penalty]
    workspace.once(args.dir / "final", inputs, partial(_make_bank, workspace, args.bank, args.dir))


def _make_bank(workspace: Workspace, name: str, home: Path, out: Path) -> None:
    settings = bank_settings(workspace, name)
    pooled, places = home / "pooled", read_keyed(home / "data/feats.scp", [])
    alignments = {k: v for path in pooled.glob("pieces/*/ali") for k, v in read_table(path).items()}
    clips = defaultdict(list)
    for recording in workspace.recordings(set_of(name)):
        if recording.id in alignments:
            clips[recording.labels["language"]].append(recording)

    deltas = int((pooled / "delta_opts").read_text().partition("=")[2])
    projection = read_value(pooled / "final.mat")
    phones = {language: _phone_set(own) for language, own in clips.items()}
    bank = Bank(deltas, settings.penalty, projection, {}, phones)
    adapt = partial(_adapt, bank, pooled, settings.prior_frames)
    calls = [
        (phones[language], {r.id: (places[r.id], alignments[r.id]) for r in own})
        for language, own in clips.items()
    ]
    loops = dict(zip(clips, workspace.jobs.map("adapt_recognizers", adapt, calls), strict=True))
    bank._replace(loops=loops).save(out)

    mean = np.mean([loop.gaussians_per_state for loop in loops.values()])
    if mean < 0.9 * settings.gaussians:
        logging.getLogger(__name__).warning(
            "%s: the data holds %.1f Gaussians a state, not %d", home, mean, settings.gaussians
        )


def _phone_set(clips: Sequence[Recording]) -> Array:
    counts = Counter(phone for r in clips for phone in phones_of(r.labels["text"]))
    return np.array([SILENCE_PHONE, *sorted(p for p in counts if counts[p] >= LEAST_COUNT)])


def _adapt(
    bank: Bank, pooled: Path, prior: float, phones: Array, clips: Mapping[str, tuple[str, Array]]
) -> PhoneLoop:
    """`clips` holds where each one's frames lie, and its alignment."""
    ids = read_symbols(pooled / "phones.txt")
    projected = bank.project({key: read_value(place) for key, (place, _) in clips.items()})
    with kaldi_scratch() as kaldi:
        model, frames = kaldi.link(pooled / "final.mdl"), kaldi.write("frames", projected)
        states = kaldi.write("states", {key: aligned for key, (_, aligned) in clips.items()})
        kaldi.run("gmm-acc-stats-ali", model, frames, states, "statistics")
        priors = flags({f"{part}-tau": prior for part in ("mean", "weight", "transition")})
        kaldi.run("gmm-est-map", "--update-flags=mwt", *priors, model, "statistics", "adapted.mdl")
        return read_phone_loop(kaldi.folder / "adapted.mdl", [ids[phone] for phone in phones])
