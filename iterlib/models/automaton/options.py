"""The automaton's options. With `SEARCH`, their defaults are the one setting for every task."""

from dataclasses import dataclass

from iterlib.models.automaton.restarts import DESIGNS
from iterlib.models.base import Options
from iterlib.support.options import option

#: The design that trains one wide network, where the others train restarts of a narrow one.
SNAP = "snap"
#: The designs that every task gets. The option's declared default is the search of older runs.
#: `write` comes twice, since a round of it can miss a rule that is within its reach.
SEARCH = ("write", "read", "stack", SNAP, "sweep", "compare", "scan", "write")


@dataclass(frozen=True)
class AutomatonOptions(Options):
    designs: tuple[str, ...] = option(
        tuple(DESIGNS),
        f"the design of each round, in order; every task sets it to {', '.join(SEARCH)}",
        choices=[*DESIGNS, SNAP],
    )
    retries: int = option(2, "further rounds of the design that did best", low=0, high=100)
    max_seconds: float | None = option(
        None, "seconds after which the search stops, and gives its best machine", low=0
    )
    restarts: int = option(16, "restarts that begin a round", low=1, high=64)
    finalists: int = option(4, "restarts that go on after a quarter of a round", low=1, high=64)
    steps: int = option(600, "training steps in a round", low=1, high=1_000_000)
    snap_steps: int = option(4000, "the same for the design snap", low=1, high=1_000_000)
    batch_size: int = option(48, "examples in a step", low=1, high=128)
    width: int = option(64, "hidden units of the controller", low=1, high=512)
    lr: float = option(0.02, "AdamW's learning rate", low=0)
    weight_decay: float = option(0.05, "AdamW's weight decay", low=0)
    noise: float = option(1.5, "the final standard deviation of the noise on the bits", low=0)
    draft_cost: float = option(
        0.1, "the cost of a draft, as a share of its probability", low=0, high=0.9
    )
    waiting: bool = option(True, "whether the automaton learns when to write, or writes at once")
    steering: bool = option(True, "whether heads learn their moves, or keep to one direction")
