"""The front page's two figures: the papers' numbers beside ours, and then our own learner.

Each has two small panels and a tall one. A panel's function draws it, and returns its numbers in
words, for a reader who cannot see it.
"""

import io
import statistics
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from iterbook.exact import automaton
from iterbook.finding import NOT_REPRODUCED, REPRODUCED, WITH_TUNING
from iterbook.paper1 import overview, settings
from iterbook.paper1.experiments import PUBLISHED, SIZE, seed_runs
from iterbook.paper1.scores import scores
from iterbook.paper2.addition import TABLE_2, exact_match, recorded_runs
from iterbook.remedies import ladder, long_sums
from iterlib.analysis.plots import style
from iterlib.support.tables import percent

#: Each panel's title, and its function.
Panels = Mapping[str, Callable[[Axes], str]]

#: The runs for which Paper I prints a number, and Paper II's models, as an axis names them.
PAPER_1_RUNS = {
    "fibonacci": "Fibonacci, horizon 101",
    "fibonacci-short": "Fibonacci, horizon 31",
    "gcd": "GCD",
    "assisted": "factorial, assisted",
}
PAPER_2_MODELS = {"mlp": "MLP", "seq2seq": "seq2seq", "transformer": "Transformer"}
#: The colours that `book.css` gives these verdicts.
COLORS = {REPRODUCED: style.GREEN, WITH_TUNING: style.SKY, NOT_REPRODUCED: style.RED}
#: The ladder's rung that is our small Transformer with its padding masks.
MASKED_RUNG = 1


def draw(panels: Panels, narrow: bool = False) -> tuple[Figure, str]:
    """A figure and its text. For a `narrow` screen, the tall panel goes under the small ones."""
    style.apply()
    figure = Figure(figsize=(4, 8) if narrow else (8, 4), layout="constrained")
    small, tall = figure.subfigures(2, 1) if narrow else figure.subfigures(1, 2, wspace=0.04)
    shown = []
    for part, (title, panel) in zip([*small.subfigures(2), tall], panels.items(), strict=True):
        part.suptitle(title, x=0.01, ha="left", fontsize=9.5, fontweight="bold")
        shown.append(f"{title}. {panel(part.subplots())}")
    return figure, " ".join(shown)


def svg(figure: Figure) -> str:
    """A figure as SVG, which has the same bytes in every build."""
    text = io.StringIO()
    with matplotlib.rc_context({"svg.hashsalt": "iterlib"}):
        figure.savefig(text, format="svg", metadata={"Date": None})
    return text.getvalue()


def _seeds(axes: Axes, values: Sequence[float], row: float, color: str, label: str) -> None:
    """A dot for each seed, spread over the height of its row so that none hides another."""
    heights = row + np.linspace(-0.25, 0.25, len(values) + 2)[1:-1]
    axes.plot(values, heights, "o", color=color, ms=3.5, mew=0, alpha=0.8, label=label)


def _published(axes: Axes, value: float, row: float) -> None:
    axes.plot(value, row, "|", color=style.BLACK, ms=11, mew=1.6, label="the paper")


def _rows(axes: Axes, labels: Sequence[str]) -> None:
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def _shares(axes: Axes, label: str) -> None:
    axes.set(xlim=(-0.04, 1.04), xticks=[0, 0.5, 1], xlabel=label)
    axes.xaxis.set_major_formatter("{x:.0%}")


def _legend(axes: Axes, **placing: Any) -> None:
    """A legend that names each kind of mark once."""
    handles, labels = axes.get_legend_handles_labels()
    once = dict(zip(labels, handles, strict=True))
    axes.legend(once.values(), once, fontsize=8, handlelength=1, handletextpad=0.4, **placing)


# The papers' numbers, and ours.


def paper_1_errors(axes: Axes) -> str:
    labels, shown = [], []
    for row, (name, label) in enumerate(PAPER_1_RUNS.items()):
        published = PUBLISHED[name][SIZE[name]]
        ours = scores(seed_runs(name), SIZE[name])
        _seeds(axes, ours, row, style.BLUE, "our seeds")
        _published(axes, published, row)
        labels.append(f"{label} ({len(ours)})")
        shown.append(f"{labels[-1]}, {published} and {statistics.median(ours):.3g}")
    _rows(axes, labels)
    axes.set(xscale="log", xlabel="size of the relative test error")
    axes.xaxis.set_major_formatter("{x:g}")
    return f"The paper's error and our median: {'; '.join(shown)}."


def paper_2_scores(axes: Axes) -> str:
    labels, shown = [], []
    for split, where in (("val", "inside"), ("test", "outside")):
        for model, name in PAPER_2_MODELS.items():
            published = TABLE_2[model][split][0] / 100
            ours = [exact_match(run, split) for run in recorded_runs(model)]
            _seeds(axes, ours, len(labels), style.BLUE, "our seeds")
            _published(axes, published, len(labels))
            labels.append(f"{name}, {where} ({len(ours)})")
            shown.append(f"{labels[-1]}, {percent(published, 2)} and {percent(np.mean(ours), 2)}")
    _rows(axes, labels)
    _shares(axes, "sums right")
    _legend(axes, loc="lower right", frameon=True)
    return f"The paper's mean score and ours: {'; '.join(shown)}."


def survival(axes: Axes) -> str:
    shown = []
    for row, (claim, held, tried, verdict) in enumerate(overview.survival().to_numpy()):
        axes.barh(row, 1, height=0.32, color=style.GREY, alpha=0.15, linewidth=0)
        axes.barh(row, held / tried, height=0.32, color=COLORS.get(verdict, style.GREY))
        axes.text(0, row - 0.27, claim, fontsize=8.5, in_layout=False)
        axes.text(1.02, row, f"{held} of {tried}: {verdict}", fontsize=8, va="center")
        shown.append(f"{claim}, {held} of {tried}")
    _shares(axes, "untuned settings in which it holds")
    axes.set(xlim=(0, 1), ylim=(len(shown) - 0.6, -0.6), yticks=[])
    axes.spines["left"].set_visible(False)
    return f"{'; '.join(shown)}."


PAPERS = {
    "A. Paper I's errors, at our tuned settings": paper_1_errors,
    "B. Paper II's scores, in and out of range": paper_2_scores,
    "C. Paper I's claims, without our tuning": survival,
}


PAPERS_CAPTION = (
    "**The papers' numbers beside ours.** A dot is one *seed*, or training run, and brackets count "
    "the seeds. **A:** the size that nine errors in ten stay under; for the assisted cell, which "
    "is given each step's increment, the largest error. A horizon is the number of steps unrolled "
    "in training. **B:** the paper's number is a mean of ten runs. **C:** Paper I leaves many "
    "training settings unstated, and we chose ours by looking at test errors. Here "
    f"{settings.COUNT} settings are drawn at random instead, and those that fit the training data "
    "are counted."
)


# Our own learner.


def by_length(axes: Axes) -> str:
    transformer = ladder.recorded(ladder.RUNGS[MASKED_RUNG], "lengths")[list(long_sums.DIGITS)]
    shared = len(long_sums.DIGITS)  # the automaton is also tried on longer sums
    ours = np.array([run.arrays["right"][:shared] for run in automaton.SHORT_SUMS.runs()])
    style.band(axes, long_sums.DIGITS, ours, style.BLUE, "our automaton")
    style.band(axes, long_sums.DIGITS, transformer, style.RED, "our small Transformer")
    style.shade_training(axes, 1, ladder.TRAINED_DIGITS)
    axes.set(xscale="log", xlim=(1, long_sums.DIGITS[-1]), xlabel="digits", ylabel="sums right")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_major_formatter("{x:.0%}")
    _legend(axes, loc="center right")
    return (
        f"At {long_sums.DIGITS[-1]} digits the automaton gets {percent(np.median(ours[:, -1]), 0)} "
        f"right, and the Transformer {percent(transformer.iloc[:, -1].median(), 0)}."
    )


def on_paper_2s_test(axes: Axes) -> str:
    models = {
        "our automaton": (automaton.SQUARE.runs(), style.BLUE),
        "the paper's Transformer,\nas we trained it": (recorded_runs("transformer"), style.RED),
    }
    shown = []
    for row, (name, (runs, color)) in enumerate(models.items()):
        right = [exact_match(run, "test") for run in runs]
        _seeds(axes, right, row, color, name)
        shown.append(percent(statistics.median(right)))
    _rows(axes, list(models))
    _shares(axes, "sums right, out of range")
    return f"The automaton gets {shown[0]} right, and the Transformer {shown[1]}."


def benchmark(axes: Axes) -> str:
    learners = {
        "our automaton": (automaton.BENCHMARK, {"marker": "o", "color": style.BLUE, "ms": 5}),
        "RPNI": (automaton.RPNI, {"marker": "s", "color": style.BLACK, "ms": 9, "mfc": "none"}),
    }
    tasks = list(automaton.BENCHMARK)
    shown = []
    for name, (experiments, look) in learners.items():
        medians = []
        for task, experiment in experiments.items():
            right = [exact_match(run, "test") for run in experiment.runs()]
            medians.append(statistics.median(right))
            axes.hlines(tasks.index(task), min(right), max(right), color=look["color"])
            axes.plot(medians[-1], tasks.index(task), linestyle="", label=name, **look)
        shown.append(f"{name}, {medians.count(1)} of {len(medians)}")
    stars = [" *" if task in automaton.DEVELOPED_ON else "" for task in tasks]
    _rows(axes, [task.replace("_", " ") + star for task, star in zip(tasks, stars, strict=True)])
    _shares(axes, "longer inputs right")
    axes.grid(axis="y", alpha=0.4)
    _legend(axes, loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
    return f"Tasks on which the median seed is always right: {'; '.join(shown)}."


LEARNER = {
    f"A. Trained on sums of up to {ladder.TRAINED_DIGITS} digits": by_length,
    "B. On Paper II's own training and test sets": on_paper_2s_test,
    "C. On the length benchmark": benchmark,
}


def learner_caption() -> str:
    task = automaton.BENCHMARK["parity"].runs()[0].task
    seeds = [len(experiment.runs()) for experiment in automaton.BENCHMARK.values()]
    return (
        "**Our automaton, and where it fails.** The models of a panel share one task, as raw text. "
        f"**A:** the median and range of {len(automaton.SHORT_SUMS.runs())} seeds. This small "
        "Transformer is ours, and is not the paper's. **B:** a dot is one seed. We added one term "
        "of our loss after studying another seed's errors on this test. **C:** trained on up to "
        f"{task.train_length} symbols, and tested on up to {task.test_length}; the median and "
        f"range of {max(seeds)} seeds, or {min(seeds)} on a task that is never solved. We chose "
        "the automaton's setting on addition and on the starred tasks, among others. RPNI suits "
        "the tasks whose answer is one symbol, and which need no stack."
    )
