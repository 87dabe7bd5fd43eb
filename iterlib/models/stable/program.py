"""A program over two registers: how it runs, how it reads, and the proof that it is a gcd."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from iterlib.models.stable.base import Proof, Rule

#: (p, q, r) stands for p·a + q·b + r.
Form = Sequence[int]
State = tuple[int, int]

#: What a loop may ask before each step. It also ends when a step would change nothing.
GUARDS: dict[str, Callable[[Any, Any], Any]] = {
    "": lambda a, b: True,
    "a != b": lambda a, b: a != b,
    "a != 0": lambda a, b: a != 0,
    "b != 0": lambda a, b: b != 0,
    "a > 0": lambda a, b: a > 0,
    "b > 0": lambda a, b: b > 0,
    "a != 0 and b != 0": lambda a, b: (a != 0) & (b != 0),
    "a > 0 and b > 0": lambda a, b: (a > 0) & (b > 0),
}
KEEP = (1, 0, 0, 0, 1, 0)
#: A run is given up when a register has grown by this many bits.
MAX_GROWTH = 4096


def value(form: Form | np.ndarray, a: Any, b: Any) -> Any:
    """p·a + q·b + r."""
    return form[0] * a + form[1] * b + form[2]


@dataclass(frozen=True, eq=False, repr=False)
class Program(Rule):
    """Repeat: if test ≥ 0, apply `then`, and else `otherwise`. At the end, give `output`."""

    test: Form
    #: Two forms each: the new a, and the new b.
    then: Sequence[int]
    otherwise: Sequence[int]
    guard: str
    output: Form
    max_steps: int = 5_000_000

    def step(self, a: int, b: int) -> State:
        """The next state. It is the same state where the program has halted."""
        if not GUARDS[self.guard](a, b):
            return a, b
        update = self.then if value(self.test, a, b) >= 0 else self.otherwise
        return value(update[:3], a, b), value(update[3:], a, b)

    def states(self, a: int, b: int) -> Iterator[State]:
        """The input, and each later state, until the program halts or reaches its step limit."""
        steps = self.run(a, b)[1]
        for _ in range(steps + 1):
            yield a, b
            a, b = self.step(a, b)

    def run(self, a: int, b: int) -> tuple[int | None, int]:
        """The answer, or None if the program does not halt, and the steps that it ran."""
        (p, q, r), guard = self.test, self.guard and GUARDS[self.guard]
        bound = (abs(a) + abs(b) + 1) << MAX_GROWTH
        mark, marked = 1, None
        for steps in range(self.max_steps + 1):  # `step`, written out for speed
            c, d, e, f, g, h = self.then if p * a + q * b + r >= 0 else self.otherwise
            state = c * a + d * b + e, f * a + g * b + h
            if state == (a, b) or (guard and not guard(a, b)):
                return value(self.output, a, b), steps
            if state == marked or (steps == mark and abs(a) + abs(b) > bound):
                break
            if steps == mark:  # Brent's way to notice a cycle
                mark, marked = 2 * mark, state
            a, b = state
        return None, steps

    def describe(self) -> str:
        answer = f"return {_text(self.output)}"
        if tuple(self.then) == tuple(self.otherwise) == KEEP:
            return answer
        left, right = [max(c, 0) for c in self.test], [max(-c, 0) for c in self.test]
        holds, fails = (f"{_text(left)} {sign} {_text(right)}" for sign in (">=", "<"))
        if self.then == self.otherwise:
            body = [_assignment(self.then)]
        elif KEEP in (self.then, self.otherwise):
            test, update = (fails, self.otherwise) if self.then == KEEP else (holds, self.then)
            body = [f"if {test}: {_assignment(update)}"]
        else:
            body = [f"if {holds}: {_assignment(self.then)}", f"else: {_assignment(self.otherwise)}"]
        head = f"while {self.guard}, " if self.guard else ""
        lines = [f"repeat {head}until nothing changes:", *(f"    {line}" for line in body), answer]
        return "\n".join([*lines, "", f"After {self.max_steps:,} steps it stops with no answer."])

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": "program",
            "test": list(self.test),
            "then": [list(self.then[:3]), list(self.then[3:])],
            "else": [list(self.otherwise[:3]), list(self.otherwise[3:])],
            "while": self.guard or None,
            "output": list(self.output),
            "max_steps": self.max_steps,
        }

    def prove(self) -> Proof:
        """Check that, given steps enough, the program gives gcd(a, b) for all a, b ≥ 0.

        The axes, the diagonal and the test's line cut that quadrant into rays and wedges. On each
        the program is one linear map, so a linear fact holds there if it holds on the edges.
        """
        if flaw := self._flaw():
            pairs = sorted(itertools.product(range(31), repeat=2), key=lambda x: (max(x), x))
            quick = Program(self.test, self.then, self.otherwise, self.guard, self.output, 10_000)
            for x in pairs[1:]:
                if (answer := quick.run(*x)[0]) != math.gcd(*x):
                    gives = "no answer" if answer is None else answer
                    return Proof(False, (flaw, f"On {x} it gives {gives}, not {math.gcd(*x)}."), x)
            return Proof(False, (flaw,))
        rests = [ray for ray in self._rays() if self.step(*ray) == ray]
        return Proof(
            True,
            (
                "Each branch has determinant ±1, so it can be undone and it preserves the gcd.",
                "No step makes a register negative.",
                f"Every step lowers {_text(self._potential() or ())}, so the program halts.",
                f"It halts only on multiples of {' or '.join(map(str, rests))}, where "
                f"{_text(self.output)} is the gcd.",
            ),
        )

    def _flaw(self) -> str:
        if self.test[2] or self.output[2] or any([*self.then[2::3], *self.otherwise[2::3]]):
            return "The proof covers only programs with no constants."
        for update in (self.then, self.otherwise):
            if abs(update[0] * update[4] - update[1] * update[3]) != 1:
                return f"The branch {_assignment(update)} does not preserve the gcd."
        if any(min(after) < 0 for moves in self._moves() for _, after in moves):
            return "A step can make a register negative."
        if self._potential() is None:
            return "No small weighted sum of the registers falls at every step."
        for ray in self._rays():
            if self.step(*ray) == ray and value(self.output, *ray) != 1:
                return f"It halts on {ray}, where its output is not the gcd."
        return ""

    def _rays(self) -> list[State]:
        p, q, _ = self.test
        line = [(abs(q) // math.gcd(p, q), abs(p) // math.gcd(p, q))] if p * q < 0 else []
        return sorted({(1, 0), (1, 1), (0, 1), *line}, key=lambda ray: math.atan2(ray[1], ray[0]))

    def _moves(self) -> Iterator[list[tuple[State, State]]]:
        """For each ray that moves, and for each wedge, its edges and where its map sends them."""
        rays = self._rays()
        yield from ([(ray, self.step(*ray))] for ray in rays if self.step(*ray) != ray)
        for edges in itertools.pairwise(rays):
            inside = edges[0][0] + edges[1][0], edges[0][1] + edges[1][1]
            update = self.then if value(self.test, *inside) >= 0 else self.otherwise
            yield [(e, (value(update[:3], *e), value(update[3:], *e))) for e in edges]

    def _potential(self) -> Form | None:
        for form in itertools.product(range(1, 5), range(1, 5), [0]):
            falls = [[value(form, *x) - value(form, *y) for x, y in move] for move in self._moves()]
            if all(min(fall) >= 0 and max(fall) > 0 for fall in falls):
                return form
        return None


def _text(form: Form) -> str:
    text = ""
    for c, name in sorted(zip(form, ("a", "b", ""), strict=True), key=lambda term: term[0] < 0):
        if c:
            factors = [str(abs(c))] * (abs(c) > 1 or not name) + [name] * bool(name)
            text += f" {'-' if c < 0 else '+'} {'*'.join(factors)}"
    return text[3:] if text.startswith(" +") else text.replace(" - ", "-", 1) or "0"


def _assignment(update: Sequence[int]) -> str:
    new = {"a": _text(update[:3]), "b": _text(update[3:])}
    new = {name: text for name, text in new.items() if text != name} or new
    return f"{', '.join(new)} = {', '.join(new.values())}"
