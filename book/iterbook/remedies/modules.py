"""What Paper II proposes about modules (§5.3): experiments, measurements and hypotheses.

The settings were chosen on the validation examples of seeds from 100 up.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from iterbook import verdicts as rule
from iterbook.finding import Finding
from iterbook.remedies import judging, subnetworks
from iterbook.verdicts import PROPOSALS, Claim
from iterlib.engine.experiment import Experiment
from iterlib.engine.results import Result
from iterlib.tasks.operation_chain import OPERATIONS

SEEDS = range(5)
#: Chains of up to 4 operations in training, and of 5 to 50 in the test.
CHAINS = {"train_length": 9, "test_length": 101, "train_size": 4000, "val_size": 500}
#: The width at which one GRU comes nearest to the modular network's number of parameters.
PLAIN_WIDTH = 55
#: The purity at which modules have specialised, and the transfer at which weights are reused.
NEARLY_ALL = 0.9


def _on_chains(name: str, options: dict[str, Any], **more: Any) -> Experiment:
    settings = {**CHAINS, **options}
    return Experiment(f"modules-{name}", "operation_chain", "modular", settings, SEEDS, **more)


LEARNED = _on_chains("learned", {}, weights=SEEDS)
GIVEN = _on_chains("given", {"routes": "".join(OPERATIONS)})
PLAIN = _on_chains("plain", {"modules": 1, "width": PLAIN_WIDTH})
MASKED = Experiment(
    "modules-masks",
    "double_addition",
    "modular",
    {"modules": 1, "width": 64, "steps": 3000, "batch_size": 128},
    range(3),
    measure=subnetworks.measure,
)

EXPERIMENTS = [LEARNED, GIVEN, PLAIN, MASKED]


def exact_match(runs: Sequence[Result], split: str) -> pd.Series:
    """Each seed's exact match on a split."""
    return pd.Series({run.seed: rule.metric(run, split, "exact_match", worst=0) for run in runs})


def routing(inputs: Sequence[str], choices: Sequence[Sequence[int]]) -> pd.DataFrame:
    """A row for each operation's `sign` in the inputs, with the `module` that read it."""
    read = pd.DataFrame({"sign": list("".join(inputs)), "module": np.concatenate(choices)})
    return read[read["sign"].isin(list(OPERATIONS))]


def purity(read: pd.DataFrame) -> float:
    """From a `routing`: how often a sign is the one that its module reads most."""
    return float(read.value_counts().groupby("module").max().sum() / len(read))


def _specialise() -> Finding:
    runs = LEARNED.runs()
    purities = {}
    for run in runs:
        inputs = run.task.inputs("val")
        purities[run.seed] = purity(routing(inputs, run.trajectory(inputs)))
    return judging.statement(
        pd.Series(purities),
        [exact_match(runs, "val")],
        holds=lambda share: share >= NEARLY_ALL,
        statistic=f"purity of the modules, where we ask for {NEARLY_ALL:.0%}",
    )


def _fails_to_reuse() -> Finding:
    runs = MASKED.runs()
    finding = judging.statement(
        pd.Series({run.seed: subnetworks.transfer(run.arrays["mask_scores"]) for run in runs}),
        [exact_match(runs, "val")],
        holds=lambda transfer: transfer < NEARLY_ALL,
        statistic="a mask's score on the other alphabet, as a share of that on its own",
    )
    reason = "We trained no network known to share its weights, to show that masks detect reuse."
    return rule.uncontrolled(finding, reason)


def _beats_plain(experiment: Experiment) -> Finding:
    modular = experiment.runs()
    plain = PLAIN.runs()
    gains = exact_match(modular, "test") - exact_match(plain, "test")
    inside = [exact_match(modular, "val"), exact_match(plain, "val")]
    return judging.gain(gains, inside, "gain on chains of 5 to 50 operations")


_MODULES = "says that the use of modules “seems a promising approach”"

CLAIMS = [
    Claim(
        PROPOSALS,
        "§5.3",
        "A learned controller gives each operation a module of its own",
        _MODULES,
        "modules",
        "routing",
        _specialise,
    ),
    Claim(
        PROPOSALS,
        "§5.3",
        "A modular network extrapolates better than one network of the same size",
        _MODULES,
        "modules",
        "lengths",
        lambda: _beats_plain(LEARNED),
        headline=True,
    ),
    Claim(
        PROPOSALS,
        "§5.3",
        "A network that is given a module for each operation extrapolates better than one network",
        _MODULES,
        "modules",
        "lengths",
        lambda: _beats_plain(GIVEN),
        headline=True,
    ),
    Claim(
        PROPOSALS,
        "§5.3",
        "A plain network fails to reuse one subnetwork for the same operation in other symbols",
        "cites the finding that modularity “does not appear naturally”",
        "modules",
        "masks",
        _fails_to_reuse,
    ),
]
