"""Read whatever `report` takes into one data frame, with a row for each run."""

import functools
from collections.abc import Collection, Hashable, Iterator, Mapping
from typing import Any

import pandas as pd

from iterlib import models, tasks
from iterlib.engine.results import Result
from iterlib.metrics import Scores
from iterlib.support import options, storage, values
from iterlib.tasks.base import SPLITS

#: The settings that are no options: they say which version of the code made a run.
REVISIONS = ("task_revision", "model_revision")
#: These options of a task leave its test set as it is, so they count among the model's settings.
_TRAINING_ONLY = ("train_size", "val_size", "train_up_to")
_FACTS = ["source", "label", "task", "model", "seed", "status", "metrics", "fingerprint"]
_SETTINGS = ["settings", "task_settings"]


def read(given: Any) -> pd.DataFrame:
    """A row for each run in a `Result`, in `Scores`, in a list of these, or in a dict by name.

    The columns are those of `describe`, and these:

    - `task_differences`, `model_differences`: the settings that tell the run from the others;
    - `task_number`, `model_number`: 2 and up where only the examples or the outcome tell it apart.

    A run that is given twice, or two runs of one call and seed with one outcome, get one row.
    """
    runs = describe(given)
    runs["task_differences"], runs["model_differences"] = _differences(runs)
    runs["task_number"] = runs["model_number"] = 1
    runs["task_number"] = _numbers(runs["test_set"], [task_titles(runs)])

    calls = pd.DataFrame({"model": model_titles(runs), "task": task_titles(runs)})
    calls["settings"] = runs["settings"].map(storage.digest)
    calls["seed"] = [id(run.source) if run.seed is None else run.seed for run in runs.itertuples()]
    rivals = runs["metrics"][calls.duplicated(keep=False)]
    is_repeat = calls.assign(outcome=rivals.map(storage.digest)).duplicated()
    runs, calls = runs[~is_repeat].copy(), calls[~is_repeat]

    # Two outcomes of one call and seed, as after a class was edited, are two experiments.
    attempt = calls.groupby(list(calls)).cumcount()
    versions = calls["settings"] + attempt.astype(str)
    runs["model_number"] = _numbers(versions, [calls["model"], calls["task"]])
    return runs.reset_index(drop=True)


def describe(given: Any) -> pd.DataFrame:
    """A row for each run, repeats too. It reads nothing but the runs' summaries.

    `source` is the object that was given, and `label` its key in a dict, or "". `settings` holds
    every option and revision, and `task_settings` those that decide the test examples. Two runs
    have the same `test_set` exactly when they were tested on the same examples.
    """
    rows = [_row(source, label) for label, source in labelled(given)]
    runs = pd.DataFrame(rows, columns=[*_FACTS, *_SETTINGS], dtype=object)
    test_sets = [[row["task"], row["task_settings"], row["fingerprint"]] for row in rows]
    return runs.assign(test_set=[storage.digest(test_set) for test_set in test_sets])


def labelled(given: Any) -> Iterator[tuple[str, Any]]:
    """Each run, after the name that a dict gives it, or ""."""
    is_named = isinstance(given, Mapping) and not _is_scores(given)
    for label, item in given.items() if is_named else [("", given)]:
        for source in _sources(item):
            yield str(label), source


def task_titles(runs: pd.DataFrame, leaving_out: Collection[str] = ()) -> pd.Series:
    """Each run's task, with the settings that tell it from the others: "gcd, train_max=20"."""
    titles = [
        _title(numbered(run.task, run.task_number), run.task_differences, leaving_out)
        for run in runs.itertuples()
    ]
    return pd.Series(titles, runs.index, dtype=object)


def model_titles(runs: pd.DataFrame, leaving_out: Collection[str] = ()) -> pd.Series:
    """Each run's label or model, with the settings that tell it from the others: "cell, beta=2".

    The runs with one model title and one task title differ in their seed alone.
    """
    model_counts = runs.groupby("label")["model"].nunique()
    titles = []
    for run in runs.itertuples():
        is_ambiguous = not run.label or model_counts[run.label] > 1
        model = run.model if is_ambiguous and "model" not in leaving_out else ""
        name = numbered(f"{run.label} {model}".strip(), run.model_number)
        titles.append(_title(name, run.model_differences, leaving_out))
    return pd.Series(titles, runs.index, dtype=object)


def settings_of(runs: pd.DataFrame) -> pd.DataFrame:
    """The long frame of settings: `run`, which is the run's index, `name` and `value`."""
    rows = [
        (run, name, hashable(value))
        for run, settings in runs["settings"].items()
        for name, value in settings.items()
    ]
    return pd.DataFrame(rows, columns=["run", "name", "value"], dtype=object)


def differs(settings: pd.DataFrame, *within: str) -> pd.Series:
    """For each row of `settings_of`, whether that setting has several values in the row's group."""
    return settings.groupby([*within, "name"])["value"].transform("nunique", dropna=False) > 1


def numbered(name: str, number: int) -> str:
    """A name, with its number if it is not the first of that name: "custom (2)"."""
    return name if number == 1 else f"{name} ({number})"


def hashable(value: Any) -> Hashable:
    """A plain value in a form that can be grouped by: tuples in place of lists and dicts."""
    if isinstance(value, Mapping):
        return tuple((key, hashable(value[key])) for key in sorted(value))
    if isinstance(value, list | tuple):
        return tuple(hashable(item) for item in value)
    return value


def count_statuses(runs: pd.DataFrame) -> str:
    """How the runs ended, such as "2 finished, 1 diverged"."""
    counts = runs["status"].value_counts()
    return ", ".join(f"{count} {status}" for status, count in counts.items())


# What tells runs apart.


def _differences(runs: pd.DataFrame) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """For each run, the settings of its task, and those of its model, that belong in a title."""
    settings = settings_of(runs).join(runs[["label", "task", "model", "task_settings"]], on="run")
    of_task = [row.name in row.task_settings for row in settings.itertuples()]
    between_tasks = differs(settings, "task") & pd.Series(of_task, dtype=bool)
    on_one_task = differs(settings, "label", "task", "model")
    in_training = differs(settings, "label", "task") & settings["name"].isin(_TRAINING_ONLY)
    # Presets follow the task, so across tasks only what the user changed counts. A label says
    # that its runs belong together all the same.
    results = [source for source in runs["source"] if isinstance(source, Result)]
    changed = {name for result in results for name in result.info.get("changed_options", ())}
    tuned = differs(settings, "label", "model") & settings["name"].isin(changed)
    tuned &= settings["label"] == ""
    telling = settings[between_tasks | on_one_task | in_training | tuned]

    tasks_own: list[dict[str, Any]] = [{} for _ in runs.index]
    models_own: list[dict[str, Any]] = [{} for _ in runs.index]
    for row in telling.itertuples():
        if row.name not in row.task_settings:
            models_own[row.run][row.name] = row.value
        elif between_tasks[row.Index]:
            tasks_own[row.run][row.name] = row.value
    return tasks_own, models_own


def _numbers(keys: pd.Series, groups: list[pd.Series]) -> pd.Series:
    """Number the different keys of each group from 1, in the order of their first appearance."""
    return keys.groupby(groups).transform(lambda group: pd.factorize(group)[0] + 1)


def _title(name: str, differences: dict[str, Any], leaving_out: Collection[str]) -> str:
    shown = {key: value for key, value in differences.items() if key not in leaving_out}
    return ", ".join(filter(None, [name, options.as_keywords(shown)]))


# One run.


def _is_scores(given: Any) -> bool:
    """True for `Scores`, and for a plain dict of that form, as JSON gives it back."""
    if not isinstance(given, Mapping) or not given:
        return isinstance(given, Scores)
    return all(
        split in SPLITS and isinstance(scores, Mapping) and "count" in scores
        for split, scores in given.items()
    )


def _sources(given: Any) -> list[Any]:
    if isinstance(given, Result) or _is_scores(given):
        return [given]
    if values.is_collection(given) and not isinstance(given, Mapping):
        return [source for item in values.unpacked("runs", given) for source in _sources(item)]
    raise ValueError(f"Give a Result, or what iterlib.evaluate gave; got {values.shown(given)}.")


def _row(source: Any, label: str) -> dict[str, Any]:
    row = {"source": source, "label": label, "status": "finished", "metrics": source}
    if isinstance(source, Result):
        info = source.info
        row.update({key: info[key] for key in ("task", "model", "seed", "status", "metrics")})
        row["fingerprint"] = info["fingerprints"]["task"]
        of_task, of_model = _stored_settings(info)
    elif isinstance(source, Scores):
        task = source.task
        row.update(task=task.name, model=source.name, seed=source.seed)
        row["fingerprint"] = task.fingerprint()
        of_task, of_model = storage.strict(options.values(task)), {}
        of_task["task_revision"] = task.revision
    else:
        row.update(task="", model="predict", seed=None, fingerprint="")
        of_task, of_model = {}, {}
    row["settings"] = {**of_task, **of_model}
    row["task_settings"] = {name: of_task[name] for name in of_task if name not in _TRAINING_ONLY}
    return row


def _stored_settings(info: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The task's and the model's. An option newer than the run was at its declared default."""
    stored = info["options"]
    declared = _declared_by_task(info["task"])
    if declared.keys().isdisjoint(stored):  # a user's task, under one of our names
        declared = {}
    of_task = {name: stored.get(name, default) for name, default in declared.items()}
    of_model = {name: value for name, value in stored.items() if name not in of_task}
    if not info["fingerprints"]["model"]:
        of_model = {**_declared_by_model(info["model"], frozenset(of_model)), **of_model}
    of_task["task_revision"] = info["revisions"]["task"]
    of_model["model_revision"] = info["revisions"]["model"]
    return of_task, of_model


def _defaults(cls: type) -> dict[str, Any]:
    return storage.strict({name: field.default for name, field in options.fields(cls).items()})


def _declared_by_task(name: str) -> dict[str, Any]:
    cls = tasks.TASKS.get(name) or tasks.every_task().get(name)
    return _defaults(cls) if cls else {}


@functools.cache
def _declared_by_model(name: str, stored_options: frozenset[str]) -> dict[str, Any]:
    """Several classes may share a name. The one that made a run has all of its options."""
    is_ours = any(cls.name == name for cls in models.MODELS)
    for cls in models.MODELS if is_ours else models.every_model():
        if cls.name == name and stored_options <= options.fields(cls.options_class).keys():
            return _defaults(cls.options_class)
    return {}
