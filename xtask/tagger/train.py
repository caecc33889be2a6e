"""Trains the message tagger on the clauses that `xtask clauses` wrote."""

import argparse
from pathlib import Path

import torch
from clauses import PAD, Labelled, choose_vocabulary, labelled, read_clauses
from huggingface_hub import hf_hub_download
from network import STANCES, Tagger
from safetensors.torch import load_file
from torch.nn import functional

PRETRAINED = "sentence-transformers/all-MiniLM-L12-v2"
EPOCHS = 8
BATCH = 64
LEARNING_RATE = 1.5e-3
# Half the clauses are reworded: some of their pieces become a similar one, and a few any piece at all.
REWORDED = 0.5
SIMILAR = 0.08
ARBITRARY = 0.03
NEIGHBOURS = 12


def nearest(embeddings: torch.Tensor) -> torch.Tensor:
    directions = functional.normalize(embeddings, dim=1)
    directions[PAD] = 0
    return torch.cat([(some @ directions.T).topk(NEIGHBOURS + 1).indices[:, 1:] for some in directions.split(1024)])


def reworded(pieces: torch.Tensor, neighbours: torch.Tensor) -> torch.Tensor:
    is_open = (pieces != PAD) & (torch.rand(len(pieces), 1) < REWORDED)
    luck = torch.rand(pieces.shape)
    similar = neighbours[pieces, (torch.rand(pieces.shape) ** 2 * NEIGHBOURS).long()]
    other = torch.where(luck < SIMILAR, similar, torch.randint_like(pieces, PAD + 1, len(neighbours)))
    return torch.where(is_open & (luck < SIMILAR + ARBITRARY), other, pieces)


def surprise(scores: torch.Tensor, stances: torch.Tensor, acts: torch.Tensor) -> torch.Tensor:
    of_acts = functional.binary_cross_entropy_with_logits(scores[:, STANCES:], acts, reduction="sum") / len(scores)
    return functional.cross_entropy(scores[:, :STANCES], stances) + of_acts


def fit(tagger: Tagger, data: Labelled, neighbours: torch.Tensor) -> None:
    # Clauses of like length go together, so that little is spent on padding.
    lengths = (data.pieces != PAD).sum(1)
    batches: list[torch.Tensor] = []
    for _ in range(EPOCHS):
        epoch = (lengths + 2 * torch.rand(len(lengths))).argsort().split(BATCH)
        batches += [epoch[at] for at in torch.randperm(len(epoch))]
    optimiser = torch.optim.AdamW(tagger.parameters(), lr=LEARNING_RATE, betas=(0.9, 0.98), fused=True)
    steps = len(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min(20 * (step + 1), steps - step) / steps)
    for rows in batches:
        pieces = reworded(data.pieces[rows, : int(lengths[rows].max())], neighbours)
        optimiser.zero_grad()
        surprise(tagger(pieces), data.stances[rows], data.acts[rows]).backward()
        torch.nn.utils.clip_grad_norm_(tagger.parameters(), 1.0)
        optimiser.step()
        schedule.step()


def temperatures(tagger: Tagger, data: Labelled) -> torch.Tensor:
    """The divisor of each output that gives the least log loss: one for the stances, and one for the acts."""
    scores = tagger(data.pieces)
    is_stance = torch.arange(scores.shape[1]) < STANCES
    tried = [torch.where(is_stance, stances / 10, acts / 10) for stances in range(5, 31) for acts in range(5, 31)]
    return min(tried, key=lambda divisors: float(surprise(scores / divisors, data.stances, data.acts)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clauses", type=Path)
    parser.add_argument("weights", type=Path, help="where to write the weights")
    arguments = parser.parse_args()
    torch.manual_seed(0)

    clauses = read_clauses(arguments.clauses)
    seen = [clause for clause in clauses if not clause.is_held_out]
    known = Path(hf_hub_download(PRETRAINED, "vocab.txt")).read_text(encoding="utf-8").split("\n")
    vocabulary = choose_vocabulary(seen, known)
    ids = {piece: at for at, piece in enumerate(known)}
    table = load_file(hf_hub_download(PRETRAINED, "model.safetensors"))["embeddings.word_embeddings.weight"]
    embeddings = table[[ids[piece or "[PAD]"] for piece in vocabulary]]
    embeddings -= embeddings.mean(0)

    # Real messages hold far more remarks than written ones, and are the fewest.
    training = labelled(seen + 2 * [clause for clause in seen if clause.source == "real"], vocabulary)
    tagger = Tagger(embeddings, acts=training.acts.shape[1])
    fit(tagger, training, nearest(embeddings))
    held_out = labelled([clause for clause in clauses if clause.is_held_out], vocabulary)
    with torch.no_grad():
        arguments.weights.write_bytes(tagger.encode(vocabulary, temperatures(tagger, held_out)))


if __name__ == "__main__":
    main()
