"""Kaldi's forced alignment of words, from any source, to phones and HMM states."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from voxcue.arrays import Array
from voxcue.corpus.english import PHONE_IDS, SILENCE
from voxcue.extractor import Batch, Extracted, Extractor, ModelOf, Stream
from voxcue.kaldi.acoustic_model import AcousticModel
from voxcue.kaldi.archives import Table
from voxcue.kaldi.lang import SILENCE_PHONE, Lexicon, compile_fst, lexicon_arcs, number
from voxcue.kaldi.programs import Kaldi, flags, kaldi_scratch
from voxcue.models.anchors import stretches
from voxcue.ranges import NonNegative, Positive
from voxcue.text.lexicon import pronunciations

LONGEST_STRETCH = 12_000
"""Words that find no anchor in so many frames are not what was said."""
NO_WORD = -1


class Stretch(NamedTuple):
    recording: str
    words: Sequence[str]
    frames: Array


@dataclass(frozen=True)
class Alignment(Extractor):
    """Parts: the `words` that were aligned, transition ids as `states`, and `phones`.

    `phones` has a row per phone: first frame, id, index of its word or -1, frames in each state.
    A stretch whose words do not fit the audio loses them, and counts as a pause.
    """

    frames: Stream
    first_pass: Stream
    words: Stream
    model: ModelOf
    beam: Positive = 10.0
    retry_beam: NonNegative = 40.0

    def part_names(self) -> tuple[str, ...]:
        return "phones", "words", "states"

    def extract(self, batch: Batch, model: object) -> Extracted:
        acoustic: AcousticModel = batch.model_of(self.model)
        lexicon = pronunciations(w for text in batch[self.words].values() for w in text.split())
        cut = dict(enumerate(self._cut(batch, acoustic, lexicon)))
        states: dict[int, Array] = {}
        with kaldi_scratch() as kaldi:
            # Try all the words; then without the last, which the audio may cut off; then none.
            for kept in (slice(None), slice(-1), slice(0)):
                pending = ((index, each) for index, each in cut.items() if index not in states)
                left = {index: each._replace(words=each.words[kept]) for index, each in pending}
                states |= self._align(kaldi, acoustic, lexicon, left) if left else {}
                cut |= left

        aligned: dict[str, list[tuple[Sequence[str], Array]]] = {}
        unaligned = {stretch.recording for index, stretch in cut.items() if index not in states}
        for index, stretch in cut.items():
            pieces = aligned.setdefault(stretch.recording, [])
            if stretch.recording not in unaligned:
                pieces.append((stretch.words, states[index]))
        for key, pieces in aligned.items():
            if any(words for words, _ in pieces):
                yield key, _joined(pieces, acoustic, lexicon)
            else:
                batch.skip(key, "its words do not fit the audio")

    def _cut(self, batch: Batch, model: AcousticModel, lexicon: Lexicon) -> list[Stretch]:
        cut = []
        for key, frames in batch[self.frames].items():
            words = [word for word in batch[self.words][key].split() if word in lexicon]
            spellings = [_ids(lexicon[word][0]) for word in words]
            starts, phones = model.segments(batch[self.first_pass][key])[:, :2].T
            heard = np.column_stack([starts, [*starts[1:], len(frames)], phones])
            for said, span in stretches(spellings, heard[phones != SILENCE], len(frames)):
                is_anchored = span.stop - span.start <= LONGEST_STRETCH
                cut.append(Stretch(key, words[said] if is_anchored else (), frames[span]))
        return cut

    def _align(
        self, kaldi: Kaldi, model: AcousticModel, lexicon: Lexicon, pending: Mapping[int, Stretch]
    ) -> dict[int, Array]:
        word_ids = number(lexicon)
        arcs = lexicon_arcs(lexicon, model.kaldi_ids, word_ids, model.kaldi_ids[SILENCE_PHONE])
        frames: Table = {str(index): each.frames for index, each in pending.items()}
        texts: Table = {
            str(index): " ".join(str(word_ids[word]) for word in each.words)
            for index, each in pending.items()
        }
        kaldi.run(
            "gmm-align",
            *flags({"beam": self.beam, "retry-beam": self.retry_beam}),
            *flags({"acoustic-scale": 0.1, "self-loop-scale": 0.1}),
            *(kaldi.link(model.folder / name) for name in ("tree", "final.mdl")),
            compile_fst(kaldi, "L.fst", arcs),
            *(kaldi.write("frames", frames), kaldi.write("texts", texts), "ark:states"),
            may_find_nothing=True,
        )
        return {int(index): states for index, states in kaldi.read("states").items()}


def _joined(
    pieces: Sequence[tuple[Sequence[str], Array]], model: AcousticModel, lexicon: Lexicon
) -> dict[str, Array | str]:
    words: list[str] = []
    rows, start = [], 0
    for said, states in pieces:
        segments = model.segments(states)
        segments[:, 0] += start
        places = word_places(segments[:, 1].tolist(), [lexicon[word] for word in said])
        rows.append(np.insert(segments, 2, np.where(places < 0, NO_WORD, places + len(words)), 1))
        words += said
        start += len(states)
    states = np.concatenate([states for _, states in pieces])
    return {"phones": _merge_pauses(np.vstack(rows)), "words": " ".join(words), "states": states}


def word_places(phones: Sequence[int], words: Sequence[Sequence[Sequence[str]]]) -> Array:
    """The index of each phone's word, given each word's possible pronunciations."""
    pause = re.escape(bytes([SILENCE])) + b"*"
    choices = (b"|".join(re.escape(_ids(each)) for each in word) for word in words)
    pattern = pause + b"".join(b"(%s)%s" % (choice, pause) for choice in choices)
    match = re.fullmatch(pattern, bytes(phones))
    assert match, "an alignment spells its words"
    places = np.full(len(phones), NO_WORD)
    for index in range(len(words)):
        places[slice(*match.span(index + 1))] = index
    return places


def _merge_pauses(rows: Array) -> Array:
    """A cut leaves two halves of a pause."""
    is_pause = rows[:, 1] == SILENCE
    firsts = np.flatnonzero(~(is_pause & np.append(False, is_pause[:-1])))
    return np.hstack([rows[firsts, :3], np.add.reduceat(rows[:, 3:], firsts)])


def _ids(phones: Sequence[str]) -> bytes:
    return bytes(PHONE_IDS[phone] for phone in phones)
