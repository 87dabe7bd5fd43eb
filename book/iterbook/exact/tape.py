"""The tape's recorded runs, and the structured products that it is tried on."""

import random
from collections.abc import Callable
from functools import partial

import numpy as np

from iterlib.engine.experiment import Experiment
from iterlib.engine.results import Result
from iterlib.tasks import task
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
#: One seed each, by what a table calls them. Their tests are smaller, since scoring is slow.
OTHERS = {
    "binary multiplication, with no disturbance": Experiment(
        "tape-undisturbed",
        partial(task, "binary_multiplication", test_size=92),
        "tape",
        {"disturbance": 0},
        seeds=[0],
    ),
    "square root": Experiment(
        "tape-square_root",
        partial(task, "square_root", train_length=20, test_length=40),
        "tape",
        seeds=[0],
    ),
    "decimal multiplication": Experiment(
        "tape-multiplication",
        partial(task, "multiplication", train_length=6, test_length=12),
        "tape",
        seeds=[0],
    ),
}

EXPERIMENTS = [MULTIPLICATION, *OTHERS.values()]
