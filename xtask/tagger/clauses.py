"""The clauses that `xtask clauses` wrote, as tensors of word pieces."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import torch
from tokenizers import Tokenizer, models, pre_tokenizers

# These three are also constants of `crates/model/src/message/`.
MOST_PIECES = 48
PIECE_BYTES = 16
UNKNOWN = "[UNK]"

PAD = 0
VOCABULARY_SIZE = 12_000
# The teacher's list is in order of frequency. Words this common in English are kept even if no clause has them.
COMMON_ENGLISH = 5_000


@dataclass(frozen=True)
class Clause:
    source: str
    text: str
    is_held_out: bool
    # Both are `None` for text that only the teacher labels.
    stance: int | None
    acts: list[bool] | None


@dataclass(frozen=True)
class Labelled:
    pieces: torch.Tensor
    stances: torch.Tensor
    acts: torch.Tensor


def read_clauses(path: Path) -> list[Clause]:
    return [Clause(**json.loads(line)) for line in path.read_text(encoding="utf-8").splitlines()]


def split(texts: list[str], vocabulary: list[str]) -> list[list[int]]:
    tokenizer = Tokenizer(models.WordPiece({piece: at for at, piece in enumerate(vocabulary)}, unk_token=UNKNOWN))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return [encoding.ids[:MOST_PIECES] for encoding in tokenizer.encode_batch(texts)]


def choose_vocabulary(clauses: list[Clause], teachers: list[str]) -> list[str]:
    """The teacher's most useful pieces, sorted as the binary searches them. The empty piece is the padding."""
    counts: Counter[int] = Counter()
    for clause, pieces in zip(clauses, split([clause.text for clause in clauses], teachers), strict=True):
        for piece in pieces:
            counts[piece] += 1 if clause.stance is None else 3

    def worth(at: int) -> tuple[float, int]:
        is_character = len(teachers[at].removeprefix("##")) == 1
        return (float("inf") if is_character else counts[at] + 3 * (at < COMMON_ENGLISH), -at)

    def is_usable(piece: str) -> bool:
        return piece.isascii() and len(piece) <= PIECE_BYTES and not (piece.startswith("[") and len(piece) > 1)

    usable = [at for at, piece in enumerate(teachers) if is_usable(piece)]
    kept = [teachers[at] for at in sorted(usable, key=worth, reverse=True)[: VOCABULARY_SIZE - 2]]
    return sorted(["", UNKNOWN, *kept])


def padded(clauses: list[Clause], vocabulary: list[str], device: torch.device) -> torch.Tensor:
    rows = split([clause.text for clause in clauses], vocabulary)
    return torch.tensor([row + [PAD] * (MOST_PIECES - len(row)) for row in rows], device=device)


def labelled(clauses: list[Clause], vocabulary: list[str], device: torch.device) -> Labelled:
    clauses = [clause for clause in clauses if clause.stance is not None]
    return Labelled(
        padded(clauses, vocabulary, device),
        torch.tensor([clause.stance for clause in clauses], device=device),
        torch.tensor([clause.acts for clause in clauses], device=device).float(),
    )


def trimmed(pieces: torch.Tensor) -> torch.Tensor:
    """Without the columns that hold only padding."""
    return pieces[:, : int((pieces != PAD).sum(1).max())]
