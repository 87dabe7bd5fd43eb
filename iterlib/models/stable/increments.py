"""What a sequence's increment may be: the sets of terms that the sequence learner tries."""

import itertools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from iterlib.models.stable.formula import Term

#: The basis is these terms that grow, the constant, and those that fade.
GROWING: list[Term] = [
    *((p, 0) for p in (0.5, 1, 1.5, 2, 2.5, 3, 4, 5)),
    *((p, 1) for p in (0, 0.5, 1, 2)),
    (0, 2),
]
FADING: list[Term] = [*((-p, 0) for p in (0.5, 1, 1.5, 2, 2.5, 3, 4)), (-1, 1), (-2, 1)]
BASIS = [*GROWING, (0, 0), *FADING]
#: The most terms in a series of falling powers.
SERIES = 8
#: The commonest terms, of which up to two may stand beside a series or a fitted power.
COMMON: list[Term] = [(1, 0), (0, 1), (0, 0)]


def few(terms: list[Term], most: int) -> list[tuple[Term, ...]]:
    """Every choice of up to `most` terms."""
    return [c for size in range(most + 1) for c in itertools.combinations(terms, size)]


def subsets(powers: Sequence[float]) -> list[tuple[Term, ...]]:
    """The sets of terms that the increment may be. A series may also begin at each of `powers`."""

    def series(top: float, length: int, logs: int = 0) -> list[Term]:
        return [(top - i, logs) for i in range(length)]

    found: list[Sequence[Term]] = [
        *few(BASIS, 3),
        *few([(0.5, 0), (1, 0), (0, 1), *series(0, 4)], 7),
    ]
    found += few([(power, logs) for power in (0, 1) for logs in range(4)], 4)
    tops = {*np.arange(-4, 7.5, 0.5).tolist(), *powers}
    for length in range(1, SERIES + 1):
        found += [
            [*head, *series(0, length)] for head in few(GROWING, 3) if len(head) + length < 10
        ]
        for top in sorted(tops):
            found += [[*head, *series(top, length)] for head in few(COMMON, 2)]
            for logs in range(1, length + 1):
                found += [[*series(top, logs, 1), *series(top - drop, length)] for drop in (0, 1)]
    return list(dict.fromkeys(tuple(sorted({*terms}, reverse=True)) for terms in found if terms))


def growth(n: np.ndarray, y: np.ndarray) -> list[float]:
    """The p, if any, for which the increments go as kᵖ: their slope on log axes at k = ∞."""
    k, rates = (n[1:] + n[:-1] + 1)[len(n) // 2 :] / 2, (np.diff(y) / np.diff(n))[len(n) // 2 :]
    if len(k) < 8 or not (np.all(rates > 0) or np.all(rates < 0)):
        return []
    design = np.c_[np.log(k), np.vander(k[0] / k, 6)]
    power = float(np.linalg.lstsq(design, np.log(abs(rates)))[0][0])
    return [] if abs(power) > 12 else [_simple(power)]


def fitted_powers(n: np.ndarray, rises: np.ndarray, closed: bool) -> list[tuple[Term, ...]]:
    """The best sets with one or two powers that Gauss–Newton has fitted, from a grid of starts."""
    log_k = np.log(n if closed else np.arange(n[0] + 1, n[-1] + 1))

    def design(powers: np.ndarray, logs: np.ndarray) -> np.ndarray:
        values = np.exp(powers[:, None] * log_k[:, None]) * log_k[:, None] ** logs[:, None]
        return np.diff(values, axis=1) if closed else np.add.reduceat(values, n[:-1] - n[0], 1)

    found = []
    starts = [(p, logs) for p in (-1.25, -0.25, 0.75, 1.75, 2.75) for logs in (0, 1, 2)]
    for free, fixed in itertools.product((1, 2), range(3)):
        heads = itertools.combinations(COMMON, fixed)
        pairs = itertools.product(itertools.combinations(starts, free), heads)
        powers, logs = np.array([[*own, *head] for own, head in pairs]).transpose(2, 0, 1)
        for _ in range(30):  # the derivative of a term by its power has one more logarithm
            slopes = design(powers[:, :free], logs[:, :free] + 1)
            fits = least_squares(np.concatenate([design(powers, logs), slopes], 2), rises)
            moves = fits[:, -free:] / np.where(fits[:, :free] == 0, 1, fits[:, :free])
            powers[:, :free] += moves.clip(-0.25, 0.25)
        designs = design(powers, logs)
        misses = abs(np.einsum("rij,rj->ri", designs, least_squares(designs, rises)) - rises)
        for i in misses.max(1).argsort()[:5]:
            terms = {(_simple(p), int(m)) for p, m in zip(powers[i], logs[i], strict=True)}
            found.append(tuple(sorted(terms, reverse=True)))
    return found


def polynomial(points: Sequence[tuple[int, int]]) -> list[Fraction]:
    """The increment of the polynomial through some points, exactly, from its constant up.

    It is empty unless at least two points are left over to confirm the polynomial.
    """
    n, row, newton = [x for x, _ in points], [Fraction(y) for _, y in points], []
    while any(row):
        newton.append(row[0])
        steps = enumerate(itertools.pairwise(row))
        row = [(b - a) / (n[i + len(newton)] - n[i]) for i, (a, b) in steps]
    if len(row) < 2:
        return []
    sums: list[Any] = [Fraction(0)]  # from Newton's form to powers of n, by Horner's rule
    for c, x in reversed(list(zip(newton, n, strict=False))):
        sums = [a - x * b for a, b in zip([c, *sums], [*sums, 0], strict=True)]
    return [  # s(n) − s(n − 1), by the binomial theorem
        -sum(
            (sums[i] * math.comb(i, j) * (-1) ** (i - j) for i in range(j + 1, len(sums))),
            Fraction(),
        )
        for j in range(max(1, len(newton) - 1))
    ]


def least_squares(designs: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The coefficients of many regressions, given as (regression, row, term)."""
    scales = np.maximum(abs(designs).max(1), 1e-300)
    u, s, vt = np.linalg.svd(designs / scales[:, None], full_matrices=False)
    weighted = np.divide(target @ u, s, out=np.zeros_like(s), where=s > 1e-15 * s[:, :1])
    return np.einsum("ri,rij->rj", weighted, vt) / scales


def _simple(power: float) -> float:
    """A power, as the simple fraction that it all but equals, if there is one."""
    simple = float(Fraction(power).limit_denominator(100))
    return simple if abs(power - simple) < 1e-5 else float(power)
