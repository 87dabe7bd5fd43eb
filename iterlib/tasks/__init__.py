"""What to learn. A new task is one file, and one entry in `TASKS`."""

from typing import Any

from iterlib import options
from iterlib.tasks.addition import Addition
from iterlib.tasks.base import Task
from iterlib.tasks.division import Division
from iterlib.tasks.factorial import Factorial
from iterlib.tasks.fibonacci import Fibonacci
from iterlib.tasks.gcd import GCD
from iterlib.tasks.multiplication import Multiplication
from iterlib.tasks.subtraction import Subtraction
from iterlib.tasks.user import Custom, custom

__all__ = ["TASKS", "Custom", "Task", "custom", "task"]

_ALL: list[type[Task]] = [
    GCD,
    Fibonacci,
    Factorial,
    Addition,
    Subtraction,
    Multiplication,
    Division,
]
TASKS = {cls.name: cls for cls in _ALL}


def task(name: str, **settings: Any) -> Task:
    """Make a task by name, with its options as keywords: ``task("addition", base=7)``."""
    if not isinstance(name, str) or name not in TASKS:
        raise options.unknown("task", name, TASKS)
    made = options.build(TASKS[name], settings)
    made.validate()
    return made
