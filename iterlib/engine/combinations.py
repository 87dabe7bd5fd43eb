"""From a sweep's `over` to one checked model for each combination of its values."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from iterlib.engine import plan
from iterlib.models import Model
from iterlib.support import options, values
from iterlib.tasks import Task

#: The most runs of one call: tasks, times combinations, times seeds. Each is held in memory.
MAX_RUNS = 10_000


def resolve(
    tasks: Sequence[Task | str], model: Any, settings: dict[str, Any], over: Any, seed_count: int
) -> list[Model]:
    """A model for each task and each combination, with its options resolved and checked."""
    settings = {name: _reusable(value) for name, value in settings.items()}
    choices = _read_over(over, model, settings)
    run_count = len(tasks) * math.prod(map(len, choices.values())) * seed_count
    if run_count > MAX_RUNS:
        raise ValueError(f"This call asks for {run_count:,} runs; the limit is {MAX_RUNS:,}.")

    learners: list[Model] = []
    for task in tasks:
        on_task: dict[tuple[Any, str], Model] = {}
        equal_tasks: dict[str, Task] = {}
        for picked in itertools.product(*choices.values()):
            combination = dict(zip(choices, picked, strict=True))
            try:
                chosen = {"model": model, **settings, **combination}
                chosen_model = chosen.pop("model")
                learner = plan.resolve(task, chosen_model, chosen)
                # Equal tasks are made one object, so that their examples are drawn and held once.
                task_key = values.to_json(options.values(learner.task))
                learner.task = equal_tasks.setdefault(task_key, learner.task)
                key = (chosen_model, values.to_json(plan.call(learner)))
                if key in on_task:
                    raise ValueError("over must list different values, and gives one run twice.")
                if not learner.task.training_examples():
                    raise ValueError(f"The task {learner.task.name!r} has no training examples.")
                learner.validate()
            except Exception as error:
                _note_where(error, task if len(tasks) > 1 else None, combination)
                raise
            on_task[key] = learner
        learners += on_task.values()
    return learners


def _read_over(over: Any, model: Any, settings: dict[str, Any]) -> dict[str, list[Any]]:
    """The values to try of each option. Each stays as typed: a range may be one value."""
    if over is None:
        return {}
    if not isinstance(over, Mapping):
        raise ValueError(
            "over must be a dict of the values to try, such as {'beta': [2, 6]}; "
            f"got {values.shown(over)}."
        )
    choices = {}
    for name, given in over.items():
        if name in ("seed", "seeds"):
            raise ValueError("Seeds do not go in over. Give them as seeds=range(3).")
        if name in settings or (name == "model" and model is not None):
            raise ValueError(f"{name} is given twice: by itself, and in over.")
        listed = values.unpacked(f"over[{name!r}]", given, MAX_RUNS)
        choices[name] = [_reusable(value) for value in listed]
        if not choices[name]:
            raise ValueError(f"over[{name!r}] must list at least one value.")
    return choices


def _reusable(value: Any) -> Any:
    """An option's value in a form that every run can read. A generator can be read only once."""
    return values.plain(value) if isinstance(value, Iterator) else value


def _note_where(error: Exception, task: Task | str | None, combination: dict[str, Any]) -> None:
    where = combination if task is None else {"task": task, **combination}
    if where:
        error.add_note(f"This is the run with {options.as_keywords(where)}. Nothing was trained.")
