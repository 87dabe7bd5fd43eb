"""What the pages on Paper I share: their tables, their legends, and a few sentences."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from iterbook.page import Page
from iterbook.paper1.claims import CLAIMS
from iterbook.paper1.scores import LABELS, formatted, median_seed, scores
from iterlib import Result, metrics
from iterlib.analysis.plots import style
from iterlib.engine.experiment import Experiment

#: Runs of several seeds, by what a legend calls them.
Groups = Mapping[str, Sequence[Result]]


def runs(page: Page, experiment: Experiment) -> list[Result]:
    """An experiment's runs, as the page's `seed`, `seeds`, `steps` and `retrain` ask."""
    wanted = page.seeds()[: len(experiment.seeds)]
    options = dict(experiment.options)
    if page.parameters["steps"] is not None:
        options.setdefault("steps", page.parameters["steps"])  # an untrained model stays so
    found = page.runs(experiment.make_task(), experiment.model, wanted, **options)
    if experiment.weights:  # its later seeds keep too little to be measured
        found = [result for result in found if result.has_weights]
    return [result for result in found if result.seed in wanted]


def changes(run: Result, reference: Result) -> dict[str, Any]:
    """The options in which a run differs from a recorded one."""
    options = run.options.items()
    return {name: value for name, value in options if value != reference.options.get(name, value)}


def departure(changed: Mapping[str, Any]) -> str:
    """A sentence on the options in which a run departs from the default experiment, if any."""
    if not changed:
        return ""
    listed = ", ".join(f"`{name}={value}`" for name, value in changed.items())
    return f"**Changed from our default experiment:** {listed}."


def score(run: Result, name: str = "abs_p90") -> str:
    """One statistic of a run's test errors, as it ends a sentence."""
    if run.status == "diverged":
        return "undefined, because training diverged"
    return formatted(name, *scores([run], name))


def seed_curves(axes: Axes, groups: Groups, baselines: Mapping[str, np.ndarray]) -> None:
    """The error on each test n: a line for each seed, and for each rule with no network."""
    colors = iter(style.PALETTE)
    for label, group in groups.items():
        n = group[0].task.inputs("test")
        errors = np.transpose([run.errors() for run in group])
        first, *_ = axes.plot(n, errors, color=next(colors), linewidth=0.9, alpha=0.7)
        first.set_label(label)
    for label, errors in baselines.items():
        axes.plot(n, errors, "-.", color=next(colors), label=label)
    axes.set(xlabel="test input n", ylabel="relative error: (answer − truth) / truth")


def seed_dots(axes: Axes, groups: Groups, name: str, published: Sequence[float] = ()) -> None:
    """One statistic of the test errors: a dot for each seed, and each group's `published` value."""
    for column, group in enumerate(groups.values()):
        x = column + np.linspace(-0.2, 0.2, len(group))
        axes.plot(x, scores(group, name), "o", ms=4, color=style.PALETTE[column])
    for column, value in enumerate(published):
        axes.hlines(value, column - 0.35, column + 0.35, style.BLACK, "--", label="the paper")
    axes.axhline(0, color=style.GREY, linewidth=0.8)
    axes.set_xticks(range(len(groups)), list(groups))
    axes.set(xlim=(-0.5, len(groups) - 0.5), ylabel=f"{LABELS[name]} error")


def legend(figure: Figure, columns: int = 3) -> None:
    """One legend under all the panels, with each label once."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    figure.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=columns)


def error_table(
    page: Page, rows: Mapping[str, Sequence[Result] | Mapping[str, float] | np.ndarray]
) -> None:
    """Show the paper's statistics of the test error. A row is runs, statistics, or errors."""
    cells = []
    for label, row in rows.items():
        if isinstance(row, np.ndarray):
            row = metrics.summarize(row)
        elif isinstance(row, Sequence):
            row = {name: median_seed(row, name) for name in LABELS}
        shown = [formatted(name, row[name]) if name in row else "–" for name in LABELS]
        cells.append([label, *shown])
    page.table(["test error", *LABELS.values()], cells, "Relative errors, where 0.1 means 10%.")


def verdicts(page: Page) -> None:
    """Show the verdict on each claim that this page decides."""
    judged = [(claim, claim.judge()) for claim in CLAIMS if claim.page == page.name]
    page.say("""
        [The manual](../book/manual/paper1.md) gives each test, and [another page](settings.ipynb)
        has the untuned settings.
    """)
    rows = [[f"{claim.statement} ({claim.place})", one.verdict, one.ours] for claim, one in judged]
    page.table(["the paper's claim", "verdict", "what we find"], rows)
