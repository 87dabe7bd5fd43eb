# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do errors shrink or grow?
#
# Paper I's thesis is that [its cell](cell.ipynb) fails according to [what the task's true rule does
# with an error](regimes.ipynb) (Table 1, §5). The GCD should damp an error, log-factorial should
# keep it, and log-Fibonacci should lie between. The paper does not measure this. If we add a small
# error early on, how much of it reaches the answer?

# %% tags=["parameters"]
train_max: int = 30  # this run trains on n up to this
test_max: int = 150  # it is tested up to this
nudged_at: int = 10  # the step after which this run's error is added
retrain: bool = False  # train this page's runs here, in place of reading the recorded ones
seed: int = 0  # this run's seed, and the first of the many
seeds: int = 10  # the most seeds of each configuration
steps: int = None  # training steps of every run; None keeps each one's default
out_dir: str = "runs"  # where the figures go, and the runs under retrain

# %%
from iterbook.page import Page

page = Page("stability", globals())

# %% [markdown]
# ## This run
#
# We run a cell trained on [log-factorial](factorial.ipynb) twice, add a tiny amount to one run's
# accumulator, and follow the difference.

# %% tags=["show-input"]
import iterlib
from iterlib.analysis import instruments

task = iterlib.task("factorial", train_max=train_max, test_max=test_max)
options = {} if steps is None else dict(steps=steps)
if retrain:
    result = iterlib.run(task, "cell", seed=seed, out_dir=out_dir, **options)
else:
    (result,) = iterlib.recorded(task, "cell", seed=seed, **options)

growth = instruments.perturbation_growth(result, [test_max], step=nudged_at)

# %%
import numpy as np

from iterbook.paper1 import pages, stability
from iterbook.paper1.experiments import RUNS, TASKS
from iterbook.paper1.perturbations import EARLY, early_gain, gain
from iterbook.paper1.scores import number
from iterbook.paper1.statements import EARLY_IN_ORDER, REGIMES_IN_ORDER
from iterbook.paper1.trials import Outcome
from iterlib.analysis.plots import style
from iterlib.support.tables import percent

page.answer(f"""
    {pages.departure(result.changed_options)} On the input n = {test_max}, an error that is added
    after step {nudged_at} reaches this cell's answer at {number(gain(growth))} times its first
    size. A true running sum would pass it on unchanged.
""")

# %% tags=["show-input"]
import matplotlib.pyplot as plt
import seaborn as sns

figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3), width_ratios=[2, 3])
sns.lineplot(result.history(), x="step", y="loss", errorbar=None, ax=left)
left.set(xlabel="training step", yscale="log")
right.plot(range(nudged_at, test_max + 1), abs(growth.accumulator), label="this run")
right.axhline(1, color="black", linestyle="--", label="a true running sum")
right.axvspan(0, train_max, color="grey", alpha=0.15, linewidth=0, label="steps seen in training")
right.set(xlabel="step t", ylabel="size of the error (1 at the start)", ylim=(0, None))
right.legend()
plt.show()

# %%
page.caption(
    figure,
    "this-run",
    caption=f"""**The training loss, and the fate of an error added after step {nudged_at}**, in
    {page.describe([result])}.""",
    alt="The training loss, and the size of an added error at each step beside the true sum's.",
)

# %% [markdown]
# ## Over many seeds
#
# **Only `seed`, `seeds`, `steps` and `retrain` change this part.** It uses the ten seeds that keep
# their weights. The *gain* is the share of the error that reaches the answer, on the median input.

# %%
cells = {task: [Outcome(run) for run in pages.runs(page, RUNS[task])] for task in TASKS}
trials = [dict(zip(TASKS, one_seed, strict=True)) for one_seed in zip(*cells.values(), strict=True)]
in_order, early = REGIMES_IN_ORDER.beside(EARLY_IN_ORDER, trials)
gains = {task: percent(np.median([cell.gain for cell in cells[task]]), 0) for task in TASKS}
page.answer(f"""
    The median cell passes on {gains["gcd"]} of an early error on the GCD, {gains["fibonacci"]} on
    log-Fibonacci, and {gains["factorial"]} on log-factorial. That is the paper's order in
    {in_order.holds} of {in_order.seeds} seeds. After just {EARLY} steps, the cells have that order
    in {early.holds}, by a test that we added after seeing the first (**{in_order.verdict}**).
""")

measures = {"In the answer": gain, f"After {EARLY} steps": early_gain}
figure, panels = style.figure(1, 2, height=2.8, sharex=True, sharey=True)
for axes, (title, measure) in zip(panels, measures.items(), strict=True):
    for task, label in TASKS.items():
        values = [measure(cell.growth) for cell in cells[task]]
        axes.plot(values, [label] * len(values), "o", alpha=0.5, color=style.BLUE, label="one seed")
        true = measure(stability.true_growth(task))
        axes.plot(true, label, "D", color=style.BLACK, fillstyle="none", label="the true rule")
    axes.set(title=title, xlabel="share of the error that is left")
axes.set(xlim=(0, None), ylim=(2.5, -0.5))
pages.legend(figure)
page.figure(
    figure,
    "gains",
    caption=f"""**Paper I's Table 1, measured** on
    {page.describe([cell.run for cell in cells["gcd"]])}. The paper expects the marks to move right
    from each row to the next. A diamond is the same measure of the task's true algorithm. The
    verdict asks that both panels agree.""",
    alt="For three tasks, the share of an error that is left in each cell and in the true rule.",
)

# %% [markdown]
# The sequences have dozens of steps in which to forget an error, and the GCD has a few, so the
# right panel gives each the same number.

# %%
rates = [np.median(cell.growth.rate) for task in TASKS for cell in cells[task]]
page.say(f"""
    Those errors are in the running total alone. The worst error anywhere in the state, which
    includes the scratchpad, shrinks in {sum(rate < 0 for rate in rates)} of these {len(rates)}
    cells.
""")

# %% [markdown]
# ### Does the true algorithm damp an error?
#
# The paper says that Euclid's algorithm does (§3.1). After its first step, we add a tiny amount to
# one of its two numbers. That reaches the answer multiplied by a whole number, so it shrinks only
# if the multiplier is 0. A cell need not follow Euclid: it sees its input at every step, and can
# steer towards an answer that it has estimated in another way.

# %%
nudges = stability.euclid_nudges()
page.table(
    ["steps", "test pairs", "an error in the larger number shrinks", "one in the smaller does"],
    [[chain, len(alike), *alike.sum()] for chain, alike in nudges.groupby(level=0)],
    "Euclid's algorithm, with no network, on every test pair that has a step left.",
)

# %% [markdown]
# ### Verdicts

# %%
pages.verdicts(page)

# %% [markdown]
# ## Limits of this study
#
# - The paper gives its thesis in words, and the measure is ours.
# - For the GCD we add the error after step 1, on every 40th test pair that takes 3 steps or more.
#   For the sequences we add it after step 10, on the first, middle and last test input.
# - The true rules run on real numbers, and the sequences on logarithms, as the cell does.
