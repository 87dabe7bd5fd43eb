"""Ten rules that were made up after the automaton's setting was frozen, and run once each.

None was tried beforehand, and none was changed or dropped afterwards. They are drawn as the further
tasks are.
"""

import itertools
import random
import re
from functools import cache, partial

from iterbook.exact.further_tasks import DRAWS, Recipe, drawn, now_and_then_changed, number, word
from iterlib.tasks import Task


def near_sorted(rng: random.Random, length: int) -> str:
    """Letters in order. In half of the words, one is then drawn again."""
    return now_and_then_changed(rng, "".join(sorted(word(rng, length))), "abcd")


def near_twins(rng: random.Random, length: int) -> str:
    """A word, a bar and its copy. In half of the copies, one letter is drawn again."""
    first = word(rng, length)
    return f"{first}|{now_and_then_changed(rng, first, 'abcd')}"


def expression(rng: random.Random, length: int, leaves: str, operators: str) -> str:
    """An expression of at most this length, with brackets around every operation."""
    if length < len("(a+b)"):
        return rng.choice(leaves)
    inner = length - len("(+)")
    left = expression(rng, rng.randrange(1, inner, 4), leaves, operators)
    right = expression(rng, inner - len(left), leaves, operators)
    return f"({left}{rng.choice(operators)}{right})"


def with_asides(rng: random.Random, length: int) -> str:
    """Letters, some of them in brackets, which may nest."""
    if length == 0:
        return ""
    if length == 1 or rng.random() < 0.7:
        return word(rng, 1, "abc") + with_asides(rng, length - 1)
    inside = rng.randint(0, length - 2)
    return f"({with_asides(rng, inside)}){with_asides(rng, length - 2 - inside)}"


def short_runs(rng: random.Random, length: int) -> str:
    """Runs of up to four equal letters."""
    text = ""
    while len(text) < length:
        letter = rng.choice([letter for letter in "abc" if not text.endswith(letter)])
        text += letter * rng.randint(1, 4)
    return text[:length]


def _luhn_digit(text: str) -> str:
    """The check digit of a bank card's number."""
    digits = [int(digit) for digit in reversed(text)]
    doubled = [sum(divmod(2 * digit, 10)) for digit in digits[::2]]
    return str(-(sum(doubled) + sum(digits[1::2])) % 10)


def _least_and_greatest(text: str) -> str:
    """The value of an expression in which v takes the lesser digit, and ^ the greater."""
    while match := re.search(r"\((\d)(.)(\d)\)", text):
        left, operator, right = match.groups()
        text = text.replace(match[0], min(left, right) if operator == "v" else max(left, right))
    return text


def _postfix(text: str) -> str:
    written, operators = "", []
    for symbol in text:
        if symbol in "+*":
            operators.append(symbol)
        elif symbol == ")":
            written += operators.pop()
        elif symbol != "(":
            written += symbol
    return written


def _drop_asides(text: str) -> str:
    while "(" in text:
        text = re.sub(r"\([^()]*\)", "", text)
    return text


def _run_lengths(text: str) -> str:
    return "".join(f"{letter}{len(list(run))}" for letter, run in itertools.groupby(text))


def _twos_complement(bits: str) -> str:
    return f"{-int(bits, 2) % 2 ** len(bits):0{len(bits)}b}"


RULES = {
    "third_from_last": Recipe(lambda x: x[-3:][0], word, "abcdd"),
    "in_order": Recipe(lambda x: str(int(list(x) == sorted(x))), near_sorted, "aabdc"),
    "same_words": Recipe(lambda x: str(int(len(set(x.split("|"))) == 1)), near_twins, "abc|abc"),
    "luhn_digit": Recipe(_luhn_digit, number, "7992739871"),
    "least_and_greatest": Recipe(
        _least_and_greatest, partial(expression, leaves="01234", operators="v^"), "((1^3)v4)"
    ),
    "postfix": Recipe(_postfix, partial(expression, leaves="abc", operators="+*"), "((a+b)*c)"),
    "drop_asides": Recipe(_drop_asides, with_asides, "a(b(c)a)c"),
    "run_lengths": Recipe(_run_lengths, short_runs, "aaabcc"),
    "reverse_each_word": Recipe(
        lambda x: "|".join(part[::-1] for part in x.split("|")),
        partial(word, alphabet="abc|"),
        "abc|ab",
    ),
    "twos_complement": Recipe(_twos_complement, partial(word, alphabet="01"), "01100"),
}


@cache
def task(name: str) -> Task:
    """One of `RULES`."""
    return drawn(name, RULES[name], DRAWS)
