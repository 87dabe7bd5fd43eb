"""The automaton's recorded runs. All but the ablations have its default setting."""

import random
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch

from iterbook.exact import further_tasks, new_rules
from iterbook.remedies import ladder
from iterbook.remedies.long_sums import DIGITS, exact_match, sums_of
from iterlib.engine.experiment import Experiment
from iterlib.engine.results import Result
from iterlib.models.automaton.data import answers_of
from iterlib.models.automaton.wide import Wide, opened_at
from iterlib.tasks import SUITES, Task, task
from iterlib.tasks.arithmetic import Arithmetic

#: The most digits of a training term.
TRAIN_LENGTH = 20
#: The long test: this many sums, whose longer term has this many digits.
LONG_SUMS = 200
LONG_DIGITS = 1000
#: The lengths at which the ladder's models are tried, and some longer ones.
FAR_DIGITS = (*DIGITS, 200, 500, LONG_DIGITS)


def long_sums(arithmetic: Arithmetic) -> list[str]:
    """The inputs of the long test, which no choice ever looks at.

    A quarter have terms of equal length, and a quarter of unequal length. In the other half a
    carry runs the whole length: through two long terms, or from a short term through a row of 9s.
    """
    rng = random.Random("long sums")
    power = arithmetic.base**LONG_DIGITS
    inputs = []
    for _ in range(LONG_SUMS // 4):
        long = arithmetic.sample_number(rng, LONG_DIGITS)
        other = arithmetic.sample_number(rng, LONG_DIGITS)
        short = 1 + arithmetic.sample_number(rng, rng.randint(1, LONG_DIGITS - 1))
        for terms in ([long, other], [long, short], [long, power - long], [power - 1, short]):
            rng.shuffle(terms)
            inputs.append(arithmetic.question(*terms))
    return inputs


def examine_adder(result: Result) -> dict[str, np.ndarray]:
    """Whether a run gets each long sum right, whether it is proved, and its number of states."""
    assert isinstance(result.task, Arithmetic)
    inputs = long_sums(result.task)
    truths = [result.task.solve(x) for x in inputs]
    answers = result.predict(inputs)
    rule = result.rule()
    return {
        "long_right": np.array([a == b for a, b in zip(answers, truths, strict=True)]),
        "proved": np.array(bool(rule.prove())),
        "states": np.array(rule.states),
    }


def headline(adders: Sequence[Result]) -> str:
    """The result on addition, from the runs of `ADDITION`."""
    perfect = sum(run.arrays["long_right"].all() for run in adders)
    return (
        f"From raw text and final answers alone, our automaton learns addition on terms of up to "
        f"{TRAIN_LENGTH} digits. It then gets all of {LONG_SUMS} sums of {LONG_DIGITS:,} digits "
        f"right in {perfect} of {len(adders)} seeds."
    )


def on_short_sums() -> str:
    """The result of `SHORT_SUMS`."""
    runs = SHORT_SUMS.runs()
    perfect = sum(run.arrays["right"].min() == 1 for run in runs)
    return (
        f"Trained on sums of up to {ladder.TRAINED_DIGITS} digits, it gets every test sum of up to "
        f"{LONG_DIGITS:,} digits right in {perfect} of {len(runs)} seeds."
    )


def solved(experiments: dict[str, Experiment]) -> set[str]:
    """The tasks on which every seed gets every training, validation and test example right."""
    return {
        name
        for name, experiment in experiments.items()
        if all(
            split["exact_match"] == 1 for run in experiment.runs() for split in run.metrics.values()
        )
    }


def measure_lengths(result: Result) -> dict[str, np.ndarray]:
    """The exact match at each of `FAR_DIGITS` ("right")."""
    return {"right": np.array([exact_match(result, sums_of(digits)) for digits in FAR_DIGITS])}


def _by_length(name: str, **settings: Any) -> Callable[[], Task]:
    return partial(task, name, train_length=TRAIN_LENGTH, **settings)


def _run(name: str, on: str | Callable[[], Task], seeds: range, **more: Any) -> Experiment:
    return Experiment(f"automaton-{name}", on, "automaton", seeds=seeds, **more)


ADDITION = _run(
    "addition", _by_length("addition"), range(10), weights=range(10), measure=examine_adder
)
#: Addition on the examples of the ladder's Transformers, which have up to five digits.
SHORT_SUMS = _run("short-sums", ladder.lengths, range(3), measure=measure_lengths)


def before_the_snap(result: Result) -> dict[str, np.ndarray]:
    """The share of every tenth test input that the wide network gets right ("unsnapped")."""
    network = result.module()
    if not isinstance(network, Wide):
        return {}
    ids = result.task.vocabulary.ids
    answers = answers_of([(ids(x), ids(answer)) for x, answer in result.task.training_examples()])
    right = []
    for x, answer in result.task.examples("test")[::10]:
        opened = opened_at(ids(x), network.nesting)
        with torch.no_grad():
            states = network(torch.tensor([ids(x)]), torch.tensor([opened]))
        right.append(answers[network.logits(states[0, -1]).argmax()] == tuple(ids(answer)))
    return {"unsnapped": np.array(np.mean(right))}


#: The benchmark's tasks that the design `snap` was made for.
MANY_STATES = ("modular_arithmetic", "bracket_arithmetic", "solve_equation")
#: Those that the automaton does not learn. It takes minutes to give up, so they have one seed.
UNLEARNED = ("binary_multiplication", "square_root")
#: Those that had a part in choosing the default setting.
DEVELOPED_ON = set(SUITES["chomsky"]) - {"missing_duplicate", "square_root"}


def _benchmark(name: str) -> Experiment:
    if name in UNLEARNED:
        return _run(f"chomsky-{name}", name, range(1))
    table_only = {"prefix": "table/", "measure": before_the_snap} if name in MANY_STATES else {}
    return _run(f"chomsky-{name}", name, range(3), weights=range(3), **table_only)


BENCHMARK = {name: _benchmark(name) for name in SUITES["chomsky"]}
#: The classical learner, on the tasks with one-symbol answers that need no stack.
RPNI = {
    name: Experiment(f"rpni-{name}", name, "rpni", seeds=[0])
    for name in (
        "even_pairs",
        "parity",
        "cycle_navigation",
        "missing_duplicate",
        "modular_arithmetic",
    )
}


def _once(name: str, on: Callable[[], Task]) -> Experiment:
    return _run(name, on, range(1))


SQUARE = _run("square", "addition", range(3))

#: Other tasks, by what a table calls them.
OTHERS = {
    "addition in base 7": _once("base", _by_length("addition", base=7)),
    "addition, symbols permuted": _once("permuted", _by_length("addition", permuted=True)),
    "subtraction, never below zero": _once("difference", _by_length("subtraction", negative=False)),
    "subtraction, with a sign": _once("subtraction", _by_length("subtraction")),
    "multiplication": _once("multiplication", _by_length("multiplication")),
    "closing brackets": _once("brackets", further_tasks.brackets),
}
FURTHER = {
    name: _once(f"further-{name}", partial(further_tasks.task, name))
    for name in further_tasks.TASKS
}
NEW_RULES = {name: _once(f"new-{name}", partial(new_rules.task, name)) for name in new_rules.RULES}

#: Each ablation takes one ingredient away from a single round.
WITHOUT: dict[str, dict[str, Any]] = {
    "nothing": {},
    "noise": {"noise": 0},
    "restarts": {"restarts": 1},
    "the sum over writing times": {"waiting": False},
    "learned moves": {"steering": False},
}
_FEWER = {"train_size": 6000, "val_size": 400, "test_size": 400}
#: The tasks of the ablations, each with the design that learns it.
_ABLATED: dict[str, tuple[Callable[[], Task], str]] = {
    "addition": (_by_length("addition", **_FEWER), "write"),
    "cycle_navigation": (partial(task, "cycle_navigation", **_FEWER), "read"),
}
ABLATIONS = {
    (task_name, ingredient): _run(
        f"ablation-{task_name}-{ingredient.split()[-1]}",
        make_task,
        range(3),
        options={"designs": design, "retries": 0, **options},
    )
    for task_name, (make_task, design) in _ABLATED.items()
    for ingredient, options in WITHOUT.items()
}

EXPERIMENTS = [
    ADDITION,
    SHORT_SUMS,
    *BENCHMARK.values(),
    *RPNI.values(),
    SQUARE,
    *OTHERS.values(),
    *FURTHER.values(),
    *NEW_RULES.values(),
    *ABLATIONS.values(),
]
