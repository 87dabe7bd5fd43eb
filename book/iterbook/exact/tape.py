"""The tape's recorded runs, and the structured products that it is tried on."""

import random
from collections.abc import Callable
from functools import partial

import numpy as np

from iterlib.engine.experiment import Experiment
from iterlib.engine.results import Result
from iterlib.support.tables import percent
from iterlib.tasks import task
from iterlib.tasks.chomsky.base import FormalTask
from iterlib.tasks.chomsky.bits import write_bits

#: The bits of the longer factor: inside the training range, and twice far beyond it.
BITS = (16, 100, 248)


def _random(bits: int, ones: float) -> int:
    """A number of so many bits, of which about this share are ones."""
    rng = random.Random(f"{bits} {ones}")
    return int("1" + "".join(rng.choices("10", [ones, 1 - ones], k=bits - 1)), 2)


#: Two factors of about so many bits, of kinds that a random draw of long inputs never gives.
STRUCTURED: dict[str, Callable[[int], tuple[int, int]]] = {
    "all ones, squared": lambda n: (2**n - 1, 2**n - 1),
    "all ones × random": lambda n: (2**n - 1, _random(n, 0.5)),
    "random × all ones": lambda n: (_random(n, 0.5), 2**n - 1),
    "nine in ten are ones, squared": lambda n: (_random(n, 0.9), _random(n, 0.9)),
    "one in ten is a one, squared": lambda n: (_random(n, 0.1), _random(n, 0.1)),
    "a power of two, squared": lambda n: (2 ** (n - 1), 2 ** (n - 1)),
    "ones and zeros by turns, squared": lambda n: (2**n // 3, 2**n // 3),
    "all ones × 100…001": lambda n: (2**n - 1, 2 ** (n - 1) + 1),
    "a carry along the whole length": lambda n: (3, 2**n // 3 + 1),
    "random × zero": lambda n: (_random(n, 0.5), 0),
}


def question(left: int, right: int) -> str:
    """A product as the task writes it."""
    return f"{write_bits(left)}*{write_bits(right)}"


def on_structured(result: Result) -> dict[str, np.ndarray]:
    """Whether a run gets each product right ("structured"): a row a kind, and a column a size."""
    pairs = [factors(bits) for factors in STRUCTURED.values() for bits in BITS]
    answers = result.predict([question(*pair) for pair in pairs])
    right = [answer == write_bits(a * b) for answer, (a, b) in zip(answers, pairs, strict=True)]
    return {"structured": np.reshape(right, (len(STRUCTURED), len(BITS)))}


MULTIPLICATION = Experiment(
    "tape-binary_multiplication",
    "binary_multiplication",
    "tape",
    seeds=range(3),
    weights=range(3),
    answers=True,
    measure=on_structured,
)


def _smaller(name: str, **sizes: int) -> Experiment:
    return Experiment(f"tape-{name}", partial(task, name, **sizes), "tape", {"attempts": 1}, [0])


#: Shorter runs on two harder tasks, by what a table calls them.
SMALLER = {
    "square root": _smaller("square_root", train_length=20, test_length=40),
    "decimal multiplication": _smaller("multiplication", train_length=6, test_length=12),
}

EXPERIMENTS = [MULTIPLICATION, *SMALLER.values()]


def headline(tape: str = "Our tape") -> str:
    """The results, with the failures. `tape` is the learner's name, or a link to its page."""
    runs = MULTIPLICATION.runs()
    multiplication = runs[0].task
    assert isinstance(multiplication, FormalTask)
    trained = multiplication.train_length
    worst = min(run.metrics["test"]["exact_match"] for run in runs)
    attempts = [len(run.details["screenings"]) for run in runs]
    structured = np.array([run.arrays["structured"] for run in runs])
    missed = [f"“{kind}”" for row, kind in enumerate(STRUCTURED) if not structured[:, row].all()]
    others = [
        f"{percent(experiment.runs()[0].metrics['val']['exact_match'], 0)} on {name}"
        for name, experiment in SMALLER.items()
    ]
    return (
        f"{tape} learns binary multiplication on up to {trained} symbols, in {min(attempts)} to "
        f"{max(attempts)} attempts. On {trained + 1} to {multiplication.test_length} symbols, the "
        f"worst of {len(runs)} seeds gets {percent(worst)} of the products right. Of "
        f"{structured[0].size} hard cases, such as numbers of all ones, the worst gets "
        f"{structured.sum(axis=(1, 2)).min()}. The seeds miss {', '.join(missed) or 'none'}. We "
        "chose the setting on this task. Even inside the training range, one attempt gets "
        f"{' and '.join(others)}."
    )


def telling_channels(tapes: np.ndarray) -> dict[str, int]:
    """In a (time, place, channel) trajectory, the channel whose pattern best follows each move."""

    def change(move: int) -> np.ndarray:
        return np.abs(tapes[1:] - np.roll(tapes[:-1], move, axis=1)).mean(axis=(0, 1))

    return {
        "moves right": int(np.argmax(change(0) - change(1))),
        "moves left": int(np.argmax(change(0) - change(-1))),
        "stays": int(np.argmax(change(1) - change(0))),
    }
