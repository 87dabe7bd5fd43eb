"""`model="tape"`: how the cell of `tape_cell.py` is trained, and how it answers."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from iterlib.models.base import Fit, Model, Options, Weights, stretch_ends, stretch_means
from iterlib.models.muon import Muon
from iterlib.models.tape_cell import Disturbance, TapeCell
from iterlib.models.trainer import Trainer, cosine
from iterlib.support import machine
from iterlib.support.loop import Loop
from iterlib.support.options import option
from iterlib.support.progress import say
from iterlib.tasks import Task
from iterlib.tasks.base import Example
from iterlib.tasks.vocabulary import Vocabulary, padded

#: What fills the places after an input, and after an answer.
BLANK = Vocabulary.end
#: The longest tape that is answered, and the most places in one pass of prediction.
MAX_PLACES = 4096
CHUNK = 1024
#: The most numbers that a training step or a trajectory may keep.
MAX_NUMBERS = 500_000_000

#: Training begins on tapes of this many places at most. The limit then grows to the longest
#: tape, between these two shares of the steps.
FIRST_PLACES = 16
GROWTH = (0.2, 0.7)
#: A training batch gets at least this share of its updates, so the cell cannot count on them.
FEWEST_UPDATES = 0.75
#: The disturbance grows while more than this share of whole answers is right, and else shrinks.
TARGET = 0.75
ADAPTATION = 0.02
#: An example is drawn in proportion to this, plus the cell's recent doubt about it.
LEAST_CHANCE = 0.02
FIRST_DOUBT = 0.1
WARM_UP_STEPS = 20
LABEL_SMOOTHING = 0.05
MAX_GRADIENT_NORM = 0.1


@dataclass(frozen=True)
class TapeOptions(Options):
    """`steps` counts changes of the weights; `updates` counts runs of the cell."""

    steps: int = option(5000, "training steps", low=1, high=10**7)
    batch_size: int = option(32, "examples in a step", low=1, high=4096)
    lr: float = option(0.02, "Muon's peak learning rate", low=0)
    weight_decay: float = option(0.1, "decoupled weight decay", low=0)
    width: int = option(48, "channels of a place", low=3, high=512)
    hidden: int = option(96, "hidden units of the update network", low=1, high=2048)
    room: int = option(1, "places for each input symbol; by default, what answers need", low=1)
    updates: float = option(1.5, "updates for each place of the tape", low=0.1, high=100)
    disturbance: float = option(2.0, "the strongest disturbance; 0 has none", low=0, high=5)


class Tape(Model):
    """Takes any string task whose answers fit on a tape that grows with the input."""

    name = "tape"
    options_class = TapeOptions
    options: TapeOptions

    @classmethod
    def suits(cls, task: Task) -> bool:
        return task.symbolic

    @classmethod
    def defaults(cls, task: Task) -> dict[str, Any]:
        return {"room": _room_needed(task, task.training_examples())}

    def validate(self) -> None:
        options = self.options
        examples = self.task.training_examples()
        if not examples:
            raise ValueError(f"The task {self.task.name!r} has no training examples.")
        needed = _room_needed(self.task, examples)
        if options.room < needed:
            raise ValueError(
                f"Some training answers do not fit on their tape; they need room={needed}."
            )
        places = max(self._places(x) for x, _ in examples)
        kept_by_place = 12 * options.width + options.hidden  # for the gradient of one update
        if options.batch_size * places * self._updates(places) * kept_by_place > MAX_NUMBERS:
            raise ValueError(
                f"The longest training tape has {places:,} places, and a step on it would need "
                f"over 2 GB. Each symbol of an input gets room={options.room}, so that every "
                "answer fits. Shorten the inputs or the answers, or lower batch_size or updates."
            )
        if options.room < (tested := _room_needed(self.task, self.task.examples("test"))):
            say(
                f"Some test answers do not fit on their tape, and so fail; room={tested} holds all."
            )

    # Training.

    def fit(self, seeds: Sequence[int], loop: Loop) -> list[Fit]:
        (seed,) = seeds
        options = self.options
        cell = self._new_cell(seed).to(options.device)
        generator = torch.Generator().manual_seed(seed)
        examples = self.task.training_examples()
        places = torch.tensor([self._places(x) for x, _ in examples])
        doubts = torch.full((len(examples),), FIRST_DOUBT)
        strength = torch.zeros(())

        def batch_loss(step: int) -> Tensor:
            length = _draw_length(places.unique(), step / options.steps, generator)
            (candidates,) = torch.where(places == length)
            chances = LEAST_CHANCE + doubts[candidates]
            drawn = chances.multinomial(options.batch_size, replacement=True, generator=generator)
            batch = candidates[drawn]
            inputs = self._ids([examples[i][0] for i in batch.tolist()], length)
            answers = self._ids([examples[i][1] for i in batch.tolist()], length)

            most = self._updates(length)
            fewest = math.ceil(FEWEST_UPDATES * most)
            updates = int(torch.randint(fewest, most + 1, (), generator=generator))
            disturb = Disturbance(float(strength), len(batch), options.width, generator)
            logits = cell(inputs.to(options.device), updates, disturb).cpu()

            of_right_symbols = logits.detach().softmax(2).gather(2, answers[..., None])[..., 0]
            doubt = (1 - of_right_symbols.amin(0).nan_to_num()) ** 2
            doubts[batch] = (doubts[batch] + doubt) / 2
            right = (logits.argmax(2) == answers).all(0).float().mean()
            strength.add_(ADAPTATION * (right - TARGET)).clamp_(0, options.disturbance)
            return cross_entropy(logits.movedim(2, 1), answers, label_smoothing=LABEL_SMOOTHING)

        optimizer = Muon(cell.parameters(), options.lr, options.weight_decay)
        trainer = Trainer(optimizer, batch_loss, self._learning_rate, MAX_GRADIENT_NORM)
        curves = {name: torch.zeros(options.steps) for name in ("loss", "disturbance")}
        state: dict[str, Any] = {"cell": cell, "generator": generator, "doubts": doubts, **curves}
        for step, loss in trainer.run(loop, options.steps, strength=strength, **state):
            curves["loss"][step] = loss
            curves["disturbance"][step] = strength

        arrays = {name: stretch_means(curve.numpy()) for name, curve in curves.items()}
        arrays["step"] = stretch_ends(options.steps)
        details = {"parameters": sum(weight.numel() for weight in cell.parameters())}
        diverged = not np.isfinite(arrays["loss"][-1])
        return [Fit(cell.state_dict(), details, arrays, diverged)]

    def _learning_rate(self, step: int) -> float:
        warmth = min(1, (step + 1) / WARM_UP_STEPS)
        return self.options.lr * warmth * cosine(step / self.options.steps)

    # Answering.

    @torch.no_grad()
    def predict(self, weights: Weights, inputs: Sequence[Any]) -> list[Any]:
        cell = self.module(weights)
        by_length = defaultdict(list)
        for x in dict.fromkeys(inputs):
            by_length[self._places(x)].append(x)
        answers = {}
        for length, alike in by_length.items():
            size = max(1, CHUNK // length)
            for start in range(0, len(alike), size):
                chunk = alike[start : start + size]
                written = cell(self._ids(chunk, length), self._updates(length)).argmax(2)
                for x, row in zip(chunk, written.T.tolist(), strict=True):
                    answers[x] = self.task.detokenize(self.task.vocabulary.symbols_of(row))
        return [answers[x] for x in inputs]

    @torch.no_grad()
    def trajectory(
        self, weights: Weights, inputs: Sequence[Any], *args: Any, **settings: Any
    ) -> list[np.ndarray]:
        """For each input, its tape at the start and after each update: (time, place, channel)."""
        if args or settings:
            raise ValueError("The tape's trajectory takes inputs, and no settings.")
        lengths = [self._places(x) for x in inputs]
        if sum(n * self._updates(n) for n in lengths) * self.options.width > MAX_NUMBERS:
            raise ValueError("These tapes would need over 2 GB. Give fewer or shorter inputs.")
        cell = self.module(weights)
        return [
            torch.stack(list(cell.tapes(self._ids([x], n), self._updates(n))))[:, :, 0].numpy()
            for x, n in zip(inputs, lengths, strict=True)
        ]

    def module(self, weights: Weights) -> TapeCell:
        cell = self._new_cell(0)
        cell.load_state_dict(weights)
        return cell.eval()

    def _new_cell(self, seed: int) -> TapeCell:
        with machine.seeded(seed):
            return TapeCell(len(self.task.vocabulary), self.options.width, self.options.hidden)

    def _places(self, x: Any) -> int:
        places = self.options.room * max(1, len(self.task.tokenize(x)))
        if places > MAX_PLACES:
            raise ValueError(f"A tape may have {MAX_PLACES:,} places; an input needs {places:,}.")
        return places

    def _updates(self, places: int) -> int:
        return math.ceil(self.options.updates * places)

    def _ids(self, texts: Sequence[Any], places: int) -> Tensor:
        """The texts as the columns of a (places, texts) tensor."""
        return padded([self.task.vocabulary.ids(text) for text in texts], places, BLANK).T


def _room_needed(task: Task, examples: Sequence[Example]) -> int:
    """The fewest places for each symbol of an input with which every answer fits."""
    shares = [len(task.tokenize(answer)) / max(1, len(task.tokenize(x))) for x, answer in examples]
    return math.ceil(max([1, *shares]))


def _draw_length(lengths: Tensor, progress: float, generator: torch.Generator) -> int:
    """One of the rising `lengths` that training has let in so far, a longer one more often."""
    limit = np.interp(progress, GROWTH, (FIRST_PLACES, int(lengths[-1])))
    let_in = lengths[lengths <= max(limit, int(lengths[0]))]
    return int(let_in[let_in.float().multinomial(1, generator=generator)])
