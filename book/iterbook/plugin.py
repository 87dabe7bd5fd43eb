"""What the book offers to `iterlib`. Each function imports only what it gives."""

from pathlib import Path

from iterbook import RECORDS
from iterlib.engine.experiment import Experiment
from iterlib.models.base import Model


def models() -> list[type[Model]]:
    """The three special-purpose learners, their baselines, two for the remedies, and gSCAN's."""
    from iterbook.exact.columns.model import Columns
    from iterbook.exact.registers.baseline import SoftRegisters
    from iterbook.exact.registers.model import Registers
    from iterbook.exact.rpni import RPNI
    from iterbook.exact.sequences.baseline import SparseRegression
    from iterbook.exact.sequences.model import Sequences
    from iterbook.remedies.coupling import Coupling
    from iterbook.remedies.modular.model import Modular
    from iterbook.suite.glimpse import Glimpse

    hand_fitted: list[type[Model]] = [Columns, Registers, Sequences]
    return [*hand_fitted, SoftRegisters, SparseRegression, Modular, Coupling, RPNI, Glimpse]


def experiments() -> list[Experiment]:
    """Every experiment that the book records."""
    from iterbook.exact import automaton, stable, tape
    from iterbook.paper1 import ablations, halting, horizons, settings
    from iterbook.paper1 import experiments as paper1
    from iterbook.paper2 import experiments as paper2
    from iterbook.remedies import ladder, modules, written_steps
    from iterbook.suite import experiments as suite

    return [
        *paper1.EXPERIMENTS,
        *settings.EXPERIMENTS,
        *horizons.EXPERIMENTS,
        *ablations.EXPERIMENTS,
        *halting.EXPERIMENTS,
        *paper2.EXPERIMENTS,
        *ladder.EXPERIMENTS,
        *written_steps.EXPERIMENTS,
        *modules.EXPERIMENTS,
        *automaton.EXPERIMENTS,
        *tape.EXPERIMENTS,
        *stable.EXPERIMENTS,
        *suite.EXPERIMENTS,
    ]


def records() -> list[Path]:
    """The folder of the book's runs."""
    return [RECORDS]
