"""Trains the message tagger: fine-tunes a pretrained encoder, then teaches a far smaller network to answer as it does."""

import argparse
from collections.abc import Callable
from pathlib import Path

import torch
from clauses import PAD, Labelled, choose_vocabulary, labelled, padded, read_clauses, trimmed
from networks import STANCES, Student, Teacher
from torch import nn
from torch.nn import functional
from transformers import AutoTokenizer
from variation import Variations

TEACHER_EPOCHS = 6
TEACHER_BATCH = 96
STUDENT_BATCH = 2048
# How often a clause of each source is drawn for the student, beside 1 for the rest.
SOURCE_WEIGHTS = {"written": 5.0, "real": 8.0, "said": 3.0}


def optimise(network: nn.Module, rate: float, steps: int, loss_at: Callable[[int], torch.Tensor]) -> None:
    device = next(network.parameters()).device
    optimiser = torch.optim.AdamW(network.parameters(), lr=rate, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min(20 * (step + 1), steps - step) / steps)
    network.train()
    for step in range(steps):
        with torch.autocast(device.type, dtype=torch.bfloat16, enabled=device.type == "cuda"):
            loss = loss_at(step)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
    network.eval()


def surprise(scores: torch.Tensor, stances: torch.Tensor, acts: torch.Tensor) -> torch.Tensor:
    """The log loss, against labels or against probabilities."""
    of_acts = functional.binary_cross_entropy_with_logits(scores[:, STANCES:], acts, reduction="sum") / len(scores)
    return functional.cross_entropy(scores[:, :STANCES], stances) + of_acts


def fine_tune(teacher: Teacher, data: Labelled) -> None:
    orders = [torch.randperm(len(data.pieces)) for _ in range(TEACHER_EPOCHS)]
    batches = torch.cat(orders).to(data.pieces.device).split(TEACHER_BATCH)

    def loss_at(step: int) -> torch.Tensor:
        rows = batches[step]
        return surprise(teacher(trimmed(data.pieces[rows]))[0], data.stances[rows], data.acts[rows])

    optimise(teacher, 1.5e-4, len(batches), loss_at)


def distil(student: Student, teacher: Teacher, variations: Variations, steps: int) -> None:
    # Clauses of like length go together, so that little is spent on padding.
    waiting: list[torch.Tensor] = []

    def loss_at(_: int) -> torch.Tensor:
        if not waiting:
            drawn = variations.draw(8 * STUDENT_BATCH)
            batches = drawn[(drawn != PAD).sum(1).argsort()].split(STUDENT_BATCH)
            waiting.extend(trimmed(batches[at]) for at in torch.randperm(len(batches)))
        pieces = waiting.pop()
        with torch.no_grad():
            wanted, wanted_states = teacher(pieces)
        scores, states = student(pieces)
        present = pieces != PAD
        drift = ((states - wanted_states).square().mean(-1) * present).sum() / present.sum()
        softened = wanted.float() / 1.5
        return surprise(scores / 1.5, softened[:, :STANCES].softmax(1), softened[:, STANCES:].sigmoid()) + 3 * drift

    optimise(student, 3e-3, steps, loss_at)


def report(name: str, network: nn.Module, data: Labelled) -> None:
    scores = network(data.pieces)[0]
    stances = (scores[:, :STANCES].argmax(1) == data.stances).float().mean()
    acts = data.acts.gather(1, scores[:, STANCES:].argmax(1, keepdim=True))[data.acts.any(1)].mean()
    print(f"{name}: held-out stance {stances:.1%}, likeliest act {acts:.1%}", flush=True)


def temperatures(student: Student, data: Labelled) -> torch.Tensor:
    """The divisor of each output that gives the least held-out log loss: one for the stances, one for the acts."""
    scores = student(data.pieces)[0]
    is_stance = torch.arange(scores.shape[1], device=scores.device) < STANCES
    tried = [torch.where(is_stance, stances / 10, acts / 10) for stances in range(5, 31) for acts in range(5, 31)]
    return min(tried, key=lambda divisors: float(surprise(scores / divisors, data.stances, data.acts)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clauses", type=Path, help="the output of `xtask clauses`")
    parser.add_argument("weights", type=Path, help="where to write the weights")
    parser.add_argument("--teacher", default="sentence-transformers/all-MiniLM-L12-v2", help="a model's name or folder")
    parser.add_argument("--steps", type=int, default=10_000, help="how long the student learns")
    parser.add_argument("--shape", type=int, nargs=3, default=[128, 384, 4], metavar=("WIDTH", "HIDDEN", "DEPTH"))
    arguments = parser.parse_args()
    torch.manual_seed(0)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")

    clauses = read_clauses(arguments.clauses)
    seen = [clause for clause in clauses if not clause.is_held_out]
    ids = AutoTokenizer.from_pretrained(arguments.teacher).get_vocab()
    teachers_vocabulary = sorted(ids, key=ids.__getitem__)
    vocabulary = choose_vocabulary(seen, teachers_vocabulary)
    training = labelled(seen, vocabulary, device)
    held_out = labelled([clause for clause in clauses if clause.is_held_out], vocabulary, device)

    outputs = STANCES + training.acts.shape[1]
    teacher = Teacher(arguments.teacher, teachers_vocabulary, vocabulary, outputs).to(device)
    fine_tune(teacher, training)
    weights = torch.tensor([SOURCE_WEIGHTS.get(clause.source, 1.0) for clause in seen], device=device)
    variations = Variations(padded(seen, vocabulary, device), weights, teacher.embeddings())
    student = Student(teacher, *arguments.shape).to(device)
    distil(student, teacher, variations, arguments.steps)
    with torch.no_grad():
        report("teacher", teacher, held_out)
        report("student", student, held_out)
        arguments.weights.write_bytes(student.encode(vocabulary, temperatures(student, held_out)))


if __name__ == "__main__":
    main()
