"""Short calls whose runs a release stored. Do not edit one: its stored runs would be lost."""

from functools import partial

import torch
from torch import nn

import iterlib


class Line(nn.Module):
    """A user's own model."""

    def __init__(self, task):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(1, 4), nn.Dropout(0.1), nn.Tanh(), nn.Linear(4, 1))

    def forward(self, inputs):
        return self.layers(torch.tensor(inputs)[:, None] / 30)[:, 0]

    def loss(self, inputs, answers):
        return (self(inputs) - torch.tensor(answers)).square().mean()

    def predict(self, inputs):
        return self(inputs).tolist()


class Gated(iterlib.IterativeCell):
    """A user's subclass of the cell."""

    def gate(self, k, T):
        return torch.sigmoid(2 * (T - k))


def words(*more):
    train = ["ab", "ba", "abb", "bab", "aab", "bbaa", *more]
    return iterlib.custom(lambda text: text[::-1], train, ["ababb", "bbbaa"], val=["aba"])


def logs():
    return iterlib.custom(lambda n: n / 7, range(1, 12), range(12, 20))


CELL = {"steps": 6, "width": 4, "context_size": 2, "scratchpad_size": 2}
SUMS = {"train_size": 64, "val_size": 16, "test_size": 16}
STRINGS = {**SUMS, "epochs": 3, "batch_size": 32, "width": 2, "depth": 1}
WORLDS = {"train_size": 16, "val_size": 4, "test_size": 4}
BITS = {"train_length": 5, "test_length": 8, "train_size": 24, "val_size": 4, "test_size": 8}
LSTM = {"steps": 6, "width": 3, "batch_size": 4}
SEARCH = {"designs": ["write"], "retries": 0, "restarts": 2, "finalists": 1, "width": 2}

CALLS = {
    "cell": partial(iterlib.run, "gcd", "cell", 100, test_max=60, **CELL),
    "seeds": partial(iterlib.sweep, "fibonacci", "cell", [100, 101], tmax=31, **CELL),
    "halting": partial(iterlib.run, "fibonacci", "halting", 100, **CELL),
    "custom": partial(iterlib.run, logs(), "mlp", 100, steps=6, width=4),
    "own": partial(iterlib.run, "fibonacci", Line, 100, steps=6, batch_size=8, lr=0.1),
    "transformer": partial(
        iterlib.run, "addition", "transformer", 100, heads=1, feedforward=2, **STRINGS
    ),
    "seq2seq": partial(iterlib.run, "addition", "seq2seq", 100, **STRINGS),
    "columns": partial(
        iterlib.run, "addition", "stable", 100, steps=6, attempts=1, width=4, **SUMS
    ),
    "grid": partial(iterlib.run, "grid_world", "grid", 100, steps=6, width=4, **WORLDS),
    # From 5fcac4f on.
    "assisted": partial(iterlib.run, "factorial", "assisted", 100, **CELL),
    "act": partial(iterlib.run, "fibonacci", "act", 100, **CELL),
    "subclass": partial(iterlib.run, "fibonacci", Gated, 100, tmax=31, **CELL),
    "mlp": partial(iterlib.run, "addition", "mlp", 100, **STRINGS),
    "lstm": partial(iterlib.run, "parity", "lstm", 100, **LSTM, **BITS),
    "automaton": partial(
        iterlib.run, "reverse", "automaton", 100, steps=200, batch_size=4, **SEARCH, **BITS
    ),
    "strings": partial(iterlib.run, words(), "lstm", 100, **LSTM),
    "spaced": partial(iterlib.run, words("a b"), "lstm", 100, **LSTM),
    "scan": partial(iterlib.run, "scan", "lstm", 100, val_size=8, **LSTM),
    # From adf3e18 on.
    "tape": partial(iterlib.run, "reverse", "tape", 100, steps=300, width=12, hidden=16, **BITS),
}
