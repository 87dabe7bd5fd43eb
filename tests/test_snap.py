"""The automaton's design `snap`, and the table that it leaves."""

import itertools
import json
import random

import pytest
import torch

import iterlib
from iterlib.models.automaton.pushdown import NO_POP, Pushdown, Situation, minimised
from iterlib.models.automaton.search import Search
from iterlib.models.automaton.wide import find_nesting
from iterlib.support import loop

SNAP = {"designs": "snap", "retries": 0}


def formula(rng, depth):
    """A random Boolean formula, which Python can evaluate."""
    if depth == 0 or rng.random() < 0.25:
        return rng.choice("01")
    return f"({formula(rng, depth - 1)}{rng.choice('&|^')}{formula(rng, depth - 1)})"


def formulas(depth, count):
    rng = random.Random(depth)
    return sorted({formula(rng, depth) for _ in range(count)})


@pytest.fixture(scope="module")
def logic():
    return iterlib.custom(lambda text: str(eval(text)), formulas(3, 2000), formulas(7, 60)[:-2])


def test_it_learns_to_evaluate_brackets_of_any_depth(logic, tmp_path, capsys):
    trained = iterlib.run(logic, "automaton", 100, snap_steps=500, out_dir=tmp_path, **SNAP)
    result = iterlib.load(trained.path)
    deep = "(1^" * 999 + "0" + ")" * 999
    assert result.metrics["test"]["exact_match"] == 1 and result.details["rounds"][0]["exact"]
    assert result.predict([deep]) == ["1"]

    rule = result.rule()
    assert rule.exact and rule.states <= 16 and "( pushes the state" in str(rule)
    assert json.loads(json.dumps(rule.to_json()))["nesting"] == {"(": ")"}
    assert result.module().nesting == rule.table.nesting

    assert result.predict(["(1&"]) == [None]
    assert "lacks an entry for 1 of 1" in capsys.readouterr().err


def test_an_operation_outside_all_brackets_gets_no_answer(capsys):
    result = iterlib.recorded("bracket_arithmetic", "automaton")[0]
    assert result.predict(["(1+2)", "1+2", "1-2"]) == ["3", None, None]
    assert "outside all brackets" in capsys.readouterr().err


def test_a_resumed_round_ends_as_an_unbroken_one(logic, tmp_path, monkeypatch):
    task = iterlib.custom(logic.solve, formulas(2, 100), ["((1&1)&((1|0)^0))"])
    settings = {"snap_steps": 60, **SNAP}
    unbroken = iterlib.run(task, "automaton", 100, **settings)
    advance, calls = Search.advance, itertools.count()

    def interrupted(search):
        if next(calls) == 1:
            raise KeyboardInterrupt
        advance(search)

    monkeypatch.setattr(loop, "INTERVAL", 0)
    monkeypatch.setattr(Search, "advance", interrupted)
    with pytest.raises(KeyboardInterrupt):
        iterlib.run(task, "automaton", 100, out_dir=tmp_path, **settings)
    resumed = iterlib.run(task, "automaton", 100, out_dir=tmp_path, **settings)
    assert next(calls) == 3
    assert all(torch.equal(resumed.weights[k], v) for k, v in unbroken.weights.items())


def test_a_task_with_many_answers_is_refused():
    task = iterlib.custom(str.upper, ["a", "b", "ab"], ["abb"])
    with pytest.raises(ValueError, match="different answers"):
        iterlib.run(task, "automaton", **SNAP)


def test_symbols_nest_if_they_do_so_in_all_the_inputs_of_one_answer():
    balanced = [([3] * n + [5, 5, 6, 6] + [4] * n, [1]) for n in range(50)]
    assert find_nesting(balanced) == {3: 4, 5: 6}
    assert find_nesting([*balanced, ([4, 6, 3], [0])]) == {3: 4, 5: 6}
    assert find_nesting([*balanced, ([4, 3], [1])]) == {5: 6}
    assert find_nesting([([3, 4, 3, 4], [1])]) == {}


@pytest.mark.parametrize("modulus", [1, 3, 7])
def test_a_table_with_spare_states_is_minimised_to_the_remainders(modulus):
    """Its state is a binary number modulo four times the modulus."""
    size = 4 * modulus
    moves = {Situation(s, bit, NO_POP): (2 * s + bit) % size for s in range(size) for bit in (0, 1)}
    table = Pushdown({}, 0, moves, {state: (state % modulus,) for state in range(size)})
    inputs = [bits for length in range(8) for bits in itertools.product((0, 1), repeat=length)]
    small = Pushdown.of(minimised(table, inputs).tensors())
    assert len(small.answers) == modulus
    assert small.answer([int(bit) for bit in f"{3**200:b}"]) == [3**200 % modulus]


def test_rpni_finds_the_remainders_by_three():
    def numerals(numbers):
        return [f"{n:b}" for n in numbers]

    far = numerals([3**90, 3**90 + 1, 7**70 + 1])
    task = iterlib.custom(lambda bits: str(int(bits, 2) % 3), numerals(range(300)), far)
    result = iterlib.run(task, "rpni")
    assert result.details["states"] == 3
    assert result.predict(far) == ["0", "1", "2"]
