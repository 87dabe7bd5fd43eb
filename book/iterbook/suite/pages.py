"""What the pages of the logical tasks share: their runs, answers and tables."""

import statistics
from collections.abc import Sequence

from matplotlib.figure import Figure

from iterbook.page import Page
from iterbook.suite.experiments import SHOWN, STRINGS
from iterlib import Result
from iterlib.support import options
from iterlib.support.tables import median_and_range, percent

#: What the book calls each model.
NAMES = {
    "automaton": "our automaton",
    "stable": "our column learner",
    "grid": "our grid model",
    "glimpse": "our glimpse model",
    "lstm": "our LSTM",
    "transformer": "the Transformer",
    "seq2seq": "the seq2seq model",
    "mlp": "the MLP",
}
#: The options of a task that its title leaves out.
_UNNAMED = ("train_size", "val_size", "test_size", "test_length")


def check_models(page: Page) -> None:
    """Refuse `models` that are unknown, and `epochs` or `steps` that none of them takes."""
    models = options.parse("models", page.parameters["models"], tuple[str, ...], choices=(*NAMES,))
    if not models:
        raise ValueError("models must name at least one model.")
    for name, takers in {"epochs": STRINGS, "steps": ("grid",)}.items():
        if page.parameters.get(name) and not set(takers) & set(models):
            raise ValueError(f"{name} applies to {', '.join(takers)}; models has none of them.")


def recorded(*tasks: str) -> list[Result]:
    """The recorded runs on some tasks, in the order of those tasks."""
    return [run for task in tasks for one in SHOWN if one.task == task for run in one.runs()]


def by_task_and_model(runs: Sequence[Result]) -> dict[str, dict[str, list[Result]]]:
    """Each model's runs, under each task's name and changed options: "scan, split=jump"."""
    groups: dict[str, dict[str, list[Result]]] = {}
    for run in runs:
        changed = options.changed(run.task)
        named = [f"{name}={changed[name]}" for name in changed if name not in _UNNAMED]
        title = ", ".join([run.task_name.replace("_", " "), *named])
        groups.setdefault(title, {}).setdefault(run.model, []).append(run)
    return groups


def scores(runs: Sequence[Result], split: str) -> list[float]:
    """Each run's exact match on a split, where that has examples."""
    return [run.metrics[split]["exact_match"] for run in runs if split in run.metrics]


def median(runs: Sequence[Result], split: str) -> float:
    """The median of `scores`."""
    return statistics.median(scores(runs, split))


def departure(page: Page, runs: Sequence[Result]) -> str:
    """A sentence on which runs these are, and on the settings that are not the recorded ones."""
    changed = {name for run in runs for name in run.changed_options} - {"split"}
    names = ", ".join(f"`{name}`" for name in sorted(changed))
    sentence = f"This is {page.describe(runs)}"
    return f"{sentence}, with **other values of {names}** than below." if names else f"{sentence}."


def best_run(runs: Sequence[Result], inside: str, beyond: str) -> str:
    """A sentence on the run that validates best. `inside` and `beyond` name its two splits."""
    best = max(runs, key=lambda run: scores([run], "val") or scores([run], "train"))
    name = NAMES[best.model]
    subject = f"The best model, {name}," if len(runs) > 1 else name[0].upper() + name[1:]
    (test,) = scores([best], "test")
    val = "".join(f"{percent(score)} of {inside}, and on " for score in scores([best], "val"))
    return f"{subject} is right on {val}**{percent(test)}** of {beyond}."


def median_run(runs: Sequence[Result], inside: str, beyond: str) -> str:
    """A sentence on one model's seeds. `inside` and `beyond` name its two splits."""
    return (
        f"As a median over {len(runs)} recorded runs, {NAMES[runs[0].model]} is right on "
        f"{percent(median(runs, 'val'))} of {inside}, and on **{percent(median(runs, 'test'))}** "
        f"of {beyond}."
    )


def caption_loss(page: Page, figure: Figure, runs: Sequence[Result]) -> None:
    """Put the caption under a page's loss curves."""
    page.caption(
        figure,
        "loss",
        caption=f"**The training loss**, in {page.describe(runs)}.",
        alt="Each run's training loss against the training step, on logarithmic axes.",
    )


def score_table(page: Page, runs: Sequence[Result], inside: str, beyond: str) -> None:
    """Show a row for each model on each task. `inside` and `beyond` head its two scores."""
    rows = [
        [
            task,
            NAMES[model],
            median_and_range(scores(seeds, "val")),
            median_and_range(scores(seeds, "test")),
            len(seeds),
            f"{statistics.median(run.info['seconds'] for run in seeds):,.0f}",
        ]
        for task, by_model in by_task_and_model(runs).items()
        for model, seeds in by_model.items()
    ]
    page.table(
        ["task", "model", inside, beyond, "seeds", "seconds to train"],
        rows,
        "Answers that are exactly right: the median over seeds, with their range. "
        f"These are {page.describe(runs)}, timed on one core.",
    )
