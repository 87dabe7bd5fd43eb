"""The ladder from a small Transformer to an exact adder: experiments, scores and hypotheses.

The Transformer's size and training were chosen on seed 100, by validation scores alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from iterbook.finding import INCONCLUSIVE, Finding
from iterbook.remedies import judging, long_sums
from iterbook.verdicts import PROPOSALS, Claim
from iterlib import tasks
from iterlib.engine.experiment import Experiment
from iterlib.engine.results import Result
from iterlib.tasks import Task

SEEDS = range(3)
#: The most digits of a training term, in the training set "lengths".
TRAINED_DIGITS = 5


@cache
def square() -> Task:
    """Paper II's square, with its 40,000 training pairs and fewer for validation and the test."""
    return tasks.task("addition", val_size=1000, test_size=long_sums.SQUARE_TRIALS)


@cache
def lengths() -> Task:
    """20,000 training sums of 1 to 5 digits. `measure` goes on to longer ones than its test."""
    return tasks.task("addition", train_length=TRAINED_DIGITS, test_length=10, test_size=500)


#: The two training sets, by name.
REGIMES = {"square": square, "lengths": lengths}
#: Each as it follows the words "trained on".
TRAINED_ON = {"square": "the paper's square", "lengths": f"1 to {TRAINED_DIGITS} digits"}
#: The passes over each that every Transformer of the ladder makes.
EPOCHS = {"square": 5, "lengths": 13}

SMALL_TRANSFORMER: dict[str, Any] = {
    "width": 64,
    "depth": 2,
    "heads": 4,
    "feedforward": 128,
    "dropout": 0.0,
    "batch_size": 64,
    "lr": 2e-3,
    "schedule": "cosine",
    "stop_early": False,
}


def measure(result: Result) -> dict[str, np.ndarray]:
    """The exact match at each of `long_sums.DIGITS` ("right"), and around the square ("square").

    A Transformer that also decodes without masks has "unmasked_right" and "unmasked_square" too.
    """
    arrays = {
        "right": long_sums.by_length(result, "masked"),
        "square": np.array(long_sums.around_square(result, "masked")),
    }
    if "unmasked" in result.details.get("ways", ()):
        arrays["unmasked_right"] = long_sums.by_length(result, "unmasked")
        arrays["unmasked_square"] = np.array(long_sums.around_square(result, "unmasked"))
    return arrays


def _transformer(name: str, **options: Any) -> dict[str, Experiment]:
    """The small Transformer with padding masks and some `options`, on each training set."""
    return {
        regime: Experiment(
            f"ladder-{regime}-{name}",
            task,
            "transformer",
            {**SMALL_TRANSFORMER, "epochs": EPOCHS[regime], "always_mask": True, **options},
            SEEDS,
            measure=measure,
        )
        for regime, task in REGIMES.items()
    }


def _columns(name: str, **options: Any) -> dict[str, Experiment]:
    return {
        regime: Experiment(
            f"ladder-{regime}-{name}", task, "stable", options, SEEDS, measure=measure
        )
        for regime, task in REGIMES.items()
    }


@dataclass(frozen=True)
class Rung:
    """One model of the ladder."""

    name: str
    #: Its runs, by the name of the training set.
    experiments: dict[str, Experiment]
    #: Whether it is scored with the authors' decoding, which has no padding masks.
    unmasked: bool = False


_PLAIN = _transformer("plain", always_mask=False)

#: A rung's number is its index.
RUNGS = [
    Rung("a small Transformer", _PLAIN, unmasked=True),
    Rung("padding masks", _PLAIN),
    Rung("reversed digits", _transformer("reversed", reverse_digits=True)),
    Rung("digits told their places", _transformer("places", reverse_digits=True, places=True)),
    Rung(
        "aligned columns",
        _transformer("aligned", reverse_digits=True, places=True, aligned=True),
    ),
    Rung("one recurrent update", _columns("recurrent", state="continuous", noise=0)),
    Rung("a rounded state", _columns("rounded")),
]
#: Models beside the last two rungs, which part the changes that those rungs make together.
BESIDE = [
    Rung("an ordinary recurrent update (GRU)", _columns("gru", state="gru")),
    Rung("noise, and no rounding", _columns("noise", state="continuous")),
    Rung("rounding, and no noise", _columns("noiseless", noise=0)),
]

#: The largest offset of `SMALL_OFFSETS`. It was chosen by seed 100's scores on longer sums.
SMALL_OFFSET = 10
#: Rung 3, with offsets that reach only a little beyond the training lengths.
SMALL_OFFSETS = Rung(
    "places, with small offsets",
    _transformer("small-offsets", reverse_digits=True, places=True, max_offset=SMALL_OFFSET),
)
#: The positive control for places: a published method, on the same training sums. It has two more
#: seeds than the rungs, because one of its first three did not learn the training range.
COUPLING = Experiment(
    "ladder-coupling", lengths, "position_coupling", seeds=range(5), measure=measure
)

EXPERIMENTS = [
    *(experiment for rung in RUNGS[1:] + BESIDE for experiment in rung.experiments.values()),
    *SMALL_OFFSETS.experiments.values(),
    COUPLING,
]


def exact_match(run: Result, split: str, unmasked: bool = False) -> float:
    """A run's score on a split. Where it decodes in two ways, its own metrics are the unmasked."""
    decodings = run.details.get("ways", {})
    if "unmasked" in decodings and not unmasked:
        return decodings["masked"]["metrics"][split]["exact_match"]
    return run.metrics[split]["exact_match"]


def scores(runs: Sequence[Result], unmasked: bool = False) -> pd.DataFrame:
    """Exact match, with a row for each seed. Newly trained runs are measured here.

    The columns are "inside" for the validation sums, "square" for Paper II's test pairs, and each
    length in `long_sums.DIGITS`.
    """
    prefix = "unmasked_" if unmasked else ""
    rows = {}
    for run in runs:
        arrays = run.arrays if "right" in run.arrays else measure(run)
        inside = exact_match(run, "val", unmasked)
        rows[run.seed] = [inside, float(arrays[f"{prefix}square"]), *arrays[f"{prefix}right"]]
    columns = ["inside", "square", *long_sums.DIGITS]
    return pd.DataFrame(rows.values(), index=list(rows), columns=columns)


def recorded(rung: Rung, regime: str) -> pd.DataFrame:
    """The `scores` of a rung's recorded runs on one training set."""
    return scores(rung.experiments[regime].runs(), rung.unmasked)


def longer(found: pd.DataFrame, most: int) -> pd.Series:
    """Each seed's mean score over the lengths beyond `TRAINED_DIGITS`, up to `most` digits."""
    lengths = [digits for digits in long_sums.DIGITS if TRAINED_DIGITS < digits <= most]
    return found[lengths].mean(axis=1)


# Our hypotheses about the representations of Paper II's §5.1, and the steps of its §5.3.


def gain_around_square(before: pd.DataFrame, after: pd.DataFrame) -> Finding:
    """Whether a change helps on Paper II's test pairs."""
    gains = after["square"] - before["square"]
    return judging.gain(gains, [before["inside"], after["inside"]], "gain around the square")


def gain_on_longer(before: pd.DataFrame, after: pd.DataFrame, most: int) -> Finding:
    """Whether a change helps on sums that are longer than training's."""
    gains = longer(after, most) - longer(before, most)
    inside = [before["inside"], after["inside"]]
    return judging.gain(gains, inside, f"gain on sums of 6 to {most} digits")


def _rung(number: int, regime: str) -> pd.DataFrame:
    return recorded(RUNGS[number], regime)


def _coupling_helps() -> Finding:
    coupled = scores(COUPLING.runs())
    gains = longer(coupled, 10) - longer(_rung(2, "lengths"), 10).max()
    found = judging.gain(gains, [coupled["inside"]], "gain on sums of 6 to 10 digits")
    return replace(found, ours="", note=f"{found.note} We added two seeds after one failed.")


def _places_help(with_places: pd.DataFrame) -> Finding:
    return gain_on_longer(_rung(2, "lengths"), with_places, most=10)


def _still_not_systematic() -> Finding:
    models = [_rung(number, "lengths") for number in (2, 3, 4)]
    return judging.statement(
        pd.concat([found[100] for found in models], axis=1).max(axis=1),
        [found["inside"] for found in models],
        holds=lambda best: best < judging.LEARNED,
        statistic="the best of their scores",
    )


def _rounding_helps() -> Finding:
    before = [_rung(5, regime) for regime in REGIMES]
    after = [_rung(6, regime) for regime in REGIMES]
    if all(longer(found, 100).min() == 1 for found in before):
        note = "Up to 100 digits, the continuous state already makes no error."
        return Finding(INCONCLUSIVE, note=note)
    gains = [longer(new, 100) - longer(old, 100) for old, new in zip(before, after, strict=True)]
    return judging.gain(
        pd.concat(gains, axis=1).mean(axis=1),
        [found["inside"] for found in before + after],
        "gain on sums of 6 to 100 digits, averaged over both training sets",
    )


_POSITIONS = "proposes to study extrapolation with a representation that marks each digit's place"

CLAIMS = [
    Claim(
        PROPOSALS,
        "§5.1",
        "Telling each digit its place helps a small Transformer outside the training square",
        _POSITIONS,
        "ladder",
        "rungs",
        lambda: gain_around_square(_rung(2, "square"), _rung(3, "square")),
    ),
    Claim(
        PROPOSALS,
        "§5.1",
        "Position coupling, a published method with a network of its own, helps on longer numbers",
        _POSITIONS,
        "ladder",
        "offsets",
        _coupling_helps,
        tuned_on_test=True,
        headline=True,
    ),
    Claim(
        PROPOSALS,
        "§5.1",
        "Our places help on longer numbers, with offsets of up to 10",
        _POSITIONS,
        "ladder",
        "offsets",
        lambda: _places_help(recorded(SMALL_OFFSETS, "lengths")),
        tuned_on_test=True,
        headline=True,
    ),
    Claim(
        PROPOSALS,
        "§5.1",
        "Our places help on longer numbers, with offsets of up to 100 and minutes of training",
        _POSITIONS,
        "ladder",
        "offsets",
        lambda: _places_help(_rung(3, "lengths")),
        headline=True,
    ),
    Claim(
        PROPOSALS,
        "§5.1",
        "Reversed digits, places and aligned columns leave a small Transformer under 95% at 100 "
        "digits",
        "expects that with representations, data and architectures alone, “systematic behavior "
        "cannot be expected”",
        "ladder",
        "rungs",
        _still_not_systematic,
    ),
    Claim(
        PROPOSALS,
        "§5.3",
        "One repeated update that is told where to stop extrapolates better than a Transformer on "
        "the same columns",
        "proposes “explicit stepwise processing”, in which the same operations recur",
        "ladder",
        "rungs",
        lambda: gain_on_longer(_rung(4, "lengths"), _rung(5, "lengths"), most=100),
        headline=True,
    ),
    Claim(
        PROPOSALS,
        "§5.3",
        "A rounded state extrapolates better than a continuous one",
        "proposes “explicit discrete representations as an intermediate state”",
        "ladder",
        "rungs",
        _rounding_helps,
    ),
]
