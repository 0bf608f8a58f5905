"""Whisper's forward pass over its published weights, laid out for speed on one core.

It differs from the usual one in four ways. The encoder takes a window of any length and returns
every layer. A few frames may stand for all the silence after the speech. The decoder keeps no keys
or values of the audio: it moves those projections onto its one query, and reads the encoder's
output. And each window in a step is at its own position, so that a finished one can give its place
to the next.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import log

import torch
from torch import Tensor
from torch.nn import functional

from voxcue.models.products import Product, product

HEAD_SIZE = 64
SCALE = HEAD_SIZE**-0.5
BLOCK = 256
"""Frames whose activations fit the processor's cache."""
ATTENTION_CELLS = 1 << 20
"""A short window's heads attend together, up to about this many weights."""
ROWS = 16
"""Windows decoded together. Unused rows are filled, so that rounding is the same in any company."""


@dataclass(frozen=True)
class Weights:
    """Those under a prefix of their names in Hugging Face's layout, placed as they are read."""

    tensors: Mapping[str, Tensor]
    device: str
    dtype: torch.dtype
    product: Callable[[Tensor, Tensor | None, int], Product]
    """For the layers' matrices."""
    prefix: str = "model"

    def __getitem__(self, name: str) -> Tensor:
        return self.tensors[f"{self.prefix}.{name}"].to(self.device, self.dtype)

    def under(self, name: str) -> Weights:
        return replace(self, prefix=f"{self.prefix}.{name}")

    def layers(self) -> list[Weights]:
        own = [name for name in self.tensors if name.startswith(self.prefix)]
        count = sum(name.endswith("fc1.bias") for name in own)
        return [self.under(f"layers.{index}") for index in range(count)]

    def pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self[f"{name}.weight"], self[f"{name}.bias"]

    def norm(self, name: str) -> Product:
        weight, bias = self.pair(name)
        return lambda x: functional.layer_norm(x, weight.shape, weight, bias)


@dataclass(frozen=True)
class Places:
    """Where the encoder's frames lie: `dense` in a row, then `sparse` spread out up to `end`."""

    dense: int
    sparse: int
    end: int

    @property
    def positions(self) -> Tensor:
        spread = torch.linspace(self.dense, self.end - 1, self.sparse).round().long()
        return torch.cat([torch.arange(self.dense), spread])

    def weighted(self, scores: Tensor) -> Tensor:
        """In place, so that attention counts a sparse frame for all those that it stands for."""
        if self.dense + self.sparse < self.end:
            scores[..., self.dense :] += log((self.end - self.dense) / self.sparse)
        return scores


class Layer:
    """What the encoder's and the decoder's layers have in common."""

    def __init__(self, weights: Weights, rows: int) -> None:
        query, query_bias = weights.pair("self_attn.q_proj")
        value, value_bias = weights.pair("self_attn.v_proj")
        self.attention_norm = weights.norm("self_attn_layer_norm")
        self.to_heads = weights.product(
            torch.cat([query * SCALE, weights["self_attn.k_proj.weight"], value]),
            torch.cat([query_bias * SCALE, torch.zeros_like(query_bias), value_bias]),
            rows,
        )
        self.from_heads = weights.product(*weights.pair("self_attn.out_proj"), rows)
        self.final_norm = weights.norm("final_layer_norm")
        self.widen = weights.product(*weights.pair("fc1"), rows)
        self.narrow = weights.product(*weights.pair("fc2"), rows)

    def heads(self, x: Tensor) -> Tensor:
        """Rows x (scaled query, key, value) x heads x size."""
        return self.to_heads(self.attention_norm(x)).view(len(x), 3, -1, HEAD_SIZE)

    def feed_forward(self, x: Tensor) -> Tensor:
        return self.narrow(functional.gelu(self.widen(self.final_norm(x))))


class EncoderLayer(Layer):
    def __call__(self, x: Tensor, places: Places) -> Tensor:
        heads = self.heads(x).permute(1, 2, 0, 3).contiguous()
        groups = torch.split(heads, max(1, ATTENTION_CELLS // len(x) ** 2), dim=1)
        mixed = [places.weighted(q @ k.mT).softmax(dim=-1) @ v for q, k, v in groups]
        x = self.from_heads(torch.cat([head for group in mixed for head in group], dim=1)).add_(x)
        for block in x.tensor_split(max(1, len(x) // BLOCK)):
            block += self.feed_forward(block)
        return x


class AudioEncoder:
    def __init__(self, weights: Weights) -> None:
        kernels = [weights.pair("conv1"), weights.pair("conv2")]
        self.bands = kernels[0][0].shape[1]
        self.convolutions = [product(kernel.mT.flatten(1), bias, BLOCK) for kernel, bias in kernels]
        self.positions = weights["embed_positions.weight"]
        self.layers = [EncoderLayer(own, BLOCK) for own in weights.layers()]
        self.norm = weights.norm("layer_norm")

    def __call__(self, mel: Tensor, places: Places, depth: int | None = None) -> list[Tensor]:
        """From frames x bands to the input and `depth` layers' outputs, at half the frame rate."""
        x = mel.to(self.positions)
        for stride, convolve in enumerate(self.convolutions, start=1):
            padded = functional.pad(x, (0, 0, 1, 1))
            neighbours = torch.cat([padded[at : at + len(x) : stride] for at in range(3)], dim=1)
            x = functional.gelu(convolve(neighbours))
        hidden = [x + self.positions[places.positions]]
        for layer in self.layers[:depth]:
            hidden.append(layer(hidden[-1], places))
        return [*hidden[:-1], self.norm(hidden[-1])]


class Context:
    """What the decoder attends to for one window: its audio, and its tokens so far."""

    def __init__(self, encoded: Tensor, places: Places) -> None:
        heads = encoded.shape[1] // HEAD_SIZE
        self.compare = product(encoded, places.weighted(encoded.new_zeros(len(encoded))), heads)
        self.mix = product(encoded.T, None, heads)
        self.position = 0
        self.past: dict[Layer, Tensor] = {}

    def attend_to_audio(self, queries: Tensor) -> Tensor:
        return self.mix(self.compare(queries).softmax(dim=-1))

    def attend_to_text(self, layer: Layer, query: Tensor, key_and_value: Tensor) -> Tensor:
        past = torch.cat([self.past[layer], key_and_value], -2) if self.position else key_and_value
        self.past[layer] = past
        keys, values = past.chunk(2)
        return functional.scaled_dot_product_attention(query, keys, values, scale=1)


class DecoderLayer(Layer):
    def __init__(self, weights: Weights, rows: int) -> None:
        super().__init__(weights, rows)
        self.audio_norm = weights.norm("encoder_attn_layer_norm")
        weights = weights.under("encoder_attn")
        self.to_query = weights.product(*weights.pair("q_proj"), rows)
        values, self.value_bias = weights.pair("v_proj")
        by_head = (-1, HEAD_SIZE, len(values))
        self.to_keys = weights["k_proj.weight"].view(by_head) * SCALE
        self.to_values = values.view(by_head).mT.contiguous()
        self.from_audio = weights.product(*weights.pair("out_proj"), rows)

    def __call__(self, x: Tensor, contexts: Sequence[Context]) -> Tensor:
        heads = self.heads(x).float()[..., None, :]  # PyTorch's attention is slow in 16 bits
        by_row = zip(contexts, heads[:, :1], heads[:, 1:], strict=False)
        read = [context.attend_to_text(self, *own) for context, *own in by_row]
        x = x + self.from_heads(_filled(read).flatten(1).to(x))

        query = self.to_query(self.audio_norm(x)).view(ROWS, -1, HEAD_SIZE).transpose(0, 1)
        queries = (query @ self.to_keys).transpose(0, 1).contiguous()
        heard = _filled([*map(Context.attend_to_audio, contexts, queries, strict=False)]).transpose(
            0, 1
        )
        x += self.from_audio((heard @ self.to_values).transpose(0, 1).flatten(1) + self.value_bias)
        return x + self.feed_forward(x)


class TextDecoder:
    def __init__(self, weights: Weights) -> None:
        self.embeddings = weights["embed_tokens.weight"]
        self.positions = weights["embed_positions.weight"]
        self.layers = [DecoderLayer(own, ROWS) for own in weights.layers()]
        self.norm = weights.norm("layer_norm")
        self.to_logits = weights.product(self.embeddings, None, ROWS)

    def step(self, contexts: Sequence[Context], tokens: Sequence[int]) -> Tensor:
        """Give each of up to `ROWS` contexts a token, for the logits of its next."""
        places = [context.position for context in contexts]
        x = _filled([*(self.embeddings[list(tokens)] + self.positions[places])])
        for layer in self.layers:
            x = layer(x, contexts)
        for context in contexts:
            context.position += 1
        return self.to_logits(self.norm(x))[: len(contexts)].float()


def _filled(rows: list[Tensor]) -> Tensor:
    return torch.stack(rows + rows[:1] * (ROWS - len(rows)))
