# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Which parts of the cell matter?
#
# Paper I does not test which parts of [its cell](cell.ipynb) it needs, and compares it with no
# simpler model. So we change one part at a time, and train again. Which parts matter, and does the
# cell beat something simpler?

# %% tags=["parameters"]
train_max: int = 31  # this run trains on n up to this
test_max: int = 101  # it is tested up to this
tmax: int = 31  # this run's training horizon
beta: float = 6.0  # the sharpness of its gate
use_prog: bool = True  # whether it sees the progress signal
context_size: int = 32  # the size of its context; 0 removes it
scratchpad_size: int = 0  # the size of its scratchpad, which is 32 in the paper; 0 removes it
retrain: bool = False  # train this page's runs here, in place of reading the recorded ones
seed: int = 0  # this run's seed, and the first of the many
seeds: int = 10  # the most seeds of each configuration
steps: int = None  # training steps of every run; None keeps each one's default
out_dir: str = "runs"  # where the figures go, and the runs under retrain

# %%
from iterbook.page import Page

page = Page("ablations", globals())

# %% [markdown]
# ## This run
#
# An ablation is one call with one option changed. We start from the paper's cheapest experiment,
# [log-Fibonacci](fibonacci.ipynb) with the short horizon.

# %% tags=["show-input"]
import iterlib

task = iterlib.task("fibonacci", train_max=train_max, test_max=test_max)
options = {} if steps is None else dict(steps=steps)
options |= dict(tmax=tmax, beta=beta, use_prog=use_prog)
options |= dict(context_size=context_size, scratchpad_size=scratchpad_size)
if retrain:
    result = iterlib.run(task, "cell", seed=seed, out_dir=out_dir, **options)
else:
    (result,) = iterlib.recorded(task, "cell", seed=seed, **options)

# %%
import numpy as np

from iterbook.intervals import median_interval
from iterbook.paper1 import ablations, baselines, pages
from iterbook.paper1.experiments import RUNS, TASKS, seed_runs
from iterbook.paper1.scores import median_seed, number, scores
from iterbook.verdicts import MIN_SEEDS
from iterlib import metrics
from iterlib.analysis.plots import style
from iterlib.support.tables import median_and_range

unchanged = seed_runs("fibonacci-short")
changed = pages.changes(result, unchanged[0])
page.answer(f"""
    {pages.departure(changed)} Its *absolute P90*, the size that nine relative errors in ten stay
    under, is {pages.score(result)} on n from {train_max + 1} to {test_max}. The unchanged cell has
    {median_and_range(scores(unchanged), ".3g")}, as the median and range of
    {page.describe(unchanged)}.
""")

# %% tags=["show-input"]
import matplotlib.pyplot as plt
import seaborn as sns

figure, axes = plt.subplots(figsize=(7.5, 2.4))
sns.lineplot(result.history(), x="step", y="loss", errorbar=None, ax=axes)
axes.set(xlabel="training step", yscale="log")
axes.yaxis.set_major_formatter("{x:g}")
plt.show()

# %%
page.caption(
    figure,
    "loss",
    caption=f"**The training loss** of {page.describe([result])}.",
    alt="The training loss against the training step, on a logarithmic axis.",
)

# %% [markdown]
# ## Over many seeds
#
# **Only `seed`, `seeds`, `steps` and `retrain` change this part.** A difference is *clear* if the
# [intervals for the two medians](../book/manual/paper1.md) do not overlap, so a small effect can go
# unseen.

# %%
TEST_ERROR = "absolute P90 on the test inputs (lower is better)"


def read(experiments):
    """The runs of each experiment, by its label."""
    return {label: pages.runs(page, experiment) for label, experiment in experiments.items()}


def against(runs, others):
    """Whether `runs` are "better" or "worse" than `others`, or show "no clear difference"."""
    if min(len(runs), len(others)) < MIN_SEEDS:
        return "no clear difference"
    low, high = median_interval(scores(runs))
    their_low, their_high = median_interval(scores(others))
    if high < their_low:
        return "better"
    if low > their_high:
        return "worse"
    return "no clear difference"


def draw_rows(axes, rows):
    """A row of seeds for each label. One that diverged, or is over 100, is drawn at 100."""
    for y, errors in enumerate(np.minimum(errors, 100) for errors in rows.values()):
        look = dict(color=style.BLUE, clip_on=False)
        interval = median_interval(errors)
        axes.plot(errors, [y] * len(errors), "o", ms=3, alpha=0.45, label="one seed", **look)
        axes.plot(np.median(errors), y, "|", ms=11, mew=2.2, label="median over seeds", **look)
        axes.plot(interval, [y, y], label="interval for the median", **look)
        if y == 0:
            axes.axvspan(*interval, color=style.GREY, alpha=0.2, label="the top row's interval")
    axes.set_yticks(range(len(rows)), list(rows))
    axes.set(xscale="log", ylim=(len(rows) - 0.4, -0.6))
    axes.xaxis.set_major_formatter("{x:g}")


baseline = pages.runs(page, RUNS["fibonacci-short"])
changes = read({**ablations.FIBONACCI, "horizon 101": RUNS["fibonacci"]})
cells = read({task: RUNS[task] for task in TASKS})
plain = read(ablations.PLAIN)
no_network = {task: baselines.errors(runs[0].task) for task, runs in cells.items()}
standings = {"better": [], "worse": [], "no clear difference": []}
for label, runs in changes.items():
    standings[against(runs, baseline)].append(label)


def best_without_network(task):
    """The lowest absolute P90 among a task's baselines with no network."""
    return min(metrics.summarize(errors)["abs_p90"] for errors in no_network[task].values())


ahead = [task for task in TASKS if against(cells[task], plain[task]) == "better"]
matched = [
    task for task in TASKS if best_without_network(task) <= median_interval(scores(cells[task]))[1]
]
page.answer(f"""
    Of {len(changes)} changes to the cell, {len(standings["no clear difference"])} make no clear
    difference to its error on log-Fibonacci. The cell clearly beats a network of its size with no
    loop on {len(ahead)} of {len(TASKS)} tasks. But on {len(matched)} of them, a simple rule with no
    network at all does about as well or better.
""")

# %%
grid = {"unchanged (horizon 31)": baseline, **changes}
figure, axes = style.figure(height=6)
draw_rows(axes, {label: scores(runs) for label, runs in grid.items()})
axes.set_xlabel(TEST_ERROR)
pages.legend(figure, columns=4)
page.figure(
    figure,
    "grid",
    caption=f"""**One change at a time**, on log-Fibonacci; [the
    glossary](../book/manual/glossary.md) explains the parts. The unchanged cell has β = 6, width
    128 and depth 2. The first and last rows show {page.describe(baseline)}, and the others
    {page.describe(grid["no context"])}.""",
    alt="The test error of each variant of the cell, seed by seed, against the baseline's band.",
)
without = changes["no update loss"]
page.say(f"""
    - **Clearly better:** {"; ".join(standings["better"]) or "none"}.
    - **Clearly worse:** {"; ".join(standings["worse"]) or "none"}.

    The paper calls the update loss a mild stabiliser (§2.3). Over {page.describe(without)}, the
    median error is {median_seed(without, "abs_p90"):.3g} without it, and
    {median_seed(baseline[: len(without)], "abs_p90"):.3g} with it. Without the scratchpad it is
    {median_seed(changes["no scratchpad"], "abs_p90"):.3g}, so a large effect can fail to be clear.
""")

# %% [markdown]
# ### Verdict

# %%
pages.verdicts(page)

# %% [markdown]
# ### Does the cell beat something simpler?
#
# The paper expects a network with no loop to be brittle (§1.1). Our plain MLP has the cell's number
# of weights, to within 1%, and the same training. The rules with no network are those of the
# [GCD](gcd.ipynb) and [log-Fibonacci](fibonacci.ipynb) pages.

# %%
#: The figure's axis ends here, and a smaller error is drawn at its end.
SMALLEST_SHOWN = 1e-3

groups = {task: {"the cell": cells[task], "plain MLP": plain[task]} for task in TASKS}
groups["gcd"] |= read(ablations.GCD)

figure, panels = style.figure(3, height=6.2, height_ratios=[6, 4, 4], sharex=True)
for task, axes in zip(TASKS, panels, strict=True):
    rows = {label: scores(runs) for label, runs in groups[task].items()}
    for label, errors in no_network[task].items():
        rows[f"no network: {label}"] = [max(metrics.summarize(errors)["abs_p90"], SMALLEST_SHOWN)]
    draw_rows(axes, rows)
    axes.set_title(TASKS[task], loc="left")
panels[-1].set(xlabel=TEST_ERROR, xlim=(SMALLEST_SHOWN, None))
pages.legend(figure, columns=4)
page.figure(
    figure,
    "baselines",
    caption=f"""**The cell beside simpler models, on each task.** The networks show
    {page.describe(plain["gcd"])}, and the two changed GCD cells show
    {page.describe(groups["gcd"]["cell, no scratchpad"])}. On log-Fibonacci, repeating the last
    increment lies far off the left end.""",
    alt="For three tasks, the test error of the cell and of its baselines, seed by seed.",
)
page.say(f"""
    On the GCD, the median seed's error is {median_seed(cells["gcd"], "abs_p90"):.2f} with the
    scratchpad, and {median_seed(groups["gcd"]["cell, no scratchpad"], "abs_p90"):.2f} without it.
""")

# %%
assisted = read({"tuned": RUNS["assisted"], **ablations.ASSISTED})
largest = {label: number(median_seed(runs, "abs_max"), ".3g") for label, runs in assisted.items()}
page.say(f"""
    The [assisted cell](factorial_assisted.ipynb) needs its sharp gate, but not all of its bound.
    With ρ = 5 and β = 30, the largest error is {largest["tuned"]} in the median of
    {page.describe(assisted["tuned"])}. It is {largest["ρ = 1"]} with ρ = 1, and {largest["β = 6"]}
    with β = 6.
""")

# %% [markdown]
# ## Limits of this study
#
# - The single changes use one experiment. A part that is idle there may matter on another task, or
#   together with another change.
# - We tuned the unchanged cell on the test inputs, and tuned nothing again for a change or for the
#   MLP.
