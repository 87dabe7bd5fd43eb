"""The one rule that turns our numbers into a verdict. Every claim of both papers goes through it.

There is a function for each kind of claim:

- `single_run`: a figure that the paper took from one run.
- `mean_of_trials`: a figure that the paper gives as a mean and an SD.
- `statement`: something that is true or false of each seed.
- `effect`: one thing is larger than another, seed by seed.
- `over_examples`: a statement about a share of examples, with no training in it.
- `calculation`: a statement that one exact calculation settles.
- `by_construction` and `not_run`: the claims that get no test.

Each takes the name of its `statistic`, the `form` that prints it, and a `note` for the reader.
Four more take findings: `together` joins the figures of one run, `two_readings` joins two tests of
one sentence, `under_settings` asks whether it needs tuning, and `uncontrolled` withdraws a test
that has no positive control.
"""

import math
import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from iterbook.finding import (
    BY_CONSTRUCTION,
    DIFFERS,
    INCONCLUSIVE,
    MIN_SEEDS,
    NOT_REPRODUCED,
    NOT_RUN,
    OF_A_HYPOTHESIS,
    REPRODUCED,
    WITH_TUNING,
    Finding,
)
from iterbook.intervals import median_interval, wilson
from iterlib.engine.results import Result

#: Two means agree if they are within this many standard errors of their difference.
STANDARD_ERRORS = 2
#: From this many seeds on, a figure must lie in their central 95%, as their range keeps growing.
MANY_SEEDS = 40
#: The `Claim.paper` of a hypothesis of ours, about a remedy that Paper II proposes and leaves open.
PROPOSALS = "proposals"


@dataclass(frozen=True)
class Claim:
    """Something that a paper says, and how to test it on the recorded runs."""

    #: "I" or "II"; or `PROPOSALS`, for a hypothesis that we test and the authors did not assert.
    paper: str
    #: The passage, such as "§4.2, Figure 3".
    place: str
    #: The claim, as strong as its authors made it and no stronger.
    statement: str
    #: The paper's own figure, or its own words.
    published: str
    #: The notebook that shows the evidence, and the name of the figure there that decides it.
    page: str
    figure: str
    test: Callable[[], Finding]
    #: Whether our settings were chosen by looking at test results, the paper's or our own.
    tuned_on_test: bool = False
    #: Whether it is one of the paper's main claims, by which the paper is judged first.
    headline: bool = False
    #: Where no figure decides it, the heading that the evidence stands under, as a link names it.
    section: str = ""

    def judge(self) -> Finding:
        """Run the test, and return its finding with this claim's passage, page and figure."""
        try:
            finding = self.test()
        except LookupError as error:
            if type(error) is not LookupError:  # a KeyError is a bug, and no missing run
                raise
            finding = not_run(str(error))
        verdict = finding.verdict
        if self.paper == PROPOSALS:
            verdict = OF_A_HYPOTHESIS.get(verdict, verdict)
        return replace(
            finding,
            verdict=verdict,
            passage=self.place,
            tuned_on_test=self.tuned_on_test,
            page=self.page,
            figure=self.figure,
        )


def metric(result: Result, split: str, name: str, worst: float = math.inf) -> float:
    """One seed's score. A run that diverged or failed has the worst one."""
    value = result.metrics[split][name] if result.status == "finished" else None
    return worst if value is None else value


def single_run(
    values: Iterable[float],
    published: float | tuple[float, float],
    *,
    statistic: str,
    form: str = ".3g",
    note: str = "",
) -> Finding:
    """A figure from one run is reproduced if it lies within the range of our seeds' `values`.

    With `MANY_SEEDS`, it must lie within their central 95%.

    A figure that the paper gives in words, such as "nearly 50%", is a range (low, high), and the
    point of it that is nearest to our median stands for it. A seed that diverged has a value that
    is not finite, and never widens our range.
    """
    seeds = _per_seed(values)
    if isinstance(published, tuple):
        low, high = published
        published = min(max(_median(seeds), low), high)
    finite = [value for value in seeds if math.isfinite(value)]
    spread, spread_name = _range(seeds), "range"
    if finite and len(seeds) >= MANY_SEEDS:
        spread = (float(np.percentile(finite, 2.5)), float(np.percentile(finite, 97.5)))
        spread_name = "central 95%"
    if len(seeds) < MIN_SEEDS:
        verdict = INCONCLUSIVE
    elif spread and _most(len(finite), len(seeds)) and spread[0] <= published <= spread[1]:
        verdict = REPRODUCED
    else:
        verdict = DIFFERS
    return Finding(
        verdict,
        seeds=len(seeds),
        statistic=statistic,
        values=seeds,
        value=_median(seeds),
        average="median",
        spread=spread,
        spread_name=spread_name,
        published=published,
        form=form,
        note=note,
    )


def mean_of_trials(
    values: Iterable[float],
    mean: float,
    sd: float,
    trials: int,
    *,
    statistic: str,
    form: str = ".3g",
    note: str = "",
) -> Finding:
    """A published `mean` and `sd` of `trials` runs is reproduced if our mean is within `margin`."""
    seeds = _per_seed(values)
    our_mean = sum(seeds) / len(seeds)
    has_sd = len(seeds) > 1 and math.isfinite(our_mean)
    if len(seeds) < MIN_SEEDS:
        verdict = INCONCLUSIVE
    elif has_sd and abs(our_mean - mean) <= margin(seeds, sd, trials):
        verdict = REPRODUCED
    else:
        verdict = DIFFERS
    return Finding(
        verdict,
        seeds=len(seeds),
        statistic=statistic,
        values=seeds,
        value=our_mean,
        average="mean",
        spread=_range(seeds),
        sd=statistics.stdev(seeds) if has_sd else None,
        published=mean,
        form=form,
        note=note,
    )


def margin(values: Sequence[float], sd: float, trials: int) -> float:
    """How far the mean of `values` may lie from a published mean, given both standard errors."""
    our_error = statistics.stdev(values) / math.sqrt(len(values))
    their_error = sd / math.sqrt(trials)
    return STANDARD_ERRORS * math.hypot(our_error, their_error)


def statement(
    values: Iterable[float],
    holds: Iterable[bool],
    *,
    statistic: str,
    form: str = ".3g",
    note: str = "",
) -> Finding:
    """A statement is reproduced if it `holds` in most seeds, and not if it fails in most.

    `values` is the statistic behind each seed's answer. A seed whose value is not finite has
    diverged, and counts against the statement. An even split is inconclusive.
    """
    seeds = _per_seed(values)
    held = sum(1 for value, mark in zip(seeds, holds, strict=True) if mark and math.isfinite(value))
    if len(seeds) < MIN_SEEDS:
        verdict = INCONCLUSIVE
    elif _most(held, len(seeds)):
        verdict = REPRODUCED
    elif _most(len(seeds) - held, len(seeds)):
        verdict = NOT_REPRODUCED
    else:
        verdict = INCONCLUSIVE
    return Finding(
        verdict,
        seeds=len(seeds),
        statistic=statistic,
        values=seeds,
        value=_median(seeds),
        average="median",
        spread=_range(seeds),
        holds=held,
        form=form,
        note=note,
    )


def effect(
    values: Iterable[float],
    none: float = 0.0,
    *,
    statistic: str,
    form: str = ".3g",
    note: str = "",
) -> Finding:
    """The statement that each seed's value exceeds `none`: 0 for a difference, 1 for a ratio.

    It is inconclusive if the interval for the median seed reaches to both sides of `none`. Up to
    five seeds, that interval is their whole range. A seed whose value is NaN counts against it.
    """
    seeds = _per_seed(values)
    ranked = [-math.inf if math.isnan(value) else value for value in seeds]
    low, high = median_interval(ranked)
    if len(seeds) < MIN_SEEDS:
        verdict = INCONCLUSIVE
    elif low > none:
        verdict = REPRODUCED
    elif high <= none:
        verdict = NOT_REPRODUCED
    else:
        verdict = INCONCLUSIVE
    return Finding(
        verdict,
        seeds=len(seeds),
        statistic=statistic,
        values=seeds,
        value=statistics.median(ranked),
        average="median",
        spread=(low, high),
        spread_name="range" if (low, high) == _range(seeds) else "95% interval",
        holds=sum(value > none for value in seeds),
        form=form,
        note=note,
    )


def over_examples(
    successes: int,
    examples: int,
    claimed: tuple[float, float],
    *,
    statistic: str,
    form: str = ".1%",
    note: str = "",
) -> Finding:
    """The statement that a share of examples lies in the range `claimed`: (0.5, 1) for "most".

    It is reproduced if the share's 95% interval lies inside that range, and not if it lies outside.
    """
    if examples == 0:
        return Finding(INCONCLUSIVE, statistic=statistic, form=form, note=note)
    low, high = wilson(successes, examples)
    if claimed[0] <= low and high <= claimed[1]:
        verdict = REPRODUCED
    elif high < claimed[0] or low > claimed[1]:
        verdict = NOT_REPRODUCED
    else:
        verdict = INCONCLUSIVE
    return Finding(
        verdict,
        statistic=statistic,
        value=successes / examples,
        spread=(low, high),
        spread_name="95% interval",
        examples=examples,
        form=form,
        note=note,
    )


def calculation(
    value: float, holds: bool, *, statistic: str, form: str = ".3g", note: str = ""
) -> Finding:
    """A statement with no seed and no sample in it, which one exact `value` settles."""
    verdict = REPRODUCED if holds else NOT_REPRODUCED
    return Finding(verdict, statistic=statistic, value=value, form=form, note=note)


def by_construction(
    reason: str, value: float | None = None, *, statistic: str = "", form: str = ".3g"
) -> Finding:
    """A statement that follows from the equations, with the `value` that they give, if any."""
    return Finding(BY_CONSTRUCTION, statistic=statistic, value=value, form=form, note=reason)


def not_run(reason: str) -> Finding:
    """A statement that we could not test."""
    return Finding(NOT_RUN, note=reason)


def together(figures: Sequence[Finding], note: str = "") -> Finding:
    """One verdict on the figures of one run, which is "reproduced" only if each of them is."""
    found = {figure.verdict for figure in figures}
    verdict = next(one for one in (INCONCLUSIVE, DIFFERS, REPRODUCED) if one in found)
    sentences = []
    for figure in figures:
        sentences.append(figure.ours)
        if figure.verdict == REPRODUCED and figure.published is not None:
            sentences.append(f"That agrees with the paper's {figure.shown(figure.published)}.")
    ours = " ".join([*sentences, note]).strip()
    return replace(figures[0], verdict=verdict, ours=ours, note=note, parts=tuple(figures))


def two_readings(first: Finding, second: Finding) -> Finding:
    """The first finding, which is inconclusive unless another fair test of its sentence agrees."""
    return first if first.verdict == second.verdict else replace(first, verdict=INCONCLUSIVE)


def under_settings(
    finding: Finding, held: int, tried: int, *, what: str = "It holds", note: str = ""
) -> Finding:
    """What is reproduced at our settings needs tuning, unless it `held` at most untuned ones."""
    needs_tuning = finding.verdict == REPRODUCED and not _most(held, tried)
    count = f"{what} for {held} of the {tried} untuned settings that fit the training data."
    return replace(
        finding,
        verdict=WITH_TUNING if needs_tuning else finding.verdict,
        ours=f"{finding.ours} {count} {note}".strip(),
        untuned=(held, tried),
    )


def uncontrolled(finding: Finding, reason: str) -> Finding:
    """A test with no positive control keeps its numbers, and settles nothing."""
    return replace(finding, verdict=INCONCLUSIVE, ours=f"{finding.measurement()} {reason}".strip())


def _per_seed(values: Iterable[float]) -> tuple[float, ...]:
    seeds = tuple(float(value) for value in values)
    if not seeds:
        raise ValueError("A verdict needs a value from at least one seed; got none.")
    return seeds


def _most(count: int, total: int) -> bool:
    return count > total / 2


def _median(values: Sequence[float]) -> float:
    """The median, with NaN ranked as the largest value."""
    return statistics.median(math.inf if math.isnan(value) else value for value in values)


def _range(values: Sequence[float]) -> tuple[float, float] | None:
    """The least and the greatest finite value, if there is one."""
    finite = [value for value in values if math.isfinite(value)]
    return (min(finite), max(finite)) if finite else None
