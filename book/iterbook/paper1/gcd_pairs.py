"""Chosen pairs for the GCD cell: by size, by chain length, and by how a test is drawn."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from iterlib.tasks.gcd import GCD

#: Bands of the larger term within the paper's test range: over one edge, up to the next.
TEST_SIZES = (50, 100, 200, 300)
#: The band of `long_chains`.
LARGE = (400, 800)
#: What the smallest test pairs can be multiplied by, and stay within the test range.
MULTIPLES = (1, 2, 3)


@dataclass(frozen=True)
class Pairs:
    """Facts about the pairs of one split, each an array with an entry for each pair."""

    #: The larger term.
    size: np.ndarray
    gcd: np.ndarray
    #: The number of Euclid's steps, T.
    chain: np.ndarray


@functools.cache
def pairs(split: str = "test") -> Pairs:
    """The "train" or the "test" pairs of the default task, in the order of a run's errors."""
    task = GCD()
    inputs = task.inputs(split)
    return Pairs(
        size=np.array([max(pair) for pair in inputs]),
        gcd=np.array([math.gcd(*pair) for pair in inputs]),
        chain=np.array([task.steps(pair) for pair in inputs]),
    )


# How the test set is built.


def drawn_from_a_factor(largest_factor: int, *, coprime: bool) -> np.ndarray:
    """The chance of each test pair, if a pair is built as (g × m, g × n).

    The common factor g is uniform from 21 to `largest_factor`. Then m and n are uniform among the
    values that keep both terms within 300; with `coprime`, among those with no common factor. A
    pair that lies inside the training range is thrown away.
    """
    task = GCD()
    gcds = pairs().gcd
    chances = np.zeros(len(gcds))
    for factor in range(task.min_gcd, largest_factor + 1):
        multipliers = np.arange(1, task.test_max // factor + 1)
        if coprime:
            choices = np.sum(np.gcd.outer(multipliers, multipliers) == 1)
            chances[gcds == factor] += 1 / choices
        else:
            chances[gcds % factor == 0] += 1 / len(multipliers) ** 2
    return chances / chances.sum()


def constructions() -> dict[str, np.ndarray]:
    """Ways to build "random test pairs" with a gcd over 20: the chance of each pair, by name."""
    count = len(pairs().gcd)
    found = {"all pairs equally (ours)": np.full(count, 1 / count)}
    for largest in (50, 100, 150, 300):
        found[f"factor up to {largest}"] = drawn_from_a_factor(largest, coprime=False)
        found[f"factor up to {largest}, coprime"] = drawn_from_a_factor(largest, coprime=True)
    return found


def weighted_statistics(errors: np.ndarray, chances: np.ndarray) -> dict[str, float]:
    """The paper's three statistics of an endless sample that draws each error with its chance."""
    drawn = chances > 0
    errors = errors[drawn]
    chances = chances[drawn]

    def percentile(values: np.ndarray, percent: float) -> float:
        return float(np.percentile(values, percent, weights=chances, method="inverted_cdf"))

    return {
        "median": percentile(errors, 50),
        "mean": float(np.average(errors, weights=chances)),
        "abs_p90": percentile(np.abs(errors), 90),
    }


# Size and chain length, within the paper's test range.


def map_of_test_range(errors: np.ndarray) -> np.ndarray:
    """The median size of the test errors, of shape (bands of `TEST_SIZES`, chain lengths from 1).

    It is NaN where no test pair has that size and that chain length.
    """
    test = pairs()
    bands = np.digitize(test.size, TEST_SIZES[1:], right=True)
    grid = np.full((len(TEST_SIZES) - 1, test.chain.max()), np.nan)
    for band, length in set(zip(bands, test.chain, strict=True)):
        inside = (bands == band) & (test.chain == length)
        grid[band, length - 1] = np.median(np.abs(errors[inside]))
    return grid


@functools.cache
def _multiples() -> np.ndarray:
    """Where the test pairs up to 100, their doubles and their triples stand: (3, pairs)."""
    place = {pair: index for index, pair in enumerate(GCD().inputs("test"))}
    smallest = [pair for pair in place if max(pair) <= TEST_SIZES[1]]
    return np.array([[place[m * a, m * b] for a, b in smallest] for m in MULTIPLES])


def errors_by_multiple(errors: np.ndarray) -> np.ndarray:
    """The median size of the error on the test pairs up to 100, times each of `MULTIPLES`.

    Multiplying a pair changes its size alone: Euclid's algorithm meets the same quotients.
    """
    return np.median(np.abs(errors)[_multiples()], axis=1)


# Longer chains, beyond it.


def _chain_lengths(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The chain length of many pairs at once."""
    a = first.copy()
    b = second.copy()
    chain = np.zeros_like(first)
    while b.any():
        running = np.flatnonzero(b)
        a[running], b[running] = b[running], a[running] % b[running]
        chain[running] += 1
    return chain


def long_chains(each: int = 24) -> list[tuple[int, int]]:
    """Up to `each` pairs with a larger term in `LARGE`, drawn evenly, for each chain length."""
    low, high = LARGE
    first, second = np.indices((high, high)).reshape(2, -1) + 1
    chain = _chain_lengths(first, second)
    is_large = np.maximum(first, second) > low
    found = []
    for length in np.unique(chain[is_large]):
        # NumPy keeps this generator's stream fixed, and stored errors follow this order.
        drawn = np.random.RandomState(0).permutation(np.flatnonzero(is_large & (chain == length)))
        found += [(int(first[i]), int(second[i])) for i in drawn[:each]]
    return found
