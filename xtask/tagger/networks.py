"""The pretrained teacher, and the small transformer that the binary runs.

Both map word pieces to a score for each stance and act, and to a state for each piece.
"""

import struct

import torch
from clauses import MOST_PIECES, PAD, PIECE_BYTES
from torch import nn
from torch.nn import functional
from transformers import AutoModel

STANCES = 3
# Also a constant of `crates/model/src/message/network.rs`.
HEAD_WIDTH = 32


def mean_over_pieces(states: torch.Tensor, pieces: torch.Tensor) -> torch.Tensor:
    present = (pieces != PAD).unsqueeze(-1)
    return (states * present).sum(1) / present.sum(1)


def normalised(states: torch.Tensor) -> torch.Tensor:
    return functional.layer_norm(states, states.shape[-1:])


class Teacher(nn.Module):
    def __init__(self, folder: str, own_vocabulary: list[str], vocabulary: list[str], outputs: int) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(folder)
        self.width: int = self.encoder.config.hidden_size
        self.output = nn.Linear(self.width, outputs)
        nn.init.constant_(self.output.bias[STANCES:], -3.5)
        ids = {piece: at for at, piece in enumerate(own_vocabulary)}
        self.opening = ids["[CLS]"]
        self.register_buffer("own_ids", torch.tensor([ids[piece or "[PAD]"] for piece in vocabulary]))

    def embeddings(self) -> torch.Tensor:
        return self.encoder.get_input_embeddings().weight[self.own_ids].detach()

    def forward(self, pieces: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        ids = functional.pad(self.own_ids[pieces], (1, 0), value=self.opening)
        present = functional.pad(pieces != PAD, (1, 0), value=True)
        states = normalised(self.encoder(input_ids=ids, attention_mask=present).last_hidden_state[:, 1:])
        return self.output(mean_over_pieces(states, pieces)), states


class Layer(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.attend = nn.Linear(width, 3 * width)
        self.gather = nn.Linear(width, width)
        self.widen = nn.Linear(width, hidden)
        self.narrow = nn.Linear(hidden, width)

    def forward(self, states: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
        query, key, value = self.attend(normalised(states)).unflatten(-1, (3, -1, HEAD_WIDTH)).permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(query, key, value, attn_mask=present[:, None, None, :])
        states = states + self.gather(mixed.transpose(1, 2).flatten(2))
        return states + self.narrow(functional.relu(self.widen(normalised(states))))


class Student(nn.Module):
    def __init__(self, teacher: Teacher, width: int, hidden: int, depth: int) -> None:
        super().__init__()
        # Starting from the teacher's embeddings gives a meaning even to the words that training seldom sees.
        centred = teacher.embeddings() - teacher.embeddings().mean(0)
        projected = centred @ torch.linalg.svd(centred, full_matrices=False).Vh[:width].T
        self.pieces = nn.Parameter(0.3 * projected / projected.std())
        self.positions = nn.Parameter(0.1 * torch.randn(MOST_PIECES, width))
        self.layers = nn.ModuleList(Layer(width, hidden) for _ in range(depth))
        self.output = nn.Linear(width, teacher.output.out_features)
        self.to_teacher = nn.Linear(width, teacher.width)

    def forward(self, pieces: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        states = functional.embedding(pieces, self.pieces) + self.positions[: pieces.shape[1]]
        for layer in self.layers:
            states = layer(states, pieces != PAD)
        states = normalised(states)
        return self.output(mean_over_pieces(states, pieces)), self.to_teacher(states)

    def encode(self, vocabulary: list[str], temperatures: torch.Tensor) -> bytes:
        """The layout that `network.rs` reads. Dividing the output by `temperatures` calibrates it."""
        hidden, width = self.layers[0].widen.weight.shape
        parts = [struct.pack("<4I", len(vocabulary), width, hidden, len(self.layers))]
        parts += [piece.encode().ljust(PIECE_BYTES, b"\0") for piece in vocabulary]
        parts += [matrix(table, torch.zeros(len(table))) for table in (self.pieces, self.positions)]
        parts += [matrix(linear.weight, linear.bias) for layer in self.layers for linear in layer.children()]
        parts += [matrix(self.output.weight / temperatures[:, None], self.output.bias / temperatures)]
        return b"".join(parts)


def matrix(weights: torch.Tensor, biases: torch.Tensor) -> bytes:
    scales = weights.abs().amax(1).clamp(min=1e-9) / 127
    rows = (weights / scales[:, None]).round().to(torch.int8)
    return b"".join(part.detach().cpu().numpy().tobytes() for part in (scales, biases, rows))
