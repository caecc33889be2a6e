"""Endless new clauses for the teacher to label, made by splicing known ones and swapping their words."""

import torch
from clauses import MOST_PIECES, PAD
from torch.nn import functional

NEIGHBOURS = 24
SPLICED = 0.35
REWORDED = 0.6
# In a reworded clause, the share of pieces that become a similar one, and that become any at all.
SIMILAR = 0.14
ARBITRARY = 0.04


class Variations:
    def __init__(self, pieces: torch.Tensor, weights: torch.Tensor, embeddings: torch.Tensor) -> None:
        self.pieces = pieces
        self.weights = weights
        directions = functional.normalize(embeddings - embeddings.mean(0), dim=1)
        likeness = directions @ directions.T
        likeness[:, PAD] = -1
        self.neighbours = likeness.topk(NEIGHBOURS + 1).indices[:, 1:]

    def draw(self, count: int) -> torch.Tensor:
        return self.reworded(self.spliced(self.known(count), self.known(count)))

    def known(self, count: int) -> torch.Tensor:
        return self.pieces[torch.multinomial(self.weights, count, replacement=True)]

    def chance(self, *shape: int) -> torch.Tensor:
        return torch.rand(shape, device=self.pieces.device)

    def spliced(self, heads: torch.Tensor, tails: torch.Tensor) -> torch.Tensor:
        count = len(heads)
        head_ends = (self.chance(count, 1) * (heads != PAD).sum(1, keepdim=True)).long() + 1
        tail_starts = (self.chance(count, 1) ** 2 * (tails != PAD).sum(1, keepdim=True)).long()
        places = torch.arange(MOST_PIECES, device=heads.device)
        moved = functional.pad(tails, (0, MOST_PIECES)).gather(1, (places - head_ends + tail_starts).clamp(min=0))
        return torch.where((places < head_ends) | (self.chance(count, 1) >= SPLICED), heads, moved)

    def reworded(self, pieces: torch.Tensor) -> torch.Tensor:
        is_open = (pieces != PAD) & (self.chance(len(pieces), 1) < REWORDED)
        luck = self.chance(*pieces.shape)
        similar = self.neighbours[pieces, (self.chance(*pieces.shape) ** 2 * NEIGHBOURS).long()]
        arbitrary = torch.randint_like(pieces, PAD + 1, len(self.neighbours))
        return torch.where(is_open & (luck < SIMILAR + ARBITRARY), torch.where(luck < SIMILAR, similar, arbitrary), pieces)
