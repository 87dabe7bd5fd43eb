"""What a test of a claim found: a verdict and its numbers, which are put into words last."""

import math
from dataclasses import KW_ONLY, dataclass

from iterlib.support.tables import rounded

REPRODUCED = "reproduced"
WITH_TUNING = "with tuning"
DIFFERS = "differs"
NOT_REPRODUCED = "not reproduced"
INCONCLUSIVE = "inconclusive"
BY_CONSTRUCTION = "true by construction"
NOT_RUN = "not run"
SUPPORTED = "supported"
NOT_SUPPORTED = "not supported"

#: Each verdict on a paper's claim, and when it is given.
VERDICTS = {
    REPRODUCED: (
        "Each figure of one run lies within the range of our seeds, or within their central 95% "
        "where there are 40; or a mean over trials agrees with ours within two standard errors; "
        "or a statement holds in most seeds. For a comparison, the 95% interval over seeds must "
        "also exclude no effect. With five seeds or fewer we ask only that they all agree, which "
        "for three is a 75% interval."
    ),
    WITH_TUNING: (
        "As above, but only at settings that we chose by looking at test errors, and not at "
        "most of the untuned ones."
    ),
    DIFFERS: "A figure lies outside that, on either side. We say which, and by how much.",
    NOT_REPRODUCED: "A statement, as its authors worded it, fails a test that it could pass.",
    INCONCLUSIVE: (
        "We have fewer than three seeds; or the seeds cannot tell the effect from none; or the "
        "test has no positive control, which would show that it can detect the effect; or two "
        "readings of the claim's words disagree."
    ),
    BY_CONSTRUCTION: "It follows from the equations, whatever is learned.",
    NOT_RUN: "The paper's system could not be run, and no stand-in can test the statement.",
}
#: A hypothesis of ours was never published, so it gets these words in place of those.
OF_A_HYPOTHESIS = {REPRODUCED: SUPPORTED, NOT_REPRODUCED: NOT_SUPPORTED}

#: With fewer seeds than this, every verdict is "inconclusive".
MIN_SEEDS = 3


@dataclass(frozen=True)
class Finding:
    """A verdict, with the evidence for it. The functions of `verdicts` make these."""

    verdict: str
    #: The evidence in a sentence or two. Unless it is given, it is worded from the fields below.
    ours: str = ""
    #: How many seeds were tested; 0 for a test with no training in it.
    seeds: int = 0
    _: KW_ONLY
    #: What was measured, such as "absolute P90".
    statistic: str = ""
    #: The statistic in each seed.
    values: tuple[float, ...] = ()
    #: Our one number, and which it is: "median", "mean", or "" where there are no seeds.
    value: float | None = None
    average: str = ""
    #: The low and high ends of the spread, and its name, such as "range" or "central 95%".
    spread: tuple[float, float] | None = None
    spread_name: str = "range"
    #: The standard deviation over seeds, where the paper gives one too.
    sd: float | None = None
    #: The paper's value of the statistic, where the claim is a figure.
    published: float | None = None
    #: In how many seeds a statement holds.
    holds: int | None = None
    #: How many examples a test with no training used.
    examples: int = 0
    #: How to print the statistic, as `format` takes it.
    form: str = ".3g"
    #: Full sentences that the reader needs beside the numbers: a reason, or a departure.
    note: str = ""
    #: Under how many untuned settings the claim holds, and under how many it was tried.
    untuned: tuple[int, int] | None = None
    #: The finding on each figure of one run. The numbers above are those of the first.
    parts: tuple["Finding", ...] = ()
    # `Claim.judge` fills in the rest, from the claim.
    passage: str = ""
    tuned_on_test: bool = False
    page: str = ""
    figure: str = ""

    def __post_init__(self) -> None:
        if self.verdict not in (*VERDICTS, *OF_A_HYPOTHESIS.values()):
            raise ValueError(f"A verdict is one of {list(VERDICTS)}; got {self.verdict!r}.")
        if not self.ours:
            object.__setattr__(self, "ours", self._worded())

    def shown(self, number: float) -> str:
        """A value of the statistic as text, with a true minus sign."""
        if not math.isfinite(number):
            return "diverged"
        text = rounded(number, self.form)
        if "e+" in text and abs(number) < 1e6:
            text = format(float(text), ",.0f")
        return text.replace("-", "−")

    def estimate(self) -> str:
        """Our number and its spread: "median 0.559, range 0.503 to 0.601"; or "" with none."""
        if self.value is None:
            return ""
        if self.seeds == 1:
            return self.shown(self.value)
        if self.seeds and set(self.values) == {self.value}:
            return f"{self.shown(self.value)} in every seed"
        text = f"{self.average} {self.shown(self.value)}".strip()
        if self.sd is not None:
            return f"{text}, SD {self.shown(self.sd)}"
        if self.spread is None or self.spread[0] == self.spread[1]:
            return text
        low, high = self.spread
        return f"{text}, {self.spread_name} {self.shown(low)} to {self.shown(high)}"

    def gap(self) -> str:
        """On which side of the paper's figure ours lies, and how far: "0.14 above"; or ""."""
        if self.value is None or self.published is None or not math.isfinite(self.value):
            return ""
        difference = self.value - self.published
        size = self.shown(abs(difference)).removeprefix("+").replace("%", " points")
        side = "above" if difference > 0 else "below"
        return f"{size} {side}"

    def measurement(self) -> str:
        """A sentence of the statistic, its estimate and what that rests on; or "" with none."""
        if self.value is None:
            return ""
        subject = self.statistic[:1].upper() + self.statistic[1:]
        text = f"{subject}: {self.estimate()}"
        if self.examples:
            return f"{text} ({_counted(self.examples, 'example')})."
        if self.holds is not None:
            return f"{text}. The claim holds in {self.holds} of {_counted(self.seeds, 'seed')}."
        if self.seeds:
            return f"{text} ({_counted(self.seeds, 'seed')})."
        return f"{text}."

    def _worded(self) -> str:
        sentences = [self.measurement()]
        if self.verdict == DIFFERS and self.published is not None and self.gap():
            sentences.append(f"That is {self.gap()} the paper's {self.shown(self.published)}.")
        if 0 < self.seeds < MIN_SEEDS:
            sentences.append(f"A verdict needs {MIN_SEEDS} seeds.")
        diverged = sum(not math.isfinite(value) for value in self.values)
        if diverged:
            sentences.append(f"{_counted(diverged, 'seed')} diverged.")
        sentences.append(self.note)
        return " ".join(sentence for sentence in sentences if sentence)


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
