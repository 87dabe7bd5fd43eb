"""What becomes of a small error, in a true algorithm and in a trained cell (Paper I, §3)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from iterlib import tasks
from iterlib.analysis import instruments
from iterlib.engine.results import Result
from iterlib.tasks import Task
from iterlib.tasks.gcd import euclid

#: The step after which the state is nudged. It lies inside the training range.
NUDGED_AT = {"gcd": 1, "fibonacci": 10, "factorial": 10}
#: The size of the nudge to a true algorithm.
NUDGE = 1e-6
#: The GCD is nudged on one test pair in this many, among the chains of at least this length.
PAIR_STRIDE = 40
SHORTEST_CHAIN = 3
#: Every nudged input has at least this many steps left.
EARLY = SHORTEST_CHAIN - NUDGED_AT["gcd"]


class Growth(NamedTuple):
    """As in `instruments.Perturbation`, for a true algorithm."""

    accumulator: np.ndarray
    log_growth: np.ndarray
    gain: np.ndarray
    rate: np.ndarray


def euclid_step(z: Tensor) -> Tensor:
    """(a, b) → (b, a mod b), on real numbers. A state with b = 0 stays as it is."""
    a, b = z.unbind(-1)
    running = b != 0
    divisor = torch.where(running, b, 1)
    following = torch.stack([b, a % divisor], -1)
    return torch.where(running[..., None], following, z)


def fibonacci_step(z: Tensor) -> Tensor:
    """(log Fₜ, log Fₜ₋₁) → (log Fₜ₊₁, log Fₜ)."""
    return torch.stack([z.logsumexp(-1), z[..., 0]], -1)


def factorial_step(z: Tensor) -> Tensor:
    """(log t!, t) → (log (t + 1)!, t + 1)."""
    s, t = z.unbind(-1)
    return torch.stack([s + t.log1p(), t + 1], -1)


def nudged_inputs(task: Task) -> list[Any]:
    """The first, middle and last test n; or an even sample of the test pairs with longer chains."""
    inputs = task.inputs("test")
    if task.kind == "tuple":
        longer = [pair for pair in inputs if task.steps(pair) >= SHORTEST_CHAIN]
        return longer[::PAIR_STRIDE]
    return [inputs[0], inputs[len(inputs) // 2], inputs[-1]]


def true_growth(name: str, inputs: Sequence[Any], step: int, term: int = 0) -> Growth:
    """Nudge one term of the true algorithm's state after `step` steps. Term 0 holds the answer."""
    task = tasks.task(name)
    moved = slice(None)
    states: list[Any]
    if name == "gcd":
        rule = euclid_step
        states = [euclid(*pair)[step] for pair in inputs]
    elif name == "fibonacci":
        rule = fibonacci_step
        states = [[task.solve(step), task.solve(step - 1)]] * len(inputs)
    else:
        rule = factorial_step
        states = [[task.solve(step), step]] * len(inputs)
        moved = slice(1)  # t is a counter, like the cell's k, and is not perturbed
    state = torch.tensor(states, dtype=torch.float64)
    nudge = torch.zeros(2, dtype=torch.float64)
    nudge[term] = NUDGE
    steps_left = np.array([task.steps(x) - step for x in inputs])
    gaps = instruments.follow(rule, state, nudge, steps_left.max())[..., 0].numpy() / NUDGE
    logs = instruments.log_growth(rule, state, steps_left.max(), moved).numpy()
    last_step = (steps_left, range(len(inputs)))
    return Growth(gaps, logs, gain=gaps[last_step], rate=logs[last_step] / steps_left)


def learned_growth(result: Result) -> instruments.Perturbation:
    """The same experiment on a trained cell."""
    task = result.task
    return instruments.perturbation_growth(result, nudged_inputs(task), NUDGED_AT[task.name])


def gain(found: Growth | instruments.Perturbation) -> float:
    """The size of the error in the answer over the size of the nudge, on the median input."""
    return float(np.median(_sizes(found.gain)))


def early_gain(found: Growth | instruments.Perturbation) -> float:
    """The same, `EARLY` steps after the nudge."""
    return float(np.median(_sizes(found.accumulator[EARLY])))


def _sizes(gaps: np.ndarray) -> np.ndarray:
    """Absolute values, which are infinite where the state overflowed."""
    return np.where(np.isfinite(gaps), np.abs(gaps), np.inf)
