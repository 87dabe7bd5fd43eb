"""Position coupling (Cho et al., 2024): the published success that is the control for our places.

A decoder of one layer reads "$653+049=" and writes "2070$". Both terms are padded with zeros to one
length, and the sum, backwards, to one digit more. The digits of one column share a position.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from iterlib.models.base import Fit, Model, Options, Weights, on_cpu, stretch_ends, stretch_means
from iterlib.models.symbolic.transformer import WARM_UP
from iterlib.models.trainer import Trainer, cosine
from iterlib.support import machine
from iterlib.support.loop import Loop
from iterlib.support.options import option
from iterlib.tasks import Task
from iterlib.tasks.addition import Addition

SYMBOLS = "0123456789+=$"
WIDTH = 64
HEADS = 2
HIDDEN = 128
BATCH_SIZE = 64


@dataclass(frozen=True)
class CouplingOptions(Options):
    """These and the sizes above were chosen on seed 100, by its scores on longer sums."""

    steps: int = option(2000, "updates of the weights", low=1, high=10**7)
    lr: float = option(1e-2, "AdamW's highest learning rate", low=0)
    weight_decay: float = option(0.1, "decoupled weight decay", low=0)
    max_position: int = option(17, "two more than the digits of a term, at most", low=3, high=256)


def written_out(a: int, b: int, digits: int) -> str:
    """A sum as the network reads and writes it."""
    backwards = f"{a + b:0{digits + 1}}"[::-1]
    return f"${a:0{digits}}+{b:0{digits}}={backwards}$"


def positions(digits: int) -> Tensor:
    """The position of each symbol of `written_out` but the last."""
    term = range(2, digits + 3)  # its digits, and the sign after them
    answer = range(digits + 1, 0, -1)
    return torch.tensor([0, *term, *term, *answer])


class Decoder(nn.Module):
    """One layer. Its feed-forward block is gated, and each block has a norm before and after it."""

    def __init__(self, max_position: int) -> None:
        super().__init__()
        self.symbol = nn.Embedding(len(SYMBOLS), WIDTH)
        self.position = nn.Embedding(max_position + 1, WIDTH)
        self.attention = nn.MultiheadAttention(WIDTH, HEADS, bias=False, batch_first=True)
        self.expand = nn.Linear(WIDTH, 2 * HIDDEN, bias=False)
        self.contract = nn.Linear(HIDDEN, WIDTH, bias=False)
        self.norms = nn.ModuleList(nn.RMSNorm(WIDTH) for _ in range(4))
        self.output = nn.Linear(WIDTH, len(SYMBOLS))

    def forward(self, tokens: Tensor, positions: Tensor, last: int) -> Tensor:
        """The logits after each of the `last` tokens. With one layer, no other needs a query."""
        x = self.symbol(tokens) + self.position(positions)
        read = self.norms[0](x)
        length = tokens.shape[1]
        ahead = torch.ones(length, length, dtype=torch.bool, device=x.device).triu(1)[-last:]
        mixed, _ = self.attention(read[:, -last:], read, read, attn_mask=ahead, need_weights=False)
        x = self.norms[1](x[:, -last:] + mixed)
        gate, value = self.expand(self.norms[2](x)).chunk(2, -1)
        x = self.norms[3](x + self.contract(nn.functional.gelu(gate) * value))
        return self.output(x)


class Coupling(Model):
    """Each batch holds sums of one length, and each sum's positions start at random."""

    name = "position_coupling"
    options_class = CouplingOptions
    options: CouplingOptions
    task: Addition

    @classmethod
    def suits(cls, task: Task) -> bool:
        return isinstance(task, Addition) and task.terms == 2 and task.digits == SYMBOLS[:10]

    def validate(self) -> None:
        needed = 2 + max(map(self.task.difficulty, self.task.inputs("train")))
        if needed > self.options.max_position:
            raise ValueError(f"These training sums need a max_position of at least {needed}.")

    def fit(self, seeds: Sequence[int], loop: Loop) -> list[Fit]:
        (seed,) = seeds
        options = self.options
        rng = np.random.default_rng(seed)
        with machine.seeded(seed):
            network = Decoder(options.max_position).to(options.device)
        groups = self._by_digits(self.task.inputs("train"))
        rows = {digits: torch.tensor(list(group.values())) for digits, group in groups.items()}
        counts = np.array([len(group) for group in groups.values()])

        def batch_loss(step: int) -> Tensor:
            digits = int(rng.choice(list(rows), p=counts / counts.sum()))
            chosen = rng.integers(len(rows[digits]), size=BATCH_SIZE)
            tokens = rows[digits][chosen].to(options.device)
            shifts = rng.integers(options.max_position - digits - 1, size=(BATCH_SIZE, 1))
            shifted = positions(digits) + torch.from_numpy(shifts)
            shifted[:, 0] = 0
            written = digits + 2
            logits = network(tokens[:, :-1], shifted.to(options.device), written)
            return nn.functional.cross_entropy(logits.transpose(1, 2), tokens[:, -written:])

        def learning_rate(step: int) -> float:
            progress = (step + 0.5) / options.steps
            return options.lr * min(1, progress / WARM_UP) * cosine(progress)

        optimizer = torch.optim.AdamW(
            network.parameters(), betas=(0.9, 0.98), weight_decay=options.weight_decay
        )
        trainer = Trainer(optimizer, batch_loss, learning_rate, clip=1.0)
        losses = torch.zeros(options.steps)
        for step, loss in trainer.run(loop, options.steps, network=network, rng=rng, losses=losses):
            losses[step] = loss
        curve = {"step": stretch_ends(options.steps), "loss": stretch_means(losses.numpy())}
        diverged = not losses.isfinite().all()
        return [Fit(on_cpu(network.state_dict()), arrays=curve, diverged=diverged)]

    @torch.inference_mode()
    def predict(self, weights: Weights, inputs: Sequence[Any]) -> list[Any]:
        with machine.seeded(0):
            network = Decoder(self.options.max_position)
        network.load_state_dict(weights)
        answers: list[Any] = [None] * len(inputs)
        for digits, group in self._by_digits(inputs).items():
            written = digits + 2
            tokens = torch.tensor(list(group.values()))[:, :-written]  # up to the "="
            for _ in range(written):
                logits = network(tokens, positions(digits)[: tokens.shape[1]], 1)
                tokens = torch.cat([tokens, logits.argmax(-1)], 1)
            for index, row in zip(group, tokens[:, -written:].tolist(), strict=True):
                *backwards, end = (SYMBOLS[token] for token in row)
                if end == "$":
                    answers[index] = "".join(reversed(backwards)).lstrip("0") or "0"
        return answers

    def _by_digits(self, inputs: Sequence[Any]) -> dict[int, dict[int, list[int]]]:
        """The tokens of each sum that the network can read, by its digits and then its index."""
        groups: dict[int, dict[int, list[int]]] = defaultdict(dict)
        for index, x in enumerate(inputs):
            terms = self.task.numerals(x)
            digits = max(map(len, terms))
            if len(terms) == 2 and digits + 2 <= self.options.max_position:
                text = written_out(int(terms[0]), int(terms[1]), digits)
                groups[digits][index] = [SYMBOLS.index(symbol) for symbol in text]
        return groups
