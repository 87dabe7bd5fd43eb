"""Log-Fibonacci (Paper I, §4.1)."""

import math
from dataclasses import dataclass

from iterlib.tasks.sequence import Sequence


@dataclass(frozen=True)
class Fibonacci(Sequence):
    """The natural log of Fₙ, where F₁ = F₂ = 1."""

    name = "fibonacci"

    def solve(self, x: int) -> float:
        # Fast doubling: (Fₘ, Fₘ₊₁) gives (F₂ₘ, F₂ₘ₊₁), in exact integers.
        current, following = 0, 1
        for bit in bin(self.check(x))[2:]:
            current, following = current * (2 * following - current), current**2 + following**2
            if bit == "1":
                current, following = following, current + following
        return math.log(current)
