"""How to learn. A new model is one file, and one entry in `MODELS`."""

from typing import Any

from iterlib.cell import IterativeCell
from iterlib.models.automaton.model import AutomatonModel
from iterlib.models.base import Model
from iterlib.models.cells.act import ACT
from iterlib.models.cells.assisted import Assisted
from iterlib.models.cells.halting import Halting
from iterlib.models.cells.model import Cell
from iterlib.models.cells.regression import Regression
from iterlib.models.cells.subclass import Subclassed
from iterlib.models.grid import Grid
from iterlib.models.own import adapt, adopt
from iterlib.models.symbolic.lstm import LSTM
from iterlib.models.symbolic.mlp import MLP
from iterlib.models.symbolic.seq2seq import Seq2seq
from iterlib.models.symbolic.transformer import Transformer
from iterlib.models.tape import Tape
from iterlib.support import options, plugins
from iterlib.tasks import Task

#: Several classes may share a name, where each suits another kind of task. The first that suits
#: a task is its default, so a new model goes at the end.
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
    LSTM,
    AutomatonModel,
    Tape,
]


_BRING_YOUR_OWN = (
    "pass a subclass of torch.nn.Module as model=, with the methods __init__(self, task), "
    "loss(self, inputs, answers) and predict(self, inputs); help(iterlib.Learner) describes them. "
    "To score a function that needs no training, use iterlib.evaluate."
)


def every_model() -> list[type[Model]]:
    """The library's models, and then those of the plug-ins."""
    return [*MODELS, *plugins.offered("models")]


def find(model: Any, task: Task) -> type[Model]:
    """The class that `model=` stands for on this task. None takes the first that suits."""
    if isinstance(model, str) and model == IterativeCell.__name__:  # as a stored run names it
        model = IterativeCell
    if isinstance(model, type) and issubclass(model, IterativeCell):
        if not Subclassed.suits(task):
            raise _unsuited(model.__name__, task, is_cell=True)
        return adapt(Subclassed, model, task=task)
    if model is not None and not isinstance(model, str):
        return adopt(model, task=task)

    is_ours = any(cls.name == model for cls in MODELS)
    known = MODELS if is_ours else every_model()
    names = {cls.name for cls in known}
    if model is not None and model not in names:
        raise options.unknown("model", model, names)
    if model is None:
        known = [cls for cls in known if cls.is_default_for(task)] or known
    for cls in known:
        if model in (None, cls.name) and cls.suits(task):
            return cls
    raise _unsuited(model, task, is_cell=model in (Cell.name, Halting.name, ACT.name))


def _unsuited(name: str | None, task: Task, is_cell: bool) -> ValueError:
    """The error for a model that cannot take a task, with what to do instead."""
    suitable = list(dict.fromkeys(cls.name for cls in every_model() if cls.suits(task)))
    if name is None:
        return ValueError(
            f"No built-in model suits the task {task.name!r}. To bring one, {_BRING_YOUR_OWN}"
        )
    message = f"The model {name!r} does not suit the task {task.name!r}."
    if is_cell and Regression.suits(task):
        message += " It needs each input's step count: pass steps= to iterlib.custom."
    elif is_cell:
        message += " It maps a number, or a fixed count of numbers, to a number."
    if suitable:
        return ValueError(f"{message} These suit the task: {', '.join(suitable)}.")
    return ValueError(
        f"{message} No built-in model suits the task. To bring one, {_BRING_YOUR_OWN}"
    )
