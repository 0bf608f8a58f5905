"""Whisper's tokens: the special ones, and those that it may not say."""

import json
from functools import cached_property

import numpy as np
from tokenizers import Tokenizer

from voxcue.arrays import Array
from voxcue.streams.pretrained.weights import model_file


class Vocabulary:
    def __init__(self, model: str) -> None:
        self.model = model
        self.special = json.loads(model_file(model, "generation_config.json").read_bytes())
        ids = self.special.get("lang_to_id", {})
        self.languages: dict[str, int] = {
            token.strip("<|>"): ids[token] for token in sorted(ids, key=ids.get)
        }
        """The token of each language's code, in the order of the part `languages`."""

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer.from_file(str(model_file(self.model, "tokenizer.json")))

    @cached_property
    def banned(self) -> Array:
        """Tokens that are not speech, and digits: without them, it spells numbers as said."""
        texts = self.tokenizer.decode_batch([[t] for t in range(self.special["eos_token_id"])])
        numeric = [token for token, text in enumerate(texts) if set(text) & set("0123456789%$£€&")]
        return np.array(numeric + self.special["suppress_tokens"], dtype=int)
