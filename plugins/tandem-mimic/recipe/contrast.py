"""The contrastive loss of the encoder and the word vectors: a step lies near its label, and far from look-alikes."""

import random
from collections.abc import Callable, Sequence

import torch
from rows import Screen, reworded
from torch import Tensor
from torch.nn import functional

from tandem_ranker.text.roles import family_of

Embed = Callable[[list[tuple[str, str]]], Tensor]
"""From texts, each with its kind, to unit vectors."""
SHARPNESS = 16
FITS_ABOVE = 0.57
FAR = -1e4


def _varied(screen: Screen, chance: random.Random) -> tuple[list[tuple[str, str]], list[tuple[str, int | None]]]:
    """Now and then a short step trades places with its label, and an element has another role."""
    labels = [label for _, label in screen.elements]
    steps = []
    thesaurus = screen.name.startswith("words/")
    for words, answer, _ in reworded(screen, chance):
        short = len(words.split()) < 4 and (words.isascii() or len(words) < 6)
        if answer is not None and (thesaurus or short) and chance.random() < (0.3 if thesaurus else 0.08):
            words, labels[answer] = labels[answer], words
        steps.append((words, answer))
    plain = ("button", "link", "other")
    kinds = [family_of(role) if chance.random() < 0.8 else chance.choice(plain) for role, _ in screen.elements]
    return list(zip(labels, kinds, strict=True)), steps


def _loss(embed: Embed, screens: Sequence[Screen], chance: random.Random) -> Tensor:
    labels = []
    steps = []
    answers = []
    places = []
    for screen in screens:
        shown, asked = _varied(screen, chance)
        answers += [-1 if answer is None else len(labels) + answer for _, answer in asked]
        places.append(torch.ones(len(asked), len(shown)))
        steps += [(words, "step") for words, _ in asked]
        labels += shown
    found = embed(labels + steps)
    scores = (found[len(labels) :] @ found[: len(labels)].T - FITS_ABOVE) * SHARPNESS
    answer = torch.tensor(answers)
    elsewhere = torch.block_diag(*places) == 0
    present = answer >= 0
    right = answer[:, None] == torch.arange(len(labels))
    # Another screen's label is usually a wrong one too, but only usually.
    order = functional.cross_entropy((scores - 1.5 * elsewhere)[present], answer[present])
    wrong = functional.softplus(scores.masked_fill(right | elsewhere, FAR).logsumexp(1))
    absent = wrong[~present].sum() / (~present).sum().clamp(min=1)
    return order + functional.softplus(-scores[right]).mean() / 2 + (wrong[present].mean() + absent) / 4


def teach(
    embed: Embed, optimizers: Sequence[torch.optim.Optimizer], screens: Sequence[Screen], epochs: int, batch: int
) -> None:
    chance = random.Random(0)
    queue = [screen for _ in range(epochs) for screen in chance.sample(screens, len(screens))]
    total = len(queue) // batch
    rates = [torch.optim.lr_scheduler.LambdaLR(o, lambda at: min((at + 1) / 30, 1 - at / total)) for o in optimizers]
    for step in range(total):
        loss = _loss(embed, queue[step * batch : (step + 1) * batch], chance)
        loss.backward()
        for optimizer, rate in zip(optimizers, rates, strict=True):
            optimizer.step()
            optimizer.zero_grad()
            rate.step()
        if step % 100 == 0:
            print(f"{step} of {total}: loss {loss.item():.2f}", flush=True)
