"""Our learners of rules that stay exact at any length: one for each kind of input."""

from iterlib.models.stable.columns import Columns
from iterlib.models.stable.registers import Registers
from iterlib.models.stable.sequences import Sequences

__all__ = ["Columns", "Registers", "Sequences"]
