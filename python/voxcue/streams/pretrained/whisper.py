"""A published Whisper model, which hears many windows at a time."""

from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from math import ceil

import numpy as np
import torch
from safetensors.torch import load_file

from voxcue.arrays import Array, to_numpy, wants_exact
from voxcue.models.filter_banks import NemoBank
from voxcue.models.products import integer_product, product
from voxcue.models.whisper import ROWS, AudioEncoder, Context, Places, TextDecoder, Weights
from voxcue.streams.pretrained.summary import Summary, pool
from voxcue.streams.pretrained.vocabulary import Vocabulary
from voxcue.streams.pretrained.weights import model_file, placement
from voxcue.streams.windows import RATE, Window

FRAME_RATE = 50  # of the encoder
TILE = 32  # frames; the CPU's kernels suit whole tiles, and are compiled anew for each length
AFTERMATH = 25  # frames after a window that are never thinned
MOST_TOKENS_PER_SECOND = 7  # beyond the fastest speech: only a loop gets there
# The thresholds by which Whisper's authors take a window for silence.
SILENCE_PROBABILITY = 0.6
SILENCE_LOG_PROBABILITY = -1.0


class WhisperBank(NemoBank):
    """NeMo's filters, over a range of 80 dB that ends at the loudest band."""

    def __call__(self, samples: Array) -> Array:
        frames = self._frames(np.pad(samples, self._length // 2, "reflect"))[:-1]
        energies = self._energies(frames, np.hanning(self._length + 1)[:-1])
        return np.log10(np.maximum(energies, max(1e-8 * energies.max(), 1e-10))) / 4 + 1

    @property
    def _fft_size(self) -> int:
        return self._length


class Hearing:
    """A window on its way through the decoder. It has a context until it has a summary."""

    def __init__(self, key: str, context: Context, search: Generator[int, Array, Summary]) -> None:
        self.key, self.context, self.search = key, context, search
        self.token = next(search)
        self.summary: Summary | None = None

    def advance(self, logits: Array) -> None:
        try:
            self.token = self.search.send(logits)
        except StopIteration as finished:
            self.summary = finished.value
            del self.context


class WhisperModel:
    def __init__(self, name: str, pad_to: float, thinning: int, words: bool) -> None:
        self.name = name
        self.pad_to = pad_to
        self.thinning = thinning
        self.words = words
        self.encoder = AudioEncoder(self._weights("encoder"))
        self.front_end = WhisperBank(RATE, self.encoder.bands)
        self.vocabulary = Vocabulary(name)

    @cached_property
    def decoder(self) -> TextDecoder:
        return TextDecoder(self._weights("decoder"))

    @torch.inference_mode()
    def listen(self, windows: Iterator[Window]) -> Iterator[tuple[str, Summary]]:
        """Encode each window once, for its layers, its language and, if asked, its words."""
        in_order: deque[Hearing] = deque()
        active: list[Hearing] = []
        while (new := [*map(self._begin, islice(windows, ROWS - len(active)))]) or active:
            in_order += new
            active += new
            logits = self.decoder.step([h.context for h in active], [h.token for h in active])
            for hearing, own in zip(active, to_numpy(logits), strict=True):
                hearing.advance(own)
            active = [hearing for hearing in active if not hearing.summary]
            while in_order and (summary := in_order[0].summary):
                yield in_order.popleft().key, summary

    def encode(self, window: Window, depth: int | None = None) -> list[torch.Tensor]:
        places = self._places(window)
        length = (places.dense + places.sparse) * RATE // FRAME_RATE
        padded = np.pad(window.samples, (0, length - len(window.samples)))
        return self.encoder(torch.from_numpy(self.front_end(padded)), places, depth)

    def _places(self, window: Window) -> Places:
        end = FRAME_RATE * min(ceil(max(window.seconds + 1, self.pad_to)), 30)
        heard = min(ceil(FRAME_RATE * window.seconds) + AFTERMATH, end)
        sparse = ceil((end - heard) / self.thinning)
        return Places(min(TILE * ceil((heard + sparse) / TILE), end) - sparse, sparse, end)

    def _begin(self, window: Window) -> Hearing:
        layers = self.encode(window)
        search = self._search(pool(layers, window), window.seconds)
        return Hearing(window.key, Context(layers[-1], self._places(window)), search)

    def _search(self, pooled: Summary, seconds: float) -> Generator[int, Array, Summary]:
        first = yield self.vocabulary.special["decoder_start_token_id"]
        languages = _log_softmax(first[list(self.vocabulary.languages.values())])
        text = (yield from self._transcribe(first, seconds)) if self.words else ""
        return replace(pooled, languages=pooled.frames * languages, text=text)

    def _transcribe(self, first: Array, seconds: float) -> Generator[int, Array, str]:
        """Yield each likeliest token, and be sent the logits that follow it."""
        special, languages = self.vocabulary.special, self.vocabulary.languages
        no_timestamps = special["no_timestamps_token_id"]
        doubtful = np.exp(_log_softmax(first)[no_timestamps - 1]) > SILENCE_PROBABILITY
        if languages:
            yield languages["en"]
            yield special["task_to_id"]["transcribe"]
        logits = yield no_timestamps
        logits[special["begin_suppress_tokens"]] = -np.inf
        tokens, scores = [], []
        while True:
            logits[self.vocabulary.banned] = -np.inf
            logits = logits[: special["eos_token_id"] + 1]
            tokens.append(int(logits.argmax()))
            if doubtful:
                scores.append(_log_softmax(logits).max())
            too_long = len(tokens) > MOST_TOKENS_PER_SECOND * (seconds + 1)
            if tokens[-1] == special["eos_token_id"] or too_long:
                silent = doubtful and np.mean(scores) < SILENCE_LOG_PROBABILITY
                return "" if silent else self.vocabulary.tokenizer.decode(tokens)
            logits = yield tokens[-1]

    def _weights(self, half: str) -> Weights:
        tensors = load_file(model_file(self.name, "model.safetensors"))
        device, dtype = placement()
        in_bytes = dtype == torch.float32 and not wants_exact()
        return Weights(tensors, device, dtype, integer_product if in_bytes else product).under(half)


def _log_softmax(logits: Array) -> Array:
    """Also of no logits, as a model for English alone has for its languages."""
    shifted = logits - logits.max(initial=-np.inf)
    return shifted - np.log(np.exp(shifted).sum().clip(min=1))
