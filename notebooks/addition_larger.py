# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Does a wider training range help?
#
# Paper II's Transformer [fails outside its training range](addition.ipynb) of 500 to 1500. Perhaps
# it saw too little. In appendix B.3, the paper trains it on numbers from 500 to 2500, and tests it
# on numbers of up to 5500. Does it now learn to add in general?

# %% tags=["parameters"]
model: str = "transformer"  # mlp, seq2seq or transformer: the network that retrain trains
retrain: bool = False  # train model at the paper's size, in place of a small MLP; it takes hours
train_range: list = [500, 2500]  # a training term is at least the first, and under the second
test_range: list = [0, 5500]  # the same for a test term
train_size: int = 80000  # training pairs
val_size: int = 10000  # validation pairs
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

page = Page("addition_larger", globals())

# %%
import numpy as np

from iterbook.paper2 import addition, figures, pages, sums
from iterbook.paper2.addition import NAMES, exact_match
from iterlib.analysis.plots import style
from iterlib.support import options
from iterlib.support.tables import median_and_range, percent

options.parse("model", model, str, choices=tuple(NAMES))
if model == "seq2seq" and not retrain:
    raise LookupError("The paper runs B.3 on the Transformer alone. Pass -p retrain True.")
options.parse("val_size", val_size, int, low=1)
recorded = addition.recorded_runs("transformer", larger=True)
score = np.median([exact_match(run, "test") for run in recorded])

# %% [markdown]
# ## This run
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
network, settings = (model, dict(epochs=50)) if retrain else ("mlp", small)
result = iterlib.run(task, network, seed=seed, out_dir=out_dir, **settings | chosen)

# %%
page.answer(f"""
    {pages.standing([result], larger=True)} Outside it, it gets
    **{percent(exact_match(result, "test"))}**.
""")

# %% tags=["show-input"]
import matplotlib.pyplot as plt
import seaborn as sns

figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.2))
sns.lineplot(result.history(), x="step", y="loss", ax=left)
left.set(xlabel="training step", ylabel="training loss")

frame = iterlib.predictions(result)
frame[["a", "b"]] = frame["input"].str.extract(r"(\d+)\+(\d+)").astype(float)
low, high = train_range
dots = dict(x="a", y="b", s=3, linewidth=0, rasterized=True)
sns.scatterplot(frame[~frame["correct"]], color="C1", ax=right, **dots)
sns.scatterplot(frame[frame["correct"]], color="C0", ax=right, **dots)
right.fill_between([low, high], low, high, color="grey", alpha=0.15, linewidth=0)
right.set(xlabel="first number, a", ylabel="second number, b", aspect="equal")
plt.show()

# %%
page.caption(
    figure,
    "figure-9-this-run",
    caption=f"""**The loss, and where the network adds correctly** (after Paper II, Figure 9), in
    {page.describe([result])}. A dot is one test sum, blue if it is right. The training range is
    grey.""",
    alt="The training loss, beside a map of the two numbers with right answers in blue.",
)

# %% [markdown]
# ## Over many seeds
#
# This part follows the authors' code, where a seed takes hours. `seed` chooses which one is drawn.

# %%
drawn = addition.pick(recorded, seed)
shown = sums.read(drawn)
_, largest = sums.span(drawn)
seeds = "in our one seed" if len(recorded) == 1 else f"as the median of {len(recorded)} seeds"
page.answer(f"""
    Trained on numbers from 500 to 2500, the Transformer gets **{percent(score)}** of the sums
    outside that range right, {seeds}. Of the {shown.beyond.sum():,} test sums whose answer is
    larger than any in training, seed {drawn.seed} gets {(shown.beyond & shown.correct).sum():,}.
""")

figure, axes = style.figure(height=4.8)
figures.correctness_map(axes, drawn)
line = axes.axline(
    (0, largest), slope=-1, color=style.BLACK, lw=1, ls="--", label=f"a + b = {largest}"
)
figure.legend(handles=[*figures.map_legend(), line], loc="outside right upper")
page.figure(
    figure,
    "figure-9",
    caption=f"""**Where the Transformer adds correctly** (Paper II, Figure 9), in
    {page.describe([drawn])}. A dot is one test sum. Training had no answer above the dashes.""",
    alt="""A square map of the first number against the second, with right answers in blue and
    wrong ones in orange, and a dashed line at the largest training sum.""",
)

# %% [markdown]
# The paper gives no scores here. It says that the answers are "stable" close to the square, and
# that "unstable areas" appear above the line. Since it calls those areas unstable, a run without
# them is no evidence against it.

# %%
low, high = drawn.options["train_range"]
regions = {
    f"within {sums.CLOSE * (high - low):g} of the square": shown.close,
    "farther out": ~shown.close,
    f"a + b > {largest}": shown.beyond,
}
shares = {"inside the square": [exact_match(run, "val") for run in recorded]}
for label, region in regions.items():
    shares[label] = [sums.share(sums.read(run).correct[region]) for run in recorded]
page.table(
    ["region", "sums right"],
    [[label, median_and_range(values, ".2%")] for label, values in shares.items()],
    f"These are from {page.describe(recorded)}.",
)

# %%
figure, axes = style.figure(height=5.8)
left_out = figures.truth_against_answer(axes, drawn)
figure.legend(loc="outside lower center", ncols=2)
page.figure(
    figure,
    "figure-10",
    caption=f"""**The Transformer's answers against the true sums** (Paper II, Figure 10), for
    {page.describe([drawn])}. A dot is one test sum, and right answers lie on the diagonal.
    {left_out}""",
    alt="A scatter of the true sum against the model's answer, coloured by the kind of error.",
)

# %% [markdown]
# ### Verdicts

# %%
pages.verdicts(page)

# %% [markdown]
# ## How our experiment differs
#
# We had the paper's text alone, and not its pictures. It gives only the two ranges. As in the
# authors' code, we draw 100,000 sums, train on 80% of them for 50 epochs, and choose the best epoch
# on another 10%. The paper's text has 100 epochs for all its experiments (A.1.2).
# That code has no size for this test set, so we keep 50,000. The departures of
# [the addition page](addition.ipynb) hold here too.

# %%
if text := addition.departures(recorded, larger=True):
    page.say(text)
