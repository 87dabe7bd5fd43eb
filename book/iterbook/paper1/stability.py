"""Paper I's thesis on how an error travels (§3, Table 1, §5), for which it gives no number."""

from dataclasses import replace

import numpy as np
import pandas as pd

from iterbook import verdicts
from iterbook.finding import Finding
from iterbook.paper1 import perturbations, statements, trials
from iterbook.paper1.experiments import TASKS
from iterlib import tasks

#: A nudge has shrunk if less than this share of it is left.
SHRUNK = 0.9


def euclid_nudges() -> pd.DataFrame:
    """Whether a nudge to each of Euclid's numbers shrinks, on each test pair with a step left."""
    task = tasks.task("gcd")
    step = perturbations.NUDGED_AT["gcd"]
    pairs = [x for x in task.inputs("test") if task.steps(x) > step]
    shrinks = {
        name: np.abs(perturbations.true_growth("gcd", pairs, step, term).gain) < SHRUNK
        for term, name in enumerate(["larger", "smaller"])
    }
    return pd.DataFrame(shrinks, index=[task.steps(x) for x in pairs])


def damping_finding(nudges: pd.DataFrame) -> Finding:
    """Whether most nudges shrink. `nudges` has a row for each pair, under its number of steps."""
    share = float(nudges.to_numpy().mean())
    longer = nudges[nudges.index >= perturbations.SHORTEST_CHAIN]
    return verdicts.calculation(
        share,
        holds=share > 0.5,
        statistic="the share of small errors that shrink",
        form=".0%",
        note=(
            f"On the {len(longer):,} test pairs of {perturbations.SHORTEST_CHAIN} steps or more, "
            f"{longer.to_numpy().sum():,} do. The state does shrink, as the paper says, but an "
            "error reaches the answer multiplied by a whole number."
        ),
    )


def euclid_finding() -> Finding:
    """Whether Euclid's algorithm damps a nudge."""
    return damping_finding(euclid_nudges())


def true_growth(task: str) -> perturbations.Growth:
    """What a true algorithm does with the nudges that the cells are given."""
    inputs = perturbations.nudged_inputs(tasks.task(task))
    return perturbations.true_growth(task, inputs, perturbations.NUDGED_AT[task])


def thesis_finding() -> Finding:
    """Whether cells damp an error in the paper's order, with their gains and the true rules'."""
    finding, early = statements.REGIMES_IN_ORDER.beside(statements.EARLY_IN_ORDER)
    held, tried = statements.REGIMES_IN_ORDER.share()
    seeds = trials.tuned(TASKS, with_weights=True)
    cells = [f"{np.median([trial[task].gain for trial in seeds]):.0%}" for task in TASKS]
    rules = [f"{perturbations.gain(true_growth(task)):.0%}" for task in TASKS]
    ours = (
        "The paper does not measure this, so we add an error to each cell's running total. The "
        f"median cell passes on {cells[0]} of it for the GCD, {cells[1]} for log-Fibonacci and "
        f"{cells[2]} for log-factorial, and the true rules {rules[0]}, {rules[1]} and {rules[2]}. "
        f"The cells have the paper's order in {finding.holds} of {finding.seeds} seeds, and for "
        f"{held} of {tried} untuned settings. A second test, which we added after seeing this, "
        f"looks after {perturbations.EARLY} steps. It finds that order in {early.holds} seeds."
    )
    return replace(verdicts.under_settings(finding, held, tried), ours=ours)
