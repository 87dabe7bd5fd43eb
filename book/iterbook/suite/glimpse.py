"""Our baseline for gSCAN: attend to the objects, look around them, and write the actions.

Like the network of Ruis et al. (2020), it is given the world as a grid and not as text, and learns
from the actions alone. Theirs attends before each action. Ours attends once, which is far cheaper.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from iterlib.models.base import Fit, Model, Options, Weights, on_cpu, stretch_ends, stretch_means
from iterlib.models.symbolic.limits import UNENDED
from iterlib.models.trainer import Trainer, cosine
from iterlib.support import machine
from iterlib.support.loop import Loop
from iterlib.support.options import option
from iterlib.tasks import Task
from iterlib.tasks.gscan import GScan
from iterlib.tasks.gscan_world import MAX_SIDE, Situation
from iterlib.tasks.vocabulary import Vocabulary, padded

#: The network's three maps of the world: the grid's cells, those with an object, and the agent's.
MAPS = GRID, OBJECTS, AGENT = range(3)
#: No true answer is this long: it has under 4 × MAX_SIDE moves, of at most 7 actions each.
MAX_ACTIONS = 28 * MAX_SIDE
BATCH_SIZE = 128
#: A batch is written in groups of this many answers of like length, which spares most padding.
GROUP_SIZE = 32
#: The inputs in one pass of prediction.
PASS_SIZE = 512


@dataclass(frozen=True)
class GlimpseOptions(Options):
    """These were chosen by the validation scores of two shorter runs of seed 100."""

    steps: int = option(7000, "updates of the weights", low=1, high=10**7)
    lr: float = option(7e-3, "AdamW's learning rate, which falls to 0 on a cosine", low=0)
    weight_decay: float = option(0.2, "decoupled weight decay", low=0)
    width: int = option(64, "size of the LSTM's state", low=1, high=512)


def surroundings(situations: Sequence[Situation], reach: int) -> Tensor:
    """(batch, objects, features): the three maps, cut out `reach` cells each way of each object."""
    side = max(situation.side for situation in situations) + 2 * reach
    most = max(len(situation.things) for situation in situations)
    window = 2 * reach + 1
    maps = np.zeros((len(situations), len(MAPS), side, side), np.float32)
    cells = np.zeros((len(situations), most, 2), int)
    for i, situation in enumerate(situations):
        rows, columns = zip(*situation.things, strict=True)
        world = maps[i, :, reach:, reach:]
        world[GRID, : situation.side, : situation.side] = 1
        world[OBJECTS, rows, columns] = 1
        world[AGENT][situation.agent] = 1
        cells[i, : len(rows)] = list(situation.things)
    windows = np.lib.stride_tricks.sliding_window_view(maps, (window, window), axis=(2, 3))
    batch = np.arange(len(situations))[:, None]
    return torch.from_numpy(windows[batch, :, cells[..., 0], cells[..., 1]]).flatten(2)


class GlimpseNetwork(nn.Module):
    """The command weighs the objects, and their weighted surroundings steer an LSTM."""

    def __init__(self, vocabulary: Vocabulary, reach: int, width: int) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.reach = reach
        self.word = nn.EmbeddingBag(vocabulary.size, width, padding_idx=Vocabulary.pad)
        self.attribute = nn.EmbeddingBag(vocabulary.size, width)
        self.attention = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 1))
        self.meaning = nn.Linear(2 * width, 4 * width)
        self.view = nn.Linear(len(MAPS) * (2 * reach + 1) ** 2, 4 * width)
        self.plan = nn.Sequential(
            nn.ReLU(),
            nn.Linear(4 * width, 2 * width),
            nn.ReLU(),
            nn.Linear(2 * width, width),
            nn.LayerNorm(width),
        )
        self.action = nn.Embedding(vocabulary.size, width)
        self.lstm = nn.LSTM(width, width, batch_first=True)
        self.output = nn.Linear(width, vocabulary.size)

    def read(self, situations: Sequence[Situation]) -> Tensor:
        """(batch, width): the plan, which is all that the LSTM is told of each situation."""
        device = self.output.weight.device
        words = self._ids([str(situation.command) for situation in situations])
        things = self._ids([_attributes(situation) for situation in situations])
        things = things.unflatten(1, (-1, 3))
        is_absent = things[:, :, :1] == Vocabulary.pad
        objects = self.attribute(things.flatten(0, 1)).unflatten(0, things.shape[:2])
        command = self.word(words)[:, None].expand_as(objects)
        pairs = torch.cat([objects, command], 2)
        shares = self.attention(pairs).masked_fill(is_absent, -math.inf).softmax(1).mT
        seen = shares @ surroundings(situations, self.reach).to(device)
        return self.plan(self.meaning(shares @ pairs) + self.view(seen))[:, 0]

    def forward(self, plans: Tensor, actions: Tensor, state: Any = None) -> tuple[Tensor, Any]:
        """The logits after each of some (batch, length) actions, and the LSTM's state."""
        hidden, state = self.lstm(self.action(actions) + plans[:, None], state)
        return self.output(hidden), state

    def write(self, plans: Tensor) -> Tensor:
        """(batch, length): the likeliest actions, each given the earlier ones."""
        tokens = torch.full((len(plans), 1 + MAX_ACTIONS), Vocabulary.start)
        live = torch.arange(len(plans))  # the rows that have not ended
        state = None
        for position in range(MAX_ACTIONS):
            logits, state = self(plans[live], tokens[live, position, None], state)
            chosen = logits[:, 0].argmax(-1)
            tokens[live, position + 1] = chosen
            going = chosen != Vocabulary.end
            if not going.any():
                break
            live = live[going]
            state = tuple(part[:, going] for part in state)
        return tokens

    def _ids(self, texts: list[str]) -> Tensor:
        rows = [self.vocabulary.ids(text) for text in texts]
        return padded(rows, max(map(len, rows)), Vocabulary.pad).to(self.output.weight.device)


def _attributes(situation: Situation) -> str:
    """The colour, shape and size of each object."""
    return " ".join(f"{colour} {shape} {size}" for colour, shape, size in situation.things.values())


class Glimpse(Model):
    """AdamW on the cross-entropy of the actions. It keeps the last weights."""

    name = "glimpse"
    options_class = GlimpseOptions
    options: GlimpseOptions
    task: GScan

    @classmethod
    def suits(cls, task: Task) -> bool:
        return isinstance(task, GScan)

    def network(self) -> GlimpseNetwork:
        """An untrained network, which sees the whole of a training grid from any of its cells."""
        side = self.task.situation(self.task.inputs("train")[0]).side
        return GlimpseNetwork(self.task.vocabulary, side - 1, self.options.width)

    def fit(self, seeds: Sequence[int], loop: Loop) -> list[Fit]:
        (seed,) = seeds
        options = self.options
        rng = np.random.default_rng(seed)
        with machine.seeded(seed):
            network = self.network().to(options.device)
        examples = sorted(self.task.training_examples(), key=lambda pair: len(pair[1].split()))
        situations = [self.task.situation(x) for x, _ in examples]
        answers = self.task.vocabulary.encode([y for _, y in examples], start=True, end=True)

        def batch_loss(step: int) -> Tensor:
            chosen = np.sort(rng.integers(len(examples), size=BATCH_SIZE))
            plans = network.read([situations[i] for i in chosen])
            rows = answers[chosen].to(options.device)
            logits, targets = [], []
            for plan, group in zip(plans.split(GROUP_SIZE), rows.split(GROUP_SIZE), strict=True):
                tokens = group[:, (group != Vocabulary.pad).any(0)]
                logits.append(network(plan, tokens[:, :-1])[0].flatten(0, 1))
                targets.append(tokens[:, 1:].flatten())
            return nn.functional.cross_entropy(
                torch.cat(logits), torch.cat(targets), ignore_index=Vocabulary.pad
            )

        def learning_rate(step: int) -> float:
            return options.lr * cosine(step / options.steps)

        optimizer = torch.optim.AdamW(
            network.parameters(), betas=(0.9, 0.98), weight_decay=options.weight_decay, fused=True
        )
        trainer = Trainer(optimizer, batch_loss, learning_rate, clip=1.0)
        losses = torch.zeros(options.steps)
        for step, loss in trainer.run(loop, options.steps, network=network, rng=rng, losses=losses):
            losses[step] = loss
        curve = {"step": stretch_ends(options.steps), "loss": stretch_means(losses.numpy())}
        weights = on_cpu(network.state_dict())
        details = {"parameters": sum(weight.numel() for weight in weights.values())}
        return [Fit(weights, details, curve, diverged=not losses.isfinite().all())]

    def module(self, weights: Weights) -> GlimpseNetwork:
        with machine.seeded(0):
            network = self.network()
        network.load_state_dict(weights)
        return network.eval()

    @torch.inference_mode()
    def predict(self, weights: Weights, inputs: Sequence[Any]) -> list[Any]:
        network = self.module(weights)
        answers = []
        for start in range(0, len(inputs), PASS_SIZE):
            situations = [self.task.situation(x) for x in inputs[start : start + PASS_SIZE]]
            for row in network.write(network.read(situations)).tolist():
                actions = self.task.vocabulary.symbols_of(row)
                answers.append(" ".join(actions if Vocabulary.end in row else [*actions, UNENDED]))
        return answers
