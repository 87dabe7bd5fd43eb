"""A reproducible companion to two papers on why small networks fail to extrapolate."""

from iterlib.metrics import evaluate
from iterlib.results import Result, load, recorded
from iterlib.running import run, sweep
from iterlib.tasks import Task, custom, task

__all__ = ["Result", "Task", "custom", "evaluate", "load", "recorded", "run", "sweep", "task"]
