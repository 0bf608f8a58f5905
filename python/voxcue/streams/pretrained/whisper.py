"""A published Whisper model: its front end, its special tokens and greedy decoding."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from math import ceil

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from transformers import WhisperFeatureExtractor

from voxcue.arrays import to_numpy
from voxcue.models.whisper import ROWS, Decoder, WhisperNetwork, attendable
from voxcue.streams.pretrained.summary import Summary, pool
from voxcue.streams.pretrained.weights import model_file, placement
from voxcue.streams.windows import RATE, Window

MOST_TOKENS_PER_SECOND = 7  # beyond the fastest speech: only a loop gets there
# The thresholds by which Whisper's authors take a window for silence.
SILENCE_PROBABILITY = 0.6
SILENCE_LOG_PROBABILITY = -1.0


class WhisperModel:
    def __init__(self, name: str, pad_to: float, words: bool) -> None:
        self.name = name
        self.pad_to = pad_to
        self.words = words
        self.device, dtype = placement()
        weights = load_file(model_file(name, "model.safetensors"))
        self.network = WhisperNetwork(
            {key.removeprefix("model."): w.to(self.device, dtype) for key, w in weights.items()}
        )
        bands = weights["model.encoder.conv1.weight"].shape[1]
        self.front_end = WhisperFeatureExtractor(feature_size=bands)
        self.tokens = json.loads(model_file(name, "generation_config.json").read_bytes())
        self.languages = self.tokens.get("lang_to_id", {})

    def listen(self, windows: Iterator[Window]) -> Iterator[tuple[str, Summary]]:
        """Encode each window once, for its layers, its language and, if asked, its words."""
        while group := list(islice(windows, ROWS)):
            audio, pooled = {}, []
            for row, window in enumerate(group):
                layers = self.encode(window)
                audio[row] = attendable(layers[-1])
                pooled.append(pool(layers, window))
            decoder = Decoder(self.network, audio)
            first = decoder.step([self.tokens["decoder_start_token_id"]] * ROWS)
            languages = to_numpy(first[:, sorted(self.languages.values())].log_softmax(dim=1))
            texts = self._transcribe(decoder, first, group) if self.words else [""] * len(group)
            for row, (window, summary) in enumerate(zip(group, pooled, strict=True)):
                weighted = summary.frames * languages[row]
                yield window.key, replace(summary, languages=weighted, text=texts[row])

    def encode(self, window: Window, depth: int | None = None) -> list[Tensor]:
        # Whole seconds, as the CPU's kernels are compiled anew for each length.
        seconds = min(ceil(max(window.seconds + 1, self.pad_to)), 30)
        mel = self.front_end(window.samples, sampling_rate=RATE, max_length=seconds * RATE)
        return self.network.encode(torch.as_tensor(mel["input_features"][0]), depth)

    def _transcribe(self, decoder: Decoder, first: Tensor, group: Sequence[Window]) -> list[str]:
        no_speech = self.tokens["no_timestamps_token_id"] - 1
        silences = first.softmax(dim=1)[: len(group), no_speech].tolist()
        paths = self._search(decoder, [window.seconds for window in group])
        return [
            ""
            if silence > SILENCE_PROBABILITY and confidence < SILENCE_LOG_PROBABILITY
            else self.tokenizer.decode(tokens)
            for silence, (tokens, confidence) in zip(silences, paths, strict=True)
        ]

    def _search(self, decoder: Decoder, seconds: Sequence[float]) -> list[tuple[list[int], float]]:
        """Each row's likeliest token after token, and their mean log probability."""
        if self.languages:
            decoder.step([self.languages["<|en|>"]] * ROWS)
            decoder.step([self.tokens["task_to_id"]["transcribe"]] * ROWS)
        logits = decoder.step([self.tokens["no_timestamps_token_id"]] * ROWS)
        logits[:, self.tokens["begin_suppress_tokens"]] = -torch.inf
        paths: list[list[int]] = [[] for _ in seconds]
        scores: list[list[float]] = [[] for _ in seconds]
        while True:
            best = (logits + self.banned).log_softmax(dim=1).max(dim=1)
            tokens, values = best.indices.tolist(), best.values.tolist()
            for row in list(decoder.audio):
                paths[row].append(tokens[row])
                scores[row].append(values[row])
                too_long = len(paths[row]) > MOST_TOKENS_PER_SECOND * (seconds[row] + 1)
                if tokens[row] == self.tokens["eos_token_id"] or too_long:
                    del decoder.audio[row]
            if not decoder.audio:
                return [(p, float(np.mean(s))) for p, s in zip(paths, scores, strict=True)]
            logits = decoder.step(tokens)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer.from_file(str(model_file(self.name, "tokenizer.json")))

    @cached_property
    def banned(self) -> Tensor:
        """Minus infinity for what is not speech; without digits, it spells numbers as said."""
        size = len(self.network.weights["decoder.embed_tokens.weight"])
        texts = self.tokenizer.decode_batch([[token] for token in range(size)])
        numeric = [token for token, text in enumerate(texts) if set(text) & set("0123456789%$£€&")]
        banned = torch.zeros(size, device=self.device)
        banned[numeric + self.tokens["suppress_tokens"]] = -torch.inf
        banned[self.tokens["eos_token_id"] + 1 :] = -torch.inf
        return banned
