# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Compare settings with a sweep
#
# A *sweep* trains a model at every combination of some settings. Paper I does not state β, which
# sets how sharply the gate of its [cell](cell.ipynb) closes. Does β matter when the cell learns the
# [greatest common divisor](gcd.ipynb) (GCD)? The same few lines can ask about any other setting.

# %% tags=["parameters"]
betas: list = [0.3, 1.0, 6.0, 30.0]  # the gate sharpnesses to try, such as 1,2,3
widths: list = [16, 32]  # the hidden units in a layer of the cell; each gets a curve
seeds: list = [0, 1, 2]  # the seeds to train at each setting
steps: int = 250  # training steps of each run
retrain: bool = False  # this page trains its runs either way
out_dir: str = "runs"  # the runs go in its subfolder `experiments`

# %%
from iterbook.page import Page

page = Page("experiments", globals())

# %% [markdown]
# ## This run
#
# `sweep` trains every combination of the values in `over`, once for each seed. It checks them all
# before it trains any, and if one run fails the others go on. `table` gives a data frame with a row
# for each run. The score is the [absolute P90](../book/manual/glossary.md), and lower is better.

# %% tags=["show-input"]
from pathlib import Path

import iterlib

folder = Path(out_dir) / "experiments"
over = {"width": widths, "beta": betas}
runs = iterlib.sweep("gcd", "cell", seeds, over=over, steps=steps, out_dir=folder)

frame = iterlib.table(runs)
frame.pivot_table("test_abs_p90", index="beta", columns="width", aggfunc="median").round(3)

# %%
width = max(widths)
errors = frame[frame["width"] == width].groupby("beta")["test_abs_p90"]
medians = errors.median()
answer = f"""With {width} units in a layer, the test error is lowest at β = {medians.idxmin():g},
    where it is **{medians.min():.3g}**. It is highest at β = {medians.idxmax():g}, where it is
    **{medians.max():.3g}**."""
if len(betas) == 1:
    answer = "One value of β cannot tell. Give several, as in `-p betas 1,6`."
elif len(seeds) == 1:
    answer += " With one seed at each setting, that difference cannot be told from chance."
else:
    answer += f""" These are medians over {len(seeds)} seeds. To judge the difference, compare it
        with chance: the best and the worst seed of one setting typically differ by
        {(errors.max() - errors.min()).median():.2g}."""
page.answer(answer)

# %% [markdown]
# With `x`, `plot` draws a score against a setting. Runs that differ in another setting get a line
# of their own.

# %% tags=["show-input"]
import matplotlib.pyplot as plt

figure, axes = plt.subplots()
iterlib.plot(runs, x="beta", axes=axes)
axes.set(xlabel="β, the sharpness of the gate", ylabel="test error (absolute P90)")
plt.show()

# %%
page.caption(
    figure,
    "error-by-beta",
    caption=f"""**The cell's error on the GCD, against β**, in {page.describe(runs)}, after
    {steps:,} training steps. Each small dot is one seed. A line joins the medians for one width of
    layer, and its band runs from the best seed to the worst.""",
    alt="The test error of the cell on the GCD against the gate's sharpness, for each width.",
)

# %% [markdown]
# Each run also keeps its loss curve.

# %% tags=["show-input"]
import pandas as pd
import seaborn as sns

widest = [run for run in runs if run.options["width"] == max(widths)]
curves = pd.concat(run.history().assign(beta=f"{run.options['beta']:g}") for run in widest)

figure, axes = plt.subplots(figsize=(7.5, 2.4))
sns.lineplot(curves, x="step", y="loss", hue="beta", estimator="median", errorbar=None, ax=axes)
axes.set(xlabel="training step", yscale="log")
sns.move_legend(axes, "center left", bbox_to_anchor=(1, 0.5))
plt.show()

# %%
page.caption(
    figure,
    "loss",
    caption=f"""**The training loss at each β**, with {width} units in a layer, as the median over
    {page.describe(widest)}. The loss includes a term for the gate that depends on β and that
    training cannot lower, so a higher curve need not mean a worse fit.""",
    alt="The training loss against the training step, with a curve for each sharpness of the gate.",
)

# %% [markdown]
# The runs stay in their folder, and the same call loads them in place of training again. `stored`
# finds those that have the settings you name.

# %% tags=["show-input"]
iterlib.stored(folder, beta=betas[0], width=widths, steps=steps)

# %% [markdown]
# These cells are tiny and barely trained, so take the result as an example of the method. [The
# ablations](ablations.ipynb) ask it of the full-size cell, on log-Fibonacci. `over` takes [any
# option](../book/manual/parameters.md), and a sweep takes [a model of your own](your_own.ipynb).
