"""Small tasks on strings, of the kind that a reader might give the automaton.

Each is a rule and a sampler, made into a task with `custom`. A sampler takes a length: that of the
input, or of its first half where it has two.
"""

import itertools
import random
import re
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from iterlib.tasks import Task, custom

TRAIN_LENGTH = 20
TEST_LENGTH = 200
#: The inputs that are drawn, before repeats are dropped; and those of them kept for validation.
DRAWS = 2000
VALIDATION = 200
PARTNERS = {"(": ")", "[": "]"}


def word(rng: random.Random, length: int, alphabet: str = "abcd") -> str:
    """Random letters."""
    return "".join(rng.choices(alphabet, k=length))


def number(rng: random.Random, length: int) -> str:
    """A decimal number with no leading zero."""
    return str(rng.randrange(10 ** (length - 1), 10**length))


def number_with_nines(rng: random.Random, length: int) -> str:
    """A number. Half of them end in a row of 9s, which a carry must cross."""
    nines = rng.randint(1, length) if rng.random() < 0.5 else 0
    return number(rng, length)[: length - nines] + "9" * nines


def two_words(rng: random.Random, length: int, alphabet: str = "abcd") -> str:
    """Two words of one length, with a bar between them."""
    return f"{word(rng, length, alphabet)}|{word(rng, length, alphabet)}"


def two_numbers(rng: random.Random, length: int) -> str:
    """Two numbers of one length, which agree in some of their first digits."""
    first = number(rng, length)
    shared = rng.randrange(length)
    return f"{first}|{first[:shared]}{number(rng, length)[shared:]}"


def near_palindrome(rng: random.Random, length: int) -> str:
    """A palindrome. In half of them, one letter is then drawn again."""
    letters = list(word(rng, length))
    for place in range(length // 2):
        letters[-1 - place] = letters[place]
    if rng.random() < 0.5:
        letters[rng.randrange(length)] = word(rng, 1)
    return "".join(letters)


def open_brackets(rng: random.Random, length: int) -> str:
    """A string of well-nested brackets that leaves at least one open."""
    text = ""
    for _ in range(length):
        needed = closing(text)
        may_close = len(needed) > 1 or (needed and len(text) < length - 1)
        text += needed[0] if may_close and rng.random() < 0.5 else rng.choice(list(PARTNERS))
    return text


def near_balanced(rng: random.Random, length: int) -> str:
    """Well-nested brackets. In half of the strings, one bracket is then drawn again."""
    pairs = (length + 1) // 2
    text = ""
    while len(text) < 2 * pairs:
        needed = closing(text)
        must_close = len(text) + len(needed) == 2 * pairs
        closes = needed and (must_close or rng.random() < 0.5)
        text += needed[0] if closes else rng.choice(list(PARTNERS))
    return now_and_then_changed(rng, text, "()[]")


def now_and_then_changed(rng: random.Random, text: str, alphabet: str) -> str:
    """The text; or, as often, the text with one symbol drawn again."""
    if rng.random() < 0.5:
        return text
    place = rng.randrange(len(text))
    return text[:place] + rng.choice(alphabet) + text[place + 1 :]


def closing(text: str) -> str:
    """The brackets that close `text`: "([]([" needs "]))"."""
    needed = []
    for bracket in text:
        if bracket in PARTNERS:
            needed.append(PARTNERS[bracket])
        else:
            needed.pop()
    return "".join(reversed(needed))


def _is_balanced(text: str) -> str:
    while "()" in text or "[]" in text:
        text = text.replace("()", "").replace("[]", "")
    return "0" if text else "1"


def _swap_neighbours(text: str) -> str:
    return re.sub("(.)(.)", r"\2\1", text)


def _running_sum(text: str) -> str:
    return "".join(str(total % 3) for total in itertools.accumulate(map(int, text)))


def _exclusive_or(text: str) -> str:
    first, second = text.split("|")
    return "".join("0" if a == b else "1" for a, b in zip(first, second, strict=True))


def _interleave(text: str) -> str:
    first, second = text.split("|")
    return "".join(a + b for a, b in zip(first, second, strict=True))


class Recipe(NamedTuple):
    """A task, with an input that shows what it asks."""

    rule: Callable[[str], str]
    sample: Callable[[random.Random, int], str]
    example: str


TASKS = {
    "substitute": Recipe(lambda x: x.translate(str.maketrans("abcd", "cadb")), word, "abcda"),
    "drop_a_letter": Recipe(lambda x: x.replace("a", ""), word, "abcab"),
    "collapse_repeats": Recipe(lambda x: re.sub(r"(.)\1+", r"\1", x), word, "aabccc"),
    "stutter": Recipe(lambda x: "".join(letter * 2 for letter in x), word, "abd"),
    "swap_neighbours": Recipe(_swap_neighbours, word, "abcda"),
    "rotate": Recipe(lambda x: x[1:] + x[0], word, "abcd"),
    "mirror": Recipe(lambda x: x + x[::-1], word, "abc"),
    "running_sum_mod_3": Recipe(_running_sum, partial(word, alphabet="012"), "12021"),
    "add_one": Recipe(lambda x: str(int(x) + 1), number_with_nines, "2899"),
    "triple": Recipe(lambda x: str(3 * int(x)), number, "458"),
    "divide_by_3": Recipe(lambda x: str(int(x) // 3), number, "1375"),
    "remainder_by_7": Recipe(lambda x: str(int(x) % 7), number, "1375"),
    "exclusive_or": Recipe(_exclusive_or, partial(two_words, alphabet="01"), "0110|1100"),
    "interleave": Recipe(_interleave, two_words, "aab|cdc"),
    "larger_number": Recipe(lambda x: max(x.split("|")), two_numbers, "519|572"),
    "palindrome": Recipe(lambda x: str(int(x == x[::-1])), near_palindrome, "abcba"),
    "commoner_letter": Recipe(
        lambda x: "a" if x.count("a") >= x.count("b") else "b",
        partial(word, alphabet="ab"),
        "abbab",
    ),
    "largest_digit": Recipe(
        max,
        lambda rng, length: word(rng, length, "0123456789"[: rng.randint(2, 10)]),
        "30742",
    ),
    "balanced_brackets": Recipe(_is_balanced, near_balanced, "([])[]"),
    "sort_digits": Recipe(
        lambda x: "".join(sorted(x)), partial(word, alphabet="0123456789"), "30742"
    ),
}
#: The tasks on which we tried designs. The others had no part in choosing the setting.
DEVELOPED_ON = (
    "drop_a_letter",
    "swap_neighbours",
    "remainder_by_7",
    "larger_number",
    "palindrome",
    "largest_digit",
)


@cache
def task(name: str) -> Task:
    """One of `TASKS`."""
    return drawn(name, TASKS[name], DRAWS)


@cache
def brackets() -> Task:
    """A task that needs a stack: close the brackets that a string leaves open."""
    return drawn("brackets", Recipe(closing, open_brackets, "[([]"), draws=3000)


def drawn(name: str, recipe: Recipe, draws: int) -> Task:
    """Inputs of lengths up to `TRAIN_LENGTH`, and one test input of each longer one.

    The recorded runs are found by these very examples.
    """
    rule, sample, _ = recipe
    rng = random.Random(name)
    inputs = (sample(rng, rng.randint(1, TRAIN_LENGTH)) for _ in range(draws))
    short = list(dict.fromkeys(inputs))
    long = [sample(rng, length) for length in range(TRAIN_LENGTH + 1, TEST_LENGTH + 1)]
    return custom(rule, short[:-VALIDATION], long, val=short[-VALIDATION:], name=name)
