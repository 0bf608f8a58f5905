"""Whisper's forward pass over its published weights, laid out for speed on one core.

It differs from the usual one in three ways. The encoder takes a window of any length and returns
every layer. Layers go block by block, within the CPU's cache. The decoder keeps no keys or
values of the audio: it moves those projections onto its one query, and reads the encoder's output.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

HEAD_SIZE = 64
BLOCK = 250
ROWS = 16
"""Windows decoded together. Unused rows are filled, so that rounding is the same in any company."""

Product = Callable[[Tensor], Tensor]


def product(weight: Tensor, bias: Tensor | None = None) -> Product:
    """x -> x W' + b. For 32-bit sums on x86, FBGEMM keeps W in 16 bits, as Whisper's is published.

    That halves what is read from memory, which is what a product with few rows waits for.
    """
    if weight.dtype != torch.float32 or "fbgemm" not in torch.backends.quantized.supported_engines:
        return partial(functional.linear, weight=weight, bias=bias)
    packed = torch.ops.quantized.linear_prepack_fp16(weight.contiguous(), bias)
    return lambda x: torch.ops.quantized.linear_dynamic_fp16(x, packed)


@dataclass(frozen=True)
class WhisperNetwork:
    weights: Mapping[str, Tensor]
    """By their names in Hugging Face's layout, without the leading `model.`."""
    products: dict[str, Product] = field(default_factory=dict)

    def encode(self, mel: Tensor, depth: int | None = None) -> list[Tensor]:
        """From bands x frames to the input and `depth` layers' outputs, at half the frame rate."""
        positions = self.weights["encoder.embed_positions.weight"]
        x = mel.to(positions)
        for name, stride in (("encoder.conv1", 1), ("encoder.conv2", 2)):
            x = functional.gelu(functional.conv1d(x, *self.pair(name), stride=stride, padding=1))
        x = x.T.contiguous() + positions[: x.shape[1]]
        hidden = []
        for layer in self.layers("encoder")[:depth]:
            hidden.append(x)
            heads = (part.transpose(0, 1).contiguous() for part in self.heads(layer, x))
            mixed = [
                torch.cat([attend(block, keys, values) for block in queries.split(BLOCK)])
                for queries, keys, values in zip(*heads, strict=True)
            ]
            x = x + self.linear(f"{layer}.self_attn.out_proj", torch.cat(mixed, dim=1))
            x = x + torch.cat([self.feed_forward(layer, rows) for rows in torch.split(x, BLOCK)])
        return [*hidden, self.norm("encoder.layer_norm", x)]

    def layers(self, half: str) -> list[str]:
        count = sum(name.startswith(half) and name.endswith("fc1.bias") for name in self.weights)
        return [f"{half}.layers.{index}" for index in range(count)]

    def heads(self, layer: str, x: Tensor) -> list[Tensor]:
        """Self-attention's scaled queries, keys and values, each rows x heads x size."""
        x = self.norm(f"{layer}.self_attn_layer_norm", x)
        queries, keys, values = (
            self.linear(f"{layer}.self_attn.{part}_proj", x).view(len(x), -1, HEAD_SIZE)
            for part in "qkv"
        )
        return [queries * HEAD_SIZE**-0.5, keys, values]

    def feed_forward(self, layer: str, x: Tensor) -> Tensor:
        x = self.linear(f"{layer}.fc1", self.norm(f"{layer}.final_layer_norm", x))
        return self.linear(f"{layer}.fc2", functional.gelu(x))

    def pair(self, name: str) -> tuple[Tensor, Tensor | None]:
        return self.weights[f"{name}.weight"], self.weights.get(f"{name}.bias")

    def linear(self, name: str, x: Tensor) -> Tensor:
        if name not in self.products:
            self.products[name] = product(*self.pair(name))
        return self.products[name](x)

    def norm(self, name: str, x: Tensor) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:], *self.pair(name))


@dataclass
class Decoder:
    """The state of decoding up to `ROWS` encoded windows, token by token and in step."""

    network: WhisperNetwork
    audio: dict[int, tuple[Product, Product]]
    """By row, from `attendable`. Delete a row when it is finished, to save its work."""
    position: int = 0
    past: dict[str, Tensor] = field(default_factory=dict)

    def step(self, tokens: Sequence[int]) -> Tensor:
        """Take a token for each of the `ROWS`, and give the logits of the next."""
        network = self.network
        vocabulary = network.weights["decoder.embed_tokens.weight"]
        positions = network.weights["decoder.embed_positions.weight"]
        x = vocabulary[list(tokens)] + positions[self.position]
        for layer in network.layers("decoder"):
            x = x + self._attend_to_text(layer, x, len(positions))
            x = x + self._attend_to_audio(layer, x)
            x = x + network.feed_forward(layer, x)
        self.position += 1
        return network.linear("decoder.embed_tokens", network.norm("decoder.layer_norm", x)).float()

    def _attend_to_text(self, layer: str, x: Tensor, longest: int) -> Tensor:
        query, key, value = self.network.heads(layer, x)
        if self.position == 0:
            self.past[layer] = x.new_empty(2, *key.shape[:2], longest, HEAD_SIZE)
        keys, values = self.past[layer][:, :, :, : self.position + 1]
        keys[:, :, -1], values[:, :, -1] = key, value
        mixed = attend(query[:, :, None], keys, values)
        return self.network.linear(f"{layer}.self_attn.out_proj", mixed.flatten(1))

    def _attend_to_audio(self, layer: str, x: Tensor) -> Tensor:
        network, name = self.network, f"{layer}.encoder_attn"
        by_head = (-1, HEAD_SIZE, x.shape[1])
        to_keys = network.weights[f"{name}.k_proj.weight"].view(by_head)
        to_values = network.weights[f"{name}.v_proj.weight"].view(by_head)
        query = network.linear(f"{name}.q_proj", network.norm(f"{name}_layer_norm", x))
        query = query.view(len(x), -1, HEAD_SIZE).transpose(0, 1) * HEAD_SIZE**-0.5
        queries = (query @ to_keys).transpose(0, 1).contiguous()
        heard = torch.zeros_like(queries)
        for row, (compare, mix) in self.audio.items():
            heard[row] = mix(compare(queries[row]).softmax(dim=-1))
        mixed = (heard.transpose(0, 1) @ to_values.mT).transpose(0, 1).flatten(1)
        return network.linear(f"{name}.out_proj", mixed + network.weights[f"{name}.v_proj.bias"])


def attendable(encoded: Tensor) -> tuple[Product, Product]:
    """A window's two products in the decoder's attention: with queries, and with their weights."""
    return product(encoded), product(encoded.T)


def attend(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return (queries @ keys.mT).softmax(dim=-1) @ values
