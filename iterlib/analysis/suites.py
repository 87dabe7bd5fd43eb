"""The report of a benchmark: the given models on each task, beside the recorded ones."""

from collections import defaultdict
from typing import Any

import pandas as pd

from iterlib import tasks
from iterlib.analysis.frames import scores_of
from iterlib.analysis.runs import count_statuses, describe, model_titles, read, task_titles
from iterlib.engine import results
from iterlib.support import plugins
from iterlib.support.tables import percent

#: A model has learned a task when this share of its answers is right inside the training range.
LEARNED = 0.9

_INSIDE = "inside (median)"
_BEYOND = "beyond (median)"
_TOKENS = "tokens (best seed)"
_BEST_INSIDE = "inside (best seed)"
_KEY = (
    "inside, beyond: whole answers right at the training lengths and at longer ones, as the"
    " median over seeds.\n"
    "tokens: the token score beyond the training lengths, of the seed that is best at it.\n"
    "A dash marks a model with no run on that task.\n"
    f"* under {percent(LEARNED, 0)} of whole answers inside, so the score says nothing of"
    " extrapolation."
)


def covers(runs: pd.DataFrame) -> bool:
    """Whether every run is on a task of one benchmark, and was scored inside and beyond."""
    if not all("test_length" in settings for settings in runs["task_settings"]):
        return False  # such as a user's task that is named "parity"
    if not all("test" in splits and len(splits) > 1 for splits in runs["metrics"] if splits):
        return False
    return any(set(runs["task"]) <= set(suite) for suite in tasks.SUITES.values())


def compare(given: pd.DataFrame) -> pd.DataFrame:
    """A row for each model on each task. The tasks are in the suite's order."""
    by_label = defaultdict(list)
    for run in [*given.itertuples(), *_recorded_beside(given).itertuples()]:
        is_recorded = not run.label and _is_recorded(run.source)
        by_label[f"recorded {run.model}" if is_recorded else run.label].append(run.source)
    runs = read(by_label)
    runs["title"] = model_titles(runs)
    runs["on"] = task_titles(runs)

    wanted = ["train_exact_match", "val_exact_match", "test_exact_match", "test_token_score"]
    runs = runs.join(scores_of(runs).reindex(columns=[*wanted, "test_missing", "test_count"]))
    runs["inside"] = runs["val_exact_match"].fillna(runs["train_exact_match"])
    order = [name for suite in tasks.SUITES.values() for name in suite]
    runs = runs.sort_values("task", key=lambda names: names.map(order.index), kind="stable")
    groups = runs.groupby(["on", "title"], sort=False)
    return pd.DataFrame(
        {"task": on, "model": title, **_row(seeds)} for (on, title), seeds in groups
    )


def written(numbers: pd.DataFrame) -> tuple[list[str], list[list[str]], str]:
    """The header, the rows and the caption of `compare`'s table. A model has three columns."""
    models = sorted(numbers["model"].unique(), key=lambda title: title.startswith("recorded "))
    header = ["task"]
    for model in models:
        header += [f"{model}\ninside", "\nbeyond", "\ntokens"]
    rows = []
    for task, on_task in numbers.groupby("task", sort=False):
        cells = {row["model"]: _cells(row) for _, row in on_task.iterrows() if row["seeds"]}
        rows.append([task, *(cell for model in models for cell in cells.get(model, ["–"] * 3))])

    seed_counts = []
    for model in models:
        counts = numbers["seeds"][numbers["model"] == model]
        ends = dict.fromkeys([str(counts.min()), str(counts.max())])
        seed_counts.append(f"{' to '.join(ends)} for {model}")
    notes = [_KEY, f"Seeds on each task: {'; '.join(seed_counts)}."]
    if limits := sorted(set(numbers["train_up_to"].dropna())):
        longest = " or ".join(f"{limit:.0f}" for limit in limits)
        notes.insert(1, f"† trained, and scored inside, on lengths up to {longest}; the same test.")
    notes += [f"{row.model} on {row.task}: {row.note}." for row in numbers.itertuples() if row.note]
    if not models[-1].startswith("recorded "):
        notes.append("No other model is recorded on these test sets.")
    return header, rows, "\n".join(notes)


def _is_recorded(source: Any) -> bool:
    folder = getattr(source, "path", None)
    return folder is not None and folder.parent in plugins.record_folders()


def _recorded_beside(runs: pd.DataFrame) -> pd.DataFrame:
    """Each recorded model at its plainest setting on the same test sets, unless it is given."""
    paths = [path for name in runs["task"].unique() for path in plugins.recorded_paths(f"{name}-*")]
    recorded = describe([results.open_run(path) for path in paths])
    recorded = recorded[recorded["test_set"].isin(runs["test_set"])]
    changes = recorded["source"].map(lambda run: len(run.changed_options))
    fewest = changes.groupby([recorded["test_set"], recorded["model"]]).transform("min")
    given = {getattr(source, "path", None) for source in runs["source"]}
    is_given = recorded["source"].map(lambda run: run.path in given).astype(bool)
    return recorded[(changes == fewest) & ~is_given]


def _row(seeds: pd.DataFrame) -> dict[str, Any]:
    scored = seeds[seeds["metrics"].map(bool)]
    best = scored.nlargest(1, "test_token_score")
    trouble = []
    if (seeds["status"] != "finished").any():
        trouble.append(count_statuses(seeds))
    if missing := scored["test_missing"].sum():
        trouble.append(f"{missing:,.0f} of {scored['test_count'].sum():,.0f} answers are missing")
    return {
        "seeds": len(scored),
        _INSIDE: scored["inside"].median(),
        _BEYOND: scored["test_exact_match"].median(),
        _TOKENS: best["test_token_score"].max(),
        _BEST_INSIDE: best["inside"].max(),
        "train_up_to": seeds["settings"].iloc[0].get("train_up_to"),
        "note": "; ".join(trouble),
    }


def _cells(row: pd.Series) -> list[str]:
    """Each share has a star if the seeds that it is of did not learn the task."""
    pairs = [(_INSIDE, _INSIDE), (_BEYOND, _INSIDE), (_TOKENS, _BEST_INSIDE)]
    dagger = "†" if pd.notna(row["train_up_to"]) else ""
    return [
        percent(row[share]) + ("*" if row[inside] < LEARNED else "") + dagger
        for share, inside in pairs
    ]
