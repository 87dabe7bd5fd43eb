"""Sudoku (Paper II, §3.4) as a task."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from iterlib.support.options import option
from iterlib.tasks import sudoku_solver
from iterlib.tasks.base import Example, Kind
from iterlib.tasks.grids import GridTask
from iterlib.tasks.readers.sudoku import read_sudokus
from iterlib.tasks.sudoku_solver import DIGITS, UNITS, solution, tidy


@dataclass(frozen=True)
class Sudoku(GridTask):
    """Train on puzzles with many givens, and test on puzzles with fewer. Each has one solution.

    The default sets are made on first use, which takes a minute or two.
    """

    name = "sudoku"
    kind: ClassVar[Kind] = "string"
    difficulty_name = "givens"
    fixed_length = 81
    classes = 9

    train_givens: tuple[int, ...] = option(
        (36, 37, 38, 39, 40), "the numbers of givens in training", low=23, high=80
    )
    test_givens: tuple[int, ...] = option(
        (24, 26, 28, 30, 32, 34), "the numbers of givens in the test", low=23, high=80
    )

    @property
    def symbols(self) -> tuple[str, ...]:
        return tuple("." + DIGITS)

    def validate(self) -> None:
        self.check_levels("train_givens", "test_givens")
        super().validate()

    def check(self, x: Any) -> Any:
        return tidy(x)

    def solve(self, x: Any) -> str:
        return solution(x)

    def trace(self, x: Any) -> list[str]:
        """The board after each digit that the solver writes, ending with the solution.

        Where no move is forced the solver guesses. Only the guesses that hold are listed.
        """
        return sudoku_solver.boards_to_solution(x) or [tidy(x)]

    def difficulty(self, x: Any) -> int:
        return 81 - tidy(x).count(".")

    def levels(self, split: str) -> Sequence[int]:
        return self.test_givens if split == "test" else self.train_givens

    def draw(self, rng: random.Random, level: int) -> Example | None:
        return sudoku_solver.generate(rng, level)

    def parse(self, path: Path) -> list[Example]:
        return read_sudokus(path)

    # How the grid model sees a board.

    @property
    def channels(self) -> int:
        return 10

    def encode(self, x: Any) -> np.ndarray:
        """Each cell's digit, one-hot, with 0 for a blank: (9, 9, 10)."""
        return _digits(x)[:, :, None] == np.arange(10)

    def target(self, x: Any, y: str) -> np.ndarray:
        return _digits(y)[:, :, None, None] == np.arange(1, 10)

    def decode(self, x: Any, chosen: np.ndarray) -> str:
        return "".join(DIGITS[index] for index in chosen.ravel().tolist())

    def groups(self) -> np.ndarray:
        return np.array([np.isin(np.arange(81), unit) for unit in UNITS.values()])


def _digits(board: str) -> np.ndarray:
    """A board as a 9 × 9 array, with 0 for a blank."""
    codes = np.frombuffer(board.replace(".", "0").encode(), np.uint8)
    return (codes - ord("0")).reshape(9, 9)
