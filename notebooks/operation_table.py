# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Filling in an operation table
#
# Write out the table of $a + b$ modulo 97, the remainder of the sum after dividing by 97. Make each
# number a single symbol with no digits, and hide some of the cells. Can a network fill them in?
# Power et al. (2022) set this task, and Paper II lists it among its [logical
# tasks](logical_tasks.ipynb) (§3.4).

# %% tags=["parameters"]
operation: str = "a+b"  # such as a-b, a/b or s5:ab; the error for another name lists them all
modulus: int = 97  # p, the number of symbols
train_fraction: float = 0.5  # share of the table to train on
wrong_labels: float = 0.0  # share of the training answers that are made wrong
corner: float = 0.2  # share of the operands in the test corner; 0 tests on random cells
models: list = ["transformer"]  # the models of the first part; also seq2seq and mlp
epochs: int = 0  # epochs of the three string models; 0 takes the presets
retrain: bool = False  # train this page's runs here, in place of reading recorded ones
seed: int = 0  # the seed of the runs in the first part
out_dir: str = "runs"  # where the runs and the figures go

# %%
from iterbook.page import Page

page = Page("operation_table", globals())

# %%
from iterbook.suite import pages

pages.check_models(page)

# %% [markdown]
# ## This run
#
# An input is four symbols, such as `90 o 10 =`, where `o` stands for the operation. Power et al.
# hide cells only at random, and those are our validation cells. A finite table has no larger inputs
# to test on, so we also hide the whole corner where both numbers are large. Its symbols still occur
# in training, with other partners.
#
# `operation` names one of the operations of Power et al., or the plain product. The one named
# `a/b|a-b` divides when $b$ is odd, and subtracts otherwise. Those that begin with `s5` compose the
# permutations of five things. In Python it may also be any function of two integers.

# %% tags=["show-input"]
import matplotlib.pyplot as plt

import iterlib

cells = dict(train_fraction=train_fraction, corner=corner, wrong_labels=wrong_labels)
task = iterlib.task("operation_table", operation=operation, modulus=modulus, **cells)

figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.6))
iterlib.picture(iterlib.task("operation_table", modulus=7), "5 o 6 =", left)
iterlib.picture(task, axes=right)
plt.show()

# %%
page.caption(
    figure,
    "table",
    caption=f"""**What a network is shown.** Left: `a+b` modulo 7. Right: this page's table of
    `{operation}`. Training cells are coloured by their answers, and white cells are hidden. The
    blue square marks the test question written below.""",
    alt="Two square tables in which some cells are coloured, and the others are blank.",
)

# %% [markdown]
# Our model is a small version of the Transformer of [the addition page](addition.ipynb), with its
# padding masks, and not the network of Power et al. Each run keeps the epoch that does best on the
# randomly hidden cells, and stops if that reaches 100%. The page reads recorded runs, unless
# `retrain` is true.

# %% tags=["show-input"]
options = {"epochs": epochs} if epochs else {}
runs = []
for model in models:
    if retrain:
        runs.append(iterlib.run(task, model, seed=seed, out_dir=out_dir, **options))
    else:
        runs += iterlib.recorded(task, model, seed=seed, **options)
iterlib.report(runs)

# %%
inside = "the cells hidden at random"
beyond = "the hidden corner" if corner else "a second set of such cells"
page.answer(f"{pages.departure(page, runs)} {pages.best_run(runs, inside, beyond)}")

# %% tags=["show-input"]
import pandas as pd
import seaborn as sns

history = pd.concat(run.history().assign(model=run.model) for run in runs)
figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 2.8))
sns.lineplot(history, x="step", y="loss", hue="model", ax=left)
sns.lineplot(history, x="step", y="val", hue="model", legend=False, ax=right)
left.set(xlabel="training step", yscale="log")
right.set(xlabel="training step", ylabel="share of hidden cells right")
plt.show()

# %%
page.caption(
    figure,
    "loss",
    caption=f"""**Training on {100 * train_fraction:g}% of the table**, in {page.describe(runs)}.
    Left: the loss on the training cells. Right: the score on the cells hidden at random.""",
    alt="Training loss and validation exact match against the training step, for each model.",
)

# %% [markdown]
# ## Over many seeds
#
# The parameters above do not change these recorded runs. Our small seq2seq model and MLP did not
# learn the table in 100 epochs, or half a minute of one core, so they are left out.

# %%
found = pages.recorded("operation_table")
transformers = [run for run in found if run.model == "transformer"]
page.answer(f"""
    A network trains on half of the table of `a+b` modulo 97.
    {pages.median_run(transformers, inside, "a corner that is hidden whole")}
""")
pages.score_table(page, found, "randomly hidden cells", "corner")

# %% [markdown]
# Power et al. found that a small Transformer first memorises its training cells, and much later
# gets the hidden ones right too. They call this *grokking*. *Weight decay*, which pulls every
# weight towards zero, shortens the wait, and our runs above have a strong decay. With fewer cells
# and a weaker decay, the score jumps thousands of steps later. The training loss is not yet near
# zero by then, so this is at most weak grokking.

# %%
from iterbook.suite.experiments import GROKKING

grokking = GROKKING.runs()
history = pd.concat(run.history().assign(seed=str(run.seed)) for run in grokking)
figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 2.8))
sns.lineplot(history, x="step", y="loss", hue="seed", ax=left)
sns.lineplot(history, x="step", y="val", hue="seed", legend=False, ax=right)
left.set(xlabel="training step", xscale="log", yscale="log")
right.set(xlabel="training step", xscale="log", ylabel="share of hidden cells right")
page.figure(
    figure,
    "grokking-30",
    caption=f"""**The Transformer** on {GROKKING.options["train_fraction"]:.0%} of the table
    and with a weight decay of {GROKKING.options["weight_decay"]}. Each line is one of
    {page.describe(grokking)}.""",
    alt="The training loss, and the score on the hidden cells, which jumps late.",
)
