"""What the fifteen tasks share: their lengths, their splits, and the check of an input."""

import random
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from iterlib.support import options
from iterlib.support.options import option
from iterlib.tasks import lengths
from iterlib.tasks.base import MAX_EXAMPLES, Example, Task, check_trace_length
from iterlib.tasks.lengths import MAX_LENGTH, MAX_SYMBOLS, TEST_FACTOR
from iterlib.tasks.numerals import DIGITS

#: The benchmark's own lengths.
TRAIN_LENGTH = 40
TEST_LENGTH = 500


@dataclass(frozen=True)
class FormalTask(Task):
    """A function on strings, to be learned from short inputs and tested on longer ones.

    A subclass names its alphabet, and gives `answer` and `states`. If not every string over the
    alphabet is an input, it also gives `sample` and `well_formed`.
    """

    kind = "string"
    difficulty_name = "symbols"
    #: The task's class in the Chomsky hierarchy.
    level: ClassVar[str]
    #: An input that shows the form.
    example: ClassVar[str]

    train_length: int = option(TRAIN_LENGTH, "longest training input", low=1, high=MAX_LENGTH)
    test_length: int = option(
        TEST_LENGTH,
        "longest test input; with another train_length, 10 times that by default",
        low=2,
        high=MAX_LENGTH,
    )
    train_up_to: int | None = option(
        None, "train and validate only up to this length, and keep the test as it is", low=1
    )
    train_size: int = option(20_000, "training examples, at most", low=1, high=MAX_EXAMPLES)
    val_size: int = option(1_000, "validation examples, at most", low=0, high=MAX_EXAMPLES)
    test_size: int = option(920, "test examples, at most", low=1, high=MAX_EXAMPLES)
    data_seed: int = option(0, "seed of the draw of the examples", low=0)

    @classmethod
    def complete_settings(cls, settings: dict[str, Any]) -> dict[str, Any]:
        if settings.get("test_length") is not None:
            return settings
        train_length = options.parse(
            "train_length", settings.get("train_length", TRAIN_LENGTH), int
        )
        if train_length == TRAIN_LENGTH:
            return {**settings, "test_length": TEST_LENGTH}
        return {**settings, "test_length": TEST_FACTOR * train_length}

    # What each task defines.

    @property
    @abstractmethod
    def alphabet(self) -> str:
        """The symbols of inputs and answers."""

    @abstractmethod
    def answer(self, x: str) -> str:
        """The answer to a checked input."""

    @abstractmethod
    def states(self, x: str) -> Iterator[str]:
        """The true algorithm's state after each step on a checked input. The last is the answer."""

    def sample(self, rng: random.Random, length: int) -> str:
        """A random input of `length` symbols."""
        return random_string(rng, self.alphabet, length)

    def has_length(self, length: int) -> bool:
        """Whether any input has this many symbols."""
        return True

    def well_formed(self, x: str) -> bool:
        """Whether a string over the alphabet is an input."""
        return True

    # The task.

    @property
    def by_length(self) -> bool:
        return True

    @cached_property
    def symbols(self) -> tuple[str, ...]:
        return tuple(self.alphabet)

    def check(self, x: Any) -> str:
        """The input without its spaces, or an error that says what is wrong with it."""
        text = "".join(super().check(x).split())
        if len(text) > MAX_SYMBOLS:
            raise ValueError(f"An input may hold {MAX_SYMBOLS:,} symbols; got {len(text):,}.")
        strange = text.lstrip(self.alphabet)
        if strange:
            cause = f"holds {strange[0]!r}, and the symbols are {' '.join(self.alphabet)}"
        elif not self.well_formed(text):
            cause = "does not have that form"
        else:
            return text
        raise ValueError(
            f"An input of {self.name} looks like {self.example!r}. {text!r:.80} {cause}."
        )

    def solve(self, x: str) -> str:
        return self.answer(self.check(x))

    def trace(self, x: str) -> list[str]:
        text = self.check(x)
        check_trace_length(len(text))
        return list(self.states(text)) or [self.answer(text)]

    def difficulty(self, x: str) -> int:
        return len("".join(x.split()))

    def inputs(self, split: str) -> list[str]:
        self.validate()
        if split == "test":
            return lengths.draw_test(self.sample, self._test_lengths, self.test_size, self._seed)
        return list(self._train_and_val[split])

    def label(self, split: str) -> list[Example]:
        return [(x, self.answer(x)) for x in self.inputs(split)]

    def validate(self) -> None:
        lengths.check_lengths(self.train_length, self.test_length)
        if self.train_up_to and self.train_up_to > self.train_length:
            raise ValueError(
                f"train_up_to may not exceed train_length ({self.train_length}); "
                f"got {self.train_up_to}."
            )
        if not self._train_lengths:
            limit = "train_up_to" if self.train_up_to else "train_length"
            raise ValueError(f"No input of {self.name} is that short; raise {limit}.")
        if not self._test_lengths:
            raise ValueError(
                f"No input of {self.name} has a length from {self.train_length + 1} to "
                f"{self.test_length}; raise test_length."
            )
        short = (self.train_size + self.val_size) * (1 + self.train_length) / 2
        long = self.test_size * (self.train_length + self.test_length) / 2
        lengths.check_total(short + long)

    @cached_property
    def _train_lengths(self) -> list[int]:
        longest = self.train_up_to or self.train_length
        return [n for n in range(1, longest + 1) if self.has_length(n)]

    @cached_property
    def _test_lengths(self) -> list[int]:
        longer = range(self.train_length + 1, self.test_length + 1)
        return [n for n in longer if self.has_length(n)]

    @property
    def _seed(self) -> str:
        return f"{self.name} {self.data_seed}"

    @cached_property
    def _train_and_val(self) -> dict[str, list[str]]:
        drawn = lengths.draw_train_and_val(
            self.sample, self._train_lengths, self.train_size, self.val_size, self._seed
        )
        if self.train_up_to:  # so few inputs are left that the shared ones would lift the score
            trained_on = set(drawn["train"])
            drawn["val"] = [x for x in drawn["val"] if x not in trained_on]
        return drawn


@dataclass(frozen=True)
class Rearrangement(FormalTask):
    """A task that copies or reorders symbols, and so can have any number of them."""

    alphabet_size: int = option(2, "kinds of symbol; a to z follow 9", low=2, high=len(DIGITS))

    @property
    def alphabet(self) -> str:
        return DIGITS[: self.alphabet_size]


@dataclass(frozen=True)
class Modular(FormalTask):
    """A task that counts modulo some number. Each residue is one symbol."""

    #: The symbols other than residues.
    signs: ClassVar[str]

    modulus: int = option(5, "the modulus; the residues a to v follow 9", low=2, high=32)

    @property
    def residues(self) -> str:
        """The symbols of 0, 1, 2 and so on."""
        return DIGITS[: self.modulus]

    @property
    def alphabet(self) -> str:
        return self.residues + self.signs


def random_string(rng: random.Random, alphabet: str, length: int) -> str:
    """`length` symbols, each a uniform draw from the alphabet."""
    return "".join(rng.choices(alphabet, k=length))
