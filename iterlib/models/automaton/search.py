"""Rounds of one design after another, until a machine is exact on all that it may see."""

import dataclasses
import math
import time
from collections.abc import Sequence
from typing import Any

import torch

from iterlib.models.automaton import data, snap
from iterlib.models.automaton.data import Pair
from iterlib.models.automaton.options import SNAP, AutomatonOptions
from iterlib.models.automaton.restarts import DESIGNS
from iterlib.models.automaton.rounds import REPEATS, Attempt, Outcome, Round
from iterlib.models.base import Weights

#: Training steps between two tests of the discrete machines.
TEST_EVERY = 50
#: A design whose best machine scores this well is tried again before the other designs.
PROMISING = 0.75
#: After the last design, that of least loss is tried again, unless its loss is over this. A round
#: that has most of a rule can score as badly as one that has none, but its loss is far less.
HOPELESS = 1.0


def can_train(design: str, train: Sequence[Pair]) -> bool:
    """Whether a design has examples that it can learn from."""
    if design == SNAP:
        return snap.suits(train)
    return any(data.fits(pair, DESIGNS[design].max_length) for pair in train)


def worth_trying(designs: Sequence[str], train: Sequence[Pair]) -> list[str]:
    """The designs that can train. Those that cannot be exact are left out, if any other is left."""
    trainable = [name for name in designs if can_train(name, train)]
    answers = len(data.answers_of(train))
    able = [name for name in trainable if name == SNAP or answers <= DESIGNS[name].most_answers]
    return able or trainable


class Search:
    """The search for one seed. `advance` does a piece of it, and `state_dict` can save it."""

    def __init__(
        self,
        train: Sequence[Pair],
        val: Sequence[Pair],
        symbols: int,
        options: AutomatonOptions,
        seed: int,
    ) -> None:
        self.train = sorted(train, key=lambda pair: len(pair[0]))
        self.val = val
        self.symbols = symbols
        self.options = options
        #: The design of each round that is no retry. A design may come several times.
        self.planned = worth_trying(options.designs, train)
        allowed = math.inf if options.max_seconds is None else options.max_seconds
        self.deadline = time.monotonic() + allowed
        #: Whether the time ran out before the search had ended by its own rules.
        self.cut_short = False
        self.generator = torch.Generator().manual_seed(seed)
        #: The outcome of each finished round, and the weights of the best of them.
        self.attempts: list[Attempt] = []
        self.best_weights: Weights = {}
        #: For each training step of every round, the least loss of any restart.
        self.curve: list[float] = []
        self.round = self._new_round()

    @property
    def pieces(self) -> int:
        """The most calls of `advance` that the search needs."""
        longest = (1 + REPEATS) * math.ceil(self.options.steps / TEST_EVERY)
        if SNAP in self.planned:
            longest = max(longest, math.ceil(self.options.snap_steps / TEST_EVERY))
        return self._rounds * longest

    @property
    def done(self) -> bool:
        """Whether an exact machine is found, or no time or round is left to find one in."""
        if self.cut_short:
            return True
        if not self.attempts:
            return False
        hopeless = not self._untried and self._nearest.loss > HOPELESS
        return self.best.exact or hopeless or len(self.attempts) == self._rounds

    @property
    def best(self) -> Attempt:
        """The best outcome so far; of equal ones, the first."""
        return max(self.attempts, key=lambda attempt: attempt.rank)

    def advance(self) -> None:
        """Train for some steps, test the machines, and end the round if it is over."""
        for _ in range(min(TEST_EVERY, self.round.steps - self.round.step)):
            if time.monotonic() >= self.deadline:
                self.cut_short = True
                self._end_round(self.round.outcome())
                return
            self.curve.append(self.round.train_step())
        if outcome := self.round.review():
            self._end_round(outcome)

    @property
    def _nearest(self) -> Attempt:
        return min(self.attempts, key=lambda attempt: attempt.loss)

    @property
    def _rounds(self) -> int:
        return len(self.planned) + self.options.retries

    @property
    def _design(self) -> str:
        """The design of the current round."""
        untried = self._untried
        if not untried:
            return self._nearest.design
        retried = len(self.attempts) + len(untried) - len(self.planned)
        may_retry = self.attempts and retried < self.options.retries
        if may_retry and self.best.score >= PROMISING:
            return self.best.design
        return untried[0]

    @property
    def _untried(self) -> list[str]:
        untried = list(self.planned)
        for attempt in self.attempts:
            if attempt.design in untried:
                untried.remove(attempt.design)
        return untried

    def _new_round(self) -> Round | snap.SnapRound:
        examples = (self.train, self.val, self.symbols)
        if self._design == SNAP:
            return snap.SnapRound(*examples, self.options.snap_steps, self.generator)
        return Round(self._design, *examples, self.options, self.generator)

    def _end_round(self, outcome: Outcome) -> None:
        attempt, weights = outcome
        self.attempts.append(attempt)
        if self.best is attempt:
            self.best_weights = weights
        if not self.done:
            self.round = self._new_round()

    def state_dict(self) -> dict[str, Any]:
        """Everything that `advance` changes."""
        return {
            "attempts": [dataclasses.asdict(attempt) for attempt in self.attempts],
            "best_weights": self.best_weights,
            "curve": torch.tensor(self.curve),
            "generator": self.generator.get_state(),
            **self.round.state_dict(),
        }

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        """Go back to where `state_dict` was called."""
        self.attempts = [Attempt(**attempt) for attempt in saved["attempts"]]
        self.best_weights = saved["best_weights"]
        self.curve = saved["curve"].tolist() if "curve" in saved else []  # older ones have none
        if self.done:
            return
        self.round = self._new_round()
        self.round.load_state_dict(saved)
        self.generator.set_state(saved["generator"])
