"""`model="tape"`: the search for a cell of `tape_cell.py` that fits a task, and its answers."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from iterlib.models.base import Fit, Model, Options, Weights, on_cpu, stretch_ends, stretch_means
from iterlib.models.muon import Muon
from iterlib.models.tape_cell import TapeCell
from iterlib.models.tape_training import LONG, SHORT, UPDATE_SHARES, Lessons, Stage
from iterlib.models.trainer import Trainer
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

#: The most attempts, by default. The option declares 1, which is what runs of revision 1 made.
ATTEMPTS = 24
#: The share of an attempt's steps that is spent on short tapes.
SHORT_SHARE = 0.55
#: After those, an attempt is tried on so many training examples of each length.
SCREENED = 50
#: With at most so many mistakes for each of them, snapped and not, it always goes on.
PROMISING = 0.06
MAX_GRADIENT_NORM = 0.1


@dataclass(frozen=True)
class TapeOptions(Options):
    """`steps` counts changes of the weights; `updates` counts runs of the cell."""

    attempts: int = option(1, f"fresh starts, at most; by default {ATTEMPTS}", low=1, high=1000)
    steps: int = option(4500, "training steps of an attempt", low=1, high=10**7)
    batch_size: int = option(32, "examples in a step", low=1, high=4096)
    lr: float = option(0.03, "Muon's peak learning rate", low=0)
    weight_decay: float = option(0.25, "decoupled weight decay", low=0)
    width: int = option(24, "channels of a place", low=3, high=512)
    hidden: int = option(96, "hidden units of the update network", low=1, high=2048)
    room: int = option(1, "places for each input symbol; by default, what answers need", low=1)
    updates: float = option(2.0, "updates for each place of the tape", low=0.1, high=100)
    disturbance: float = option(2.0, "the strongest disturbance; 0 has none", low=0, high=5)


class Tape(Model):
    """Takes any string task whose answers fit on a tape that grows with the input."""

    name = "tape"
    revision = 2
    options_class = TapeOptions
    options: TapeOptions

    @classmethod
    def suits(cls, task: Task) -> bool:
        return task.symbolic

    @classmethod
    def defaults(cls, task: Task) -> dict[str, Any]:
        return {"attempts": ATTEMPTS, "room": _room_needed(task, task.training_examples())}

    def validate(self) -> None:
        options = self.options
        examples = self.task.training_examples()
        needed = _room_needed(self.task, examples)
        if options.room < needed:
            raise ValueError(
                f"Some training answers do not fit on their tape; they need room={needed}."
            )
        places = max(self._places(x) for x, _ in examples)
        updates = UPDATE_SHARES[1] * self._updates(places)
        kept_by_place = 12 * options.width + options.hidden  # for the gradient of one update
        if options.batch_size * places * updates * kept_by_place > MAX_NUMBERS:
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
        """Make attempts until one gets every training example right, and keep the best.

        Few attempts find an exact algorithm, and the short tapes decide which. So an attempt goes
        on to the long tapes only if it is nearly right by then, or the best so far.
        """
        (seed,) = seeds
        options = self.options
        generator = torch.Generator().manual_seed(seed)
        cell = self._new_cell(seed).to(options.device)
        examples = self._encoded_examples()
        lessons = Lessons(
            cell, examples, options.batch_size, options.updates, options.disturbance, generator
        )
        optimizer = Muon(cell.parameters(), options.lr, options.weight_decay)

        def batch_loss(step: int) -> Tensor:
            return lessons.loss(*self._stage(step))

        trainer = Trainer(optimizer, batch_loss, self._learning_rate, MAX_GRADIENT_NORM)
        curves = {name: torch.zeros(options.steps) for name in ("loss", "disturbance")}
        search: dict[str, Any] = {"screenings": [], "dropped": False, "best": None}
        state = {"doubts": lessons.doubts, "strength": lessons.strength, **curves}
        state |= {"cell": cell, "optimizer": optimizer, "generator": generator, "search": search}

        for count in loop.steps(options.attempts * options.steps, **state):
            step = count % options.steps
            if step == 0:
                lessons.begin(self._new_cell(int(torch.randint(2**31, (), generator=generator))))
                optimizer.state.clear()
            if step == self._short_steps:
                sample = [alike[:, :, :SCREENED] for alike in examples.values()]
                mistakes = sum(self._mistakes(cell, sample).values())
                search["screenings"].append(mistakes)
                few = PROMISING * sum(alike.shape[2] for alike in sample)
                search["dropped"] = mistakes > max(few, min(search["screenings"]))
            if step >= self._short_steps and search["dropped"]:
                continue
            curves["loss"][step] = trainer.update(step)
            curves["disturbance"][step] = lessons.strength
            if step == options.steps - 1:
                ended = self._finish(cell, list(examples.values()), curves)
                if search["best"] is None or ended["wrong"] < search["best"]["wrong"]:
                    search["best"] = ended
                if ended["wrong"] == 0:
                    break

        best = search["best"]
        details = {
            "parameters": sum(weight.numel() for weight in cell.parameters()),
            "screenings": search["screenings"],
            "wrong": best["wrong"],
            "snapped": bool(best["weights"]["snapped"]),
        }
        arrays = {"step": stretch_ends(options.steps), **best["curves"]}
        return [Fit(best["weights"], details, arrays, diverged=not np.isfinite(arrays["loss"][-1]))]

    @property
    def _short_steps(self) -> int:
        return int(SHORT_SHARE * self.options.steps)

    def _stage(self, step: int) -> tuple[Stage, float]:
        """The stage of an attempt's step, and the share of that stage that is done."""
        short = self._short_steps
        if step < short:
            return SHORT, step / short
        return LONG, (step - short) / (self.options.steps - short)

    def _learning_rate(self, step: int) -> float:
        stage, progress = self._stage(step)
        return self.options.lr * stage.learning_rate(progress)

    def _encoded_examples(self) -> dict[int, Tensor]:
        """For each length of tape, its training inputs and answers: (2, places, examples)."""
        by_length = defaultdict(list)
        for x, answer in self.task.training_examples():
            by_length[self._places(x)].append((x, answer))
        return {
            length: torch.stack([self._ids(texts, length) for texts in zip(*alike, strict=True)])
            for length, alike in by_length.items()
        }

    def _mistakes(self, cell: TapeCell, examples: list[Tensor]) -> dict[bool, int]:
        """On how many of these encoded examples some place is wrong, when snapped and when not."""
        wrong = {}
        for snapped in (True, False):
            cell.snapped.fill_(snapped)
            differing = [self._written(cell, inputs) != answers for inputs, answers in examples]
            wrong[snapped] = sum(int(symbols.any(0).sum()) for symbols in differing)
        return wrong

    def _finish(
        self, cell: TapeCell, examples: list[Tensor], curves: dict[str, Tensor]
    ) -> dict[str, Any]:
        """What is kept of an attempt. Its cell is snapped, unless that costs training examples."""
        wrong = self._mistakes(cell, examples)
        cell.snapped.fill_(wrong[True] <= wrong[False])
        return {
            "wrong": min(wrong.values()),
            "weights": on_cpu(cell.state_dict()),
            "curves": {name: stretch_means(curve.numpy()) for name, curve in curves.items()},
        }

    # Answering.

    def predict(self, weights: Weights, inputs: Sequence[Any]) -> list[Any]:
        cell = self.module(weights)
        by_length = defaultdict(list)
        for x in dict.fromkeys(inputs):
            by_length[self._places(x)].append(x)
        answers = {}
        for length, alike in by_length.items():
            written = self._written(cell, self._ids(alike, length))
            for x, row in zip(alike, written.T.tolist(), strict=True):
                answers[x] = self.task.detokenize(self.task.vocabulary.symbols_of(row))
        return [answers[x] for x in inputs]

    @torch.no_grad()
    def _written(self, cell: TapeCell, inputs: Tensor) -> Tensor:
        """The ids that the cell writes, for (places, batch) ids."""
        places = len(inputs)
        chunks = inputs.to(cell.snapped.device).split(max(1, CHUNK // places), dim=1)
        return torch.cat([cell(ids, self._updates(places)).argmax(2) for ids in chunks], 1).cpu()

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
        if self.revision == 1:  # it stored no buffers, and ran with those of a new cell
            weights = dict(cell.named_buffers()) | weights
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
