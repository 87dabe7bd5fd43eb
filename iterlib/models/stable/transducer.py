"""The column cell as a finite table, and the proof that a table does school arithmetic."""

import dataclasses
import itertools
import textwrap
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from iterlib.models.stable.base import Proof, Rule
from iterlib.models.stable.layout import Layout, longest

Column = tuple[str, ...]
#: The most lines of a table, or of a diagram, that are printed.
SHOWN = 64


def scan(follows: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """The state in which each column is met. `numbers` holds columns as (column, input)."""
    states = np.zeros(numbers.shape, follows.dtype)
    for i in range(1, len(numbers)):
        states[i] = follows[states[i - 1], numbers[i - 1]]
    return states


def minimised(writes: np.ndarray, follows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The smallest table that behaves alike: only reachable states, and no two the same."""
    reached = [0]
    for state in reached:
        reached += [s for s in dict.fromkeys(follows[state].tolist()) if s not in reached]
    group, count = np.zeros(len(writes), np.uint8), 0
    while True:  # Moore's algorithm: part states until each group's rows agree
        rows = [writes[s].tobytes() + group[follows[s]].tobytes() for s in reached]
        kinds = list(dict.fromkeys(rows))
        group[reached] = [kinds.index(row) for row in rows]
        if len(kinds) == count:
            kept = [reached[rows.index(kind)] for kind in kinds]
            return writes[kept], group[follows[kept]]
        count = len(kinds)


@dataclass(frozen=True, eq=False, repr=False)
class Transducer(Rule):
    """In each state, each column writes one symbol and leads to a state. It starts in state 0."""

    layout: Layout
    #: The code of the symbol written, and the next state, as (state, column).
    writes: np.ndarray
    follows: np.ndarray
    #: The task's own digits in order, where it names them. Only `prove` reads them.
    digits: Sequence[str] | None = None

    @property
    def states(self) -> int:
        """How many states there are."""
        return len(self.writes)

    @cached_property
    def columns(self) -> dict[Column, int]:
        """Every column, with its place in the tables."""
        return {c: i for i, c in enumerate(itertools.product(*self.layout.alphabets))}

    def step(self, state: int, column: Column) -> tuple[str, int]:
        """The symbol written and the next state."""
        place = state, self.columns[column]
        return self.layout.answer_symbols[self.writes[place]], int(self.follows[place])

    def __call__(self, text: str) -> str | None:
        """Answer one input from the table alone."""
        if (terms := self.layout.terms(text)) is None:
            return None
        length = longest(terms)
        codes = self.layout.encode([terms], max(1, length + self.layout.flush))[:, 0]
        state, written = 0, []
        for column in codes.tolist():
            place = state, self.columns[tuple(self.layout.symbols[code] for code in column)]
            written.append(self.writes[place])
            state = self.follows[place]
        return self.layout.decode(written, length)

    def arrows(self) -> dict[tuple[int, int], list[Column]]:
        """The state diagram: the columns that lead from one state to another."""
        arrows: dict[tuple[int, int], list[Column]] = {}
        for state, row in enumerate(self.follows.tolist()):
            for column, following in zip(self.columns, row, strict=True):
                arrows.setdefault((state, following), []).append(column)
        return dict(sorted(arrows.items()))

    def describe(self) -> str:
        layout = self.layout
        form = layout.text([[f"<{i + 1}>"] for i in range(len(layout.held))])
        intro = (
            f"A transducer of {self.states} state{'s' * (self.states > 1)}. It reads {form} in "
            f"columns from the right, starting in state 0. An empty place reads as "
            f"{repr(layout.pad) if layout.pad else 'a blank, _'}."
        )
        diagram = [
            f"({a}) ──▶ ({b})  on {len(columns):,} of {len(self.columns):,} columns, "
            f"such as {_show(columns[len(columns) // 2])}"
            for (a, b), columns in self.arrows().items()
        ]
        across = layout.alphabets[-1]
        grid = [["state", "", *(s or "_" for s in across)]]
        rows = itertools.product(range(self.states), itertools.product(*layout.alphabets[:-1]))
        for state, first in itertools.islice(rows, SHOWN + 1):
            steps = (self.step(state, (*first, symbol)) for symbol in across)
            grid.append([f"({state})", _show(first), *(f"{w or '_'}→{s}" for w, s in steps)])
        widths = [max(map(len, cells)) for cells in zip(*grid, strict=True)]
        table = ["  ".join(map(str.rjust, cells, widths)) for cells in grid]
        key = "The last term's symbol is across. An entry is: symbol written→next state."
        return "\n".join([textwrap.fill(intro, 88), "", *_cut(diagram), "", key, *_cut(table)])

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": "transducer",
            "layout": dataclasses.asdict(self.layout),
            "columns": [list(column) for column in self.columns],
            "writes": np.array(self.layout.answer_symbols)[self.writes].tolist(),
            "next": self.follows.tolist(),
        }

    def prove(
        self,
        digits: Sequence[str] | None = None,
        factors: Sequence[int] | None = None,
        constant: int = 0,
    ) -> Proof:
        """Check the table against the schoolbook algorithm, at every length at once.

        The claim is that the answer is `constant` + Σ factor × term wherever that is not negative.

        Args:
            digits: The symbols of 0, 1, 2 and so on. By default the task's, or else sorted.
            factors: One for each term. By default 1, and -1 for a term after a "-".
            constant: The first carry.
        """
        layout = self.layout
        digits = list(digits or self.digits or [s for s in layout.symbols if s])
        if factors is None:
            before = "".join(piece or "\0" * (piece is None) for piece in layout.frame).split("\0")
            factors = [-1 if "-" in text else 1 for text in before[:-1]]
        if len(factors) != len(layout.held) or len(set(digits)) < max(2, len(digits)):
            raise ValueError(f"Give two or more different digits, and {len(layout.held)} factors.")
        if max(map(abs, [*factors, constant])) > 1000:
            raise ValueError("The factors and the constant may be 1,000 at most, either way.")
        return _Schoolbook(self, digits, list(factors), constant).compare()


@dataclass(frozen=True)
class _Schoolbook:
    """Column arithmetic with a carry, run beside a table."""

    rule: Transducer
    digits: list[str]
    factors: list[int]
    constant: int

    def compare(self) -> Proof:
        """Walk breadth first over (state, carry, whether a wrong symbol has been written)."""
        rule, layout, base = self.rule, self.rule.layout, len(self.digits)
        usual = layout.pad == layout.answer_pad == self.digits[0] and layout.floor(2) == 1
        known = all(set(self.digits) <= set(alphabet) for alphabet in layout.alphabets)
        if not (usual and known and layout.offset is None) or any(layout.held):
            reason = "The rule does not read, pad and trim its terms as numerals in these digits."
            small = itertools.product([*range(base), base, base**2], repeat=len(self.factors))
            tried = sorted(itertools.islice(small, 10_000), key=max)
            return next(filter(_refutes, map(self.attempt, tried)), Proof(False, (reason,)))

        columns = [
            (values, tuple(self.digits[v] for v in values), self.total(values))
            for values in itertools.product(range(base), repeat=len(self.factors))
        ]
        start = 0, self.constant, False
        # Each node is kept with the numbers that reach it first, and with their length.
        queue, seen, ended = deque([(start, (0,) * len(self.factors), 0)]), {start}, set()
        while queue:
            (state, carry, wrong), numbers, length = queue.popleft()
            for values, column, total in columns:
                symbol, following = rule.step(state, column)
                onward, digit = divmod(total + carry, base)
                node = following, onward, wrong or symbol != self.digits[digit]
                # An input ends on a column that is not all zeros, and leaves nothing owed.
                ends = node not in ended and onward >= 0 and (any(values) or not length)
                if ends or node not in seen:
                    longer = tuple(
                        n + v * base**length for n, v in zip(numbers, values, strict=True)
                    )
                if ends:
                    ended.add(node)
                    if _refutes(proof := self.attempt(longer)):
                        return proof
                if node not in seen:
                    seen.add(node)
                    queue.append((node, longer, length + 1))
        pairs = sorted({node[:2] for node in seen})
        return Proof(
            True,
            (
                f"The table and the schoolbook algorithm reach {len(pairs)} pairs of (state, "
                f"carry): {', '.join(map(str, pairs))}.",
                f"From each pair, they write the same digit for all {len(columns):,} columns.",
                "Wherever an input can end, the table goes on to write out the final carry.",
                "So by induction on the columns, they agree at every length.",
            ),
        )

    def total(self, numbers: Sequence[int]) -> int:
        return sum(factor * n for factor, n in zip(self.factors, numbers, strict=True))

    def numeral(self, number: int) -> list[str]:
        high, digit = divmod(number, len(self.digits))
        return [*(self.numeral(high) if high else []), self.digits[digit]]

    def attempt(self, numbers: Sequence[int]) -> Proof:
        """Run the rule on one input. The outcome has a counterexample if it fails there."""
        if (value := self.total(numbers) + self.constant) >= 0:
            text = self.rule.layout.text([self.numeral(n) for n in numbers])
            truth = (" " * self.rule.layout.spaced).join(self.numeral(value))
            if (answer := self.rule(text)) != truth:
                return Proof(False, (f"On {text!r} it gives {answer!r}, not {truth!r}.",), text)
        return Proof(False, ())


def _refutes(proof: Proof) -> bool:
    return proof.counterexample is not None


def _show(column: Column) -> str:
    return " ".join(symbol or "_" for symbol in column)


def _cut(lines: list[str]) -> list[str]:
    return lines if len(lines) <= SHOWN else [*lines[:SHOWN], "… to_json() has the rest."]
