# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The length benchmark: train short, test long
#
# A model that has learned a rule should apply it to an input of any length. Delétang et al. (2023)
# test this on fifteen small tasks, such as writing a string backwards. A model trains on inputs of
# up to 40 symbols, and is tested on inputs of 41 to 500. On which tasks does it stay right?

# %% tags=["parameters"]
models: list = ["lstm"]  # the models to show, such as lstm,automaton
tasks: list = []  # some of the fifteen tasks, such as parity,reverse; none means all
seeds: list = [0, 1, 2]  # the seeds to show
train_length: int = 40  # the longest training input
test_length: int = 500  # the longest test input
retrain: bool = False  # train the runs here, in place of reading the recorded ones
out_dir: str = "runs"  # where the runs and the figures go

# %%
from iterbook.page import Page

page = Page("length_benchmark", globals())

# %% [markdown]
# ## This run
#
# `iterlib.benchmark` trains a model on each task, once for each seed. That takes about half an hour
# for [our small LSTM](../book/manual/benchmark.md#the-models), a standard recurrent network, so by
# default the page reads recorded runs. This part omits the runs that trained on shorter inputs.

# %% tags=["show-input"]
from contextlib import suppress

import iterlib

names = tasks or iterlib.tasks.SUITES["chomsky"]
lengths = dict(train_length=train_length, test_length=test_length)
runs = []
for model in models:
    if retrain:
        runs += iterlib.benchmark(model, tasks=names, seeds=seeds, out_dir=out_dir, **lengths)
        continue
    for name in names:
        with suppress(LookupError):  # not every model is recorded on every task
            runs += [run for run in iterlib.recorded(name, model, **lengths) if run.seed in seeds]

# %%
from iterlib.analysis.suites import LEARNED
from iterlib.support.tables import percent

KEPT = 0.99

if not models or not seeds:
    raise ValueError("models and seeds must each list at least one.")
for run in runs:
    if run.status == "failed":
        raise RuntimeError(f"{run!r}: {run.details['error']}")
for model in models:
    if absent := set(seeds) - {run.seed for run in runs if run.model == model}:
        raise LookupError(
            f"The seeds {sorted(absent)} of {model} are not recorded on these tasks. Name others, "
            "or train them with -p retrain True."
        )
table = iterlib.table(runs)


def summary(model):
    """Sentences that sort the tasks by what a model does on them."""
    by_task = table[table["model"] == model].groupby("task", sort=False)
    inside = by_task["val_exact_match"].median()
    beyond = by_task["test_exact_match"].median()[inside >= LEARNED]
    kept = [f"`{name}`" for name in beyond.index[beyond >= KEPT]]
    lost = [f"`{name}` ({percent(share, 0)})" for name, share in beyond[beyond < KEPT].items()]
    text = f"`{model}` learns {len(beyond)} of {len(names)} tasks at the training lengths."
    if absent := len(names) - len(inside):
        text += f" On {absent} it failed to learn or was not tried, and has no recorded run."
    if kept:
        text += f""" On longer inputs it stays at {percent(KEPT, 0)} or more on **{len(kept)}** of
            them: {", ".join(kept)}."""
    if lost:
        text += f" Longer inputs take it below {percent(KEPT, 0)} on {', '.join(lost)}."
    if fewer := (by_task.size() < len(set(seeds))).sum():
        text += f" On {fewer} of the tasks, only some of these seeds are recorded."
    return text


departure = ""
if page.changed.keys() & lengths.keys():
    departure = f"""**These are not the benchmark's lengths:** training goes up to {train_length}
        and the test up to {test_length}. Compare the table of recorded runs below."""
page.answer(f"""
    {departure} {" ".join(map(summary, models))} A task counts as learned when
    {percent(LEARNED, 0)} of the answers are right in every symbol. Each score is a median over
    {page.describe(runs)}.
""")

# %% tags=["show-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns

frame = pd.DataFrame(
    {"task": run.task_name, "model": run.model, "seed": run.seed, **row}
    for run in runs
    for split in ("val", "test")
    for row in run.metrics[split]["by_difficulty"]
)
# Each length has few inputs, so average the lengths that lie within a factor of 1.4.
frame["group"] = np.ceil(np.log(frame["difficulty"] / train_length) / np.log(1.4))
frame = frame.groupby(["task", "model", "seed", "group"], sort=False).mean().reset_index()

panels = frame.groupby("task", sort=False)
lines = int(np.ceil(len(panels) / 3))
figure = plt.figure(figsize=(7.5, 0.8 + 1.5 * lines), layout="constrained")
for place, (name, rows) in enumerate(panels, start=1):
    axes = figure.add_subplot(lines, min(3, len(panels)), place)
    look = dict(hue="model", hue_order=models, errorbar=("pi", 100), legend=place == 1)
    sns.lineplot(rows, x="difficulty", y="exact_match", estimator="median", ax=axes, **look)
    axes.axvspan(1, train_length, color="grey", alpha=0.15, linewidth=0)
    axes.set(title=name, xscale="log", xlim=(1, test_length), ylim=(-0.04, 1.04))
    axes.set(xlabel="", ylabel="")
    axes.xaxis.set_major_formatter("{x:g}")
figure.supxlabel("length of the input", size="medium")
figure.supylabel("share of answers that are right", size="medium")
plt.show()

# %%
page.caption(
    figure,
    "accuracy-by-length",
    caption=f"""**Right answers against the length of the input**, in {page.describe(runs)}. A
    line is the median over seeds, and its band is their range. The grey lengths were trained on,
    and are scored on validation inputs. Where an answer is one of five digits,
    guessing gets 0.2.""",
    alt="A panel for each task, with each model's share of right answers against input length.",
)

# %% tags=["show-input"]
last = [run for run in runs if run.task_name == runs[-1].task_name]
curves = pd.concat(run.history().assign(model=run.model, seed=run.seed) for run in last)
curves = curves.reset_index(drop=True)

if len(curves):  # RPNI has no loss
    figure, axes = plt.subplots(figsize=(7.5, 2.4))
    sns.lineplot(curves, x="step", y="loss", hue="model", units="seed", estimator=None, ax=axes)
    axes.set(xlabel="training step", title=runs[-1].task_name)
    plt.show()

# %%
if len(curves):
    page.caption(
        figure,
        "loss",
        caption=f"""**The training loss on the last task**, with a line for each of
        {page.describe(last)}. The LSTM's inputs grow longer as it trains, so its loss may rise.""",
        alt="The training loss against the training step, with a line for each seed.",
    )

# %% [markdown]
# ## Over many seeds
#
# The parameters do not change these recorded runs of the LSTM, of a small Transformer, and of [our
# automaton and the classical learner RPNI](automaton.ipynb). A model that never learned a task says
# nothing about extrapolation, so the table gives the score *inside* the training lengths as well as
# *beyond* them. To learn its task in about a minute of one core, a model with a † trained only on
# lengths up to 10. Its test is the same, and so lies further from its training lengths. [The
# tape](tape.ipynb) is recorded on `binary_multiplication` alone, where we chose its setting.
#
# Where the LSTM has a dash, it did not learn lengths up to 40 in 4,000 steps. The Transformer did
# not learn `modular_arithmetic` up to length 10 in 9,000 steps, or three minutes, and we have not
# recorded it on the other tasks with a dash. These may be limits of our budget alone.

# %%
from iterbook.suite import pages

suite = iterlib.tasks.SUITES["chomsky"]
iterlib.report(pages.recorded(*suite))

# %% [markdown]
# **We tuned every network on some of these tasks.** We chose the LSTM's default setting on five of
# them, and [the automaton's](../book/manual/automaton.md) on nearly all that it solves. We looked
# at other seeds' scores beyond the training range, and changed the automaton after one of these
# seeds failed. The settings with a † differ from task to task. A model that you run once, untuned,
# is at a disadvantage.
#
# The *tokens* column is the measure of Delétang et al.: the share of an answer's symbols that are
# right, for the best seed. Random bits of the right length score about 50%. It is not directly
# comparable with their numbers, because their models are told how long the answer is, and ours must
# end it themselves. Our Transformer stops far too soon on a long answer, and so scores much less.
#
# ## The tasks
#
# A *regular* task needs only a fixed number of states. A *context-free* task needs a stack, and a
# *context-sensitive* task needs a tape as long as the input. Delétang et al. conclude that LSTMs
# can solve regular tasks and those that need a counter. Ours fails on two such tasks,
# `modular_arithmetic` and `bucket_sort`, so it is a weaker baseline than theirs. [The
# manual](../book/manual/benchmark.md) gives each task's rule, and our departures from their code.

# %%
rows = []
for name in suite:
    task = iterlib.task(name)
    rows.append([name, task.level, task.example, task.solve(task.example)])
page.table(["task", "class", "input", "answer"], rows)

# %% [markdown]
# One task is easier than its class suggests. In `missing_duplicate`, a word is written twice and
# one of its bits is hidden. A word written twice has an even number of ones, so the hidden bit is
# 1 exactly when an odd number of ones can be seen. That is `parity`, which needs just two states.
