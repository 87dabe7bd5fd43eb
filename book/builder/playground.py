"""Exports the recorded models that the playground runs in the reader's browser.

Each model's data is read by the script of the same name in `book/playground/`.
"""

import base64
import dataclasses
import itertools
import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from torch import Tensor, nn

import iterlib
from iterbook.exact.columns.layout import layout_of
from iterlib.models.automaton.machine import STEPS_PER_PLACE, Entry, Machine, State
from iterlib.models.automaton.network import HALT, LEFT_MARK, RIGHT_MARK, WRITE
from iterlib.models.automaton.table import symbol_names

#: Paper I's cells, by their names in the page's menu: the task, and the options of the runs.
CELLS: dict[str, tuple[str, dict[str, Any]]] = {
    "factorial": ("factorial", {}),
    "fibonacci": ("fibonacci", {}),
    "fibonacci-short": ("fibonacci", {"tmax": 31}),
}
#: Decimals in the numbers that are only drawn. Weights are exported exactly.
DRAWN_DECIMALS = 3


def data_script() -> str:
    """A script, and not a JSON file, so that the page also works when opened from disk."""
    data = {
        "automaton": automaton(),
        "cells": {
            name: cell(iterlib.recorded(task, "cell", **options))
            for name, (task, options) in CELLS.items()
        },
        "columns": columns(),
        "gcd": gcd(),
        "pushdown": pushdown(),
    }
    return f"const ITERLIB_DATA = {json.dumps(data, separators=(',', ':'))};\n"


def automaton() -> dict[str, Any]:
    """The recorded adder's whole table, indexed by its state and the ids under its two heads."""
    adder = iterlib.recorded("addition", "automaton", train_length=20)[0]
    machine = Machine(adder.module())
    symbols = symbol_names(adder.task.vocabulary.tokens)
    ids = range(len(symbols))
    states = _reachable_states(machine, ids)

    def table_of(state: State) -> list[list[Any]]:
        return [
            [_packed(machine.entry(state, (first, second)), states) for second in ids]
            for first in ids
        ]

    return {
        "symbols": symbols,
        "leftMark": LEFT_MARK,
        "rightMark": RIGHT_MARK,
        "backwards": machine.backwards,
        "stepsPerPlace": STEPS_PER_PLACE,
        "states": ["".join(map(str, state)) for state in states],
        "entries": [table_of(state) for state in states],
        "startRanks": _start_ranks(machine, ids),
    }


def _reachable_states(machine: Machine, ids: range) -> list[State]:
    """The first state, and then every state that some symbols lead to."""
    states = [machine.first_state]
    for state in states:  # the list grows as states are found
        for read in itertools.product(ids, repeat=2):
            following = machine.entry(state, read).state
            if following not in states:
                states.append(following)
    return states


def _packed(entry: Entry, states: list[State]) -> list[int | None] | None:
    """None for a halt; or the id written, the next state and the moves."""
    if entry.action == HALT:
        return None
    symbol = entry.symbol if entry.action == WRITE else None
    return [symbol, states.index(entry.state), *entry.moves]


def _start_ranks(machine: Machine, ids: range) -> list[Any]:
    """For each head, its rank of a place by the ids before, at and after it.

    Only the order of the scores matters, and ranks are shorter to write than floats.
    """
    windows = itertools.product(ids, repeat=3)
    scores = np.array([machine.start_scores(window) for window in windows])
    by_head = []
    for head_scores in scores.T:
        _, ranks = np.unique(head_scores, return_inverse=True)
        by_head.append(ranks.reshape(len(ids), len(ids), len(ids)).tolist())
    return by_head


def pushdown() -> dict[str, Any]:
    """The snapped table for bracketed arithmetic."""
    result = iterlib.recorded("bracket_arithmetic", "automaton")[0]
    return {**result.rule().to_json(), "modulus": result.options["modulus"]}


def cell(runs: Sequence[iterlib.Result]) -> dict[str, Any]:
    """The first run's network, and the errors from n = 1 on of every run that has weights."""
    shown = runs[0]
    task = shown.task
    module = shown.module()
    inputs, truths = zip(*task.examples("train"), *task.examples("test"), strict=True)
    answers = [run.answers("train") + run.answers("test") for run in runs if run.has_weights]
    errors = np.subtract(answers, truths)
    updates = shown.trajectory(inputs).delta_s
    return {
        "task": task.name,
        "contextLayers": _layers(module.get_submodule("context_net")),
        "updateLayers": _layers(module.get_submodule("update_net")),
        "inputScale": shown.options["input_scale"],
        "scratchpadSize": shown.options["scratchpad_size"],
        "beta": shown.options["beta"],
        "seesProgress": shown.options["use_prog"],
        "horizon": shown.options["eval_tmax"],
        "trainMax": shown.options["train_max"],
        "truths": truths,
        "errors": {
            "shown": _drawn(errors[0]),
            "lowest": _drawn(errors.min(axis=0)),
            "highest": _drawn(errors.max(axis=0)),
        },
        "updateRange": _drawn([updates.min().item(), updates.max().item()]),
    }


def _layers(network: nn.Module) -> list[dict[str, str]]:
    return [
        {"weights": _encoded(layer.weight), "biases": _encoded(layer.bias)}
        for layer in network.children()
        if isinstance(layer, nn.Linear)
    ]


def _encoded(weights: Tensor) -> str:
    """Little-endian 32-bit floats, row by row, in base 64: a quarter of their size as decimals."""
    return base64.b64encode(weights.detach().numpy().astype("<f4").tobytes()).decode()


def _drawn(values: Any) -> list[float]:
    return np.round(values, DRAWN_DECIMALS).tolist()


def columns() -> dict[str, Any]:
    """The column learner's weights, and how it lays out a sum."""
    weights = iterlib.recorded("addition", "stable")[0].weights
    return {
        "weights": {name: value.tolist() for name, value in weights.items() if name != "layout"},
        "layout": dataclasses.asdict(layout_of(weights)),
    }


def gcd() -> dict[str, Any]:
    """The register learner's program, as numbers and as text."""
    rule = iterlib.recorded("gcd", "stable")[0].rule()
    return {**rule.to_json(), "text": "\n".join(rule.lines())}
