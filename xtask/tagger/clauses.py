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
VOCABULARY_SIZE = 20_000
# The pretrained list is in order of frequency. Words this common in English are kept even if no clause has them.
COMMON_ENGLISH = 5_000


@dataclass(frozen=True)
class Clause:
    source: str
    text: str
    is_held_out: bool
    # Both are `None` for text that only shows which words matter.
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


def choose_vocabulary(clauses: list[Clause], known: list[str]) -> list[str]:
    """The most useful of the known pieces, sorted as the binary searches them. The empty piece is the padding."""
    counts: Counter[int] = Counter()
    for clause, pieces in zip(clauses, split([clause.text for clause in clauses], known), strict=True):
        for piece in pieces:
            counts[piece] += 1 if clause.stance is None else 3

    def worth(at: int) -> tuple[float, int]:
        is_character = len(known[at].removeprefix("##")) == 1
        return (float("inf") if is_character else counts[at] + 3 * (at < COMMON_ENGLISH), -at)

    def is_usable(piece: str) -> bool:
        return piece.isascii() and 0 < len(piece) <= PIECE_BYTES and not (piece.startswith("[") and len(piece) > 1)

    usable = [at for at, piece in enumerate(known) if is_usable(piece)]
    kept = [known[at] for at in sorted(usable, key=worth, reverse=True)[: VOCABULARY_SIZE - 2]]
    return sorted(["", UNKNOWN, *kept])


def labelled(clauses: list[Clause], vocabulary: list[str]) -> Labelled:
    clauses = [clause for clause in clauses if clause.stance is not None]
    rows = split([clause.text for clause in clauses], vocabulary)
    return Labelled(
        torch.tensor([row + [PAD] * (MOST_PIECES - len(row)) for row in rows]),
        torch.tensor([clause.stance for clause in clauses]),
        torch.tensor([clause.acts for clause in clauses]).float(),
    )
