# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A ladder from the Transformer to an exact adder
#
# Paper II's Transformer [fails outside its training range](addition.ipynb), and
# [our column learner](stable_addition.ipynb) adds numbers of any length. Which difference matters?
# We climb from one to the other by *rungs*. Rungs 3, 5 and 6 draw on the paper's suggestions (§5.1,
# §5.3), and the rest are ours. Every rung from 2 up builds in knowledge of addition, which the
# paper hopes to avoid.

# %% tags=["parameters"]
rungs: list = [0, 1, 2, 3, 4, 5, 6]  # which rungs the first part shows, or trains
trained_on: list = ["square", "lengths"]  # the paper's square, lengths of 1 to 5 digits, or both
train_length: int = 5  # in the set "lengths", the most digits of a training term
test_length: int = 10  # and of a test term
epochs: int = None  # a Transformer's passes over the training set; None takes the recorded number
max_offset: int = 100  # the largest random offset of the places, from rung 3 on
reverse_digits: bool = False  # a rung of your own: rung 1, with this and the next two as you set
places: bool = False  # your rung tells each digit its place
aligned: bool = False  # your rung shows each digit only its own column
width: int = 64  # the size of the Transformer's vectors
depth: int = 2  # the layers of its encoder, and of its decoder
lr: float = 0.002  # its highest learning rate
seed: int = 0  # the first seed
seeds: int = 3  # how many seeds to draw, or to train
retrain: bool = False  # train the runs of the first part here; 2 minutes a Transformer
out_dir: str = "runs"  # where the results and the figures go

# %%
from iterbook.page import Page

page = Page("ladder", globals())

# %%
from iterlib.support.options import parse

parse("seeds", seeds, int, low=1, high=100)
if not parse("trained_on", trained_on, tuple[str, ...], choices=("square", "lengths")):
    raise ValueError("trained_on must name square, lengths or both.")
if not parse("rungs", rungs, tuple[int, ...], low=0, high=6):
    raise ValueError("rungs must name at least one rung, from 0 to 6.")

# %% [markdown]
# ## The rungs
#
# 0. **A small Transformer**, which predicts [without its padding mask](addition.ipynb).
# 1. **Padding masks.** The same run predicts with the mask.
# 2. **Reversed digits.** `95+7=102` becomes `59+7=201`, so a carry is known before it is needed.
# 3. **Places.** A digit is told its place, such as units or tens, and not its position in the text.
#    Training adds a random *offset* of up to 100 to the places, so it meets those of longer sums.
# 4. **Aligned columns.** Each digit sees only the input's digits of its own place.
# 5. **One recurrent update** reads each column in turn, and hands on a small state. This is the
#    column learner: another network, which is also told where to stop.
# 6. **A rounded state.** That state is trained with noise, and rounded to bits.
#
# Each rung trains on the paper's *square* of terms from 500 to 1500, and again on 20,000 sums of 1
# to 5 digits.
#
# ## This run
#
# This is the highest Transformer in `rungs`, on the last set in `trained_on`. It is a recorded run,
# unless you pass `-p retrain True`.

# %% tags=["show-input"]
import iterlib

training_sets = {
    "square": dict(val_size=1000, test_size=5000),
    "lengths": dict(train_length=train_length, test_length=test_length, test_size=500),
}
task = iterlib.task("addition", **training_sets[trained_on[-1]])

changes = dict(reverse_digits=reverse_digits, places=places, aligned=aligned)
if not any(changes.values()):
    changes = dict(reverse_digits=max(rungs) >= 2, places=max(rungs) >= 3, aligned=max(rungs) >= 4)
size = dict(width=width, depth=depth, heads=4, feedforward=128, dropout=0.0)
training = dict(lr=lr, schedule="cosine", batch_size=64, stop_early=False)
training["epochs"] = {"square": 5, "lengths": 13}[trained_on[-1]] if epochs is None else epochs
options = dict(always_mask=any(changes.values()), **changes, **size, **training)
if changes["places"]:
    options["max_offset"] = max_offset

if retrain:
    result = iterlib.run(task, "transformer", seed=seed, out_dir=out_dir, **options)
else:
    (result,) = iterlib.recorded(task, "transformer", seed=seed, **options)

# %%
from iterbook.remedies import ladder, long_sums, pages
from iterbook.remedies.ladder import BESIDE, COUPLING, RUNGS, SMALL_OFFSETS, TRAINED_ON
from iterlib.analysis.plots import scores as plots
from iterlib.analysis.plots import style
from iterlib.support.tables import median_and_range, percent

switches = ", ".join(f"`{name}`" for name, is_on in changes.items() if is_on)
top = RUNGS[4].experiments[trained_on[-1]].runs()
page.answer(f"""
    {pages.differences(result, top[0], leaving={*changes, "always_mask"})} This Transformer, with
    {switches or "no changes and no masks"}, gets {percent(result.metrics["val"]["exact_match"])} of
    the sums in its range right, and **{percent(result.metrics["test"]["exact_match"])}** of the
    test sums beyond it.
""")

# %% tags=["show-input"]
import matplotlib.pyplot as plt
import seaborn as sns

figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 2.8), layout="constrained")
sns.lineplot(result.history(), x="step", y="loss", marker="o", errorbar=None, ax=left)
left.set(xlabel="training step", yscale="log")
iterlib.plot(result, axes=right)
plt.show()

# %%
page.caption(
    figure,
    "this-run",
    caption=f"**The loss, and the share of sums that are right**, in {page.describe([result])}.",
    alt="The loss against the training step, and exact match against the digits of a sum.",
)


# %%
def runs_of(rung, regime):
    """A rung's runs, with this page's parameters in place of the recorded settings."""
    experiment = rung.experiments[regime]
    settings = dict(experiment.options)
    if experiment.model == "transformer":
        settings |= {"width": width, "depth": depth, "lr": lr}
        if epochs is not None:
            settings["epochs"] = epochs
    if settings.get("places"):
        settings["max_offset"] = max_offset
    task = iterlib.task("addition", **training_sets[regime])
    found = page.runs(task, experiment.model, page.seeds(), **settings)
    return [run for run in found if run.seed in page.seeds()]


if page.changed:  # with the defaults, the next part has these scores
    rows = []
    for number in sorted(set(rungs)):
        for regime in trained_on:
            shown = runs_of(RUNGS[number], regime)
            found = ladder.scores(shown, RUNGS[number].unmasked)
            shares = [found["inside"], found["square"], ladder.longer(found, 10), found[100]]
            rows.append([number, regime, *map(median_and_range, shares)])
    page.table(
        ["rung", "trained on", "in its range", "around the square", "6–10 digits", "100 digits"],
        rows,
        f"The rungs that you chose: the median and the range of {page.describe(shown)}.",
    )

# %% [markdown]
# ## Over many seeds
#
# These are recorded runs, and no parameter changes them.

# %%
scores = {
    rung.name: {regime: ladder.recorded(rung, regime) for regime in TRAINED_ON}
    for rung in [*RUNGS, *BESIDE, SMALL_OFFSETS]
}
_, masks, reversed_digits, placed, columns, recurrent, _ = (
    scores[rung.name]["lengths"] for rung in RUNGS
)
coupled = ladder.scores(COUPLING.runs())
whose = page.describe(top)


def longer(found):
    return percent(ladder.longer(found, 10).median(), 0)


page.answer(f"""
    Trained on {TRAINED_ON["lengths"]}, a small Transformer gets {longer(masks)} of the sums of 6 to
    10 digits right. Another network with position coupling, a published way to mark each digit's
    place, gets {longer(coupled)}. Ours, told the places and shown only the column it needs, gets
    **{longer(columns)}**, but {percent(columns[100].median(), 0)} at 100 digits. There our column
    learner, which repeats one update and is told where to stop, gets
    **{percent(recurrent[100].median(), 0)}**. Each score is the median of {len(top)} seeds, or of
    {len(coupled)} for coupling.
""")

LINES = {"lengths": ("-", style.BLUE), "square": ("--", style.ORANGE)}
figure, panels = style.figure(2, 4, height=4, sharey=True)
for number, (axes, rung) in enumerate(zip(panels.flat, RUNGS, strict=False)):
    for regime, (dashes, color) in LINES.items():
        curves = scores[rung.name][regime][list(long_sums.DIGITS)].T
        first, *_ = axes.plot(long_sums.DIGITS, curves.to_numpy(), dashes, color=color, lw=1)
        first.set_label(f"trained on {TRAINED_ON[regime]}")
    style.shade_training(axes, 1, ladder.TRAINED_DIGITS, TRAINED_ON["lengths"])
    axes.set(xscale="log", xlim=(1, 100), xlabel="digits")
    axes.set_xticks([1, 5, 20, 100], ["1", "5", "20", "100"])
    axes.set_title(f"{number}. {rung.name}", fontsize=8.5)
    plots.percent(axes, "exact match" if axes in panels[:, 0] else "")
panels[-1, -1].remove()
figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
page.figure(
    figure,
    "rungs",
    caption=f"""**From a small Transformer to the column learner.** Up to rung 4, each panel keeps
    the changes before it. A line is one of {whose}, on {long_sums.TRIALS} sums for each length
    of the longer term.""",
    alt="A panel for each rung, of exact match against digits, with a line for each seed.",
)

# %%
numbers = {rung.name: f"{number}. " for number, rung in enumerate(RUNGS)}
rows = []
for name, found in scores.items():
    square, lengths = found["square"], found["lengths"]
    shares = [square["inside"], square["square"], square[100], lengths["inside"]]
    shares += [ladder.longer(lengths, 10), lengths[100]]
    rows.append([numbers.get(name, "") + name, *(percent(each.median(), 0) for each in shares)])
page.table(
    ["model", "square: inside", "around it", "100 digits", "1–5 digits: inside", "6–10", "100"],
    rows,
    f"Median exact match of {whose}, after each training set. The three rows after rung 6 vary the "
    "column learner. A model that fails inside its range says nothing about extrapolation.",
)

# %% [markdown]
# ### A control for the places
#
# A failure of rung 3 means little unless so small an experiment can show a success. So we also
# train a published method, [position coupling](../book/manual/remedies.md#position-coupling) (Cho
# et al., 2024), on the same sums. And we try rung 3 with offsets of up to 10. **We chose the
# settings of both by another seed's scores on longer sums.** We added two seeds of coupling after
# one of its first three failed inside the range.

# %%
marked = {
    "rung 2: no places": (reversed_digits, "-"),
    "rung 3: offsets up to 100": (placed, "--"),
    "offsets up to 10": (scores[SMALL_OFFSETS.name]["lengths"], "-"),
    "position coupling": (coupled, "-"),
}
near = [digits for digits in long_sums.DIGITS if digits <= 15]
figure, axes = style.figure(height=2.8)
for (name, (found, dashes)), color in zip(marked.items(), style.PALETTE, strict=False):
    first, *_ = axes.plot(near, found[near].T.to_numpy(), dashes, color=color)
    first.set_label(name)
style.shade_training(axes, 1, ladder.TRAINED_DIGITS)
axes.set(xlabel="digits of the longer term", xlim=(1, 15), xticks=near)
plots.percent(axes)
plots.legend(axes)
small = scores[SMALL_OFFSETS.name]["lengths"]
page.figure(
    figure,
    "offsets",
    caption=f"""**How far a mark of each digit's place carries.** A line is one seed. At seven
    digits, the median and range are {median_and_range(coupled[7], ".0%")} with position coupling,
    and {median_and_range(small[7], ".0%")} with our small offsets.""",
    alt="Exact match against digits without places, with two sizes of offset, and with coupling.",
)

# %% [markdown]
# ### Our hypotheses

# %%
pages.verdicts(page)

# %% [markdown]
# ## Limits
#
# - Our Transformer has about a seventeenth of the paper's parameters, and trains for minutes. Rungs
#   0 to 4 share one setting, chosen on another seed's validation scores.
# - With a larger network and more training, position coupling reaches 200 digits from 30 (Cho et
#   al.). We did not try the written position tokens that the paper names (§5.1).
# - Rungs 3, 5 and 6 each [change several things](../book/manual/remedies.md#the-ladder), and we try
#   the changes in one order only.
