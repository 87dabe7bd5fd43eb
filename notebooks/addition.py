# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Can a network add unfamiliar numbers?
#
# Paper II (§4.3.1) trains three standard networks to add two numbers from 500 to 1500, which is
# their *training range*. Do they still add correctly when a number is smaller or larger?

# %% tags=["parameters"]
models: list = ["mlp", "seq2seq", "transformer"]  # the recorded networks to show
retrain: bool = False  # train models at the paper's size, in place of a small MLP; it takes hours
train_range: list = [500, 1500]  # a training term is at least the first, and under the second
test_range: list = [0, 2500]  # the same for a test term
train_size: int = 40000  # training pairs
val_size: int = 5000  # validation pairs
test_size: int = 50000  # test pairs
epochs: int = None  # passes over the training set; None takes the small MLP's, or the paper's
width: int = None  # units in a layer; None does the same
depth: int = None  # layers; None does the same
precision: str = "float32"  # or bfloat16, for the matrix products in training
device: str = "cpu"  # cpu, or cuda
seed: int = 0  # the seed to train, and to draw below if it is recorded
out_dir: str = "runs"  # where the runs and the figures go

# %%
from iterbook.page import Page

page = Page("addition", globals())

# %%
import numpy as np

from iterbook.paper2 import addition, figures, pages
from iterbook.paper2.addition import NAMES, TABLE_2, exact_match
from iterlib.analysis.plots import style
from iterlib.support import options
from iterlib.support.tables import percent

if not models or len(set(models)) < len(models):
    raise ValueError("models must name at least one of mlp, seq2seq and transformer, each once.")
options.parse("val_size", val_size, int, low=1)
recorded = {model: addition.recorded_runs(model) for model in models}


def mean(runs, split):
    return np.mean([exact_match(result, split) for result in runs])


# %% [markdown]
# ## This run
#
# A network reads a string such as `1234+567=`, and must write `1801`. Its score is the share of
# answers in which every digit is right. The *validation* sums are new ones from the training range,
# and choose the best [epoch](../book/manual/glossary.md). The *test* sums lie outside that range.
#
# The paper's networks take up to hours to train. So this part trains a small MLP of our own, which
# only shows the method. With `-p retrain True` it trains each of `models` at the paper's size.

# %% tags=["show-input"]
import iterlib

sizes = dict(train_size=train_size, val_size=val_size, test_size=test_size)
task = iterlib.task("addition", train_range=train_range, test_range=test_range, **sizes)

small = dict(width=64, depth=6, dropout=0, lr=0.003, beta2=0.99, epochs=20)
chosen = dict(epochs=epochs, width=width, depth=depth, precision=precision, device=device)
chosen = {name: value for name, value in chosen.items() if value is not None}
if retrain:
    runs = [iterlib.run(task, model, seed=seed, out_dir=out_dir, **chosen) for model in models]
else:
    runs = [iterlib.run(task, "mlp", seed=seed, out_dir=out_dir, **small | chosen)]

# %%
sentences = [
    f"{pages.standing([run])} Outside it, it gets **{percent(exact_match(run, 'test'))}**."
    for run in runs
]
page.answer(" ".join(sentences))

# %% tags=["show-input"]
import matplotlib.pyplot as plt
import seaborn as sns

size = (7.5, 3.2 * len(runs))
figure, axes = plt.subplots(len(runs), 2, figsize=size, squeeze=False)
dots = dict(x="a", y="b", s=3, linewidth=0, rasterized=True)
low, high = train_range
for (left, right), result in zip(axes, runs, strict=True):
    sns.lineplot(result.history(), x="step", y="loss", ax=left)
    left.set(title=result.model, xlabel="training step", ylabel="training loss")

    frame = iterlib.predictions(result)  # a row for each test sum
    frame[["a", "b"]] = frame["input"].str.extract(r"(\d+)\+(\d+)").astype(float)
    sns.scatterplot(frame[~frame["correct"]], color="C1", ax=right, **dots)
    sns.scatterplot(frame[frame["correct"]], color="C0", ax=right, **dots)
    right.fill_between([low, high], low, high, color="grey", alpha=0.15, linewidth=0)
    right.set(xlabel="first number, a", ylabel="second number, b", aspect="equal")
plt.show()

# %%
page.caption(
    figure,
    "figure-1-this-run",
    caption=f"""**The loss, and where the network adds correctly** (after Paper II, Figure 1), in
    {page.describe(runs)}. A dot is one test sum, blue if it is right. The training range is grey.
    The paper's Transformer gets a mean of {TABLE_2["transformer"]["test"][0]}% right.""",
    alt="The training loss, beside a map of the two numbers with right answers in blue.",
)

# %% [markdown]
# ## Over many seeds
#
# These are recorded runs at the paper's settings. `models` and `seed` choose which are drawn. The
# **MLP** writes all its digits at once, and gets each symbol as one number from 0 to 1, with
# nearly equal numbers for the ten digits. The **seq2seq model** reads with one recurrent network
# and writes with another. The **Transformer** may look at any symbol of the input as it writes.

# %%
sentences = [
    f"""The {NAMES[model]} gets {percent(mean(found, "val"))} of new sums right inside its training
    range, and **{percent(mean(found, "test"))}** outside it (mean of {len(found)} seeds)."""
    for model, found in recorded.items()
]
page.answer(" ".join(sentences))

shown = [addition.pick(found, seed) for found in recorded.values()]
figure, axes = style.figure(1, len(shown), height=3.4, sharey=True, squeeze=False)
for panel, result in zip(axes[0], shown, strict=True):
    figures.correctness_map(panel, result)
    panel.set_title(f"{NAMES[result.model]}: {percent(exact_match(result, 'test'))} right")
    panel.label_outer()
figure.legend(handles=figures.map_legend(), loc="outside lower center", ncols=3)
transformers = addition.recorded_runs("transformer")
page.figure(
    figure,
    "figure-1",
    caption=f"""**Where each network adds correctly** (Paper II, Figure 1), in
    {page.describe(shown)}. A dot is one test sum a + b. The paper's Transformer gets
    {TABLE_2["transformer"]["test"][0]}% of them right as a mean of ten runs, and ours
    {percent(mean(transformers, "test"), 2)} as a mean of {len(transformers)}.""",
    alt="""A square map for each model, of the first number against the second. Blue dots are
    right answers and orange dots are wrong ones, around the shaded training square.""",
)

# %%
figure, axes = style.figure(2, len(recorded), height=4.2, squeeze=False)
for column, (model, found) in enumerate(recorded.items()):
    axes[0, column].set_title(f"{NAMES[model]}, {len(found)} seeds")
    for row, (split, where) in enumerate({"val": "inside", "test": "outside"}.items()):
        panel = axes[row, column]
        ours = [100 * exact_match(result, split) for result in found]
        panel.errorbar(0, *TABLE_2[model][split], fmt="s", color=style.BLACK, label="mean and SD")
        panel.plot([1] * len(ours), ours, "o", color=style.BLUE, alpha=0.5, label="one seed")
        panel.hlines(np.mean(ours), 0.8, 1.2, color=style.BLUE, label="our mean")
        labels = [f"the paper\n{TABLE_2[model][split][0]}", f"ours\n{np.mean(ours):.2f}"]
        panel.set(xlim=(-0.6, 1.6), xticks=[0, 1], xticklabels=labels)
        axes[row, 0].set_ylabel(f"{where}: % right")
figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
page.figure(
    figure,
    "table-2",
    caption="""**Our recorded scores beside the paper's** (Paper II, Table 2), which are means of
    ten runs, inside and outside the training range. Each panel has its own scale.""",
    alt="For each model and split, the paper's mean with an error bar, beside a dot for each seed.",
)

# %% [markdown]
# ### Why does the Transformer miss sums inside its range?
#
# A short input such as `500+600=` is filled out with blanks. In the authors' code (commit 9f8c322,
# `src/models/transformer.py`), a *padding mask* hides those blanks in training, but not in
# prediction. So the network is scored on inputs in a form that it has never seen. We read that
# code, and did not run it. Our scores above follow it, and here we score the same runs with the
# mask too.

# %%
unmasked = [run.metrics for run in transformers]
masked = [run.details["ways"]["masked"]["metrics"] for run in transformers]
GROUPS = {
    "inside, with two blanks": lambda scores: scores["val"]["by_difficulty"][0],
    "inside, with one or none": lambda scores: scores["val"]["by_difficulty"][1],
    "inside, all": lambda scores: scores["val"],
    "outside": lambda scores: scores["test"],
}
rows = []
for label, group in GROUPS.items():
    means = [np.mean([group(seed)["exact_match"] for seed in way]) for way in (unmasked, masked)]
    rows.append([label, *map(percent, means)])
page.table(
    ["sums", "without the mask", "with it"],
    rows,
    f"The Transformer's mean score over {page.describe(transformers)}, each at its best epoch.",
)

# %% [markdown]
# So the paper's ranking inside the range may come from how its Transformer was scored. Its main
# finding, the failure outside the range, does not depend on the mask.
#
# ### Verdicts
#
# [The manual](../book/manual/paper2.md) says how we read the paper's words as numbers.

# %%
pages.verdicts(page)

# %% [markdown]
# ## How our experiment differs
#
# We had the paper's text alone, so we could not compare our pictures with its own. All our seeds
# train on the same sums, where the authors draw new ones for each run. We took
# [the unstated settings](../book/manual/paper2.md) from their code, and tuned none. As in that
# code, a range leaves out its upper end, which the paper's text includes.

# %%
every_run = [run for found in recorded.values() for run in found]
page.say(f"""
    {" ".join(map(addition.departures, recorded.values()))} The last 20 epochs add at most
    {100 * max(map(addition.late_gain, every_run)):.1f} points to a best validation score.
""")
