"""Paper I's thesis on how an error travels (§3, Table 1, §5), for which it gives no number."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from iterbook import verdicts
from iterbook.finding import Finding
from iterbook.paper1 import perturbations, statements, trials
from iterbook.paper1.experiments import TASKS
from iterlib import tasks

#: A nudge has shrunk if less than this share of it is left.
SHRUNK = 0.9


def damping_finding(gains: np.ndarray) -> Finding:
    """Whether an algorithm damps a nudge on most inputs, given its gain on each."""
    return verdicts.over_examples(
        int(np.sum(np.abs(gains) < SHRUNK)),
        len(gains),
        claimed=(0.5, 1),
        statistic="the share of test pairs on which a small nudge has shrunk by the end",
        note=(
            "No network is involved. The state does shrink, as the paper says, but a nudge reaches "
            "the answer multiplied by a whole number."
        ),
    )


def euclid_finding() -> Finding:
    """Whether Euclid's algorithm damps a nudge, on the test pairs with longer chains."""
    task = tasks.task("gcd")
    pairs = [x for x in task.inputs("test") if task.steps(x) >= perturbations.SHORTEST_CHAIN]
    growth = perturbations.true_growth("gcd", pairs, perturbations.NUDGED_AT["gcd"])
    return damping_finding(growth.gain)


def true_growth(task: str) -> perturbations.Growth:
    """What a true algorithm does with the nudges that the cells are given."""
    inputs = perturbations.nudged_inputs(tasks.task(task))
    return perturbations.true_growth(task, inputs, perturbations.NUDGED_AT[task])


def order_findings(seeds: Sequence[trials.Trial] = ()) -> tuple[Finding, Finding]:
    """Whether cells damp an error in the paper's order: at the answer, and after equal steps."""
    at_the_answer = statements.REGIMES_IN_ORDER.over_seeds(seeds)
    early = statements.EARLY_IN_ORDER.over_seeds(seeds)
    return verdicts.two_readings(at_the_answer, early), early


def thesis_finding() -> Finding:
    """The verdict on that order, with the gains of the cells and of their true rules."""
    finding, early = order_findings()
    held, tried = statements.REGIMES_IN_ORDER.share()
    finding = verdicts.under_settings(finding, held, tried)
    seeds = trials.tuned(TASKS, with_weights=True)
    cells = [f"{np.median([trial[task].gain for trial in seeds]):.0%}" for task in TASKS]
    rules = [f"{perturbations.gain(true_growth(task)):.0%}" for task in TASKS]
    ours = (
        "The paper does not measure this, so we nudge each cell's running total. After "
        f"{perturbations.EARLY} steps, the cells have the paper's order in {early.holds} of "
        f"{early.seeds} seeds. At the answer they have it in {finding.holds}, and for {held} of "
        f"{tried} untuned settings. There the median cell passes on {cells[0]} of the nudge for "
        f"the GCD, {cells[1]} for log-Fibonacci and {cells[2]} for log-factorial. The true rules "
        f"pass on {rules[0]}, {rules[1]} and {rules[2]}."
    )
    return replace(finding, ours=ours)
