"""Our model for tasks on a grid: how its one iterated cell is trained, and how it answers."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from iterlib.models.base import Arrays, Fit, Model, Options, Weights, stretch_ends, stretch_means
from iterlib.models.grid_cell import Cell, progressive_loss
from iterlib.models.trainer import Trainer
from iterlib.support import machine, options, storage
from iterlib.support.loop import Loop
from iterlib.support.options import option
from iterlib.tasks import Task
from iterlib.tasks.base import SPLITS, Example
from iterlib.tasks.grids import GridTask

#: Inputs of one shape, each with its target. A batch comes from one bucket.
Bucket = list[tuple[Any, np.ndarray]]

#: Places on the grid in one pass of prediction.
_CHUNK = 4096
#: The most numbers that one training step may keep for its gradient.
_MAX_KEPT = 500_000_000
#: About how many numbers an iteration keeps for each number of its state.
_KEPT_PER_STATE = 6
#: The learning rate rises over this share of training, and falls to zero over that last share.
_WARM_UP = 0.03
_COOL_DOWN = 0.6
#: Gradients are clipped at this L2 norm.
_MAX_GRADIENT_NORM = 1.0
#: What the weights call the cell, where one serves the whole task.
_ONE_CELL = "cell"


@dataclass(frozen=True)
class GridOptions(Options):
    """`steps` counts updates of the weights; `tmax` and `eval_tmax` count runs of the cell."""

    steps: int = option(2000, "updates; for few-shot tasks, on each task", low=1, high=10**7)
    batch_size: int = option(32, "examples in an update", low=1, high=4096)
    lr: float = option(3e-3, "AdamW's peak learning rate", low=0)
    weight_decay: float = option(0.01, "decoupled weight decay", low=0)
    width: int = option(48, "size of a cell's state", low=2, high=512)
    tmax: int = option(24, "the most iterations in training", low=1, high=1000)
    window: int = option(6, "the last iterations, which the gradient goes through", low=1, high=100)
    eval_tmax: int = option(64, "iterations before an answer is read", low=1, high=10_000)


class Grid(Model):
    """One cell for the whole task; or where each input brings its own rule, one for each rule.

    A weight's name is its cell's key, a slash, and its name within the cell.
    """

    name = "grid"
    options_class = GridOptions
    options: GridOptions
    task: GridTask

    @classmethod
    def suits(cls, task: Task) -> bool:
        return isinstance(task, GridTask)

    def validate(self) -> None:
        window = self.options.window
        if window > self.options.tmax:
            raise ValueError(f"window must be at most tmax ({self.options.tmax}); got {window}.")

    # Training.

    def fit(self, seeds: Sequence[int], loop: Loop) -> list[Fit]:
        (seed,) = seeds
        training_sets = self._training_sets()
        weights, losses = self._train(training_sets, seed, loop)
        details = {
            "parameters": sum(weight.numel() for weight in self._new_cell(0).parameters()),
            "cells": len(training_sets),
        }
        arrays = {
            "loss": stretch_means(losses.mean(axis=0)),
            **self._scores_by_iterations(weights),
        }
        return [Fit(weights, details, arrays, diverged=not np.isfinite(losses).all())]

    def curves(self, arrays: Arrays, info: dict[str, Any]) -> Arrays:
        """Where there are several cells, the loss is their mean at the same step of each."""
        return {"step": stretch_ends(self.options.steps), "loss": arrays["loss"]}

    def _training_sets(self) -> dict[str, list[Example]]:
        """The examples that each cell trains on, by the cell's key."""
        if not self.task.few_shot:
            return {_ONE_CELL: self.task.training_examples()}
        inputs = [x for split in SPLITS for x in self.task.inputs(split)]
        return {self._key(x): self.task.demonstrations(x) for x in inputs}

    def _train(
        self, training_sets: dict[str, list[Example]], seed: int, loop: Loop
    ) -> tuple[Weights, np.ndarray]:
        """Train one cell after another. Returns their weights, and losses of (cells, steps)."""
        steps = self.options.steps
        keys = list(training_sets)
        rng = np.random.default_rng(seed)
        cell = self._new_cell(seed).to(self.options.device)
        optimizer = torch.optim.AdamW(
            cell.parameters(),
            lr=self.options.lr,
            betas=(0.9, 0.98),
            weight_decay=self.options.weight_decay,
            fused=True,
        )
        weights: Weights = {"seed": torch.tensor(seed)}
        losses = torch.zeros(len(keys), steps)
        buckets: list[Bucket] = []

        def batch_loss(count: int) -> Tensor:
            position, step = divmod(count, steps)
            if step == 0 or not buckets:  # a run may resume in the middle of a cell
                buckets[:] = self._buckets(training_sets[keys[position]])
            if step == 0:  # each cell starts alike, so that none depends on the others
                cell.load_state_dict(self._new_cell(seed).state_dict())
                optimizer.state.clear()
                rng.bit_generator.state = np.random.default_rng(seed).bit_generator.state
            return self._batch_loss(cell, buckets, rng)

        trainer = Trainer(optimizer, batch_loss, self._learning_rate, _MAX_GRADIENT_NORM)
        state: dict[str, Any] = {"cell": cell, "rng": rng, "weights": weights, "losses": losses}
        for count, loss in trainer.run(loop, len(keys) * steps, **state):
            position, step = divmod(count, steps)
            losses[position, step] = loss
            if step == steps - 1:
                for name, value in cell.state_dict().items():
                    weights[f"{keys[position]}/{name}"] = value.cpu().clone()
        return weights, losses.numpy()

    def _batch_loss(self, cell: Cell, buckets: list[Bucket], rng: np.random.Generator) -> Tensor:
        """The loss on a random batch, after a random number of iterations."""
        bucket = buckets[rng.integers(len(buckets))]
        size = min(len(bucket), self.options.batch_size)
        batch = [bucket[index] for index in rng.choice(len(bucket), size, replace=False)]
        inputs = self._encode([x for x, _ in batch])
        right = torch.from_numpy(np.stack([target for _, target in batch]))
        window = self.options.window
        skipped = int(rng.integers(self.options.tmax - window + 1))
        device = self.options.device
        return progressive_loss(cell, inputs.to(device), right.to(device), skipped, window)

    def _learning_rate(self, count: int) -> float:
        step = count % self.options.steps
        done = (step + 0.5) / self.options.steps
        return self.options.lr * min(done / _WARM_UP, 1, (1 - done) / _COOL_DOWN)

    def _buckets(self, examples: list[Example]) -> list[Bucket]:
        kept_per_place = _KEPT_PER_STATE * self.options.window * self.options.width
        buckets: dict[tuple[int, ...], Bucket] = defaultdict(list)
        for x, y in examples:
            target = self.task.target(x, y)
            bucket = buckets[target.shape]
            bucket.append((x, target))
            places = min(len(bucket), self.options.batch_size) * math.prod(target.shape[:2])
            if places * kept_per_place > _MAX_KEPT:
                raise ValueError("A step would need over 2 GB. Lower batch_size, window or width.")
        return list(buckets.values())

    def _scores_by_iterations(self, weights: Weights) -> dict[str, np.ndarray]:
        """Exact match after 1, 2, 4, … iterations, up to four times `eval_tmax`."""
        eval_tmax = self.options.eval_tmax
        powers_of_two = [2**power for power in range((4 * eval_tmax).bit_length())]
        iterations = sorted({*powers_of_two, self.options.tmax, eval_tmax})
        arrays = {"iterations": np.array(iterations)}
        for split in ("val", "test"):
            examples = self.task.examples(split)
            if not examples:
                continue
            trajectories = self.trajectory(weights, [x for x, _ in examples], iterations=iterations)
            is_right = [
                [self.task.correct(x, y, answer) for answer in answers]
                for (x, y), answers in zip(examples, trajectories, strict=True)
            ]
            arrays[f"{split}_by_iterations"] = np.mean(is_right, axis=0)
        return arrays

    # Answering.

    def predict(self, weights: Weights, inputs: Sequence[Any]) -> list[Any]:
        trajectories = self.trajectory(weights, inputs, iterations=[self.options.eval_tmax])
        return [answer for (answer,) in trajectories]

    def trajectory(self, weights: Weights, inputs: Sequence[Any], **settings: Any) -> Any:
        """For each input, its answer after each of `iterations`: by default, after every one."""
        asked = settings.pop("iterations", range(1, self.options.eval_tmax + 1))
        iterations = options.parse("iterations", asked, tuple[int, ...], low=1, high=100_000)
        for name in settings:
            raise options.unknown("option", name, ["iterations"])

        # Inputs go through together if they share their cell and their shape.
        groups = defaultdict(list)
        for position, x in enumerate(inputs):
            groups[self._key(x), self.task.encode(x).shape[:2]].append(position)
        answers: dict[int, list[Any]] = {}
        for (key, shape), positions in groups.items():
            cell = self._trained(weights, key, inputs[positions[0]])
            size = max(1, _CHUNK // math.prod(shape))
            for start in range(0, len(positions), size):
                chunk = positions[start : start + size]
                found = self._answer(cell, [inputs[position] for position in chunk], iterations)
                answers.update(zip(chunk, found, strict=True))
        return [answers[position] for position in range(len(inputs))]

    def module(self, weights: Weights) -> nn.Module:
        """The trained `Cell`."""
        if self.task.few_shot:
            raise ValueError(
                f"On {self.task.name!r}, 'grid' trains a cell for each task, so there is no one "
                "module. Each cell's tensors are in result.weights."
            )
        return self._loaded(weights, _ONE_CELL).eval()

    @torch.no_grad()
    def _answer(self, cell: Cell, inputs: list[Any], iterations: Sequence[int]) -> list[list[Any]]:
        """For each of some inputs of one shape, its answer after each of `iterations`."""
        wanted = set(iterations)
        states = cell.states(self._encode(inputs), max(wanted, default=0))
        chosen = {
            iteration: cell.logits(state).argmax(-1).to(torch.uint8).numpy()
            for iteration, state in enumerate(states, 1)
            if iteration in wanted
        }
        return [
            [self.task.decode(x, chosen[iteration][row]) for iteration in iterations]
            for row, x in enumerate(inputs)
        ]

    def _trained(self, weights: Weights, key: str, x: Any) -> Cell:
        """The cell for an input. For demonstrations that are new to the run, it trains one."""
        if self.task.few_shot and f"{key}/output.bias" not in weights:
            training_sets = {key: self.task.demonstrations(x)}
            on_cpu = Grid(self.task, replace(self.options, device="cpu"))
            with torch.enable_grad():
                weights, _ = on_cpu._train(training_sets, int(weights["seed"]), Loop("a new rule"))
        return self._loaded(weights, key)

    def _loaded(self, weights: Weights, key: str) -> Cell:
        cell = self._new_cell(0)
        cell.load_state_dict({name: weights[f"{key}/{name}"] for name in cell.state_dict()})
        return cell

    def _key(self, x: Any) -> str:
        """The key of the cell that answers an input."""
        return storage.digest(self.task.demonstrations(x)) if self.task.few_shot else _ONE_CELL

    def _new_cell(self, seed: int) -> Cell:
        with machine.seeded(seed):
            return Cell(self.task, self.options.width)

    def _encode(self, inputs: Sequence[Any]) -> Tensor:
        return torch.from_numpy(np.stack([self.task.encode(x) for x in inputs])).float()
