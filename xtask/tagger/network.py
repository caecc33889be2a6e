"""The small transformer that the binary runs."""

import struct

import torch
from clauses import MOST_PIECES, PAD, PIECE_BYTES
from torch import nn
from torch.nn import functional

STANCES = 3
WIDTH = 128
HIDDEN = 384
DEPTH = 4
# Also a constant of `crates/model/src/message/network.rs`.
HEAD_WIDTH = 32


def normalised(states: torch.Tensor) -> torch.Tensor:
    return functional.layer_norm(states, states.shape[-1:])


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.attend = nn.Linear(WIDTH, 3 * WIDTH)
        self.gather = nn.Linear(WIDTH, WIDTH)
        self.widen = nn.Linear(WIDTH, HIDDEN)
        self.narrow = nn.Linear(HIDDEN, WIDTH)

    def forward(self, states: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
        query, key, value = self.attend(normalised(states)).unflatten(-1, (3, -1, HEAD_WIDTH)).permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(query, key, value, attn_mask=present[:, None, None, :])
        states = states + self.gather(mixed.transpose(1, 2).flatten(2))
        return states + self.narrow(functional.relu(self.widen(normalised(states))))


class Tagger(nn.Module):
    def __init__(self, embeddings: torch.Tensor, acts: int) -> None:
        super().__init__()
        # The pretrained embeddings stay fixed, so that a word which training never sees still lies beside its kin.
        projected = embeddings @ torch.linalg.svd(embeddings, full_matrices=False).Vh[:WIDTH].T
        self.pieces = 0.9 * projected / projected.std()
        self.positions = nn.Parameter(0.1 * torch.randn(MOST_PIECES, WIDTH))
        self.layers = nn.ModuleList(Layer() for _ in range(DEPTH))
        self.output = nn.Linear(WIDTH, STANCES + acts)
        nn.init.constant_(self.output.bias[STANCES:], -3.5)

    def forward(self, pieces: torch.Tensor) -> torch.Tensor:
        present = pieces != PAD
        states = self.pieces[pieces] + self.positions[: pieces.shape[1]]
        for layer in self.layers:
            states = layer(states, present)
        return self.output((normalised(states) * present[..., None]).sum(1) / present.sum(1, keepdim=True))

    def encode(self, vocabulary: list[str], temperatures: torch.Tensor) -> bytes:
        """The layout that `network.rs` reads. Dividing the output by `temperatures` calibrates it."""
        parts = [struct.pack("<4I", len(vocabulary), WIDTH, HIDDEN, DEPTH)]
        parts += [piece.encode().ljust(PIECE_BYTES, b"\0") for piece in vocabulary]
        parts += [matrix(table, torch.zeros(len(table))) for table in (self.pieces, self.positions)]
        parts += [matrix(linear.weight, linear.bias) for layer in self.layers for linear in layer.children()]
        parts += [matrix(self.output.weight / temperatures[:, None], self.output.bias / temperatures)]
        return b"".join(parts)


def matrix(weights: torch.Tensor, biases: torch.Tensor) -> bytes:
    scales = weights.abs().amax(1).clamp(min=1e-9) / 127
    rows = (weights / scales[:, None]).round().to(torch.int8)
    return b"".join(part.detach().numpy().tobytes() for part in (scales, biases, rows))
