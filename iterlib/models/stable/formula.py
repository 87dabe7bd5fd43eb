"""A sequence's rule: a sum of powers and logarithms of k, added once for each k up to n."""

import bisect
import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NoReturn

import numpy as np

from iterlib.models.stable.base import Rule

#: (p, m) stands for kᵖ · (log k)ᵐ.
Term = tuple[float, int]
MAX_N = 10_000_000
_BLOCK = 2**16


def values(term: Term, k: np.ndarray) -> np.ndarray:
    """A term at each k. It is not finite where it has no value."""
    with np.errstate(all="ignore"):
        return k ** term[0] * np.log(k) ** term[1]


def totals(terms: Sequence[Term], ends: Sequence[int] | np.ndarray) -> np.ndarray:
    """Each term's sum over ends[i] < k ≤ ends[i + 1], as (i, term). `ends` rises."""
    ends = np.asarray(ends)
    sums = np.zeros((len(ends) - 1, len(terms)))
    for first in range(ends[0] + 1, ends[-1] + 1, _BLOCK):
        k = np.arange(first, min(first + _BLOCK, ends[-1] + 1), dtype=float)
        gaps, starts = np.unique(np.searchsorted(ends, k) - 1, return_index=True)
        for j, term in enumerate(terms):
            sums[gaps, j] += np.add.reduceat(values(term, k), starts)
    return sums


@dataclass(frozen=True, eq=False, repr=False)
class Formula(Rule):
    """s(n) = s(n − 1) + Σ coefficient · term(n), from some stored first values."""

    terms: Sequence[Term]
    #: Fractions where the increment is a polynomial that gives whole answers exactly.
    coefficients: Sequence[Any]
    #: The training answers that are kept as they are, by n in rising order.
    first: dict[int, Any]
    whole: bool = False
    #: The terms are in n + shift.
    shift: int = 0
    #: Whether the terms make up a function f, of which the increment is f(n) − f(n − 1).
    closed: bool = False

    def __call__(self, inputs: Sequence[int]) -> list[Any]:
        """s(n) for each n, from the next stored value down, or from the last one up."""
        known = list(self.first)
        answers = {n: self.first.get(n) for n in inputs}
        groups: dict[int, list[int]] = {}
        for n in answers:
            if n >= 0 and n not in self.first:
                start = known[min(bisect.bisect(known, n), len(known) - 1)]
                groups.setdefault(start, []).append(n)
        for start, group in groups.items():
            for side in ([n for n in group if n > start], [n for n in group if n < start]):
                answers.update(self._walk(start, set(side)) if side else {})
        return [answers[n] for n in inputs]

    def _walk(self, start: int, wanted: set[int]) -> dict[int, Any]:
        """Add one increment after another, so that no answer depends on which others are asked."""
        up = max(wanted) > start
        ks = range(start + 1, max(wanted) + 1) if up else range(start, min(wanted), -1)
        exact = all(isinstance(c, Fraction) for c in self.coefficients)
        scale = math.lcm(*(c.denominator for c in self.coefficients)) if exact else 1
        total, places = self.first[start] * scale, np.array(sorted(wanted))
        found: dict[int, Any] = {}
        for first in range(0, len(ks), _BLOCK):
            block = np.array(ks[first : first + _BLOCK])
            k, increments = (block + self.shift).astype(object if exact else float), 0
            for c, (power, logs) in zip(self.coefficients, self.terms, strict=True):
                if exact:
                    increments += int(c * scale) * k ** int(power)
                else:
                    before = values((power, logs), k - 1) if self.closed else 0
                    increments += c * (values((power, logs), k) - before)
            sums = total + np.cumsum(increments) * (1 if up else -1)
            total, reached = sums[-1], block - (not up)
            asked = np.isin(reached, places)
            found.update(zip(reached[asked].tolist(), sums[asked].tolist(), strict=True))
        if exact:
            return {n: s // scale for n, s in found.items()}
        finish = round if self.whole else float
        return {n: finish(s) if math.isfinite(s) else None for n, s in found.items()}

    def increment(self) -> str:
        """The increment, as text."""
        return f"f(n) - f(n - 1), with f(n) = {self._sum()}" if self.closed else self._sum()

    def _sum(self) -> str:
        if not any(self.coefficients):
            return "0"
        text = ""
        for c, term in zip(self.coefficients, self.terms, strict=True):
            if not c:
                continue
            size = str(abs(c)) if isinstance(c, Fraction) else f"{abs(c):.8g}"
            factors = [factor for factor in (size, name(term, self.shift)) if factor != "1"] or [
                "1"
            ]
            text += f" {'-' if c < 0 else '+'} {' * '.join(factors)}"
        return text[3:] if text[1] == "+" else "-" + text[3:]

    def describe(self) -> str:
        *earlier, (start, value) = self.first.items()
        lines = [
            f"s(n) = s(n - 1) + {self.increment()}".replace(") + -", ") - "),
            f"s({start}) = {value:.12g}",
        ]
        if earlier:
            lines.append(f"The training answers below n = {start} are kept as they are.")
        if self.whole and not isinstance(self.coefficients[0], Fraction):
            lines.append("Each answer is rounded to a whole number.")
        return "\n".join(lines)

    def prove(self) -> NoReturn:
        """A formula has no proof."""
        raise ValueError("A formula is fitted, and has no proof. Score it on a longer test range.")

    def to_json(self) -> dict[str, Any]:
        terms = zip(self.coefficients, self.terms, strict=True)
        return {
            "kind": "formula",
            "increment": [{"coefficient": float(c), "power": p, "logs": m} for c, (p, m) in terms],
            "first": [list(pair) for pair in self.first.items()],
            "whole": self.whole,
            "shift": self.shift,
            "closed": self.closed,
        }


def name(term: Term, shift: int = 0) -> str:
    """A term as text, in n + shift."""
    power, logs = term
    inner, n = (f"n + {shift}", f"(n + {shift})") if shift else ("n", "n")
    factors = [{0: "", 1: n, 0.5: f"sqrt({inner})"}.get(power, f"{n}^{power:.6g}")]
    factors.append({0: "", 1: f"log({inner})"}.get(logs, f"log({inner})^{logs}"))
    return " * ".join(filter(None, factors)) or "1"
