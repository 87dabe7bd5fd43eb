"""What every model provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from torch import Tensor, nn

from iterlib.support.loop import Loop
from iterlib.support.options import option
from iterlib.tasks import Task

Weights = dict[str, Tensor]
Arrays = dict[str, np.ndarray]
#: The answers to each split's inputs.
Answers = dict[str, list[Any]]

#: The most points in a stored loss curve. Each is the mean over a stretch of steps.
CURVE_POINTS = 100
#: So many training inputs show whether a model can answer at all.
FIRST_INPUTS = 16


def stretch_ends(steps: int) -> np.ndarray:
    """The last step of each stretch, where so many steps are cut into a curve's points."""
    stretches = np.array_split(np.arange(1, steps + 1), min(CURVE_POINTS, steps))
    return np.array([stretch[-1] for stretch in stretches])


def stretch_means(curve: np.ndarray) -> np.ndarray:
    """The mean over each of those stretches, of a curve with a value for every step."""
    stretches = np.array_split(curve, min(CURVE_POINTS, len(curve)))
    return np.array([stretch.mean() for stretch in stretches])


def on_cpu(weights: Weights) -> Weights:
    """A copy of the weights that safetensors can store: on the CPU, and sharing no memory."""
    return {name: value.detach().cpu().contiguous().clone() for name, value in weights.items()}


def answer_each(
    predict: Callable[[list[Any]], list[Any]], inputs: list[Any], *, trained_on: bool = False
) -> tuple[list[Any], list[str]]:
    """The answers of `predict`, with None for each input that raises an error; and those errors.

    A model that raises one for each of the first inputs that it was `trained_on` is broken, and
    its error is let through.
    """
    answers: list[Any] = []
    errors = []
    waiting = [inputs]
    while waiting:
        batch = waiting.pop()
        try:
            answers += predict(batch)
        except Exception as error:
            if len(batch) > 1:
                middle = len(batch) // 2
                waiting += [batch[middle:], batch[:middle]]
                continue
            answers.append(None)
            errors.append(f"{type(error).__name__}: {error}")
            if trained_on and len(errors) == len(answers) == min(FIRST_INPUTS, len(inputs)):
                raise
    return answers, errors


@dataclass(frozen=True)
class Options:
    """The options of every model. A model's own options extend this class."""

    device: str = option("cpu", "where to train: cpu, cuda or cuda:N")


@dataclass(frozen=True)
class Fit:
    """What training one seed gives."""

    weights: Weights
    #: Facts about the training, for `result.json`.
    details: dict[str, Any] = field(default_factory=dict)
    #: Curves and whatever else a figure needs.
    arrays: Arrays = field(default_factory=dict)
    diverged: bool = False
    #: The model that answers for this run, where it holds more than the weights can.
    learner: "Model | None" = None


class Model(ABC):
    """A way to learn one task with one set of options. It holds no weights itself."""

    name: ClassVar[str]
    #: Raise this when results change, so that old runs are not reused. It may depend on the task
    #: and the options. A stored run's model is given the revision that made the run.
    revision: int = 1
    options_class: ClassVar[type[Options]]
    #: The name under which the presets are looked up. None stands for the model's own name.
    presets_of: ClassVar[str | None] = None
    #: Whether `fit` takes several seeds at once. Otherwise it is given one.
    batches_seeds: ClassVar[bool] = False
    #: The most threads worth using. None takes the machine's quota.
    threads: ClassVar[int | None] = 1

    #: The options that the call set to other values than their defaults. `resolve` fills it in.
    chosen: frozenset[str] = frozenset()

    def __init__(self, task: Task, options: Any) -> None:
        self.task = task
        self.options = options

    @classmethod
    @abstractmethod
    def suits(cls, task: Task) -> bool:
        """Whether the model can take the task's inputs and give its answers."""

    @classmethod
    def is_default_for(cls, task: Task) -> bool:
        """Whether to be the task's default model, ahead of the first that suits it."""
        return False

    @classmethod
    def defaults(cls, task: Task) -> dict[str, Any]:
        """Defaults that depend on the task's data."""
        return {}

    @classmethod  # noqa: B027
    def check_names(cls, names: Collection[str]) -> None:
        """See which options a call names, to refuse one or to give a notice about it."""

    def validate(self) -> None:  # noqa: B027
        """Refuse, before any training, what cannot work or would not fit in memory."""

    def seeds_at_once(self) -> int:
        """How many seeds a sweep gives to one `fit`."""
        return 10 if self.batches_seeds else 1

    def fingerprint(self) -> str:
        """Not empty for a model made from a user's class, whose runs are not reused unasked."""
        return ""

    @abstractmethod
    def fit(self, seeds: Sequence[int], loop: Loop) -> list[Fit]:
        """Train each seed. Draw from generators of your own, or inside `machine.seeded`."""

    @abstractmethod
    def predict(self, weights: Weights, inputs: Sequence[Any]) -> list[Any]:
        """Answer checked inputs, on the CPU. None stands for no answer."""

    def check_reopened(  # noqa: B027
        self, weights: Weights, answers: Answers, details: dict[str, Any]
    ) -> None:
        """Refuse to predict with a stored run that no longer gives its stored `answers`."""

    def curves(self, arrays: Arrays, info: dict[str, Any]) -> Arrays:
        """The columns of `Result.history`, from a run's arrays and its `result.json`."""
        if "loss_step" in arrays:  # the cells count their steps from 0
            return {"step": arrays["loss_step"] + 1, "loss": arrays["loss"]}
        if "step" in arrays and "loss" in arrays:
            return {name: arrays[name] for name in ("step", "loss", "val") if name in arrays}
        return {}

    def module(self, weights: Weights) -> nn.Module:
        """A new torch module that holds these weights, on the CPU and in eval mode."""
        raise ValueError(
            f"The model {self.name!r} gives no torch module; its tensors are in result.weights. "
            "These do: 'cell' and its relatives, 'mlp', 'seq2seq', 'transformer', 'lstm', "
            "'grid', 'tape', 'stable' on strings, and classes of your own."
        )

    def trajectory(
        self, weights: Weights, inputs: Sequence[Any], *args: Any, **settings: Any
    ) -> Any:
        """The state at every step."""
        raise ValueError(f"The model {self.name!r} keeps no trajectory.")

    def rule(self, weights: Weights) -> Any:
        """What was learned, in a form that a person can read."""
        raise ValueError(
            f"The model {self.name!r} learns no readable rule; 'automaton' and 'stable' do."
        )
