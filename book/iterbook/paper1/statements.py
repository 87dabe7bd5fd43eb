"""Paper I's sentences about its five runs, each with a test that one trial passes or fails.

The same test gives the verdict over our seeds, and the count over the untuned settings.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from iterbook import verdicts
from iterbook.finding import Finding
from iterbook.paper1 import baselines, gcd_pairs, settings, trials
from iterbook.paper1.experiments import PUBLISHED, SIZE
from iterbook.paper1.perturbations import early_gain
from iterbook.paper1.scores import STATISTICS
from iterbook.paper1.settings import MIN_R2
from iterbook.paper1.trials import EDGE, Outcome, Trial
from iterlib import metrics

# The paper gives its sentences no thresholds. These are ours, set with ten of our seeds at hand.

#: A relative error is "small" under this.
SMALL_ERROR = 0.1
#: An error is "about linear" in n if their correlation is at least this.
LINEAR = 0.95
#: A cell is "not tied to scale" if tripling a pair multiplies the error by less than this.
SCALE_FREE = 2
#: The longest chain that test pairs of every size have.
SHARED_CHAIN = 3


class Reading(NamedTuple):
    """A statistic of one trial, and whether the statement holds there."""

    value: float
    holds: bool


@dataclass(frozen=True)
class Statement:
    """The test of a sentence of the paper."""

    #: The sentence in a few words, for an axis.
    label: str
    #: The names of the runs that `read` takes, in order.
    runs: tuple[str, ...]
    read: Callable[..., Reading]
    #: What `read` measures, and what it must be for the statement to hold.
    statistic: str
    condition: str = "over 1"
    form: str = ".2g"
    #: Whether it says that a ratio exceeds 1, which the seeds may be unable to tell.
    is_ratio: bool = False
    #: Whether it can be read only from the seeds that keep their weights.
    needs_weights: bool = False

    def reading(self, trial: Trial) -> Reading:
        """The test on one trial. The statement fails if a run that it needs has diverged."""
        outcomes = [trial[name] for name in self.runs]
        for outcome in outcomes:
            if outcome.run.status != "finished" or not np.isfinite(outcome.errors).all():
                return Reading(math.nan, holds=False)
        return self.read(*outcomes)

    def over_seeds(self, seeds: Sequence[Trial] = ()) -> Finding:
        """The verdict on a trial for each seed; by default, on the recorded seeds."""
        seeds = seeds or trials.tuned(self.runs, with_weights=self.needs_weights)
        values, holds = zip(*map(self.reading, seeds), strict=True)
        if self.is_ratio:
            return verdicts.effect(values, none=1, statistic=self.statistic, form=self.form)
        statistic = f"{self.statistic}, which should be {self.condition}"
        return verdicts.statement(values, holds, statistic=statistic, form=self.form)

    def share(self, drawn: Sequence[Trial] = (), min_r2: float = MIN_R2) -> tuple[int, int]:
        """Under how many of the settings that fit the statement holds, and how many fit."""
        fitted = [
            trial
            for trial in drawn or settings.untuned(self.runs)
            if all(settings.fits(trial[name], min_r2) for name in self.runs)
        ]
        return sum(self.reading(trial).holds for trial in fitted), len(fitted)

    def finding(self, note: str = "") -> Finding:
        """The verdict on the recorded seeds and the recorded untuned settings."""
        return verdicts.under_settings(self.over_seeds(), *self.share(), note=note)

    def beside(self, second: "Statement", seeds: Sequence[Trial] = ()) -> tuple[Finding, Finding]:
        """The verdict over seeds, unless a `second` test disagrees; and the second's finding."""
        other = second.over_seeds(seeds)
        return verdicts.two_readings(self.over_seeds(seeds), other), other


def _size(outcome: Outcome, name: str) -> float:
    return metrics.summarize(outcome.errors)[name]


def _ratio(larger: float, smaller: float) -> Reading:
    """The reading of a statement that the first size exceeds the second."""
    if smaller == 0:
        return Reading(math.inf if larger > 0 else 1.0, holds=bool(larger > 0))
    return Reading(float(larger / smaller), holds=bool(larger > smaller))


def _rising(gcd: float, fibonacci: float, factorial: float) -> Reading:
    first = _ratio(fibonacci, gcd)
    second = _ratio(factorial, fibonacci)
    return Reading(min(first.value, second.value), first.holds and second.holds)


REGIMES_IN_ORDER = Statement(
    label="Errors are damped most on the GCD, and least on log-factorial",
    runs=("gcd", "fibonacci", "factorial"),
    read=lambda *cells: _rising(*(cell.gain for cell in cells)),
    statistic="each task's gain over the previous task's, at its lowest",
    needs_weights=True,
)
#: The tasks take unequal numbers of steps to their answers. This reading gives each as many.
EARLY_IN_ORDER = replace(
    REGIMES_IN_ORDER, read=lambda *cells: _rising(*(early_gain(cell.growth) for cell in cells))
)


def share_of_small_errors(errors: np.ndarray) -> float:
    """The share of errors under `SMALL_ERROR` in size."""
    return float(np.mean(np.abs(errors) < SMALL_ERROR))


def _beats_the_guess(gcd: Outcome) -> Reading:
    guess = baselines.errors(gcd.run.task)["the guess from T"]
    return _ratio(share_of_small_errors(gcd.errors), share_of_small_errors(guess))


GCD_TRANSFERS = Statement(
    label="The GCD cell carries over to larger pairs",
    runs=("gcd",),
    read=_beats_the_guess,
    statistic=f"its answers within {SMALL_ERROR:.0%} of the truth, as a multiple of a guess's",
    form=".2f",
    is_ratio=True,
)


def _ignores_scale(gcd: Outcome) -> Reading:
    once, _, tripled = gcd_pairs.errors_by_multiple(gcd.errors)
    growth = _ratio(tripled, once).value
    return Reading(growth, growth < SCALE_FREE)


GCD_IGNORES_SCALE = Statement(
    label="Tripling a pair changes the GCD cell's error little",
    runs=("gcd",),
    read=_ignores_scale,
    statistic="the factor by which tripling a pair multiplies the error",
    condition=f"under {SCALE_FREE}",
)


def _ignores_size_at_equal_steps(gcd: Outcome) -> Reading:
    smallest, _, largest = gcd_pairs.map_of_test_range(gcd.errors)[:, :SHARED_CHAIN]
    by_chain = [_ratio(*errors).value for errors in zip(largest, smallest, strict=True)]
    growth = float(np.median(by_chain))
    return Reading(growth, growth < SCALE_FREE)


#: A tripled pair keeps the ratio of its numbers. This reading keeps only the number of steps.
EQUAL_STEPS_IGNORE_SCALE = replace(GCD_IGNORES_SCALE, read=_ignores_size_at_equal_steps)


def _short_drifts_more(short: Outcome, full: Outcome) -> Reading:
    return _ratio(_size(short, "abs_p90"), _size(full, "abs_p90"))


SHORT_DRIFTS_MORE = Statement(
    label="A short horizon makes log-Fibonacci drift more",
    runs=("fibonacci-short", "fibonacci"),
    read=_short_drifts_more,
    statistic="the absolute P90 after a horizon of 31, as a multiple of that after 101",
    is_ratio=True,
)


def _drift_grows_past_training(full: Outcome) -> Reading:
    return _ratio(float(np.abs(full.errors).mean()), float(np.abs(full.edge_errors).mean()))


DRIFT_GROWS = Statement(
    label="Log-Fibonacci drifts past the trained steps",
    runs=("fibonacci",),
    read=_drift_grows_past_training,
    statistic=f"the mean test error, as a multiple of that on the last {EDGE} training inputs",
    is_ratio=True,
    needs_weights=True,
)


def _grows_linearly(factorial: Outcome, signed: bool = False) -> Reading:
    errors = factorial.errors if signed else np.abs(factorial.errors)
    if np.ptp(errors) == 0:
        return Reading(0.0, holds=False)
    correlation = float(np.corrcoef(factorial.run.task.inputs("test"), errors)[0, 1])
    return Reading(correlation, correlation >= LINEAR)


FACTORIAL_DRIFTS = Statement(
    label="Log-factorial's error grows about linearly in size",
    runs=("factorial",),
    read=_grows_linearly,
    statistic="the correlation of the error's size with n",
    condition=f"at least {LINEAR}",
    form=".3f",
)
#: The paper's own words are about the error with its sign.
SIGNED_ERROR_RISES = replace(FACTORIAL_DRIFTS, read=partial(_grows_linearly, signed=True))


def _assistance_helps(factorial: Outcome, assisted: Outcome) -> Reading:
    return _ratio(_size(factorial, "abs_max"), _size(assisted, "abs_max"))


ASSISTANCE_HELPS = Statement(
    label="The supplied increment reduces log-factorial's error",
    runs=("factorial", "assisted"),
    read=_assistance_helps,
    statistic="the largest error without the increment, as a multiple of that with it",
    is_ratio=True,
)


def as_small(run: str, label: str = "") -> Statement:
    """The statement that a run's error is as small as the paper's."""
    name = SIZE[run]
    published = PUBLISHED[run][name]

    def read(outcome: Outcome) -> Reading:
        size = _size(outcome, name)
        return Reading(size, size <= published)

    return Statement(label, (run,), read, STATISTICS[name], f"at most {published}")


ASSISTED_BOUND = as_small("assisted", "The assisted cell's error stays under 0.00829")

STATEMENTS = [
    DRIFT_GROWS,
    ASSISTANCE_HELPS,
    SHORT_DRIFTS_MORE,
    FACTORIAL_DRIFTS,
    ASSISTED_BOUND,
    GCD_TRANSFERS,
    REGIMES_IN_ORDER,
    GCD_IGNORES_SCALE,
]
