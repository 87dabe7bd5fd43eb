"""Our sequence learner: a sparse regression, with no network and no chance, on the increments."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch

from iterlib.loop import Loop
from iterlib.models.base import Fit, Options, Weights
from iterlib.models.stable.base import Stable
from iterlib.models.stable.formula import MAX_N, Formula, Term, totals
from iterlib.options import option
from iterlib.progress import say
from iterlib.tasks import Task

#: The basis is these terms that grow, the constant, and those that fade.
GROWING: list[Term] = [
    *((p, 0) for p in (0.5, 1, 1.5, 2, 2.5, 3, 4, 5)),
    *((p, 1) for p in (0, 0.5, 1, 2)),
    (0, 2),
]
FADING: list[Term] = [*((-p, 0) for p in (0.5, 1, 1.5, 2, 2.5, 3, 4)), (-1, 1), (-2, 1)]
BASIS = [*GROWING, (0, 0), *FADING]
#: The most terms in a series of falling powers, and the most training terms that a fit uses.
SERIES, POINTS = 8, 41
#: A term must make the forecast this many times steadier to be kept.
PRICE = 3
#: An answer is right within this relative error.
TOLERANCE = 1e-3
MAX_TRAINED, MAX_ANSWER = 1_000_000, 1e100


@dataclass(frozen=True)
class SequenceOptions(Options):
    prune: bool = option(True, "choose a few terms; false fits the whole basis at once")
    logarithm: bool = option(True, "keep the terms with a logarithm in the basis")


def subsets(powers: Sequence[float]) -> list[tuple[Term, ...]]:
    """The sets of terms that the increment may be. A series may also begin at each of `powers`."""

    def series(top: float, length: int, logs: int = 0) -> list[Term]:
        return [(top - i, logs) for i in range(length)]

    def few(terms: list[Term], most: int) -> list[tuple[Term, ...]]:
        return [c for size in range(most + 1) for c in itertools.combinations(terms, size)]

    found: list[Sequence[Term]] = [
        *few(BASIS, 3),
        *few([(0.5, 0), (1, 0), (0, 1), *series(0, 4)], 7),
    ]
    tops = {*np.arange(-4, 7.5, 0.5).tolist(), *powers}
    for length in range(1, SERIES + 1):
        found += [
            [*head, *series(0, length)] for head in few(GROWING, 3) if len(head) + length < 10
        ]
        for top in sorted(tops):
            found += [[*head, *series(top, length)] for head in few([(1, 0), (0, 1), (0, 0)], 2)]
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
    simple = float(Fraction(power).limit_denominator(100))
    return [] if abs(power) > 12 else [simple if abs(power - simple) < 1e-5 else power]


def least_squares(designs: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The coefficients of many regressions, given as (regression, row, term)."""
    scales = np.maximum(abs(designs).max(1), 1e-300)
    u, s, vt = np.linalg.svd(designs / scales[:, None], full_matrices=False)
    weighted = np.divide(target @ u, s, out=np.zeros_like(s), where=s > 1e-15 * s[:, :1])
    return np.einsum("ri,rij->rj", weighted, vt) / scales


class Sequences(Stable):
    """Finds the few terms whose forecast moves least when the fitted stretch is moved."""

    options_class = SequenceOptions

    @classmethod
    def suits(cls, task: Task) -> bool:
        return task.kind == "integer" and task.numeric

    @cached_property
    def table(self) -> dict[int, Any]:
        """The training answers, by n in rising order."""
        return dict(sorted(self.task.examples("train")))

    @cached_property
    def whole(self) -> bool:
        """Whether the answers are integers. Then only an equal answer is right."""
        return all(isinstance(y, int) for y in self.table.values())

    @property
    def standard(self) -> str:  # type: ignore[override]
        return "exact" if self.whole else f"within {TOLERANCE:.1%}"

    def right(self, truth: Any, answer: Any) -> bool:
        if self.whole or answer is None:
            return answer == truth
        return abs(answer - truth) <= (TOLERANCE * abs(truth) if truth else 1e-9)

    def doubt(self, weights: Weights) -> str:
        if (unsteadiness := float(weights["unsteadiness"])) <= TOLERANCE:
            return ""
        kept = sum(n <= int(weights["start"]) for n in self.table)
        return (
            f"Its forecasts disagree, with the data or each other, by {unsteadiness:.2%}, and it "
            f"merely stores {kept:,} of the training answers."
        )

    def validate(self) -> None:
        super().validate()
        if sum(n >= 0 for n in self.table) < 4:
            raise ValueError("The model 'stable' needs at least 4 training terms with n ≥ 0.")
        if (
            max(map(abs, self.table)) > MAX_TRAINED
            or max(map(abs, self.table.values())) > MAX_ANSWER
        ):
            raise ValueError(
                f"The model 'stable' trains on n up to {MAX_TRAINED:,}, and on answers up to "
                f"{MAX_ANSWER:g}. For a sequence that grows faster, learn its logarithm."
            )
        _check_size([*self.task.inputs("val"), *self.task.inputs("test")])

    def learn(self, seed: int, loop: Loop) -> Fit:
        every = [n for n in self.table if n >= 0]
        n = np.array(every[:: -math.ceil(len(every) / POINTS)][::-1])
        y = np.array([self.table[i] for i in n], float)
        rises = np.array([self.table[j] - self.table[i] for i, j in itertools.pairwise(n)], float)
        # A constant can hide a power in the increments, but not in their own differences.
        powers = growth(n, y) + [p + 1 for p in growth(n[1:], rises / np.diff(n))]
        choices = subsets(powers) if self.options.prune else [tuple(BASIS)]
        if not self.options.logarithm:
            choices = list(dict.fromkeys(tuple(t for t in terms if not t[1]) for terms in choices))
        basis = sorted({term for terms in choices for term in terms})
        place = {term: i for i, term in enumerate(basis)}
        design = totals(basis, n)
        # The forecasts are compared far out. A sum over so many k is close to an integral.
        k = n[-1] * np.geomspace(1, 300, 2000) + 0.5
        far = np.array([np.trapezoid(k**p * np.log(k) ** m, k) for p, m in basis])

        count, shift = len(rises), max(1, len(rises) // 10)
        longest = count - 2 * shift
        stretches = {min(longest, max(2, size)) for size in (longest, count // 2, count // 4)}
        best: tuple[Any, ...] = (math.inf,)
        for size, group in itertools.groupby(sorted(filter(None, choices), key=len), len):
            chosen = list(group)
            columns = np.array([[place[term] for term in terms] for terms in chosen])
            designs = design[:, columns].transpose(1, 0, 2)
            for stretch in sorted(stretches, reverse=True) if self.options.prune else [longest]:
                if self.options.prune and (size > stretch or 1e-13 * PRICE**size > best[0]):
                    continue
                # Fit the last stretch, and the same stretch moved back once and twice.
                rows = [slice(count - stretch - i * shift, count - i * shift) for i in range(3)]
                fits = np.array([least_squares(designs[:, r], rises[r]) for r in rows])
                forecasts = y[-1] + (fits * far[columns]).sum(-1)
                drift = np.ptp(forecasts, axis=0) / np.maximum(
                    abs(forecasts[0]), 1e-4 * abs(y[-1]) + 1e-300
                )
                # The earliest fit must also foresee the increments that it was not shown.
                misses = np.einsum("rij,rj->ri", designs[:, longest:], fits[2]) - rises[longest:]
                miss = abs(misses).max(1) / max(abs(rises[longest:]).max(), 1e-300)
                unsteadiness = np.nan_to_num(np.maximum(drift, miss), nan=1e100)
                i = int(unsteadiness.argmin())
                if (cost := max(unsteadiness[i], 1e-13) * PRICE**size) < best[0]:
                    best = cost, unsteadiness[i], chosen[i], fits[0, i], int(n[rows[0].start])
        _, unsteadiness, terms, coefficients, start = best

        weights = {"terms": terms, "coefficients": coefficients, "unsteadiness": unsteadiness}
        weights = {
            name: torch.tensor(value, dtype=torch.float64) for name, value in weights.items()
        }
        # Keep as few training answers as the formula can do without.
        slack = 0 if self.whole else 1e-9
        for first in dict.fromkeys([every[0], start]):
            weights["start"] = torch.tensor(first)
            pairs = zip(self.rule(weights)(every), [self.table[i] for i in every], strict=True)
            if all(a is not None and abs(a - b) <= slack * abs(b) for a, b in pairs):
                break
        details = {
            "deterministic": True,
            "unsteadiness": float(unsteadiness),
            "sets_of_terms": len(choices),
        }
        return Fit(weights, details)

    def rule(self, weights: Weights) -> Formula:
        terms = [(power, int(logs)) for power, logs in weights["terms"].tolist()]
        first = {n: y for n, y in self.table.items() if n <= int(weights["start"])}
        make = partial(
            Formula, terms, first=first, whole=self.whole, judge=partial(self.judge, weights)
        )
        coefficients = weights["coefficients"].tolist()
        if self.whole and all(
            power >= 0 and power.is_integer() and not logs for power, logs in terms
        ):
            exact = make([Fraction(c).limit_denominator(5040) for c in coefficients])
            if exact(list(self.table)) == list(self.table.values()):
                return exact
        return make(coefficients)

    def predict(self, weights: Weights, inputs: Sequence[Any]) -> list[Any]:
        _check_size(inputs)
        answers = self.rule(weights)(inputs)
        if None in answers:
            say(f"No answer to n = {inputs[answers.index(None)]}: the formula has no value there.")
        return answers


def _check_size(inputs: Sequence[int]) -> None:
    if max(inputs, default=0) > MAX_N:
        raise ValueError(f"The model 'stable' takes one step for each n, up to n = {MAX_N:,}.")
