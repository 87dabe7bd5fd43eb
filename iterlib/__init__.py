"""A reproducible companion to two papers on why small networks fail to extrapolate."""

from iterlib.metrics import evaluate
from iterlib.models.own import Learner
from iterlib.reporting import picture, plot, report
from iterlib.results import Result, load, recorded
from iterlib.running import run, sweep
from iterlib.tasks import Task, custom, task

__all__ = [
    "Learner",
    "Result",
    "Task",
    "custom",
    "evaluate",
    "load",
    "picture",
    "plot",
    "recorded",
    "report",
    "run",
    "sweep",
    "task",
]
