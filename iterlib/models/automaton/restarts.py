"""The declared ways in which restarts differ. `options.SEARCH` says which every task gets."""

import math
from dataclasses import dataclass

import torch

from iterlib.models.automaton.data import MAX_LENGTH
from iterlib.models.automaton.network import (
    CERTAIN,
    HALT,
    LEFT_MARK,
    RIGHT_MARK,
    WAIT,
    Automaton,
    Choices,
    Shape,
)
from iterlib.models.automaton.scanner import GAIN, Scanner
from iterlib.models.automaton.sweeper import Sweeper

#: A sweeper makes a pass for each id of the vocabulary, up to this many.
MAX_PASSES = 14
#: A scanner has fewer states than its design asks for, if its table would have more rows than this.
MAX_ROWS = 1024
#: The fewest steps that training gives a scanner on its far end mark, after the first.
EXTRA_STEPS = 3


@dataclass(frozen=True)
class Design:
    """What the restarts of one round have in common."""

    heads: int
    bits: int
    #: The most places that a head moves in a step.
    reach: int = 1
    #: Whether it begins by writing at every step. Otherwise it begins by waiting as often.
    eager: bool = True
    #: Whether its first head must cross the tape before anything is written.
    reads_first: bool = False
    #: Whether its heads begin with a liking for the end mark from which they lean away.
    from_mark: bool = False
    #: The kinds of token that its stack can hold; 0 if it has no stack.
    tokens: int = 0
    #: Whether its one head is carried to and fro.
    sweeps: bool = False
    #: If its one head is carried across once, the states that it has in place of bits; or else 0.
    states: int = 0
    #: Gradients are taken only on examples whose input and answer both fit in this many symbols.
    #: Longer ones still decide which restart is kept.
    max_length: int = MAX_LENGTH

    @property
    def most_answers(self) -> float:
        """How many different answers it can give. One that only reads has one for each state."""
        only_reads = self.reads_first and self.heads == 1 and not self.tokens
        return 2**self.bits if only_reads else math.inf

    def shape(self, symbols: int, width: int) -> Shape:
        """The sizes of its automata, for a vocabulary of this many ids."""
        if self.states:
            states = min(self.states, MAX_ROWS // symbols)
            # Its one "bit" holds the number of its state.
            return Shape(
                symbols, heads=1, bits=1, width=0, reach=1, reads_first=False, states=states
            )
        passes = min(symbols, MAX_PASSES) if self.sweeps else 0
        return Shape(
            symbols, self.heads, self.bits, width, self.reach, self.reads_first, self.tokens, passes
        )

    def horizon(self, shape: Shape, places: int, answer_length: int) -> int:
        """The steps that training unrolls, from the longest tape and answer in a batch."""
        if self.states:
            return places + max(EXTRA_STEPS, answer_length)
        if self.sweeps:
            return shape.passes * (places - 1) + 1
        if self.eager and not self.reads_first:
            return answer_length + 2
        return places + answer_length + 1


DESIGNS = {
    "write": Design(heads=2, bits=4),
    "read": Design(heads=1, bits=6, reads_first=True),
    "stack": Design(heads=1, bits=4, reads_first=True, tokens=4),
    "wait": Design(heads=1, bits=4, eager=False, from_mark=True),
    "stride": Design(heads=3, bits=3, reach=2),
    "sweep": Design(heads=1, bits=1, eager=False, sweeps=True, max_length=12),
    "compare": Design(heads=2, bits=2, reads_first=True),
    "scan": Design(heads=1, bits=0, states=32),
}

#: The standard deviations of the first weights.
INPUT_SCALE = 0.5
OUTPUT_SCALE = 0.02
BIT_SCALE = 0.1
MOVE_SCALE = 1.0
STATE_SCALE = 1.0
#: The first logits: of starting on a mark, of the move that a restart leans to, and of waiting,
#: halting and firmness.
MARK_LIKING = 5.0
LEANING = 1.5
EAGER_WAIT = -6.0
PATIENT_WAIT = 10.0
FIRST_HALT = -2.0
FIRST_FIRM = 2.0


def build(shape: Shape, restarts: int = 1) -> Automaton:
    """An automaton of the class that a shape asks for."""
    if shape.states:
        return Scanner(shape, restarts)
    if shape.passes:
        return Sweeper(shape, restarts)
    return Automaton(shape, restarts)


@torch.no_grad()
def draw(
    design: Design,
    shape: Shape,
    restarts: int,
    generator: torch.Generator,
    *,
    waiting: bool = True,
    steering: bool = True,
) -> Automaton:
    """New restarts. They take turns to write backwards and forwards, and to lean left and right.

    Without `waiting` they write at every step, and without `steering` their heads always move as
    they lean: those logits start too far out for a gradient to reach them.
    """
    automaton = build(shape, restarts)
    if design.states:
        return _draw_scanner(automaton, generator, waiting)
    automaton.start_weight.normal_(std=INPUT_SCALE, generator=generator)
    automaton.hidden_weight.normal_(std=INPUT_SCALE, generator=generator)
    automaton.output_weight.normal_(std=OUTPUT_SCALE, generator=generator)

    weight = Choices(*automaton.output_weight.split(automaton.sizes, dim=-1))
    bias = Choices(*automaton.output_bias.split(automaton.sizes, dim=-1))
    weight.bits.mul_(BIT_SCALE / OUTPUT_SCALE)
    if not waiting:
        bias.action[..., WAIT] = -2 * CERTAIN
    elif design.sweeps:
        bias.action[..., WAIT] = math.log(shape.passes)  # it writes about once for each place
    elif design.eager:
        bias.action[..., WAIT] = EAGER_WAIT
    bias.action[..., HALT] = FIRST_HALT
    bias.firm.fill_(FIRST_FIRM)
    bias.moves.copy_(torch.randn(bias.moves.shape, generator=generator) * MOVE_SCALE)

    for restart in range(restarts):
        automaton.backwards[restart] = restart % 2 == 0
        leans_left = restart % 4 < 2
        move = 0 if leans_left else shape.moves - 1  # the longest, to that side
        bias.moves[restart, 0, move :: shape.moves] += LEANING if steering else 2 * CERTAIN
        if design.from_mark:
            mark = RIGHT_MARK if leans_left else LEFT_MARK
            automaton.start_weight[restart, shape.symbols + mark] += MARK_LIKING
    return automaton


def _draw_scanner(scanner: Automaton, generator: torch.Generator, waiting: bool) -> Automaton:
    """Its restarts take turns to go backwards and forwards.

    They begin by waiting for the far end mark. One that begins by writing learns to guess early,
    and then has no reason to remember anything.
    """
    weight = Choices(*scanner.output_weight.split(scanner.sizes, dim=-1))
    bias = Choices(*scanner.output_bias.split(scanner.sizes, dim=-1))
    weight.bits.copy_(torch.randn(weight.bits.shape, generator=generator) * STATE_SCALE / GAIN)
    bias.firm.fill_(FIRST_FIRM)
    if not waiting:
        bias.action[..., WAIT] = -2 * CERTAIN

    for restart in range(scanner.restarts):
        scanner.backwards[restart] = restart % 2 == 0
        far_mark = LEFT_MARK if scanner.backwards[restart] else RIGHT_MARK
        wait_by_symbol = weight.action[restart, :, WAIT].view(scanner.shape.symbols, -1)
        wait_by_symbol.fill_(PATIENT_WAIT / GAIN)
        wait_by_symbol[far_mark] = 0
    return scanner


def select(automaton: Automaton, chosen: list[int]) -> Automaton:
    """A copy of some of the restarts."""
    copy = build(automaton.shape, len(chosen))
    copy.load_state_dict({name: value[chosen] for name, value in automaton.state_dict().items()})
    return copy
