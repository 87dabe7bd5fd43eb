"""Trains a user's torch module that has the method `predict`, and either `loss` or `fit`."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn

from iterlib import metrics
from iterlib.models import training_options
from iterlib.models.base import (
    CURVE_POINTS,
    FIRST_INPUTS,
    Arrays,
    Fit,
    Model,
    Options,
    Weights,
    answer_each,
    stretch_ends,
)
from iterlib.models.own import state
from iterlib.models.own.adapter import Adapter, adapt
from iterlib.models.trainer import Trainer
from iterlib.models.training_options import TrainingOptions
from iterlib.support import machine, options, values
from iterlib.support.loop import Loop
from iterlib.tasks import Task
from iterlib.tasks.base import Example


class Learner(Protocol):
    """What `model=` asks of a subclass of `nn.Module`. Inputs and answers are the task's own.

    In place of `loss` it may have `fit(self, train, val)`, a training loop of its own, which is
    called once with two lists of (input, answer) pairs.
    """

    def __init__(self, task: Task) -> None:
        """Make the untrained weights. Any further keywords are options of the run."""

    def loss(self, inputs: list[Any], answers: list[Any]) -> Tensor:
        """The loss on one batch, as a scalar tensor."""

    def predict(self, inputs: list[Any]) -> Sequence[Any]:
        """One answer for each input. None stands for no answer."""


class Predictor(Adapter):
    """A user's module that is made from the task, and answers by its method `predict`."""

    presets_of = "own"  # so that a class named like one of our models takes none of its presets
    threads = None
    positional_arguments = 1

    @classmethod
    def suits(cls, task: Task) -> bool:
        return True

    @property
    def batch_size(self) -> int:
        """The most inputs in one call of `predict`."""
        return TrainingOptions.batch_size

    def untrained(self) -> nn.Module:
        return self.user_class(self.task, **self.keywords)

    def predict(self, weights: Weights, inputs: Sequence[Any]) -> list[Any]:
        if self.trained is None:
            return self._answers(self.module(weights), inputs)
        with state.preserved(self.trained):  # so that no answer depends on an earlier call
            return self._answers(self.trained, inputs)

    def _answers(self, module: Any, inputs: Sequence[Any]) -> list[Any]:
        answers = []
        with machine.seeded(0), torch.no_grad():
            for start in range(0, len(inputs), self.batch_size):
                batch = list(inputs[start : start + self.batch_size])
                count = len(batch)
                what = f"What {self.name}.predict gives"
                given = values.listed(what, module.predict(batch), ordered=True)
                if len(given) != count:
                    raise ValueError(
                        f"{self.name}.predict must give a list of {count} answers, one for each "
                        f"input; got {len(given)}."
                    )
                answers += _with_lists(given)
        return answers


class OwnLoop(Predictor):
    """The module trains itself, in its method `fit`. Nothing is checkpointed."""

    options_class = Options

    def fit(self, seeds: Sequence[int], loop: Loop) -> list[Fit]:
        (seed,) = seeds
        with machine.seeded(seed):
            module: Any = self.untrained().to(self.options.device)
            module.fit(self.task.training_examples(), self.task.examples("val"))
        diverged = not all(parameter.isfinite().all() for parameter in module.parameters())
        return [self.with_module(Fit({}, _size(module), diverged=diverged), module)]


class Own(Predictor):
    """AdamW on the module's own loss. The last weights are kept, or with `patience` the best."""

    options_class = TrainingOptions
    yielding_options = ("lr_schedule", "clip", "curriculum", "patience")

    @cached_property
    def settings(self) -> TrainingOptions:
        """The loop's options. One that the class takes for itself is at its default here."""
        names = options.fields(TrainingOptions).keys() - self.option_keywords.keys()
        return TrainingOptions(**{name: getattr(self.options, name) for name in names})

    @property
    def batch_size(self) -> int:
        return self.settings.batch_size

    def fit(self, seeds: Sequence[int], loop: Loop) -> list[Fit]:
        (seed,) = seeds
        settings = self.settings
        rng = np.random.default_rng(seed)
        losses = torch.zeros(settings.steps)
        # A value for each validation, and the `best` state. A higher "merit" is a better "val".
        log: dict[str, Any] = {"step": [], "val": [], "merit": [], "val_loss": [], "best": None}
        has_validation = settings.patience is not None or bool(self.task.examples("val"))

        def stop(step: int) -> bool:
            has_diverged = step > 0 and not losses[step - 1].isfinite()
            stalled = training_options.out_of_patience(settings, log["merit"], log["val_loss"])
            return has_diverged or stalled

        with machine.seeded(seed):
            module = self.untrained().to(settings.device)
            trainer = self._trainer(module, rng)
            parts = {**state.checkpointed(module), "rng": rng, "losses": losses, "validations": log}
            for step, loss in trainer.run(loop, settings.steps, stop, **parts):
                losses[step] = loss
                if step == 0:  # a broken `predict` ends the run now, and not after its training
                    first = self.task.training_examples()[:FIRST_INPUTS]
                    self._score(module, first, trained_on=True)
                if has_validation and training_options.validation_is_due(settings, step):
                    log["step"].append(step + 1)
                    self._validate(module, log)
        return [self._report(module, losses, log)]

    def curves(self, arrays: Arrays, info: dict[str, Any]) -> Arrays:
        if "step" in arrays:
            return super().curves(arrays, info)
        loss = arrays["loss"]  # earlier releases stored nothing else
        if info["status"] != "diverged":
            return {"step": stretch_ends(self.settings.steps), "loss": loss}
        if len(loss) < CURVE_POINTS:
            return {"step": stretch_ends(len(loss)), "loss": loss}
        return {"step": np.full(len(loss), np.nan), "loss": loss}

    def _trainer(self, module: nn.Module, rng: np.random.Generator) -> Trainer:
        settings = self.settings
        parameters = list(module.parameters())
        if not parameters:
            raise ValueError(f"{self.name} has nothing to train. iterlib.evaluate scores it.")
        optimizer = torch.optim.AdamW(parameters, settings.lr, weight_decay=settings.weight_decay)
        draw = self._curriculum(rng) if settings.curriculum else self._at_random(rng)

        def batch_loss(step: int) -> Tensor:
            loss = _loss(module, draw(step))
            if not isinstance(loss, Tensor) or loss.numel() != 1 or not loss.requires_grad:
                raise ValueError(
                    f"{self.name}.loss must give one number, as a tensor with a gradient; "
                    f"got {values.shown(loss)}."
                )
            return loss

        learning_rate = partial(training_options.learning_rate, settings)
        return Trainer(optimizer, batch_loss, learning_rate, settings.clip)

    def _at_random(self, rng: np.random.Generator) -> Callable[[int], list[Example]]:
        """Draws each step's batch from all the training examples."""
        examples = self.task.training_examples()
        size = min(self.batch_size, len(examples))
        return lambda step: [examples[i] for i in rng.choice(len(examples), size, replace=False)]

    def _curriculum(self, rng: np.random.Generator) -> Callable[[int], list[Example]]:
        """Draws the LSTM's batches. What has no symbols goes by the rank of its difficulty."""
        examples = self.task.training_examples()
        if self.task.symbolic and self.task.kind in ("string", "sequence"):
            levels = np.array([len(self.task.tokenize(x)) for x, _ in examples])
        else:
            difficulties = [self.task.difficulty(x) for x, _ in examples]
            levels = np.unique(difficulties, return_inverse=True)[1] + 1
        order = np.argsort(levels, kind="stable")
        rising = levels[order].tolist()

        def draw(step: int) -> list[Example]:
            chosen = training_options.similar_batch(self.settings, step, rising, rng)
            return [examples[i] for i in order[chosen]]

        return draw

    def _validate(self, module: nn.Module, log: dict[str, Any]) -> None:
        """Add the module's scores to the log."""
        examples = self.task.examples("val") or self.task.training_examples()
        if self.settings.patience is not None:
            log["val_loss"].append(self._mean_loss(module, examples))
        scores = self._score(module, examples)
        name = metrics.default_metric([scores])
        score: Any = metrics.comparable(scores, name)
        log["val"].append(score)
        log["merit"].append(score if name in metrics.SHARES else -score)
        if training_options.best_validation(log["merit"], log["val_loss"]) == len(log["val"]) - 1:
            log["best"] = state.snapshot(module)

    def _score(
        self, module: nn.Module, examples: list[Example], trained_on: bool = False
    ) -> metrics.Metrics:
        """The module's scores so far. Training goes on as if this had not happened."""
        inputs = [x for x, _ in examples]
        with state.preserved(module):
            state.to_cpu(module.eval())
            answers, _ = answer_each(partial(self._answers, module), inputs, trained_on=trained_on)
            module.to(self.settings.device)
        return metrics.score(self.task, examples, answers)

    def _mean_loss(self, module: nn.Module, examples: list[Example]) -> float:
        total = 0.0
        with state.preserved(module), machine.seeded(0):
            module.eval()
            for start in range(0, len(examples), self.batch_size):
                batch = examples[start : start + self.batch_size]
                total += _loss(module, batch).item() * len(batch)
        return total / len(examples)

    def _report(self, module: nn.Module, losses: Tensor, log: dict[str, Any]) -> Fit:
        details = _size(module)
        if training_options.out_of_patience(self.settings, log["merit"], log["val_loss"]):
            losses = losses[: log["step"][-1]]
        overflows = (~losses.isfinite()).nonzero()
        if len(overflows):
            losses = losses[: int(overflows[0]) + 1]
        best = training_options.best_validation(log["merit"], log["val_loss"])
        if best is not None:
            state.go_back(module, log["best"])
            details.update(steps_run=len(losses), best_step=log["step"][best])

        measured = dict(zip(log["step"], log["val"], strict=True))
        ends = sorted({*stretch_ends(len(losses)).tolist(), *measured})
        stretches = losses.tensor_split(ends[:-1])
        arrays = {
            "step": np.array(ends),
            "loss": np.array([stretch.mean().item() for stretch in stretches]),
        }
        if measured:
            arrays["val"] = np.array([measured.get(step, math.nan) for step in ends])
        return self.with_module(Fit({}, details, arrays, diverged=len(overflows) > 0), module)


def adopt(module: Any, *, task: Task | None = None) -> type[Model]:
    """The model that trains the user's class `module`. `task` is as in `adapt`."""
    if not isinstance(module, type) or not issubclass(module, nn.Module):
        raise ValueError(
            "model must be a name, or a subclass of torch.nn.Module (the class, not an instance); "
            f"got {values.shown(module)}. iterlib.evaluate scores a function or a trained model."
        )
    if not callable(getattr(module, "predict", None)):
        raise ValueError(f"{module.__name__} needs the method predict(self, inputs).")
    if callable(getattr(module, "loss", None)):
        return adapt(Own, module, task=task)
    if callable(getattr(module, "fit", None)):
        return adapt(OwnLoop, module, task=task)
    raise ValueError(
        f"{module.__name__} needs the method loss(self, inputs, answers), or fit(self, train, val)."
    )


def _loss(module: Any, batch: list[Example]) -> Any:
    return module.loss([x for x, _ in batch], [y for _, y in batch])


def _size(module: nn.Module) -> dict[str, Any]:
    return {"parameters": sum(parameter.numel() for parameter in module.parameters())}


def _with_lists(value: Any) -> Any:
    """The value with lists for its tuples, as it would come back from a stored run."""
    if isinstance(value, list | tuple):
        return [_with_lists(item) for item in value]
    return value
