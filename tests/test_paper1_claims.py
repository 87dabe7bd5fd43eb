"""Every test of a claim of Paper I can pass and can fail. The runs here are made up."""

import functools
import math

import numpy as np
import pandas as pd
import pytest

from iterbook.finding import DIFFERS, INCONCLUSIVE, NOT_REPRODUCED, REPRODUCED
from iterbook.paper1 import ablations, claims, gcd_pairs, horizons, overview, stability, statements
from iterbook.paper1.experiments import TASKS
from iterbook.paper1.trials import Outcome
from iterlib import metrics
from iterlib.engine import plan, results

CALLS = {
    "fibonacci": ("fibonacci", "cell"),
    "fibonacci-short": ("fibonacci", "cell"),
    "gcd": ("gcd", "cell"),
    "factorial": ("factorial", "cell"),
    "assisted": ("factorial", "assisted"),
}
FACTORIAL_N = np.arange(31, 151)
TEST_SIZES = {"fibonacci": 70, "gcd": 2380, "factorial": 120}


@functools.cache
def learner(name):
    return plan.resolve(*CALLS[name], {})


def made_up(name, errors=0.01, *, seed=0, status="finished", training_error=0.01, **arrays):
    """A run with no weights, whose test errors and stored measurements are as given."""
    model = learner(name)
    errors = np.broadcast_to(errors, TEST_SIZES[model.task.name]).astype(float)
    scores = {"train": {"abs_p90": training_error}, "test": metrics.summarize(errors)}
    info = {**plan.identity(model), "seed": seed, "status": status, "metrics": scores}
    stored = {"errors": errors, "edge_errors": [0.01], "training_r2": 1.0, **arrays}
    return results.Result(model, info, {results.ARRAYS: results.pack(stored)})


def trial(**runs):
    """A trial from each run's keywords for `made_up`. "short" stands for "fibonacci-short"."""
    if "short" in runs:
        runs["fibonacci-short"] = runs.pop("short")
    return {name: Outcome(made_up(name, **given)) for name, given in runs.items()}


def errors(values):
    return {"errors": values}


def gains(*values):
    return {task: {"gains": [gain]} for task, gain in zip(TASKS, values, strict=True)}


#: For each statement: runs on which it holds, and then runs on which it must not.
CASES = {
    statements.REGIMES_IN_ORDER: [gains(0.1, 0.5, 1), gains(0.2, 0.1, 1), gains(0.1, 0.5, 0.4)],
    # The guess with no network is within 10% on 49% of the pairs.
    statements.GCD_TRANSFERS: [
        {"gcd": errors(np.resize([-0.05, 0.02, -0.6], 2380))},
        {"gcd": errors(np.resize([-0.05, 0.2, -0.6], 2380))},
    ],
    statements.GCD_IGNORES_SCALE: [
        {"gcd": errors(0.1 * gcd_pairs.pairs().chain)},
        {"gcd": errors(-0.001 * gcd_pairs.pairs().size)},
    ],
    statements.EQUAL_STEPS_IGNORE_SCALE: [
        {"gcd": errors(0.1 * gcd_pairs.pairs().chain)},
        # Tripling leaves this error as it was, and yet larger pairs of equal steps have more.
        {"gcd": errors((gcd_pairs.pairs().size / gcd_pairs.pairs().gcd) ** 2)},
    ],
    statements.SIGNED_ERROR_RISES: [
        {"factorial": errors(0.002 * FACTORIAL_N)},
        {"factorial": errors(-0.002 * FACTORIAL_N)},
    ],
    statements.SHORT_DRIFTS_MORE: [
        {"short": errors(-0.4), "fibonacci": errors(0.1)},
        {"short": errors(0.1), "fibonacci": errors(-0.4)},
    ],
    statements.DRIFT_GROWS: [
        {"fibonacci": {"errors": -0.1, "edge_errors": [0.01]}},
        {"fibonacci": {"errors": 0.01, "edge_errors": [-0.1]}},
    ],
    statements.FACTORIAL_DRIFTS: [
        {"factorial": errors(-0.002 * FACTORIAL_N)},
        {"factorial": errors(0.002 * (150 - FACTORIAL_N))},
        {"factorial": errors(np.sin(FACTORIAL_N))},
        {"factorial": errors(0.1)},
    ],
    statements.ASSISTANCE_HELPS: [
        {"factorial": errors(-0.2), "assisted": errors(0.008)},
        {"factorial": errors(0.008), "assisted": errors(-0.2)},
    ],
    statements.ASSISTED_BOUND: [{"assisted": errors(-0.008)}, {"assisted": errors(-0.009)}],
}


@pytest.mark.parametrize("statement", statements.STATEMENTS, ids=lambda one: one.label)
def test_a_statement_can_pass_and_can_fail(statement):
    passing, *failing = (trial(**runs) for runs in CASES[statement])
    assert statement.over_seeds([passing] * 3).verdict == REPRODUCED
    assert statement.over_seeds([passing] * 2).verdict == INCONCLUSIVE
    assert failing
    for one in failing:
        assert statement.over_seeds([one] * 3).verdict == NOT_REPRODUCED


@pytest.mark.parametrize("statement", statements.STATEMENTS, ids=lambda one: one.label)
def test_a_run_that_diverged_counts_against_a_statement(statement):
    passing = CASES[statement][0]
    diverged = trial(**{name: {**given, "status": "diverged"} for name, given in passing.items()})
    assert statement.over_seeds([diverged] * 3).verdict == NOT_REPRODUCED
    assert statement.share([diverged]) == (0, 0)


def test_settings_that_do_not_fit_are_counted_apart():
    found = [
        trial(gcd={"errors": error, "training_r2": r2})
        for error, r2 in [(0.01, 0.99), (0.5, 0.99), (0.01, 0.96), (0.01, 0.5), (0.01, math.nan)]
    ]
    assert statements.GCD_TRANSFERS.share(found) == (2, 3)
    assert statements.GCD_TRANSFERS.share(found, min_r2=0.98) == (1, 2)


def seeds(name, values, **given):
    return [made_up(name, value, seed=seed, **given) for seed, value in enumerate(values)]


def test_one_figure_outside_the_seeds_makes_the_whole_run_differ():
    runs = seeds("gcd", [0.1, 0.2, 0.3])
    assert claims.figures_finding(runs, {"abs_p90": 0.2, "median": 0.15}).verdict == REPRODUCED
    assert claims.figures_finding(runs, {"abs_p90": 0.4, "median": 0.15}).verdict == DIFFERS


def test_long_chains():
    def cells(*sizes):
        return [
            made_up("gcd", seed=seed, square=np.full((60, 60), size))
            for seed, size in enumerate(sizes)
        ]

    full = cells(0.2, 0.2, 0.2)
    assert horizons.long_chains_finding(cells(0.9, -0.8, 0.7), full).verdict == REPRODUCED
    assert horizons.long_chains_finding(cells(0.1, 0.1, 0.2), full).verdict == NOT_REPRODUCED
    assert horizons.long_chains_finding(cells(0.1, 0.3, 0.9), full).verdict == INCONCLUSIVE
    some_seeds = horizons.long_chains_finding(cells(0.2, 0.4, 0.6)[1:], full)
    assert some_seeds.values == pytest.approx((2, 3))


def test_the_step_loss():
    ones = seeds("fibonacci", [0.1] * 3, sha256=[1])
    twos = seeds("fibonacci", [0.1] * 3, sha256=[2])
    assert ablations.seeds_changed(ones, twos) == 3
    assert ablations.seeds_changed(ones, ones) == 0


def test_the_step_loss_changed_no_recorded_weight():
    without = ablations.FIBONACCI["no step loss"].runs()
    heavy = ablations.FIBONACCI["step loss × 100"].runs()
    assert ablations.seeds_changed(without, heavy) == 0


def test_damping():
    nudges = pd.DataFrame({"larger": [True, True], "smaller": [True, False]}, index=[2, 3])
    assert stability.damping_finding(nudges).verdict == REPRODUCED
    assert stability.damping_finding(~nudges).verdict == NOT_REPRODUCED


def test_euclid_forgets_an_error_just_where_its_bezout_coefficient_is_zero():
    def coefficients(a, b):
        if b == 0:
            return 1, 0
        x, y = coefficients(b, a % b)
        return y, x - a // b * y

    pairs = [(a, b) for a, b in learner("gcd").task.inputs("test") if a % b]
    zero = [[weight == 0 for weight in coefficients(b, a % b)] for a, b in pairs]
    assert stability.euclid_nudges().to_numpy().tolist() == zero


def test_the_verdicts_on_the_recorded_runs():
    survival = overview.survival()
    assert list(zip(survival.held, survival.tried, survival.verdict, strict=True)) == [
        (48, 48, "reproduced"),
        (42, 48, "reproduced"),
        (19, 48, "inconclusive"),
        (3, 48, "with tuning"),
        (1, 16, "with tuning"),
        (5, 16, "inconclusive"),
        (3, 16, "inconclusive"),
    ]
    assert {claim.judge().verdict for claim in claims.FIGURES.values()} == {DIFFERS}
