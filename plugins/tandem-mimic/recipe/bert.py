"""A MiniLM that trains fast on a CPU: texts are packed without padding, and only low-rank changes are learned."""

from itertools import groupby

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH = 384
HEADS = 12
LINEARS = (
    *(f"attention.self.{name}" for name in ("query", "key", "value")),
    *("attention.output.dense", "intermediate.dense", "output.dense"),
)


class Linear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor, rank: int) -> None:
        super().__init__()
        outputs, inputs = weight.shape
        self.weight = weight
        self.bias = nn.Parameter(bias)
        self.down = nn.Parameter(torch.randn(inputs, rank) * 0.6 / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(rank, outputs))

    def forward(self, x: Tensor) -> Tensor:
        return functional.linear(x, self.weight, self.bias) + x @ self.down @ self.up


def _norm(state: dict[str, Tensor], name: str) -> nn.LayerNorm:
    norm = nn.LayerNorm(WIDTH, eps=1e-12)
    norm.load_state_dict({part: state[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias")})
    return norm


class Layer(nn.Module):
    def __init__(self, state: dict[str, Tensor], name: str, rank: int) -> None:
        super().__init__()
        parts = ((state[f"{name}.{part}.weight"], state[f"{name}.{part}.bias"]) for part in LINEARS)
        self.linears = nn.ModuleList(Linear(weight, bias, rank) for weight, bias in parts)
        self.norms = nn.ModuleList(_norm(state, f"{name}.{part}") for part in ("attention.output", "output"))

    def forward(self, x: Tensor, shapes: list[tuple[int, int]]) -> Tensor:
        query, key, value, merge, widen, narrow = self.linears
        parts = torch.cat([query(x), key(x), value(x)], 1).split([count * length for count, length in shapes])
        heads = (
            part.view(*shape, 3, HEADS, -1).permute(2, 0, 3, 1, 4) for shape, part in zip(shapes, parts, strict=True)
        )
        mixed = [functional.scaled_dot_product_attention(*each).transpose(1, 2).reshape(-1, WIDTH) for each in heads]
        x = self.norms[0](x + merge(torch.cat(mixed)))
        return self.norms[1](x + narrow(functional.gelu(widen(x))))


class Bert(nn.Module):
    """`state` has the names of Hugging Face's BertModel."""

    def __init__(self, state: dict[str, Tensor], rank: int = 0, longest: int = 64) -> None:
        super().__init__()
        words, places, types = (state[f"embeddings.{x}_embeddings.weight"] for x in ("word", "position", "token_type"))
        self.words = nn.Embedding.from_pretrained(words, freeze=False, sparse=True)
        self.places = nn.Parameter(places[:longest] + types[0])
        self.norm = _norm(state, "embeddings")
        count = sum(name.endswith("query.bias") for name in state)
        self.layers = nn.ModuleList(Layer(state, f"encoder.layer.{number}", rank) for number in range(count))

    def forward(self, texts: list[list[int]]) -> Tensor:
        """A unit vector for each list of token ids."""
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        texts = [texts[index] for index in order]
        shapes = [(len(list(same)), length) for length, same in groupby(map(len, texts))]
        x = self.words(torch.tensor([token for text in texts for token in text]))
        x = self.norm(x + self.places[[place for text in texts for place in range(len(text))]])
        x = functional.dropout(x, 0.1, self.training)
        for layer in self.layers:
            x = layer(x, shapes)
        parts = x.split([count * length for count, length in shapes])
        means = torch.cat([part.view(*shape, WIDTH).mean(1) for shape, part in zip(shapes, parts, strict=True)])
        return functional.normalize(means[torch.tensor(order).argsort()])

    @torch.no_grad()
    def embed(self, texts: list[list[int]]) -> Tensor:
        self.eval()
        return torch.cat([self(texts[start : start + 256]) for start in range(0, len(texts), 256)])
