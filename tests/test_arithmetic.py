"""The four operations against Python's integers."""

import hashlib
import json
import operator
import random
import sys
from decimal import Decimal

import pytest

from iterlib.tasks import task
from iterlib.tasks.base import SPLITS

SMALL = {"train_size": 60, "val_size": 10, "test_size": 60}
OPERATIONS = {
    "addition": operator.add,
    "subtraction": operator.sub,
    "multiplication": operator.mul,
    "division": divmod,
}


def digest(made):
    return hashlib.sha256(json.dumps([made.examples(s) for s in SPLITS]).encode()).hexdigest()[:16]


def test_the_default_addition_examples_are_pinned():
    made = task("addition")
    assert (made.revision, digest(made)) == (1, "c0b2fdbac59a7fee")
    assert "".join(made.symbols) == "+0123456789="


@pytest.mark.parametrize(
    ("name", "revision", "expected"),
    [
        ("addition", 1, "fe94c9c1cdd1f0ad"),
        ("subtraction", 1, "bb5773911bfd06c3"),
        ("multiplication", 1, "fed18a834ccace6b"),
        ("division", 1, "da11983b56e7ee02"),
    ],
)
def test_other_examples_are_pinned(name, revision, expected):
    made = task(name, base=7, permuted=True, **SMALL)
    assert (made.revision, digest(made)) == (revision, expected)


@pytest.mark.parametrize("name", OPERATIONS)
def test_every_base_agrees_with_python(name):
    for base in range(2, 37):
        task(name, base=base)
        made = task(name, base=base, **SMALL)
        for split in SPLITS:
            for x, y in made.examples(split):
                a, b = (int(term, base) for term in x[:-1].split(made.operator))
                answer = tuple(int(part, base) for part in y.split("R"))
                assert (answer if name == "division" else answer[0]) == OPERATIONS[name](a, b)
                inside = 500 <= a < 1500 and (name == "division" or 500 <= b < 1500)
                assert inside == (split != "test")
                assert made.solve(x) == y and set(x + y) <= set(made.symbols)


@pytest.mark.parametrize("name", OPERATIONS)
def test_long_numbers_leave_the_global_limit_alone(name):
    rng, before = random.Random(0), sys.get_int_max_str_digits()
    a, b = rng.randrange(10**12_000), 10**10_000 + 7
    truth = OPERATIONS[name](a, b)
    made = task(name)
    answer = made.solve(f"{Decimal(a)}{made.operator}{Decimal(b)}=")
    assert answer == "R".join(str(Decimal(n)) for n in (truth if name == "division" else [truth]))
    assert sys.get_int_max_str_digits() == before


@pytest.mark.parametrize(("base", "top"), [(2, "1"), (7, "6"), (36, "z")])
def test_a_carry_runs_the_whole_length(base, top):
    assert task("addition", base=base).solve(top * 10_000 + "+1=") == "1" + "0" * 10_000


@pytest.mark.parametrize("base", [2, 10, 36])
def test_permuted_symbols_rename_the_digits(base):
    usual, permuted = (task("subtraction", base=base, permuted=p, **SMALL) for p in (False, True))
    table = str.maketrans(usual.digits, permuted.digits)
    renamed = [(x.translate(table), y.translate(table)) for x, y in usual.examples("test")]
    assert usual.examples("test") != renamed == permuted.examples("test")
    assert all(permuted.solve(x) == y for x, y in renamed)


def test_several_terms():
    for x, y in task("addition", terms=5, **SMALL).examples("test"):
        terms = list(map(int, x[:-1].split("+")))
        assert len(terms) == 5 and sum(terms) == int(y)


def test_a_small_range_can_be_drawn_whole():
    ranges = {"train_range": (0, 10), "test_range": (0, 12), "val_size": 5}
    made = task("subtraction", negative=False, train_size=50, test_size=23, **ranges)
    drawn = sorted(x for split in SPLITS for x, _ in made.examples(split))
    assert drawn == sorted(f"{a}-{b}=" for a in range(12) for b in range(a + 1))


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("addition", {"train_range": (0, 10)}, "holds only 100"),
        ("addition", {"test_range": (600, 700)}, "must reach outside"),
        ("addition", {"test_range": (499, 1500)}, "holds only 2,001"),
        ("addition", {"train_range": (0, 10**9), "test_range": (0, 10**9 + 1)}, "too long"),
        ("addition", {"train_size": 995_000}, "too long"),
        ("addition", {"train_range": (9, 3)}, "lower first"),
        ("addition", {"train_range": (1, 2, 3)}, "two numbers"),
        ("addition", {"test_range": (0, 10**5000)}, "at most"),
        ("addition", {"test_range": (0, 10**500), "terms": 100}, "symbols"),
        ("addition", {"base": 37}, "at most 36"),
        ("division", {"divisor_range": (0, 5)}, "at least 1"),
    ],
)
def test_impossible_settings_are_refused(name, settings, cause):
    with pytest.raises(ValueError, match=cause):
        task(name, **settings)


@pytest.mark.parametrize(
    ("x", "cause"),
    [
        ("", "empty"), ("1/=", "empty"), ("12=", "1 term"), ("8/4/2=", "3 terms"),
        ("1_0/2=", "'_' is no digit"), ("٣/1=", "no digit"), ("-4/2=", "'-' is no digit"),
        ("4/00=", "zero"), (12, "a string"),
    ],
)  # fmt: skip
def test_malformed_inputs_are_refused(x, cause):
    with pytest.raises(ValueError, match=cause):
        task("division").solve(x)
