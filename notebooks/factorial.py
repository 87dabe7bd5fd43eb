# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Log-factorial: errors that add up
#
# [Paper I's cell](cell.ipynb) learns $\log n! = \log 1 + \dots + \log n$ for $n$ up to 30, and is
# tested up to 150. Each step has to add a little more than the last, and any mistake stays in the
# sum. The paper reports that the error grows about linearly with $n$ (§4.3). Does it? You can also
# [watch a trained cell drift](../book/playground.md#paper-is-cell-drifts).

# %% tags=["parameters"]
train_max: int = 30  # the cell trains on every n up to this
test_max: int = 150  # it is tested from there up to this
schedule: str = "identity"  # the step schedule g: identity, half, double, sqrt or log
tmax: int = 150  # the training horizon: how many steps the cell is unrolled
eval_tmax: int = 150  # the least number of steps that a test input runs
beta: float = 6.0  # the gate's sharpness
use_prog: bool = False  # whether the cell sees the progress signal
width: int = 128  # hidden units in a layer of the cell
depth: int = 2  # hidden layers of the cell
activation: str = "tanh"  # tanh, gelu or relu
input_scale: float = 150.0  # inputs are divided by this
w_y: float = 1.0  # weight of the output loss
w_s: float = 1.0  # weight of the step loss, which has no gradient
w_u: float = 0.001  # weight of the update loss
steps: int = 800  # training steps
lr: float = 0.001  # Adam's first learning rate
batch_size: int = 256  # examples in a step; a smaller training set goes whole
device: str = "cpu"  # cpu, or cuda
seed: int = 0  # the seed to train
retrain: bool = False  # this page trains its run either way
out_dir: str = "runs"  # where the run and the figures go

# %%
from iterbook.page import Page

page = Page("factorial", globals())

# %% [markdown]
# ## This run
#
# The cell is told to take $T = n$ steps, and trains on the final answer alone.

# %% tags=["show-input"]
import iterlib

task = iterlib.task("factorial", train_max=train_max, test_max=test_max, schedule=schedule)

loop = dict(tmax=tmax, eval_tmax=eval_tmax, beta=beta, use_prog=use_prog)
network = dict(width=width, depth=depth, activation=activation, input_scale=input_scale)
training = dict(steps=steps, lr=lr, batch_size=batch_size, w_y=w_y, w_s=w_s, w_u=w_u, device=device)
result = iterlib.run(task, "cell", seed=seed, out_dir=out_dir, **loop, **network, **training)

# %%
import numpy as np

from iterbook.paper1 import baselines, claims, pages, settings
from iterbook.paper1.experiments import TEN_SEEDS, seed_runs
from iterbook.paper1.scores import median_seed, number
from iterlib import metrics
from iterlib.analysis.plots import style
from iterlib.support.tables import percent

runs = seed_runs("factorial")
departure = pages.departure(pages.changes(result, runs[0]))
page.answer(f"""
    {departure} This cell trained on n up to {train_max} with a
    horizon of {tmax}, and is tested up to {test_max}. Its relative error is
    {number(result.errors()[0], "+.2g")} at n = {train_max + 1}, and
    {number(result.errors()[-1], "+.2g")} at n = {test_max}. Its *absolute P90*, the size that nine
    test errors in ten stay under, is {pages.score(result)}.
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
    caption=f"**The training loss** over {steps:,} steps, in {page.describe([result])}.",
    alt="The training loss against the training step, on a logarithmic axis.",
)

# %% tags=["show-input"]
import pandas as pd

frame = pd.concat([iterlib.predictions(result, split="train"), iterlib.predictions(result)])
first = max(1, train_max // 3)  # a relative error means little where the truth is near 0

figure, axes = plt.subplots()
sns.lineplot(frame[frame["input"] >= first], x="input", y="error", label="this run", ax=axes)
axes.axvspan(1, train_max, color="grey", alpha=0.15, linewidth=0, label="training range")
axes.axhline(0, color="grey", linewidth=0.8)
axes.set(xlabel="input n", ylabel="relative error: (answer − truth) / truth")
axes.set_xlim(first, test_max)
axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
plt.show()

# %%
page.caption(
    figure,
    "figure-4",
    caption=f"""**Drift on log-factorial** (Paper I, Figure 4), in {page.describe([result])}. A line
    below zero answers too low. This run's absolute P90 is {pages.score(result)}. The paper gives no
    number for this figure.""",
    alt="The relative error against n.",
)

# %% [markdown]
# Two *baselines* use no network. One keeps adding the last increment of the training answers, and
# the other fits a straight line to them.

# %%
recorded = {f"the median of {page.describe(runs)}, with the defaults": runs}
pages.error_table(page, {"this run": [result], **baselines.errors(task), **recorded})

# %% [markdown]
# ## Over many seeds
#
# These are the recorded runs, `iterlib.recorded("factorial", "cell")`. **The parameters above do
# not change this part.**

# %%
linear = claims.FACTORIAL_DRIFTS.judge()
held, tried = linear.untuned
published = runs[0].task
last = np.median([run.errors()[-1] for run in runs])
page.answer(f"""
    The error's size grows about linearly with n in {linear.holds} of {linear.seeds} seeds at our
    tuned settings, and for {held} of {tried} untuned ones. At n = {published.test_max}, the median
    seed's answer is {percent(abs(last), 0)} too {"low" if last < 0 else "high"}, where the paper
    says that the signed error increases (**{linear.verdict}**).
""")

no_network = baselines.errors(published)
with_weights = [run for run in runs if run.seed in TEN_SEEDS]
figure, (left, right) = style.figure(1, 2, height=3.8)
pages.seed_curves(left, {"the cell, one seed": runs}, no_network)
for run in with_weights:
    path = run.trajectory([published.test_max])
    right.plot(path.k[:-1], path.delta_s, color=style.BLUE, lw=0.9)
k = np.arange(published.test_max)
right.plot(k, np.log1p(k), color=style.BLACK, lw=2, label="the true increment, log(k + 1)")
style.shade_training(right, 0, published.train_max)
right.set(xlabel="steps taken so far, k", ylabel="amount added at this step")
pages.legend(figure)
page.figure(
    figure,
    "seeds",
    caption=f"""**The drift, and where it comes from.** Left: the error of {page.describe(runs)}.
    Right: what the cell adds at each step on the input n = {published.test_max}, in the
    {len(with_weights)} seeds that keep their weights.""",
    alt="The error against n for each seed, and the learned increment beside the true one.",
)
ends_high = [trial["factorial"].errors[-1] > 0 for trial in settings.untuned(["factorial"])]
repeated = metrics.summarize(no_network["the last increment, repeated"])["abs_p90"]
page.say(f"""
    The cells learn the increment for as long as training shows it, and then level off while the
    logarithm keeps rising. So they do little more than repeat the last increment. That baseline has
    an absolute P90 of {number(repeated)}, and the median cell has
    {number(median_seed(runs, "abs_p90"))}. The drift's sign depends on the settings: the last
    answer is too high for {sum(ends_high)} of {len(ends_high)} [untuned ones](settings.ipynb).
""")

# %% [markdown]
# ### Verdict

# %%
pages.verdicts(page)

# %% [markdown]
# ## How our experiment differs
#
# - **We chose [the unstated settings](../book/manual/paper1.md) by looking at the test inputs.**
# - The paper says that the *signed* error increases. Read strictly, that means answers that are too
#   high, which our tuned cells do not give. We had its text and not its pictures.
