"""What every task provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal

from iterlib.support import options, values
from iterlib.support.progress import say
from iterlib.tasks.vocabulary import Vocabulary

#: The form of an input. A vector is a tuple of floats, and a sequence a tuple of any length.
Kind = Literal["integer", "float", "tuple", "vector", "sequence", "string", "other"]
Example = tuple[Any, Any]

SPLITS = ("train", "val", "test")
MAX_EXAMPLES = 1_000_000
#: The longest input that `trace` takes. A trace grows with the square of that length.
MAX_TRACE_LENGTH = 10_000


@dataclass(frozen=True)
class Task(ABC):
    """Something to learn: examples, the true algorithm, and its step count.

    A subclass is a frozen dataclass whose fields, declared with `option`, are its options.
    """

    name: ClassVar[str]
    #: Raise this when the examples or the answers change, so that old runs are not reused.
    revision: ClassVar[int] = 1
    #: The form of an input.
    kind: ClassVar[Kind]
    #: Whether answers are numbers, scored by relative error, or symbols, scored by exact match.
    numeric: ClassVar[bool] = False
    #: What `difficulty` counts.
    difficulty_name: ClassVar[str] = "steps"
    #: What stands between two symbols of a string: nothing, or a space.
    separator: ClassVar[str] = ""
    #: The symbols that `trace` writes, other than those of inputs and answers.
    trace_symbols: ClassVar[Sequence[str]] = ()
    #: Whether `token_marks` counts the end of an answer as one more token.
    scores_end: ClassVar[bool] = False
    #: The length of every input and every answer, whatever the options; 0 where lengths differ.
    fixed_length: ClassVar[int] = 0
    #: Whether an input may hold a symbol that is not among `symbols`.
    takes_unseen_symbols: ClassVar[bool] = False

    @classmethod
    def complete_settings(cls, settings: dict[str, Any]) -> dict[str, Any]:
        """The keywords of `iterlib.task`, with those defaults filled in that depend on others."""
        return settings

    @abstractmethod
    def solve(self, x: Any) -> Any:
        """The answer to one input, from the true algorithm."""

    @abstractmethod
    def inputs(self, split: str) -> Sequence[Any]:
        """The inputs of a split. Paper I's tasks have no validation inputs."""

    def examples(self, split: str) -> list[Example]:
        """The (input, answer) pairs of "train", "val" or "test"."""
        if split not in SPLITS:
            raise options.unknown("split", split, SPLITS)
        if split not in self._examples:
            self._examples[split] = self.label(split)
        return list(self._examples[split])

    def training_examples(self) -> list[Example]:
        """The examples that models train on: "train", less any that a task lends to "val"."""
        return self.examples("train")

    def used_examples(self, split: str) -> list[Example]:
        """The examples that a split's score is of. For "train", those that were trained on."""
        return self.training_examples() if split == "train" else self.examples(split)

    def label(self, split: str) -> list[Example]:
        """Pair a split's inputs with their answers; `examples` keeps the outcome."""
        return [(x, self.solve(x)) for x in self.inputs(split)]

    def validate(self) -> None:  # noqa: B027
        """Refuse options that cannot hold together. `iterlib.task` calls this."""

    def unused_options(self) -> dict[str, str]:
        """The options that have no effect beside the others, each with the reason."""
        return {}

    @property
    def by_length(self) -> bool:
        """Whether the task trains up to `train_length`, and tests on longer inputs."""
        return False

    @property
    def symbolic(self) -> bool:
        """Whether inputs and answers can be written as symbols, as the string models need."""
        return self.kind == "string"

    def check(self, x: Any) -> Any:
        """Return the input in its plain form, or raise an error that says what is wrong."""
        return plain(x, self.kind)

    def check_all(self, inputs: Any, limit: int = values.MAX_ITEMS) -> list[Any]:
        """`check` each of a list, array, tensor or data frame of inputs, in the caller's order."""
        if not values.is_collection(inputs):
            raise ValueError(f"Give a list of inputs, such as [{values.shown(inputs)}].")
        if isinstance(inputs, set | frozenset):
            inputs = list(inputs)  # unsorted, so that zip(inputs, answers) pairs them
        return [self.check(x) for x in values.listed("inputs", inputs, limit)]

    def fits(self, x: Any) -> bool:
        """Whether a checked input is of the task's `kind`, so that a model for numbers reads it."""
        return True

    def unseen(self, x: Any) -> list[str]:
        """The symbols of an input that are not among `symbols`."""
        return [symbol for symbol in self.tokenize(x) if symbol not in self._symbol_set]

    def steps(self, x: Any) -> int:
        """T, the number of steps that the true algorithm takes, before any clipping."""
        raise ValueError(f"The task {self.name!r} has no step count.")

    def trace(self, x: Any) -> list[str]:
        """The true algorithm's state after each step. A string task's last state is its answer."""
        raise ValueError(f"The task {self.name!r} has no step-by-step algorithm to trace.")

    def difficulty(self, x: Any) -> int:
        """How hard an input is, in units of `difficulty_name`."""
        return self.steps(x)

    def correct(self, x: Any, truth: Any, answer: Any) -> bool:
        """Whether an answer is right. A task with several right answers overrides this."""
        return bool(answer == truth)

    def token_marks(self, truth: str, answer: str) -> tuple[int, int]:
        """How many of the true answer's tokens an answer has in their place, and of how many."""
        wanted = self.tokenize(truth)
        given = self.tokenize(answer)
        if self.scores_end:
            wanted.append("<end>")
            given.append("<end>")
        right = sum(a == b for a, b in zip(wanted, given, strict=False))
        return right, len(wanted)

    def tokenize(self, text: str) -> list[str]:
        """Split an input or an answer into symbols."""
        return text.split() if self.separator else list(text)

    def detokenize(self, symbols: Sequence[str]) -> Any:
        """The answer that some symbols spell."""
        return self.separator.join(symbols)

    @cached_property
    def symbols(self) -> tuple[str, ...]:
        """The symbols of a string task's inputs and answers. The test split adds none."""
        if not self.symbolic:
            raise ValueError(
                f"The inputs of {self.name!r} or its answers are not strings, so it has no "
                "symbols and no vocabulary. task.examples('train')[0] shows their form."
            )
        return tuple(sorted(self.symbols_in(self.known_examples())))

    def known_examples(self) -> list[Example]:
        """The examples that may shape a model: all but those of the test split."""
        return self.examples("train") + self.examples("val")

    def symbols_in(self, examples: Iterable[Example]) -> set[str]:
        """The symbols of some inputs and their answers."""
        return {symbol for x, y in examples for symbol in self.tokenize(x) + self.tokenize(y)}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """Turns a string task's inputs, answers and traces into padded token ids, and back."""
        symbols = [*self.symbols, *self.trace_symbols]
        return Vocabulary(symbols, self.tokenize, self.separator, self.takes_unseen_symbols)

    def report_shared_inputs(self) -> None:
        """Give a notice for each pair of splits that share inputs."""
        for scored, seen in (("test", "train"), ("test", "val"), ("val", "train")):
            known = set(self.inputs(seen))
            inputs = self.inputs(scored)
            if shared := sum(x in known for x in inputs):
                verb = "is" if shared == 1 else "are"
                say(
                    f"{shared:,} of the {len(inputs):,} inputs in {scored} {verb} also in "
                    f"{seen}, so the {scored} score is not a score on unseen inputs."
                )

    def fingerprint(self) -> str:
        """A hash of the examples where the options do not fix them, and else nothing."""
        return ""

    def contents(self) -> Any:
        """JSON to store with a run, where the options alone cannot rebuild the task."""
        return None

    @classmethod
    def restore(cls, settings: dict[str, Any], contents: Any) -> "Task":
        """Rebuild a task from its stored options and `contents`."""
        return options.build(cls, settings)

    @cached_property
    def _symbol_set(self) -> set[str]:
        return set(self.symbols)

    @cached_property
    def _examples(self) -> dict[str, list[Example]]:
        return {}


def check_trace_length(length: int) -> None:
    """Refuse an input whose trace would not fit in memory."""
    if length > MAX_TRACE_LENGTH:
        raise ValueError(
            f"trace takes inputs of length {MAX_TRACE_LENGTH:,} at most; got {length:,}."
        )


def plain(x: Any, kind: Kind) -> Any:
    """Convert an input to Python's own int, tuple of ints or str. Other kinds pass unchanged."""
    if kind not in ("integer", "tuple", "string"):
        return x
    value = values.plain(x)
    if kind == "string" and isinstance(value, str):
        return value
    if kind == "integer" and (number := _integer(value)) is not None:
        return number
    if kind == "tuple" and isinstance(value, list | tuple):
        terms = tuple(_integer(term) for term in value)
        if terms and None not in terms:
            return terms
    wanted = {"integer": "an integer", "tuple": "a tuple of integers", "string": "a string"}
    raise ValueError(f"An input must be {wanted[kind]}; got {values.shown(x)}.")


def _integer(value: Any) -> int | None:
    """The integer that a plain number is, such as 3 or 3.0, and else None."""
    if isinstance(value, str):
        return None
    return values.whole(value)
