"""Our tape: one small gated update, repeated at every place of a string.

It descends from the Neural GPU (Kaiser and Sutskever, 2016), and takes its hard gates and its
drifting channels from Freivalds and Liepins (2017). This file needs only torch. A tape has the
shape (places, batch, width): each place holds a vector, whose numbers we call channels.
"""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn.functional import hardsigmoid, hardtanh, pad

#: The most of its old value that a channel may keep, at the start of training.
MAX_KEPT = 0.8


class TapeCell(nn.Module):
    """Writes an input on a tape, updates every place again and again, and reads the answer off.

    Args:
        symbols: Ids that a place can be given, and can answer with.
        width: Channels of a place; at least 3.
        hidden: Hidden units of the update network.
    """

    #: The most of its old value that a channel may keep. Training lowers it to 0.
    most_kept: Tensor
    #: Whether each channel is rounded to -1 or 1 after each update, so that nothing can fade.
    snapped: Tensor

    def __init__(self, symbols: int, width: int = 24, hidden: int = 96) -> None:
        super().__init__()
        self.write = nn.Embedding(symbols, width)
        self.look = nn.Linear(3 * width, hidden)
        self.propose = nn.Linear(hidden, 2 * width)
        self.read = nn.Linear(width, symbols)
        nn.init.normal_(self.write.weight, std=0.25)
        nn.init.constant_(self.propose.bias[:width], 0.5)  # the gates begin by keeping
        self.register_buffer("most_kept", torch.tensor(MAX_KEPT))
        self.register_buffer("snapped", torch.tensor(False))

    def update(self, tape: Tensor) -> Tensor:
        """The tape after one update. A place sees itself and its two neighbours, and no more."""
        neighbourhood = torch.cat([to_the_right(tape), tape, to_the_left(tape)], dim=2)
        gate, candidate = self.propose(self.look(neighbourhood).relu()).chunk(2, dim=2)
        kept = self.most_kept * hardsigmoid(3 * gate)
        return torch.lerp(hardtanh(candidate), drift(tape), kept)

    def tapes(self, ids: Tensor, updates: int) -> Iterator[Tensor]:
        """The tape at the start and after each update, for ids of the shape (places, batch)."""
        tape = self.write(ids)
        yield tape
        for _ in range(updates):
            tape = self.update(tape)
            if self.snapped:
                tape = tape.sign()
            yield tape

    def forward(self, ids: Tensor, updates: int) -> Tensor:
        """Each place's logits after the last update: (places, batch, symbols)."""
        for tape in self.tapes(ids, updates):
            last = tape
        return self.read(last)


def drift(tape: Tensor) -> Tensor:
    """A third of the channels move one place to the right, a third stay, and a third move left."""
    width = tape.shape[2]
    third = width // 3
    rightward, staying, leftward = tape.split([third, width - 2 * third, third], dim=2)
    return torch.cat([to_the_right(rightward), staying, to_the_left(leftward)], dim=2)


def to_the_right(tape: Tensor) -> Tensor:
    """Each place gets what its left neighbour held, and the first gets zeros."""
    return pad(tape, (0, 0, 0, 0, 1, -1))


def to_the_left(tape: Tensor) -> Tensor:
    """Each place gets what its right neighbour held, and the last gets zeros."""
    return pad(tape, (0, 0, 0, 0, -1, 1))
