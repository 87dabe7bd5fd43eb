"""Addition, written in symbols (Paper II, §4.2 and A.1.1)."""

import random
from dataclasses import dataclass
from functools import cached_property

from iterlib.options import option
from iterlib.tasks.base import MAX_EXAMPLES, Task


@dataclass(frozen=True)
class Addition(Task):
    """Train on pairs inside a square, and test on pairs around it. Ranges are half-open."""

    name = "addition"
    kind = "string"
    difficulty_name = "digits"

    train_range: tuple[int, ...] = option((500, 1500), "range of a training term", low=0)
    test_range: tuple[int, ...] = option((0, 2500), "range of a test term", low=0)
    train_size: int = option(40_000, "training examples", low=1, high=MAX_EXAMPLES)
    val_size: int = option(5_000, "validation examples", low=0, high=MAX_EXAMPLES)
    test_size: int = option(50_000, "test examples", low=1, high=MAX_EXAMPLES)
    data_seed: int = option(0, "seed of the draw of the examples", low=0)

    def solve(self, x: str) -> str:
        return str(sum(map(int, x.removesuffix("=").split("+"))))

    def difficulty(self, x: str) -> int:
        return max(map(len, x.removesuffix("=").split("+")))

    def inputs(self, split: str) -> list[str]:
        return ["+".join(map(str, terms)) + "=" for terms in self._terms[split]]

    @cached_property
    def _terms(self) -> dict[str, list[tuple[int, ...]]]:
        low, high = self.train_range
        inside: dict[tuple[int, ...], None] = {}
        rng = random.Random(f"inside {self.data_seed}")
        while len(inside) < self.train_size + self.val_size:
            inside[rng.randrange(low, high), rng.randrange(low, high)] = None
        outside: dict[tuple[int, ...], None] = {}
        rng = random.Random(f"outside {self.data_seed}")
        while len(outside) < self.test_size:
            terms = rng.randrange(*self.test_range), rng.randrange(*self.test_range)
            if not all(low <= term < high for term in terms):
                outside[terms] = None
        drawn = list(inside)
        return {
            "train": drawn[self.val_size :],
            "val": drawn[: self.val_size],
            "test": list(outside),
        }
