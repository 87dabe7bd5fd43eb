"""`model="rpni"`: a classical learner of finite automata, as a baseline for ours.

RPNI (Oncina and García, 1992) makes a tree of the training inputs, and merges its states wherever
no answer forbids it. AALpy does the learning; we keep its table.
"""

from collections.abc import Sequence
from typing import Any

from iterlib.models.automaton.pushdown import NO_POP, Pushdown, Situation
from iterlib.models.base import Fit, Model, Options, Weights
from iterlib.support.loop import Loop
from iterlib.tasks import Task

#: The tree has a state for each symbol of the training inputs, and merging is slow beyond this.
MAX_SYMBOLS = 2_000_000


class RPNI(Model):
    """Reads an input once, and answers with the label of its last state. It draws nothing."""

    name = "rpni"
    options_class = Options

    @classmethod
    def suits(cls, task: Task) -> bool:
        return task.symbolic

    def validate(self) -> None:
        symbols = sum(len(self.task.tokenize(x)) for x, _ in self.task.training_examples())
        if symbols > MAX_SYMBOLS:
            raise ValueError(
                f"RPNI takes {MAX_SYMBOLS:,} training symbols at most; got {symbols:,}."
            )

    def fit(self, seeds: Sequence[int], loop: Loop) -> list[Fit]:
        from aalpy.learning_algs import run_RPNI  # the extra `rpni`, which only training needs

        ids = self.task.vocabulary.ids
        examples = [(tuple(ids(x)), tuple(ids(y))) for x, y in self.task.training_examples()]
        machine = run_RPNI(examples, "moore", print_info=False)
        number = {state: index for index, state in enumerate(machine.states)}
        moves = {
            Situation(number[state], symbol, NO_POP): number[following]
            for state in machine.states
            for symbol, following in state.transitions.items()
        }
        answers = {number[s]: s.output for s in machine.states if s.output is not None}
        table = Pushdown({}, number[machine.initial_state], moves, answers)
        return [Fit(table.tensors(), {"states": len(number)})]

    def predict(self, weights: Weights, inputs: Sequence[Any]) -> list[Any]:
        table = Pushdown.of(weights)
        vocabulary = self.task.vocabulary
        written = (table.answer(vocabulary.ids(x)) for x in inputs)
        return [
            None if ids is None else self.task.detokenize(vocabulary.symbols_of(ids))
            for ids in written
        ]
