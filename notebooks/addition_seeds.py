# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do two runs get the same sums right?
#
# Paper II's Transformer [gets a few sums right](addition.ipynb) outside its training range. Train
# it again on the same examples with another seed. Does it get the same ones right (§5.1 and B.2)?

# %% tags=["parameters"]
model: str = "transformer"  # mlp, seq2seq or transformer: the recorded network to show
seeds: list = []  # the seeds to train, such as 0,1,2; by default, seed and the next two
retrain: bool = False  # train model at the paper's size, in place of a small MLP; it takes hours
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
seed: int = 0  # the first of the three seeds that are trained by default
out_dir: str = "runs"  # where the runs and the figures go

# %%
from iterbook.page import Page

page = Page("addition_seeds", globals())

# %%
import math

import numpy as np

from iterbook.paper2 import addition, figures, pages, sums
from iterbook.paper2.addition import NAMES, exact_match
from iterlib.analysis.plots import style
from iterlib.support import options
from iterlib.support.tables import median_and_range, percent

seeds = sorted(set(options.parse("seeds", seeds, tuple[int, ...], low=0)))
options.parse("val_size", val_size, int, low=1)
recorded = addition.recorded_runs(model)


def compared(runs):
    """What some runs of one network score, and how far they agree."""
    scores = [exact_match(run, "test") for run in runs]
    if len(runs) == 1 or max(scores) == 0:
        return f"Its test score is {percent(max(scores))}, and there is nothing to compare."
    return f"""Over {len(runs)} seeds, the {NAMES[runs[0].model]} gets {percent(min(scores))} to
    {percent(max(scores))} of the sums outside its training range right. Of those that either of two
    seeds gets right, both get a median of **{percent(np.median(sums.overlaps(runs)), 0)}**."""


# %% [markdown]
# ## This run
#
# The seed decides the first weights, the order of the examples, and which units dropout switches
# off. Nothing in training says what to do outside the range, so runs are free to differ there.
#
# The paper's Transformer takes hours to train. So this part trains a small MLP, which only shows
# the method. With `-p retrain True` it trains `model` at [the paper's size](addition.ipynb).

# %% tags=["show-input"]
import iterlib

sizes = dict(train_size=train_size, val_size=val_size, test_size=test_size)
task = iterlib.task("addition", train_range=train_range, test_range=test_range, **sizes)

small = dict(width=64, depth=6, dropout=0, lr=0.003, beta2=0.99, epochs=8)
chosen = dict(epochs=epochs, width=width, depth=depth, precision=precision, device=device)
chosen = {name: value for name, value in chosen.items() if value is not None}
network, settings = (model, chosen) if retrain else ("mlp", small | chosen)
runs = [
    iterlib.run(task, network, seed=each, out_dir=out_dir, **settings)
    for each in seeds or range(seed, seed + 3)
]

# %%
page.answer(f"{pages.standing(runs)} {compared(runs)}")

# %% tags=["show-input"]
import matplotlib.pyplot as plt
import seaborn as sns

figure, (left, *maps) = plt.subplots(1, 1 + len(runs), figsize=(2.2 * (1 + len(runs)), 2.4))
dots = dict(x="a", y="b", s=3, linewidth=0, rasterized=True)
low, high = train_range
for panel, result in zip(maps, runs, strict=True):
    sns.lineplot(result.history(), x="step", y="loss", label=f"seed {result.seed}", ax=left)

    frame = iterlib.predictions(result)
    frame[["a", "b"]] = frame["input"].str.extract(r"(\d+)\+(\d+)").astype(float)
    sns.scatterplot(frame[~frame["correct"]], color="C1", ax=panel, **dots)
    sns.scatterplot(frame[frame["correct"]], color="C0", ax=panel, **dots)
    panel.fill_between([low, high], low, high, color="grey", alpha=0.15, linewidth=0)
    panel.set(title=f"seed {result.seed}", aspect="equal")
left.set(xlabel="training step", ylabel="training loss")
plt.show()

# %%
page.caption(
    figure,
    "figure-7-this-run",
    caption=f"""**The loss, and where each seed adds correctly** (after Paper II, Figure 7), in
    {page.describe(runs)}. A dot is one test sum a + b, blue if it is right. The training range is
    grey.""",
    alt="The training loss, beside a map for each seed with right answers in blue.",
)

# %% [markdown]
# ## Over many seeds
#
# These are recorded runs at the paper's settings. `model` chooses which are drawn.

# %%
name = NAMES[model]
page.answer(compared(recorded))

columns = 4 if len(recorded) > 6 else min(len(recorded), 3)
lines = math.ceil(len(recorded) / columns)
height = lines * min(3.2, 7.6 / columns) + 0.8
figure, axes = style.figure(lines, columns, height=height, sharey=True, squeeze=False)
for panel, result in zip(axes.flat, recorded, strict=False):
    figures.correctness_map(panel, result)
    panel.set_title(f"seed {result.seed}: {percent(exact_match(result, 'test'))} right")
for panel in axes[:, 1:].flat:
    panel.set_ylabel("")
for unused in axes.flat[len(recorded) :]:
    unused.remove()
figure.legend(handles=figures.map_legend(), loc="outside lower center", ncols=3)
page.figure(
    figure,
    "figure-7",
    caption=f"""**Where each seed of the {name} adds correctly** (Paper II, Figure 7), for
    {page.describe(recorded)}. Each dot is one test sum a + b. Every seed trained on the same sums,
    from the grey square.""",
    alt="""A square map for each seed, of the first number against the second, with right answers
    in blue and wrong ones in orange.""",
)

# %% [markdown]
# ### Is the map symmetric?
#
# The paper calls its small networks "almost symmetric", in contrast with its language model (B.1).
# The test set seldom holds both a + b and b + a, so we cut each map into ten by ten regions, and
# score each region and its mirror image. The lower of the two scores counts as *matched*. A
# symmetric map is wholly matched, apart from the noise of sampling. [Another
# page](swapped_terms.ipynb) asks the same of a language model.

# %%
matched = median_and_range([sums.symmetry(sums.read(run)) for run in recorded], ".0%")
page.say(f"The {name}'s score is {matched} matched, as the median and range of its seeds.")

# %% [markdown]
# ### Verdicts

# %%
pages.verdicts(page)

# %% [markdown]
# ## How our experiment differs
#
# The paper compares ten maps by eye. We had its text alone, so both measures are ours, and so is
# the threshold of 80% at which two maps count as the same. The authors' runs also differ in their
# training sums, so ours may vary less. The other departures are those of
# [the addition page](addition.ipynb).
