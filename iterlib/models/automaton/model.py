"""`model="automaton"`: the search, the machine and the table, behind the interface of a model."""

import dataclasses
import functools
import itertools
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from iterlib.models.automaton import data, snap, table
from iterlib.models.automaton.data import MAX_LENGTH
from iterlib.models.automaton.machine import STEPS_PER_PLACE, Machine
from iterlib.models.automaton.network import HALT, Automaton, Shape
from iterlib.models.automaton.options import SEARCH, SNAP, AutomatonOptions
from iterlib.models.automaton.proof import prove_addition
from iterlib.models.automaton.pushdown import Pushdown
from iterlib.models.automaton.restarts import DESIGNS, build
from iterlib.models.automaton.search import Search, can_train
from iterlib.models.automaton.snapped import Snapped
from iterlib.models.base import Fit, Weights
from iterlib.models.familiar import Form, Trait
from iterlib.models.rule_learner import RuleLearner, say_outside
from iterlib.support.loop import Loop
from iterlib.support.progress import say
from iterlib.tasks import Task
from iterlib.tasks.addition import Addition
from iterlib.tasks.base import SPLITS

MAX_SYMBOLS = 128
#: The most restarts × batch_size. With a design's `max_length`, it bounds the memory of a step.
MAX_RUNS = 2048


class AutomatonModel(RuleLearner):
    """Learns a finite machine from the symbols of inputs and answers, and from nothing else."""

    name = "automaton"
    options_class = AutomatonOptions

    @classmethod
    def suits(cls, task: Task) -> bool:
        return task.symbolic and task.fixed_length <= MAX_LENGTH

    @classmethod
    def defaults(cls, task: Task) -> dict[str, Any]:
        return {"designs": SEARCH}

    @functools.cached_property
    def revision(self) -> int:  # type: ignore[override]  # a cached property is writable
        """Revision 1 chose its rounds otherwise. It stands where there is no choice to make."""
        return 1 if len(self.options.designs) == 1 and not self.options.retries else 2

    def validate(self) -> None:
        super().validate()
        if not self.options.designs:
            raise ValueError("designs must name at least one design.")
        if self.options.restarts * self.options.batch_size > MAX_RUNS:
            raise ValueError(f"restarts × batch_size may be {MAX_RUNS:,} at most.")
        if len(self.task.symbols) > MAX_SYMBOLS:
            raise ValueError(
                f"The automaton takes {MAX_SYMBOLS} different symbols at most, and this task has "
                f"{len(self.task.symbols):,}."
            )
        train = self._pairs("train")
        if any(can_train(design, train) for design in self.options.designs):
            return
        limits = [DESIGNS[name].max_length for name in self.options.designs if name != SNAP]
        if not limits:
            raise ValueError(
                f"The design snap needs inputs of at most {MAX_LENGTH} symbols, and at most "
                f"{snap.MAX_ANSWERS} different answers, with {snap.EXAMPLES_PER_ANSWER} training "
                "examples for each. Add other designs."
            )
        raise ValueError(
            "The automaton learns from short examples, and in every training example the "
            f"input or the answer has over {max(limits)} symbols. Add shorter ones."
        )

    def learn(self, seed: int, loop: Loop) -> Fit:
        symbols = len(self.task.vocabulary)
        search = Search(self._pairs("train"), self._pairs("val"), symbols, self.options, seed)
        for _ in loop.steps(search.pieces, search=search):
            if not search.done:  # a resumed search may be
                search.advance()
            if search.done:
                break
        weights = dict(search.best_weights)
        if search.best.design != SNAP:
            shape = DESIGNS[search.best.design].shape(symbols, self.options.width)
            weights["shape"] = torch.tensor(dataclasses.astuple(shape))
        rounds = [dataclasses.asdict(attempt) for attempt in search.attempts]
        details: dict[str, Any] = {"design": search.best.design, "rounds": rounds}
        if search.cut_short:
            details["cut_short"] = True
            say(
                f"The search ran out of its max_seconds={self.options.max_seconds:g} in round "
                f"{len(rounds)}, and gives the best machine that it had found."
            )
        arrays = {"step": np.arange(1, len(search.curve) + 1), "loss": np.array(search.curve)}
        return Fit(weights, details, arrays)

    def module(self, weights: Weights) -> nn.Module:
        network = snap.network_of(weights) if _is_snapped(weights) else _automaton(weights)
        return network.eval()

    def apply(self, weights: Weights, inputs: Sequence[Any]) -> list[Any]:
        machine = _machine(weights)
        vocabulary = self.task.vocabulary
        if unreadable := [x for x in inputs if not self._can_read(x)]:
            say_outside(unreadable, "training showed no such symbol")
        written = [machine.answer(vocabulary.ids(x)) if self._can_read(x) else None for x in inputs]
        if stopped := written.count(None) - len(unreadable):
            count = f"{stopped:,} of {len(inputs):,} inputs, which have no answer"
            if _is_snapped(weights):
                say(f"The automaton's table lacks an entry for {count}.")
            else:
                say(
                    f"The automaton did not halt on {count}. "
                    f"Its limit is {STEPS_PER_PLACE} steps for each place on its tape."
                )
        return [None if ids is None else self._answer(ids) for ids in written]

    def traits(self, weights: Weights) -> dict[str, Trait]:
        if _is_snapped(weights):  # its table holds only the entries that training used
            nesting = Pushdown.of(weights).nesting
            outermost = functools.partial(self._outermost, nesting)
            return {"those symbols side by side outside all brackets": outermost} if nesting else {}
        machine = Machine(_automaton(weights))

        def last_states(inputs: Sequence[Any]) -> Iterator[set[Hashable]]:
            for x in inputs:
                steps = machine.steps(self.task.vocabulary.ids(x)) if self._can_read(x) else []
                yield {step.state for step in steps if step.entry.action == HALT}

        return {
            "that number and order of terms": self._form.frames,
            "a term that begins with that symbol": self._form.first_symbols,
            "a term that ends with that symbol": self._form.last_symbols,
            "a run that ends in that state": last_states,
        }

    def _outermost(
        self, nesting: Mapping[int, int], inputs: Sequence[Any]
    ) -> Iterator[set[Hashable]]:
        """The neighbours that are read while the stack is empty, which no state can tell."""
        for x in inputs:
            symbols = []
            depth = 0
            for symbol in self.task.vocabulary.ids(x) if self._can_read(x) else []:
                if depth == 0:
                    symbols.append(symbol)
                depth += (symbol in nesting) - (symbol in nesting.values())
            yield set(itertools.pairwise(symbols))

    def trajectory(
        self, weights: Weights, inputs: Sequence[Any], *args: Any, **settings: Any
    ) -> list[list[Any]]:
        """The steps that the machine takes on each input, as its `steps` gives them."""
        if args or settings:
            raise ValueError("The automaton's trajectory takes inputs, and no settings.")
        machine = _machine(weights)
        return [list(machine.steps(self.task.vocabulary.ids(x))) for x in inputs]

    def rule(self, weights: Weights) -> table.Table | Snapped:
        task = self.task
        longest = max(
            len(task.tokenize(x)) for split in SPLITS for x, _ in task.used_examples(split)
        )
        tested_to = f"inputs of {longest:,} symbols"
        judge = functools.partial(self.judge, weights)
        if _is_snapped(weights):
            pushdown = Pushdown.of(weights)
            answers = {state: self._answer(ids) for state, ids in pushdown.answers.items()}
            return Snapped(pushdown, task.vocabulary.tokens, answers, tested_to, judge=judge)

        machine = Machine(_automaton(weights))
        inputs = [ids for ids, _ in self._pairs("train")]
        rows, starts = table.read_out(machine, inputs, task.vocabulary.tokens)
        prover = None
        if isinstance(task, Addition) and task.terms == 2:
            *digits, plus, equals = task.vocabulary.ids(task.digits + "+=")
            prover = functools.partial(prove_addition, machine, digits, plus, equals)
        return table.Table(
            rows,
            starts,
            table.sources(machine.shape),
            machine.backwards,
            tested_to,
            prover,
            judge=judge,
        )

    def _answer(self, ids: Sequence[int]) -> Any:
        return self.task.detokenize(self.task.vocabulary.symbols_of(ids))

    @functools.cached_property
    def _form(self) -> Form:
        return Form([x for x, _ in self.task.training_examples()], self.task.tokenize)

    @functools.cached_property
    def _symbols(self) -> frozenset[str]:
        return frozenset(self.task.symbols)

    def _can_read(self, text: Any) -> bool:
        return self._symbols.issuperset(self.task.tokenize(text))

    def _pairs(self, split: str) -> list[data.Pair]:
        ids = self.task.vocabulary.ids
        examples = (
            pair for pair in self.task.used_examples(split) if all(map(self._can_read, pair))
        )
        return [(ids(x), ids(answer)) for x, answer in examples]


def _is_snapped(weights: Weights) -> bool:
    return "shape" not in weights


def _machine(weights: Weights) -> Machine | Pushdown:
    return Pushdown.of(weights) if _is_snapped(weights) else Machine(_automaton(weights))


def _automaton(weights: Weights) -> Automaton:
    automaton = build(Shape(*weights["shape"].tolist()))
    automaton.load_state_dict({name: weights[name] for name in automaton.state_dict()})
    return automaton
