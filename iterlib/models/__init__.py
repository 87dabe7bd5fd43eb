"""How to learn. A new model is one file, and one entry in `MODELS`."""

from typing import Any

from iterlib import options
from iterlib.models.act import ACT
from iterlib.models.assisted import Assisted
from iterlib.models.base import Model
from iterlib.models.cell import Cell
from iterlib.models.grid import Grid
from iterlib.models.halting import Halting
from iterlib.models.mlp import MLP
from iterlib.models.own import adopt
from iterlib.models.regression import Regression
from iterlib.models.seq2seq import Seq2seq
from iterlib.models.stable import Columns, Registers, Sequences
from iterlib.models.transformer import Transformer
from iterlib.tasks import Task

#: Several classes may share a name, where each suits another kind of task.
MODELS: list[type[Model]] = [
    Cell,
    Assisted,
    Halting,
    ACT,
    Regression,
    Grid,
    Transformer,
    Seq2seq,
    MLP,
    Columns,
    Registers,
    Sequences,
]


def find(model: Any, task: Task) -> type[Model]:
    """The class that `model=` stands for on this task. None takes the first that suits."""
    if model is not None and not isinstance(model, str):
        return adopt(model)
    names = {cls.name for cls in MODELS}
    if model is not None and model not in names:
        raise options.unknown("model", model, names)
    suitable = [cls for cls in MODELS if cls.suits(task)]
    for cls in suitable:
        if model in (None, cls.name):
            return cls
    others = ", ".join(dict.fromkeys(cls.name for cls in suitable)) or "none of ours"
    raise ValueError(f"The model {model!r} does not suit the task {task.name!r}. Use: {others}.")
