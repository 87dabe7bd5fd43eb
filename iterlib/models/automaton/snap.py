"""The design `snap`: train a wide network, and then snap its states to an exact table.

A few noisy bits cannot find a machine of fifty states. A wide continuous state finds one easily,
but drifts on long inputs. Its values fall into clusters, though, and the table between the
clusters does not drift. It suits tasks with few different answers.
"""

import collections
import itertools
import math
import statistics
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from iterlib.models.automaton.data import MAX_LENGTH, Pair, answers_of
from iterlib.models.automaton.options import SNAP
from iterlib.models.automaton.pushdown import EMPTY, NO_POP, Pushdown, Situation, minimised
from iterlib.models.automaton.rounds import SMOOTHING, Attempt, Outcome, ranking_examples
from iterlib.models.automaton.wide import Wide, find_nesting, opened_at
from iterlib.models.base import Weights
from iterlib.support import machine

BATCH_SIZE = 64
LR = 3e-3
WEIGHT_DECAY = 0.1
NOISE = 0.2
#: Batches begin with the shortest few lengths, and have them all after this share of the steps.
FIRST_LENGTHS = 5
GROWING = 0.7
#: The share of the steps after which the learning rate falls.
COOLING = 0.75
#: The network trains on the shorter half of the inputs, and on any up to this length.
SHORT = 20
#: It chooses among whole answers, so it needs few of them, and several examples of each.
MAX_ANSWERS = 256
EXAMPLES_PER_ANSWER = 5
#: A state founds a new cluster if its cosine with every centre is less. Each is tried in turn.
THRESHOLDS = (0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9)
CLUSTERED_STATES = 40_000
K_MEANS_ROUNDS = 5
MAX_CLUSTERS = 400
#: The names of the network's weights begin so, beside the table's.
NETWORK = "network/"


class Group(NamedTuple):
    """Examples of one length."""

    ids: Tensor
    opened: Tensor
    #: The index of each one's answer.
    answer: Tensor


def suits(train: Sequence[Pair]) -> bool:
    """Whether some examples are short enough, and the answers few enough."""
    few = len(answers_of(train)) <= min(MAX_ANSWERS, len(train) / EXAMPLES_PER_ANSWER)
    return few and any(0 < len(ids) <= MAX_LENGTH for ids, _ in train)


def network_of(weights: Weights) -> Wide:
    """The network that a stored table was snapped from."""
    kept = {n.removeprefix(NETWORK): w for n, w in weights.items() if n.startswith(NETWORK)}
    if not kept:
        raise ValueError("This run keeps only its table, which rule() gives, and no network.")
    with machine.seeded(0):
        network = Wide(len(kept["matrices"]), len(kept["read.bias"]), Pushdown.of(weights).nesting)
    network.load_state_dict(kept)
    return network


class SnapRound:
    """A round of this design. It is used as a `Round` is."""

    def __init__(
        self,
        train: Sequence[Pair],
        val: Sequence[Pair],
        symbols: int,
        steps: int,
        generator: torch.Generator,
    ) -> None:
        self.train = train
        self.val = val
        self.generator = generator
        self.answers = answers_of(train)
        self.nesting = find_nesting(train)
        median = statistics.median(len(ids) for ids, _ in train)
        longest = min(max(SHORT, median), MAX_LENGTH)
        by_length = itertools.groupby(self.train, key=lambda pair: len(pair[0]))
        self.groups = [self._group(list(pairs)) for n, pairs in by_length if n <= longest]
        with machine.seeded(int(torch.randint(2**31, (), generator=generator))):
            self.network = Wide(symbols, len(self.answers), self.nesting)
        self.optimiser = torch.optim.AdamW(
            self.network.parameters(), LR, betas=(0.9, 0.99), weight_decay=WEIGHT_DECAY, fused=True
        )
        self.steps = steps
        self.step = 0
        #: The running mean of the loss.
        self.loss = 0.0

    def _group(self, pairs: Sequence[Pair]) -> Group:
        return Group(
            torch.tensor([ids for ids, _ in pairs], dtype=torch.long),
            torch.tensor([opened_at(ids, self.nesting) for ids, _ in pairs], dtype=torch.long),
            torch.tensor([self.answers.index(tuple(answer)) for _, answer in pairs]),
        )

    def train_step(self) -> float:
        """One update, on inputs of one length. Gives its loss."""
        elapsed = self.step / self.steps
        self.step += 1
        growth = min(1.0, elapsed / GROWING)
        groups = self.groups[: FIRST_LENGTHS + round(growth * (len(self.groups) - FIRST_LENGTHS))]
        group = groups[torch.randint(len(groups), (), generator=self.generator)]
        batch = torch.randint(len(group.ids), (BATCH_SIZE,), generator=self.generator)
        states = self.network(group.ids[batch], group.opened[batch], NOISE, self.generator)
        loss = F.cross_entropy(self.network.logits(states[:, -1]), group.answer[batch])

        self.optimiser.param_groups[0]["lr"] = LR * min(1.0, (1 - elapsed) / (1 - COOLING))
        self.optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), 1)
        self.optimiser.step()
        self.loss += (1 - SMOOTHING) * (loss.item() - self.loss)
        return loss.item()

    def review(self) -> Outcome | None:
        """The outcome, once training is over."""
        return self.outcome() if self.step == self.steps else None

    def outcome(self) -> Outcome:
        """Snap the network as it stands, and score its table."""
        table = self._table()
        sample = ranking_examples(self.train, self.val)
        score = sum(table.answer(ids) == answer for ids, answer in sample) / len(sample)
        fits = all(table.answer(ids) == answer for ids, answer in [*self.val, *self.train])
        # A large table can learn examples by heart, and only validation examples would show it.
        exact = fits and (bool(self.val) or _compresses(table, self.train))
        attempt = Attempt(SNAP, self.step, False, self.loss, score, exact)
        return attempt, {**table.tensors(), **self.network.state_dict(prefix=NETWORK)}

    def state_dict(self) -> dict[str, Any]:
        """Everything that training changes."""
        return {
            "step": self.step,
            "loss": self.loss,
            "weights": self.network.state_dict(),
            "optimiser": self.optimiser.state_dict(),
        }

    def load_state_dict(self, saved: dict[str, Any]) -> None:
        """Go back to where `state_dict` was called."""
        self.step = saved["step"]
        self.loss = saved["loss"]
        self.network.load_state_dict(saved["weights"])
        self.optimiser.load_state_dict(saved["optimiser"])

    @torch.no_grad()
    def _table(self) -> Pushdown:
        """The table with the fewest clusters among those that best fit the training examples."""
        # Only the states of short inputs are clustered. Those of longer ones have drifted.
        traces = [self.network(group.ids, group.opened) for group in self.groups]
        states = torch.cat([trace.flatten(0, 1) for trace in traces])
        sample = states[torch.randperm(len(states), generator=self.generator)[:CLUSTERED_STATES]]
        fits = []
        for threshold in THRESHOLDS:
            centres = cluster(sample, threshold)
            table = self._between(centres, traces)
            right = [ids for ids, answer in self.train if table.answer(ids) == answer]
            fits.append((table, right))
            if len(right) == len(self.train) or len(centres) > MAX_CLUSTERS / 2:
                break
        return minimised(*max(fits, key=lambda fit: len(fit[1])))

    def _between(self, centres: Tensor, traces: Sequence[Tensor]) -> Pushdown:
        """The table between clusters. The network fills in what the short inputs never visit."""

        def nearest(states: Tensor) -> Tensor:
            return (states @ centres.T).argmax(-1)

        moves = {}
        for symbol in range(len(self.network.matrices)):
            stack: dict[int, Tensor | None] = {NO_POP: None}
            if symbol in self.nesting.values():
                stack = {EMPTY: self.network.bottom, **dict(enumerate(centres))}
            for popped, vector in stack.items():
                following = self.network.step(centres, torch.full([len(centres)], symbol), vector)
                for state, number in enumerate(nearest(following).tolist()):
                    moves[Situation(state, symbol, popped)] = number
        chosen = dict(enumerate(self.network.logits(centres).argmax(1).tolist()))

        seen: list[list[int]] = []
        ends: list[tuple[int, int]] = []
        for group, trace in zip(self.groups, traces, strict=True):
            states = nearest(trace)
            pushed = states.gather(1, group.opened.clamp(min=0))
            popped_states = torch.where(group.opened < 0, group.opened, pushed)
            rows = torch.stack([states[:, :-1], group.ids, popped_states, states[:, 1:]], dim=-1)
            seen += rows.flatten(0, 1).tolist()
            ends += zip(states[:, -1].tolist(), group.answer.tolist(), strict=True)
        moves.update({Situation(*row[:-1]): row[-1] for row in _rarest_first(seen)})
        chosen.update(_rarest_first(ends))
        answers = {state: self.answers[index] for state, index in chosen.items()}
        return Pushdown(self.nesting, int(nearest(self.network.start)), moves, answers)


def _compresses(table: Pushdown, pairs: Sequence[Pair]) -> bool:
    """Whether a table takes no more bits to write down than these examples' answers do."""
    counts = collections.Counter(tuple(answer) for _, answer in pairs)
    answer_bits = sum(count * math.log2(len(pairs) / count) for count in counts.values())
    states = {table.start, *table.moves.values()}
    return len(table.moves) * math.log2(len(states)) <= answer_bits


def _rarest_first(rows: Sequence[Sequence[int]]) -> list[Any]:
    """The different rows. In a dict that is made from them, each key's commonest value wins."""
    counts = collections.Counter(map(tuple, rows))
    return sorted(counts, key=counts.__getitem__)


def cluster(states: Tensor, threshold: float) -> Tensor:
    """The centres of some unit vectors: picked greedily, and then refined by k-means."""
    founders: list[Tensor] = []
    left = states
    while len(left) and len(founders) < MAX_CLUSTERS:
        founders.append(left[0])
        left = left[left @ left[0] < threshold]
    centres = torch.stack(founders)
    for _ in range(K_MEANS_ROUNDS):
        nearest = (states @ centres.T).argmax(1)
        sums = torch.zeros_like(centres).index_add(0, nearest, states)
        centres = F.normalize(sums[nearest.unique()], dim=1)
    return centres
