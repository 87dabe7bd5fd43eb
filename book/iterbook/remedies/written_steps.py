"""The ladder's Transformer, trained to write its steps (Paper II, §5.3), and where those fail."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pandas as pd

from iterbook import verdicts as rule
from iterbook.finding import NOT_REPRODUCED, Finding
from iterbook.remedies import ladder, long_sums
from iterbook.verdicts import PROPOSALS, Claim
from iterlib.engine.experiment import Experiment
from iterlib.engine.results import Result
from iterlib.models.symbolic.base import Symbolic
from iterlib.models.symbolic.tokenizer import NEXT_STEP
from iterlib.tasks import Task

#: With these, training on traces takes about as many tokens as `ladder.EPOCHS` on answers alone.
EPOCHS = {"square": 2, "lengths": 5}
#: Written traces are kept for sums of up to this many digits, and for this many around the square.
TRACE_DIGITS = 10
SQUARE_TRACES = 1000


@dataclass(frozen=True)
class Trace:
    """One sum's steps: "carry|digits so far" after each column, and then the answer."""

    question: str
    true: list[str]
    written: list[str]

    @property
    def digits(self) -> int:
        """The length of the longer term, which is the number of columns."""
        return len(self.true) - 1

    @property
    def answer_is_right(self) -> bool:
        return self.written[-1] == self.true[-1]

    @property
    def first_wrong(self) -> int:
        """The number of the first step that differs from the true one, from 1; or 0 for none."""
        for number, (true, written) in enumerate(zip_longest(self.true, self.written), start=1):
            if true != written:
                return number
        return 0


def traced_sums(task: Task) -> list[str]:
    """The inputs whose written traces are kept."""
    if not task.by_length:
        return [x for x, _ in task.examples("test")[:SQUARE_TRACES]]
    return [x for digits in range(1, TRACE_DIGITS + 1) for x, _ in long_sums.sums_of(digits)]


def measure(result: Result) -> dict[str, np.ndarray]:
    """All that the network writes for each of `traced_sums` ("written")."""
    assert isinstance(result.learner, Symbolic)
    written = result.learner.written(result.weights, traced_sums(result.task), "masked")
    return {"written": np.array(written)}


def read(run: Result) -> list[Trace]:
    """What a recorded run wrote for each of `traced_sums`."""
    pairs = zip(traced_sums(run.task), run.arrays["written"].tolist(), strict=True)
    return [Trace(x, run.task.trace(x), text.split(NEXT_STEP)) for x, text in pairs]


def scores(runs: Sequence[Result]) -> pd.DataFrame:
    """As `ladder.scores`, for the tests that were made. Only the last step, the answer, counts."""
    rows = {}
    for run in runs:
        row: dict[str | int, float] = {"inside": ladder.exact_match(run, "val")}
        if run.task.by_length:
            right = np.reshape([trace.answer_is_right for trace in read(run)], (TRACE_DIGITS, -1))
            row |= dict(enumerate(right.mean(axis=1), start=1))
        else:
            row["square"] = ladder.exact_match(run, "test")
        rows[run.seed] = row
    return pd.DataFrame(rows.values(), index=list(rows))


def tokens_per_epoch(run: Result) -> int:
    """The tokens that one pass over the training set reads and writes, with each end token."""
    assert isinstance(run.learner, Symbolic)
    examples = run.learner.tokenizer.examples("train")
    return sum(len(x) + len(written) + 1 for x, written in examples)


#: Rung 1, trained to write `task.trace`.
TRACES = {
    regime: Experiment(
        f"steps-{regime}",
        task,
        "transformer",
        {
            **ladder.SMALL_TRANSFORMER,
            "epochs": EPOCHS[regime],
            "always_mask": True,
            "write_trace": True,
        },
        ladder.SEEDS,
        measure=measure,
    )
    for regime, task in ladder.REGIMES.items()
}
EXPERIMENTS = list(TRACES.values())


def without_and_with(regime: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The recorded scores of rung 1 on answers alone, and with the steps."""
    return ladder.recorded(ladder.RUNGS[1], regime), scores(TRACES[regime].runs())


def _help_on_longer() -> Finding:
    finding = ladder.gain_on_longer(*without_and_with("lengths"), most=10)
    if finding.verdict != NOT_REPRODUCED:
        return finding
    reason = "There is no positive control: we have no set-up in which steps help on longer sums."
    return rule.uncontrolled(finding, reason)


CLAIMS = [
    Claim(
        PROPOSALS,
        "§5.3",
        "With as much training text, writing the steps helps a small Transformer on longer numbers",
        "proposes to output “the intermediate results of operations for each digit”",
        "intermediate_steps",
        "",
        _help_on_longer,
        headline=True,
        section="our-hypotheses",
    ),
    Claim(
        PROPOSALS,
        "§5.3",
        "With as much training text, writing the steps helps a small Transformer outside the "
        "training square",
        "proposes to output “the intermediate results of operations for each digit”",
        "intermediate_steps",
        "scores",
        lambda: ladder.gain_around_square(*without_and_with("square")),
    ),
]
