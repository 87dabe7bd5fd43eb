"""A reproducible companion to two papers on why small networks fail to extrapolate.

Each public name is imported when it is first used, so `import iterlib` is quick.
"""

import importlib
from typing import TYPE_CHECKING, Any

from iterlib import support as support  # it notes the time of this import

if TYPE_CHECKING:
    from iterlib import losses as losses
    from iterlib import tasks as tasks
    from iterlib.analysis.folders import stored as stored
    from iterlib.analysis.frames import catalog as catalog
    from iterlib.analysis.frames import predictions as predictions
    from iterlib.analysis.frames import table as table
    from iterlib.analysis.plots.pictures import picture as picture
    from iterlib.analysis.plots.scores import plot as plot
    from iterlib.analysis.reporting import report as report
    from iterlib.cell import IterativeCell as IterativeCell
    from iterlib.engine.results import Result as Result
    from iterlib.engine.results import load as load
    from iterlib.engine.results import recorded as recorded
    from iterlib.engine.running import benchmark as benchmark
    from iterlib.engine.running import run as run
    from iterlib.engine.running import sweep as sweep
    from iterlib.metrics import evaluate as evaluate
    from iterlib.models.cells.encoding import encode as encode
    from iterlib.models.own import Learner as Learner
    from iterlib.tasks import Task as Task
    from iterlib.tasks import custom as custom
    from iterlib.tasks import pairs as pairs
    from iterlib.tasks import task as task

__version__ = "0.5.1"

#: The module that defines each public name.
_HOMES = {
    "IterativeCell": "cell",
    "Learner": "models.own",
    "Result": "engine.results",
    "Task": "tasks",
    "benchmark": "engine.running",
    "catalog": "analysis.frames",
    "custom": "tasks",
    "encode": "models.cells.encoding",
    "evaluate": "metrics",
    "load": "engine.results",
    "pairs": "tasks",
    "picture": "analysis.plots.pictures",
    "plot": "analysis.plots.scores",
    "predictions": "analysis.frames",
    "recorded": "engine.results",
    "report": "analysis.reporting",
    "run": "engine.running",
    "stored": "analysis.folders",
    "sweep": "engine.running",
    "table": "analysis.frames",
    "task": "tasks",
}
#: The manual reaches these without importing them, as in `iterlib.tasks.SUITES`.
_MODULES = ["analysis", "cell", "losses", "models", "support", "tasks"]

__all__ = [*_HOMES, "losses"]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(f"iterlib.{name}")
    if name in _HOMES:
        return getattr(importlib.import_module(f"iterlib.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'iterlib' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
