"""What Paper I says, a sentence to a claim, and what stands beside each verdict."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch

from iterbook import verdicts
from iterbook.finding import Finding
from iterbook.paper1 import ablations, baselines, gcd_pairs, horizons, stability, statements
from iterbook.paper1.experiments import PUBLISHED, seed_runs
from iterbook.paper1.scores import FORMS, STATISTICS, formatted, median_seed, scores
from iterbook.verdicts import Claim
from iterlib.engine.results import Result
from iterlib.models.cells.gate import schedule
from iterlib.support.tables import percent

#: Steps used over T: at the first test input, and where the paper says that the tail begins.
STEPS_OVER_T = {32: 1.03, 90: 1.01}


def figures_finding(runs: Sequence[Result], published: dict[str, float]) -> Finding:
    """One verdict on all the statistics that the paper prints for a run."""
    figures = [
        verdicts.single_run(scores(runs, name), value, statistic=STATISTICS[name], form=FORMS[name])
        for name, value in published.items()
    ]
    return verdicts.together(figures)


def _figures(run: str, note: str = "") -> Finding:
    finding = figures_finding(seed_runs(run), PUBLISHED[run])
    held, tried = statements.as_small(run).share()
    return verdicts.under_settings(
        finding, held, tried, what="The error is no larger than the paper's", note=note
    )


def _figures_claim(
    run: str, subject: str, place: str, page: str, figure: str, note: str = ""
) -> Claim:
    size, median, mean = (formatted(name, value) for name, value in PUBLISHED[run].items())
    return Claim(
        paper="I",
        place=place,
        statement=f"{subject} has the errors that the paper prints",
        published=f"absolute P90 {size}; median {median}; mean {mean}",
        page=page,
        figure=figure,
        test=lambda: _figures(run, note),
    )


def _main_claim(
    place: str, statement: str, quoted: str, page: str, figure: str, test: Callable[[], Finding]
) -> Claim:
    return Claim("I", place, statement, f"“{quoted}”", page, figure, test, headline=True)


def _gcd_transfers() -> Finding:
    runs = seed_runs("gcd")
    ours = np.median([statements.share_of_small_errors(run.errors()) for run in runs])
    errors = baselines.errors(runs[0].task)["the guess from T"]
    guess = statements.share_of_small_errors(errors)
    truths = gcd_pairs.pairs("test").gcd
    rounded = np.median([np.mean(np.abs(run.errors() * truths) < 0.5) for run in runs])
    return statements.GCD_TRANSFERS.finding(
        f"The median cell is that close on {percent(float(ours), 0)} of the pairs, and the guess "
        f"on {percent(guess, 0)}. But the guess is exactly right on "
        f"{percent(float(np.mean(errors == 0)), 0)}, and the cell, after rounding, on "
        f"{percent(float(rounded), 0)}."
    )


def _gcd_ignores_scale() -> Finding:
    finding, equal_steps = statements.GCD_IGNORES_SCALE.beside(statements.EQUAL_STEPS_IGNORE_SCALE)
    held, tried = statements.GCD_IGNORES_SCALE.share()
    ours = (
        f"Tripling a pair multiplies the median seed's error by {finding.value:.2g}. That factor "
        f"is under {statements.SCALE_FREE} in {finding.holds} of {finding.seeds} seeds, and for "
        f"{held} of {tried} untuned settings. A second test, which we added later, compares all "
        f"the largest pairs with the smallest of as many steps. Its factor is "
        f"{equal_steps.value:.2g}, and is under {statements.SCALE_FREE} in {equal_steps.holds} "
        "seeds."
    )
    return replace(verdicts.under_settings(finding, held, tried), ours=ours)


def _factorial_drifts() -> Finding:
    finding, signed = statements.FACTORIAL_DRIFTS.beside(statements.SIGNED_ERROR_RISES)
    held, tried = statements.FACTORIAL_DRIFTS.share()
    too_low = sum(mean < 0 for mean in scores(seed_runs("factorial"), "mean"))
    ours = (
        f"The error's size has a correlation with n of at least {statements.LINEAR} in "
        f"{finding.holds} of {finding.seeds} seeds, and for {held} of {tried} untuned settings. A "
        "second test, which we added later, keeps the sign as the paper's words do. Our answers "
        f"are too low in {too_low} seeds, and the signed error rises in {signed.holds} of "
        "them. We did not have the paper's picture to compare the sign with."
    )
    return replace(verdicts.under_settings(finding, held, tried), ours=ours)


def _assisted_bound() -> Finding:
    rho = seed_runs("assisted")[0].options["rho"]
    small = ablations.SMALL_BOUND.runs()
    bounded = statements.ASSISTED_BOUND.over_seeds()
    return _figures(
        "assisted",
        f"At our settings, {bounded.holds} of {bounded.seeds} seeds meet the bound. Our gate is "
        f"sharper than any untuned one, and our corrections may reach ρ = {rho:g}, where the paper "
        f"asks for small ones. With ρ = {small[0].options['rho']}, also tuned, the median seed "
        f"comes close, at {median_seed(small, 'abs_max'):.3g}.",
    )


def _steps_track_the_target() -> Finding:
    options = seed_runs("fibonacci")[0].options
    targets = torch.tensor(list(STEPS_OVER_T))
    _, gates = schedule(targets, options["beta"], options["eval_tmax"])
    ratios = (gates.sum(0) / targets).tolist()
    values = [f"{ratio:.3f} at n = {n}" for n, ratio in zip(STEPS_OVER_T, ratios, strict=True)]
    return verdicts.by_construction(
        f"The gate has nothing to learn. With β = {options['beta']:g}, which we chose to match the "
        f"paper, the steps used over the steps asked for are {' and '.join(values)}. At the "
        "last test input, the unroll ends before the gate has closed."
    )


THESIS = _main_claim(
    "Abstract, Table 1, §5",
    "A cell's errors follow its task's true rule: the GCD damps them, log-factorial keeps them, "
    "and log-Fibonacci lies between",
    "Failure modes track the stability properties of the underlying update dynamics",
    "stability",
    "gains",
    stability.thesis_finding,
)
GCD_IGNORES_SCALE = _main_claim(
    "§4.2, §5",
    "Given the same number of steps, the GCD cell is not tied to the size of a pair",
    "not tied to absolute input scale",
    "gcd",
    "size-and-chain",
    _gcd_ignores_scale,
)
GCD_TRANSFERS = _main_claim(
    "Abstract, §4.2",
    "The GCD cell carries over to larger pairs than it trained on",
    "strong input-magnitude extrapolation",
    "gcd",
    "near-the-truth",
    _gcd_transfers,
)
LONG_CHAINS = _main_claim(
    "Abstract, §4.2",
    "The GCD cell does worse on pairs that need more steps than any it trained on",
    "performance degrades … even when input magnitudes remain moderate",
    "horizons",
    "chains",
    lambda: horizons.long_chains_finding(horizons.SHORT_CHAINS.runs(), seed_runs("gcd")),
)
SHORT_DRIFTS_MORE = _main_claim(
    "§4.1, Figure 2",
    "The log-Fibonacci cell drifts more if training unrolls it for 31 steps, not 101",
    "more severe long-range drift",
    "fibonacci",
    "seeds",
    statements.SHORT_DRIFTS_MORE.finding,
)
FACTORIAL_DRIFTS = _main_claim(
    "§4.3, Figure 4",
    "The log-factorial cell's error grows about linearly with the input n",
    "the signed relative error … increases approximately linearly with n",
    "factorial",
    "seeds",
    _factorial_drifts,
)
ASSISTED_BOUND = _main_claim(
    "§4.3, Figure 5",
    "Given the true increment, the log-factorial cell keeps its error below 0.00829",
    "the absolute relative error remains below 8.29 × 10⁻³",
    "factorial_assisted",
    "seeds",
    _assisted_bound,
)
DRIFT_GROWS = Claim(
    paper="I",
    place="Table 1, §5",
    statement="Even after a horizon of 101, the log-Fibonacci cell's error grows past n = 31",
    published="“drift beyond horizon”",
    page="fibonacci",
    figure="",
    section="verdicts",
    test=statements.DRIFT_GROWS.finding,
)
EUCLID_DAMPS = Claim(
    paper="I",
    place="§3.1",
    statement="Euclid's algorithm shrinks a small error in its state",
    published="“perturbations are naturally damped as the state shrinks”",
    page="stability",
    figure="",
    section="does-the-true-algorithm-damp-an-error",
    test=stability.euclid_finding,
)
STEPS_USED = Claim(
    paper="I",
    place="§4.1",
    statement="The cell uses about as many steps as it is asked to",
    published="“roughly 1.03 → 1.01”",
    page="cell",
    figure="",
    section="verdict",
    test=_steps_track_the_target,
)
STEP_LOSS = Claim(
    paper="I",
    place="§2.3",
    statement="A cell that executed fewer steps than it is asked to would be penalised",
    published="“The step-consistency term penalizes shortcut solutions”",
    page="ablations",
    figure="",
    section="verdict",
    test=ablations.step_loss_finding,
)
#: The claim on the numbers that the paper prints for each of these runs.
FIGURES = {
    "fibonacci": _figures_claim(
        "fibonacci",
        "After a horizon of 101, the log-Fibonacci cell",
        "§4.1, Figure 2",
        "fibonacci",
        "statistics",
    ),
    "fibonacci-short": _figures_claim(
        "fibonacci-short",
        "After a horizon of 31, the log-Fibonacci cell",
        "§4.1, Figure 2",
        "fibonacci",
        "statistics",
    ),
    "gcd": _figures_claim(
        "gcd",
        "On larger pairs, the GCD cell",
        "§4.2, Figure 3",
        "gcd",
        "constructions",
        "The paper does not say how it draws its test pairs. Most other ways give smaller errors, "
        "but then the mean no longer agrees.",
    ),
}

CLAIMS = [
    THESIS,
    GCD_IGNORES_SCALE,
    GCD_TRANSFERS,
    LONG_CHAINS,
    SHORT_DRIFTS_MORE,
    FACTORIAL_DRIFTS,
    ASSISTED_BOUND,
    *FIGURES.values(),
    DRIFT_GROWS,
    EUCLID_DAMPS,
    STEPS_USED,
    STEP_LOSS,
]
