# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Can the cell learn when to stop?
#
# [Paper I's cell](cell.ipynb) is told how many steps $T$ each input needs, even in the test, so its
# depth is steady by construction. We train two cells that must decide for themselves. Do they keep
# going for long enough on inputs that need more steps than any in training?
#
# - **Our halting cell** keeps the paper's gate, with its own estimate in place of $T$. The estimate
#   is $T_\max \operatorname{softplus}(g)$ for one more output $g$, so the paper's [step
#   loss](objective.ipynb) can now teach it. A gate under 0.05 counts as shut.
# - **Adaptive Computation Time (ACT)** turns that output into a probability of halting, and stops
#   when these add up to 0.99. It never sees $T$, and pays a charge $\tau$ for each step, so taking
#   fewer is no failure.

# %% tags=["parameters"]
model: str = "halting"  # this run's model: halting or act
train_max: int = 31  # this run trains on n up to this
test_max: int = 101  # it is tested up to this
retrain: bool = False  # train this page's runs here, in place of reading the recorded ones
seed: int = 0  # this run's seed, and the first of the many
seeds: int = 10  # the most seeds of each configuration
steps: int = None  # training steps of every run; None keeps each one's default
out_dir: str = "runs"  # where the figures go, and the runs under retrain

# %%
from iterbook.page import Page

page = Page("halting", globals())

# %% [markdown]
# ## This run
#
# The task is [log-Fibonacci](fibonacci.ipynb), where the input $n$ needs $n$ steps.

# %% tags=["show-input"]
import iterlib
from iterlib.analysis import instruments

task = iterlib.task("fibonacci", train_max=train_max, test_max=test_max)
options = {} if steps is None else dict(steps=steps)
if retrain:
    result = iterlib.run(task, model, seed=seed, out_dir=out_dir, **options)
else:
    (result,) = iterlib.recorded(task, model, seed=seed, **options)

inputs = range(1, test_max + 1)
used = instruments.steps_used(result, inputs) if result.has_weights else result.arrays["used"]

# %%
import numpy as np

from iterbook.paper1 import halting, pages
from iterbook.paper1.experiments import TASKS
from iterbook.paper1.halting import on_probes, probes, step_misses
from iterbook.paper1.scores import median_seed, number, scores
from iterlib.analysis.plots import style
from iterlib.support.tables import median_and_range

page.answer(f"""
    {pages.departure(result.changed_options)} This `{result.model}` cell takes
    {number(used[train_max - 1], ".3g")} steps on its largest training input, which needs
    {train_max}. On its largest test input, which needs {test_max}, it takes
    {number(used[-1], ".3g")}. The size that nine in ten of its relative test errors stay under is
    {pages.score(result)}.
""")

# %% tags=["show-input"]
import matplotlib.pyplot as plt
import seaborn as sns

figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3), width_ratios=[2, 3])
sns.lineplot(result.history(), x="step", y="loss", errorbar=None, ax=left)
left.set(xlabel="training step", yscale="log")
right.plot(inputs, used, label="this run")
right.plot(inputs, inputs, ":", color="black", label="exactly the steps needed")
right.axvspan(1, train_max, color="grey", alpha=0.15, linewidth=0, label="training range")
right.set(xlabel="input n", ylabel="steps that the cell takes")
right.legend()
plt.show()

# %%
page.caption(
    figure,
    "this-run",
    caption=f"**The training loss, and the steps on each input**, in {page.describe([result])}.",
    alt="The training loss, and the steps taken against the input beside the steps needed.",
)

# %% [markdown]
# ## Over many seeds
#
# **Only `seed`, `seeds`, `steps` and `retrain` change this part.** A number or a line is the median
# over seeds, and brackets or a band give their range.

# %%
COLORS = {"told T": style.BLUE, "halting": style.ORANGE, "ACT": style.GREEN}
NAMES = {"told T": "Paper I's cell, told T", "halting": "our halting cell", "ACT": "ACT"}

models = {
    task: {
        "told T": pages.runs(page, halting.TOLD[task]),
        "halting": pages.runs(page, halting.HALTING[task]),
        "ACT": pages.runs(page, halting.ACT[task]),
    }
    for task in TASKS
}
fibonacci = models["fibonacci"]

inside = np.median(step_misses(fibonacci["halting"], "train"))
past = np.median(step_misses(fibonacci["halting"], "past"))
halting_error = median_seed(fibonacci["halting"], "abs_p90")
told_error = median_seed(fibonacci["told T"], "abs_p90")
page.answer(f"""
    On log-Fibonacci's training inputs, a cell that learns when to stop misses the right number of
    steps by {number(inside)} on average. On inputs that need more steps, it misses by
    {number(past)}. Its absolute P90 there is {number(halting_error)}, against {number(told_error)}
    for a cell that is told when to stop.
""")


# %%
def by_step_count(runs, name, groups):
    """The median size of "errors" or of steps "used", of shape (seeds, groups of probes)."""
    values = np.abs([on_probes(run)[name] for run in runs])
    return np.array([np.median(values[:, group], axis=1) for group in groups]).T


figure, (top_row, bottom_row) = style.figure(2, 3, height=6.2, sharex="col")
for task, above, below in zip(TASKS, top_row, bottom_row, strict=True):
    _, needed, parts = probes(models[task]["halting"][0].task)
    # The GCD shows the training pairs, and the longer chains, which only larger pairs have.
    shown = parts["train"] | parts["past"]
    counts = np.unique(needed)
    groups = [shown & (needed == count) for count in counts]
    for kind, runs in models[task].items():
        used = by_step_count(runs, "used", groups)
        style.band(above, counts, used, COLORS[kind], NAMES[kind])
        errors = by_step_count(runs, "errors", groups)
        defined = ~np.isnan(errors).any(axis=0)
        style.band(below, counts[defined], errors[:, defined], COLORS[kind], NAMES[kind])
    above.plot(counts, counts, ":", color=style.BLACK, label="exactly the steps needed")
    for axes in (above, below):
        style.shade_training(axes, 1, needed[parts["train"]].max())
    above.set(title=TASKS[task], ylim=(0, 1.25 * needed.max()))
    below.set(xlabel="steps needed, T", yscale="log", ylim=(1e-4, None))
    below.yaxis.set_major_formatter("{x:g}")
top_row[0].set_ylabel("steps that the cell takes")
bottom_row[0].set_ylabel("median size of the relative error")
pages.legend(figure)
page.figure(
    figure,
    "steps",
    caption=f"""**How long each cell runs (top), and how wrong it is (bottom)**, against the steps
    that the input needs ({page.describe(fibonacci["halting"])}). For the GCD, the pairs past the
    shaded part have numbers of 401 to 800, so they are also much larger.""",
    alt="For three tasks and three ways to halt, the steps used and the error at each step count.",
)

# %% [markdown]
# ### Does the step loss matter now?
#
# We train the halting cell without it. In the recorded runs, that loss teaches the number of steps
# on the training inputs, but does not lower the test error. We also check why ACT stops early. It
# may be its charge, or that before training it stops after about two steps. The *long start* begins
# at about nine. Neither change lets ACT keep up with the test.

# %%
variants = {kind: fibonacci[kind] for kind in ("halting", "ACT")}
variants |= {label: pages.runs(page, one) for label, one in halting.VARIANTS.items()}
rows = []
for label, runs in variants.items():
    columns = [step_misses(runs, "train"), step_misses(runs, "test"), scores(runs)]
    rows.append([label, len(runs), *(median_and_range(values, ".3g") for values in columns)])
page.table(
    ["log-Fibonacci", "seeds", "steps off in training", "steps off in the test", "absolute P90"],
    rows,
    "“Steps off” is the mean distance between the steps taken and T.",
)

# %% [markdown]
# ## Limits of this study
#
# - ACT follows Graves (2016, arXiv:1603.08983), with Paper I's update as its recurrent network. The
#   step counter stands in for his flag on the first step.
# - The two cells that stop themselves may run 300 steps in the test. Training runs as far as the
#   longest example needs, as it does here for Paper I's cell on the sequences.
# - We tuned the shared settings for Paper I's cell, on the test inputs, and nothing for the other
#   two. The step loss has weight 1, and $\tau$ is 0.01.
