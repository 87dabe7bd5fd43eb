"""The fifteen tasks of the length benchmark, against solutions written in another way."""

import hashlib
import itertools
import json
import random
import re
from collections import Counter

import pytest

from iterlib.tasks import SUITES, task
from iterlib.tasks.base import SPLITS

NAMES = SUITES["chomsky"]
SMALL = {"train_size": 300, "val_size": 60, "test_size": 30}


def value(bits):
    return sum(2**place for place, bit in enumerate(bits) if bit == "1")


def bits_of(number):
    return "".join(str(number >> place & 1) for place in range(max(1, number.bit_length())))


def stack_by_cancelling(x):
    pushes = x.replace("3", "0").replace("4", "1")
    while re.search("[01]2", pushes):
        pushes = re.sub("[01]2", "", pushes)
    return pushes.replace("2", "")[::-1]


def digit_by_trial(x):
    left, right = x.split("=")
    (digit,) = [d for d in range(5) if eval(left, {"x": d}) % 5 == int(right)]
    return str(digit)


def bit_by_trial(x):
    (bit,) = [b for b in "01" if re.fullmatch(r"(.+)(\1)3?", x.replace("2", b))]
    return bit


def root_by_bisection(x):
    low, high = 0, 2 ** len(x)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if middle**2 <= int(x, 2) else (low, middle)
    return bin(low)[2:].zfill((len(x) + 1) // 2)


#: For each task, an input with its answer, and an independent solution.
TRUTHS = {
    "even_pairs": ("001110", "0", lambda x: "0" if x[0] == x[-1] else "1"),
    "parity": ("1010100", "1", lambda x: str(int(x, 3) % 2)),
    "cycle_navigation": ("2220", "2", lambda x: str((x.count("2") - x.count("0")) % 5)),
    "modular_arithmetic": ("1+2*3", "2", lambda x: str(eval(x) % 5)),
    "stack_manipulation": ("0110422", "110", stack_by_cancelling),
    "reverse": ("011010", "010110", lambda x: "".join(x[-1 - i] for i in range(len(x)))),
    "bracket_arithmetic": ("((1+2)*(-3))", "1", lambda x: str(eval(x) % 5)),
    "solve_equation": ("(x+2)=4", "2", digit_by_trial),
    "duplicate": ("101", "101101", lambda x: re.sub("(.+)", r"\1\1", x)),
    "missing_duplicate": ("01100210", "1", bit_by_trial),
    "odds_first": (
        "00110101",
        "01110100",
        lambda x: "".join(x[i] for i in sorted(range(len(x)), key=lambda i: i % 2 == 0)),
    ),
    "binary_addition": ("001+01101", "01011", lambda x: bits_of(sum(map(value, x.split("+"))))),
    "binary_multiplication": (
        "001*01101",
        "0001101",
        lambda x: bits_of(value(x.split("*")[0]) * value(x.split("*")[1])),
    ),
    "square_root": ("100101", "110", root_by_bisection),
    "bucket_sort": ("10204112", "00111224", lambda x: "".join(s * x.count(s) for s in "01234")),
}


def test_the_suite_is_the_fifteen():
    assert list(TRUTHS) == NAMES
    levels = Counter(task(name).level for name in NAMES)
    assert levels == {"regular": 4, "context-free": 4, "context-sensitive": 7}


@pytest.mark.parametrize("name", NAMES)
def test_answers_and_traces_agree_with_an_independent_solution(name):
    example, answer, solution = TRUTHS[name]
    made = task(name, **SMALL)
    assert made.example == example
    assert made.solve(example) == made.solve(f" {' '.join(example)}\n") == answer
    for split in SPLITS:
        for x, y in made.examples(split):
            trace = made.trace(x)
            assert y == made.solve(x) == trace[-1] == solution(x)
            texts = [x, y, *trace[:3], *trace[-3:]]
            assert made.vocabulary.decode(made.vocabulary.encode(texts)) == texts


@pytest.mark.parametrize("name", NAMES)
def test_any_short_string_is_answered_rightly_or_refused(name):
    made = task(name)
    solution = TRUTHS[name][2]
    rng = random.Random(name)
    for _ in range(1500):
        x = "".join(rng.choices(made.alphabet, k=rng.randint(1, 6)))
        try:
            answer = made.solve(x)
        except ValueError as error:
            assert made.example in str(error)
        else:
            assert answer == made.trace(x)[-1] == solution(x)


@pytest.mark.parametrize(
    ("name", "x", "trace"),
    [
        ("parity", "1011", "1 1 0 1"),
        ("modular_arithmetic", "1-2*4", "0+1 1+3 1+2 3"),
        ("bracket_arithmetic", "((1+2)*(-3))", "(3*(-3)) (3*2) 1"),
        ("solve_equation", "((1+2)-(x--1))=4", "(3-(x--1))=4 (x--1)=4 x=3 3"),
        ("missing_duplicate", "01100210", "0110|0210 110|210 1"),
        ("binary_addition", "11+1", "0|1 00|1 001"),
        ("square_root", "100101", "1|1 11|0 110|1 110"),
    ],
)
def test_traces_by_hand(name, x, trace):
    assert task(name).trace(x) == trace.split()


def test_the_test_sets_are_frozen_and_hold_every_length():
    digest = hashlib.sha256()
    for name in NAMES:
        made = task(name)
        examples = made.examples("test")
        step = 2 if name == "modular_arithmetic" else 1
        assert Counter(len(x) for x, _ in examples) == dict.fromkeys(range(41, 501, step), 2 * step)
        digest.update(json.dumps(examples).encode())
    assert digest.hexdigest()[:16] == "92f3f110907f25a2"


def test_training_holds_every_short_input_and_validation_is_apart():
    made = task("parity")
    train, val = made.inputs("train"), made.inputs("val")
    assert (len(set(train)), len(set(val))) == (len(train), len(val)) == (20_000, 1_000)
    assert {*map(len, train)} == {*map(len, val)} == set(range(1, 41))
    assert max(map(len, set(train) & set(val))) == 4
    every = {"".join(bits) for n in range(1, 8) for bits in itertools.product("01", repeat=n)}
    assert every <= {*train, *val}


def test_train_up_to_keeps_the_test_and_validates_on_new_inputs_alone():
    made = task("parity", train_up_to=6, test_size=30)
    train, val = made.inputs("train"), made.inputs("val")
    assert max(map(len, train + val)) == 6
    assert val and not set(train) & set(val)
    assert made.inputs("test") == task("parity", test_size=30).inputs("test")


def test_the_test_length_follows_the_training_length():
    assert task("parity", train_length=40).test_length == 500
    made = task("parity", train_length="6", **SMALL)
    lengths = [len(x) for x in made.inputs("test")]
    assert (made.test_length, lengths[0], lengths[-1]) == (60, 7, 60)
    assert made.inputs("test") != task("parity", train_length=6, data_seed=1).inputs("test")[:30]


def test_missing_duplicate_is_the_parity_of_its_ones():
    examples = task("missing_duplicate", **SMALL).examples("train")
    assert all(int(y) == x.count("1") % 2 for x, y in examples)


def test_long_and_deep_inputs():
    assert task("bracket_arithmetic").solve("(" * 20_000 + "1" + "+1)" * 20_000) == "1"
    assert task("binary_addition").solve("1" * 20_000 + "+1") == "0" * 20_000 + "1"
    with pytest.raises(ValueError, match="10,000 at most"):
        task("reverse").trace("1" * 10_001)


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("parity", {"test_length": 40}, "must exceed"),
        ("parity", {"train_length": 0}, "train_length must be at least 1"),
        ("parity", {"train_length": 9_000, "train_size": 10**6}, "would exceed"),
        ("solve_equation", {"train_length": 2}, "raise train_length"),
        ("solve_equation", {"train_up_to": 2}, "raise train_up_to"),
        ("parity", {"train_up_to": 41}, "may not exceed train_length"),
        ("modular_arithmetic", {"train_length": 5, "test_length": 6}, "raise test_length"),
    ],
)
def test_impossible_settings_are_refused(name, settings, cause):
    with pytest.raises(ValueError, match=cause):
        task(name, **settings)


def test_the_end_is_a_token_only_where_the_benchmark_has_one():
    assert task("reverse").token_marks("0110", "0100111") == (3, 4)
    assert task("stack_manipulation").token_marks("", "") == (1, 1)
    assert task("binary_addition").token_marks("011", "0111") == (3, 4)


def test_the_empty_string_is_an_input_where_the_language_has_it():
    answers = {}
    for name in NAMES:
        try:
            answers[name] = task(name).solve("")
            assert task(name).trace("") == [answers[name]]
        except ValueError as error:
            assert "does not have that form" in str(error)
    zero = dict.fromkeys(["even_pairs", "parity", "cycle_navigation"], "0")
    empty = ["stack_manipulation", "reverse", "duplicate", "odds_first", "bucket_sort"]
    assert answers == zero | dict.fromkeys(empty, "")


@pytest.mark.parametrize("modulus", [2, 12, 32])
@pytest.mark.parametrize("name", ["modular_arithmetic", "bracket_arithmetic", "solve_equation"])
def test_any_modulus(name, modulus):
    made = task(name, modulus=modulus, train_length=3, test_length=25, test_size=60)
    for x, y in made.examples("test"):
        left, _, right = x.replace("x", y).partition("=")
        decimal = re.sub(r"\w", lambda digit: str(int(digit[0], 36)), left)
        assert eval(decimal) % modulus == int(right or y, 36)
        assert made.trace(x)[-1] == y
    assert max(int(y, 36) for _, y in made.examples("test")) >= 0.8 * (modulus - 1)


def test_any_number_of_symbols():
    made = task("bucket_sort", alphabet_size=12, test_size=5)
    assert set("".join(made.inputs("test"))) == set("0123456789ab")
    assert task("reverse", alphabet_size=11).solve("a07") == "70a"


@pytest.mark.parametrize(
    ("name", "settings", "ours"),
    [
        ("compute_sqrt", {}, "square_root"),
        ("modular_arithmetic_brackets", {}, "bracket_arithmetic"),
        ("duplicate_string", {}, "duplicate"),
        ("parity", {"sequence_length": 9}, "train_length"),
        ("reverse", {"vocab_size": 9}, "alphabet_size"),
    ],
)
def test_the_benchmarks_own_names_lead_to_ours(name, settings, ours):
    with pytest.raises(ValueError, match=f"Did you mean '{ours}'"):
        task(name, **settings)
