"""Training examples as the automaton meets them: short ones first, and then its own mistakes."""

import itertools
from collections.abc import Sequence, Sized
from typing import NamedTuple

import torch
from torch import Tensor

from iterlib.models.automaton.network import LEFT_MARK, RIGHT_MARK
from iterlib.tasks.vocabulary import padded

#: The ids of an input and of its answer.
Pair = tuple[list[int], list[int]]

#: No design takes a gradient on a longer example than this.
MAX_LENGTH = 64
#: Batches begin with the shortest few lengths of input, and grow to the shortest several.
FIRST_LENGTHS = 3
LAST_LENGTHS = 9
#: The lengths go on growing until they hold this many examples, if the task has them.
ENOUGH_EXAMPLES = 400
#: The share of a batch that is drawn from mistakes, once there are some to learn from.
MISTAKE_SHARE = 0.25


class Batch(NamedTuple):
    """Padded examples."""

    #: The input between its end marks: (batch, places).
    tape: Tensor
    #: The answer, from its first symbol and from its last: (batch, longest).
    forwards: Tensor
    backwards: Tensor
    #: The symbols in each answer: (batch,).
    length: Tensor


def fits(pair: tuple[Sized, Sized], max_length: int) -> bool:
    """Whether an example is short enough to take a gradient on."""
    return max(map(len, pair)) <= max_length


def answers_of(pairs: Sequence[Pair]) -> list[tuple[int, ...]]:
    """The different answers, in order."""
    return sorted({tuple(answer) for _, answer in pairs})


class Curriculum:
    """Draws batches from training examples that are sorted by the length of their inputs."""

    def __init__(self, pairs: Sequence[Pair], max_length: int) -> None:
        self.pairs = pairs
        usable = [index for index, pair in enumerate(pairs) if fits(pair, max_length)]
        by_length = itertools.groupby(usable, key=lambda index: len(pairs[index][0]))
        #: The indices of the examples of each length that batches reach.
        self.groups: list[list[int]] = []
        for _, group in by_length:
            if len(self.groups) >= LAST_LENGTHS and sum(map(len, self.groups)) >= ENOUGH_EXAMPLES:
                break
            self.groups.append(list(group))

    def draw(
        self, size: int, progress: float, mistakes: list[int], generator: torch.Generator
    ) -> Batch:
        """A batch in which each length is as likely. At a `progress` of 1, all are allowed."""
        allowed = FIRST_LENGTHS + int(progress * (len(self.groups) - FIRST_LENGTHS))
        groups = self.groups[:allowed]
        chosen: list[Pair] = []
        for first, second in torch.randint(2**31, (size, 2), generator=generator).tolist():
            if mistakes and len(chosen) < MISTAKE_SHARE * size:
                group = mistakes
            else:
                group = groups[first % len(groups)]
            chosen.append(self.pairs[group[second % len(group)]])
        return batch_of(chosen)


def batch_of(pairs: Sequence[Pair]) -> Batch:
    """Pad some examples with zeros."""
    tapes = [[LEFT_MARK, *ids, RIGHT_MARK] for ids, _ in pairs]
    answers = [answer for _, answer in pairs]
    lengths = [len(answer) for answer in answers]
    longest = max(1, *lengths)
    return Batch(
        tape=padded(tapes, max(map(len, tapes)), 0),
        forwards=padded(answers, longest, 0),
        backwards=padded([answer[::-1] for answer in answers], longest, 0),
        length=torch.tensor(lengths),
    )
