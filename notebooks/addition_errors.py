# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Wrong sums: carry errors and lost digits
#
# Paper II's Transformer [gets most sums wrong](addition.ipynb) outside its training range. A person
# who forgets a carry is off by exactly 10, 100 or 1000. Do the network's mistakes look like that,
# as the paper finds (§5.1 and B.2)?

# %% tags=["parameters"]
model: str = "transformer"  # mlp, seq2seq or transformer: the recorded network to show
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
seed: int = 0  # the seed to train, and to draw below if it is recorded
out_dir: str = "runs"  # where the runs and the figures go

# %%
from iterbook.page import Page

page = Page("addition_errors", globals())

# %%
import numpy as np

from iterbook.paper2 import addition, figures, pages, sums
from iterlib.analysis.plots import style
from iterlib.support import options
from iterlib.support.tables import median_and_range, percent

options.parse("val_size", val_size, int, low=1)
recorded = addition.recorded_runs(model)
frames = {run.seed: sums.read(run) for run in recorded}
carries = np.median([sums.carries(each) for each in frames.values()])

# %% [markdown]
# ## This run
#
# The paper calls an answer a *carry error* if it is off by
# $1000\,\beta_1 + 100\,\beta_2 + 10\,\beta_3 + \beta_4$, where each $\beta_i$ is −1, 0 or 1. For a
# true sum of 3456, both 2456 and 3546 are carry errors.
#
# The paper's Transformer takes hours to train. So this part trains a small MLP, which only shows
# the method. With `-p retrain True` it trains `model` at [the paper's size](addition.ipynb).

# %% tags=["show-input"]
import iterlib

sizes = dict(train_size=train_size, val_size=val_size, test_size=test_size)
task = iterlib.task("addition", train_range=train_range, test_range=test_range, **sizes)

small = dict(width=64, depth=6, dropout=0, lr=0.003, beta2=0.99, epochs=15)
chosen = dict(epochs=epochs, width=width, depth=depth, precision=precision, device=device)
chosen = {name: value for name, value in chosen.items() if value is not None}
network, settings = (model, chosen) if retrain else ("mlp", small | chosen)
result = iterlib.run(task, network, seed=seed, out_dir=out_dir, **settings)

# %%
ours = sums.read(result)
page.answer(f"""
    {pages.standing([result])} It gets {(~ours.correct).sum():,} of {len(ours):,} test sums wrong,
    and **{percent(sums.carries(ours))}** of those answers are carry errors.
""")

# %% tags=["show-input"]
import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns

figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.4))
sns.lineplot(result.history(), x="step", y="loss", ax=left)
left.set(xlabel="training step", ylabel="training loss")

frame = iterlib.predictions(result)
frame[["truth", "answer"]] = frame[["truth", "answer"]].apply(pd.to_numeric, errors="coerce")
end = 2 * max(train_range[1], test_range[1])
dots = dict(x="answer", y="truth", s=3, linewidth=0, rasterized=True)
sns.scatterplot(frame[~frame["correct"]], color="C1", ax=right, **dots)
sns.scatterplot(frame[frame["correct"]], color="C0", ax=right, **dots)
right.set(xlabel="the model's answer", ylabel="true sum", xlim=(0, end), ylim=(0, end))
plt.show()

# %%
page.caption(
    figure,
    "figure-4a-this-run",
    caption=f"""**The loss, and the answers against the true sums** (after Paper II, Figure 4a), in
    {page.describe([result])}. A dot is one test sum, blue if it is right. It leaves out
    {(~frame["answer"].between(0, end)).sum():,} answers, as not numbers or off the axis.""",
    alt="The training loss, beside a scatter of the true sum against the network's answer.",
)

# %% [markdown]
# ## Over many seeds
#
# These are recorded runs at the paper's settings. `model` and `seed` choose which are drawn.

# %%
name = addition.NAMES[model]
drawn = addition.pick(recorded, seed)
shown = frames[drawn.seed]
carried = shown[shown.kind == sums.CARRY]
pulled_in = ~carried.familiar & carried.answer.between(*sums.span(drawn))
page.answer(f"""
    Of the {name}'s wrong sums, **{percent(carries)}** are off by one in some columns (median of
    {len(recorded)} seeds). That does not show that carrying caused them. In seed {drawn.seed},
    {percent(sums.share(pulled_in), 0)} of those errors turn a sum outside the range of the training
    answers into one inside it, as 3456 into 2456.
""")

figure, axes = style.figure(height=5.8)
left_out = figures.truth_against_answer(axes, drawn)
figure.legend(loc="outside lower center", ncols=2)
page.figure(
    figure,
    "figure-4a",
    caption=f"""**The {name}'s answers against the true sums** (Paper II, Figure 4a), for
    {page.describe([drawn])}. A dot is one test sum, and right answers lie on the diagonal.
    {left_out}""",
    alt="A scatter of the true sum against the model's answer, coloured by the kind of error.",
)

# %% [markdown]
# The paper also sees "some stripes" along $y = 10x + \beta$, where the answer $x$ ends a digit
# early, as 345 for 3456. The table counts such answers, and **our recorded Transformers hardly ever
# give one**. But seed 0 has steep stripes of four digits, as 2434 for 4344. We never saw the
# paper's picture, so we cannot tell whether those are what it saw, and give no verdict.

# %%
rows = []
for kind in sums.KINDS:
    shares = [sums.share(each.kind == kind) for each in frames.values()]
    rows.append([kind, median_and_range(shares)])
page.table(
    ["kind of answer", "median (range)"],
    rows,
    f"Shares of all the test sums, over {page.describe(recorded)}.",
)

# %% [markdown]
# ### Which errors are commonest?
#
# The paper counts a right answer as an error of 0. In one run, errors of 1000, 0 and −1000 make up
# "nearly 50% of the total", from which it concludes that "carrying errors are dominant".

# %%
commonest = sums.commonest(shown)
kinds = commonest.kind.where(commonest.kind.isin([sums.RIGHT, sums.CARRY]), "any other")
colours = {sums.RIGHT: style.BLUE, sums.CARRY: style.ORANGE, "any other": style.GREY}
bars = 100 * pd.crosstab(commonest.error.astype(int), kinds) / len(shown)
bars = bars.loc[bars.sum(axis="columns").sort_values(ascending=False).index]

half = sums.COMMONEST // 2
figure, (top, bottom) = style.figure(2, 1, height=5.6)
look = dict(stacked=True, color=colours, width=0.8, linewidth=0, fontsize=8)
labels = dict(xlabel="error: the model's answer minus the true sum", ylabel="test sums, %")
bars.iloc[:half].plot.bar(ax=top, title=f"the {half} commonest errors", **look, **labels)
bars.iloc[half:].plot.bar(ax=bottom, title=f"the next {half}", legend=False, **look, **labels)
page.figure(
    figure,
    "figure-8",
    caption=f"""**The {len(bars)} commonest errors** (Paper II, Figure 8), for
    {page.describe([drawn])}. Each panel has its own scale. The bars cover
    {percent(len(commonest) / len(shown), 0)} of the test sums, and
    {percent(sums.carries(commonest), 0)} of the wrong answers among them are carry errors.""",
    alt="Two rows of bars, giving the share of test pairs with each of the commonest errors.",
)

# %% [markdown]
# ### Verdicts

# %%
pages.verdicts(page)

# %% [markdown]
# ## How our experiment differs
#
# The paper reads these errors from pictures, and we had its text alone. We take "many" to be a
# tenth of the wrong answers, and "nearly 50%" to be 45% to 50%. The runs are those of
# [the addition page](addition.ipynb), and share its departures.
