"""How a cell of `tape_cell.py` is trained until its channels are bits.

A cell can be right on short inputs with signals that slowly fade or grow, and it then fails on long
ones. So training disturbs the tape, closes the gates, and pushes every channel towards -1 or 1.
"""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from iterlib.models.tape_cell import MAX_KEPT, TapeCell
from iterlib.models.trainer import cosine

#: A batch gets between these shares of the updates. So the cell cannot count on their number, and
#: has time to spare for an input that needs more than any training example.
UPDATE_SHARES = (0.54, 0.675)
#: The gates close, and the tapes grow, between these shares of a stage.
CLOSING = (0.25, 0.6)
GROWTH = (0.2, 0.7)
#: Disturbances of strength 1: the largest share of another example's tape that is mixed in, the
#: noise's standard deviation, and the most by which a channel leaks or grows in an update.
MIXING = 0.15
NOISE = 0.07
LEAK = 0.07
#: How fast the strength follows the answers, and the strength that it never falls back below.
ADAPTATION = 0.02
LASTING_STRENGTH = 0.5
#: The weight in the loss of the channels' distance from -1 or 1.
SATURATION = 0.5
#: An example is drawn in proportion to this, plus the cell's recent doubt about it.
LEAST_CHANCE = 0.005
FIRST_DOUBT = 0.1
#: The largest norm of the gradient of one example's summed loss, at its tape after any update.
MAX_TAPE_GRADIENT = 1.8
#: The share of a stage in which the learning rate rises.
WARM_UP = 0.008
LABEL_SMOOTHING = 0.01
ANY_LENGTH = 10**6


@dataclass(frozen=True)
class Stage:
    """A stretch of training. Its methods take the share of it that is done."""

    #: The most places of a tape, at first and at last.
    places: tuple[int, int]
    #: A length is drawn in proportion to this power of itself.
    length_power: float
    #: The most that a gate may keep at first. At last it keeps nothing.
    kept: float
    #: The share of the peak learning rate at which it starts.
    rate: float
    #: The disturbance grows while more than this share of whole answers is right, and else shrinks.
    target: float

    def learning_rate(self, progress: float) -> float:
        return self.rate * min(1, progress / WARM_UP) * cosine(progress)

    def draw_length(self, lengths: Tensor, progress: float, generator: torch.Generator) -> int:
        """One of the rising `lengths` that the stage has let in so far."""
        limit = np.interp(progress, GROWTH, self.places)
        let_in = lengths[lengths <= max(limit, int(lengths[0]))]
        chances = let_in.float() ** self.length_power
        return int(let_in[chances.multinomial(1, generator=generator)])


#: The cell finds its algorithm on short tapes, and mends its rare cases on all of them. There the
#: short ones stay frequent: little gradient reaches the first updates of a long computation, and
#: without it the cell forgets how to begin.
SHORT = Stage(places=(14, 20), length_power=1, kept=MAX_KEPT, rate=1, target=0.75)
LONG = Stage(places=(ANY_LENGTH, ANY_LENGTH), length_power=-0.3, kept=0, rate=0.23, target=0.85)


class Disturbance:
    """What training does to the tapes of one batch after each update.

    The cell spreads a signal over many channels, where noise averages out. Mixing does not: it
    pulls each signal towards the other values that the same signal can take.
    """

    def __init__(self, strength: float, batch: int, width: int, generator: torch.Generator) -> None:
        self.generator = generator
        self.mixing = strength * MIXING * torch.rand(batch, 1, generator=generator)
        self.noise = strength * NOISE
        self.gain = 1 + strength * LEAK * (2 * torch.rand(batch, width, generator=generator) - 1)

    def __call__(self, tape: Tensor) -> Tensor:
        of_another_example = tape.detach().roll(1, dims=1)
        tape = torch.lerp(tape, of_another_example, self.mixing.to(tape))
        noise = torch.randn(tape.shape, generator=self.generator).to(tape)
        return self.gain.to(tape) * tape.add(noise, alpha=self.noise)


def clip_each_example(gradient: Tensor) -> Tensor:
    """Bound each example's gradient at a tape, so that a chaotic one cannot drown the others."""
    places, batch, _ = gradient.shape
    norms = places * batch * torch.linalg.vector_norm(gradient, dim=(0, 2), keepdim=True)
    return gradient * (MAX_TAPE_GRADIENT / norms).clamp(max=1)


@dataclass
class Lessons:
    """Draws a cell's batches and gives its loss, with a disturbance as strong as it can bear."""

    cell: TapeCell
    #: For each length of tape, its examples' inputs and answers: (2, places, examples).
    examples: dict[int, Tensor]
    batch_size: int
    updates_per_place: float
    max_strength: float
    generator: torch.Generator

    def __post_init__(self) -> None:
        self.lengths = torch.tensor(sorted(self.examples))
        self.doubts: dict[int, Tensor] = {}
        self.strength = torch.zeros(())

    def begin(self, untrained: TapeCell) -> None:
        """Start from these weights, with no disturbance. Call this before the first `loss`."""
        self.cell.load_state_dict(untrained.state_dict())
        self.strength.zero_()
        for length, examples in self.examples.items():
            self.doubts[length] = torch.full(examples.shape[2:], FIRST_DOUBT)

    def loss(self, stage: Stage, progress: float) -> Tensor:
        """The loss on a new batch, whose answers also change the doubts and the strength."""
        length = stage.draw_length(self.lengths, progress, self.generator)
        doubts = self.doubts[length]
        chances = LEAST_CHANCE + doubts
        batch = chances.multinomial(self.batch_size, replacement=True, generator=self.generator)
        inputs, answers = self.examples[length][:, :, batch]

        self.cell.most_kept.fill_(np.interp(progress, CLOSING, (stage.kept, 0)))
        logits, softness = self._run_disturbed(inputs.to(self.cell.most_kept.device))
        logits = logits.cpu()
        strength = float(self.strength)

        of_right_symbols = logits.detach().softmax(2).gather(2, answers[..., None])[..., 0]
        doubt = (1 - of_right_symbols.amin(0).nan_to_num()) ** 2
        doubts[batch] = (doubts[batch] + doubt) / 2
        right = (logits.argmax(2) == answers).all(0).float().mean()
        self.strength.add_(ADAPTATION * (right - stage.target))
        self.strength.clamp_(min(strength, LASTING_STRENGTH), self.max_strength)

        error = cross_entropy(logits.movedim(2, 1), answers, label_smoothing=LABEL_SMOOTHING)
        return error + SATURATION * min(1, strength) * softness.cpu()

    def _run_disturbed(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """The logits, and how far the channels were from -1 or 1 on the way to them."""
        tape = self.cell.write(inputs)
        places, batch, width = tape.shape
        fewest, most = (math.ceil(s * self.updates_per_place * places) for s in UPDATE_SHARES)
        updates = int(torch.randint(fewest, most + 1, (), generator=self.generator))
        disturb = Disturbance(float(self.strength), batch, width, self.generator)
        updated = []
        for _ in range(updates):
            updated.append(self.cell.update(tape))
            tape = disturb(updated[-1])
            tape.register_hook(clip_each_example)
        return self.cell.read(tape), 1 - torch.stack(updated).square().mean()
