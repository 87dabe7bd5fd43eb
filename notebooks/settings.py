# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Which findings survive other settings?
#
# Paper I leaves much of what is needed to train [its cell](cell.ipynb) to its code, which we could
# not obtain: the learning rate, the activation and the weights of its losses. Elsewhere we fill
# those gaps with settings that we tuned on the test errors. That shows that most of its findings
# can be had, though not most of its numbers. It does not show that they are typical.
# Which of them hold under *untuned* settings, drawn at random from plausible ranges?

# %% tags=["parameters"]
train_max: int = 30  # this run trains on n up to this
test_max: int = 150  # it is tested up to this
beta: float = 2.6  # the sharpness of this run's gate
w_u: float = 0.001  # the weight of its update loss
lr: float = 0.0018  # its first learning rate
activation: str = "tanh"  # its activation: tanh, gelu or relu
input_scale: float = 150.0  # its inputs are divided by this
use_prog: bool = False  # whether it sees the progress signal
seed: int = 0  # its seed
retrain: bool = False  # train this page's runs here, in place of reading the recorded ones
count: int = 48  # how many of the untuned settings to use, from the first
steps: int = None  # training steps of every run, in place of the drawn ones; it needs retrain
min_r2: float = 0.95  # a run fits if it explains this share of the training answers' variance
out_dir: str = "runs"  # where the figures go, and the runs under retrain

# %%
from iterbook.page import Page

page = Page("settings", globals())

# %%
from iterbook.paper1 import settings
from iterlib.support.options import parse

parse("count", count, int, low=1, high=settings.COUNT)
parse("min_r2", min_r2, float, high=1)
if steps is not None and not retrain:
    raise ValueError("steps changes how the runs are trained, so it needs -p retrain True.")

# %% [markdown]
# ## This run
#
# A *setting* is one guess at everything that the paper leaves out. The parameters' defaults are the
# first that we drew, here on [log-factorial](factorial.ipynb).

# %% tags=["show-input"]
import iterlib

task = iterlib.task("factorial", train_max=train_max, test_max=test_max)
options = dict(beta=beta, w_u=w_u, lr=lr, steps=2000 if steps is None else steps)
options |= dict(activation=activation, input_scale=input_scale, use_prog=use_prog)
if retrain:
    result = iterlib.run(task, "cell", seed=seed, out_dir=out_dir, **options)
else:
    (result,) = iterlib.recorded(task, "cell", seed=seed, **options)

# %%
import dataclasses
import textwrap

import numpy as np
import pandas as pd

from iterbook.intervals import wilson
from iterbook.paper1 import gcd_pairs, pages, statements, trials
from iterbook.paper1.experiments import PUBLISHED, SIZE, TITLES, seed_runs
from iterbook.paper1.scores import median_seed, number, scores
from iterlib.analysis.plots import style

page.answer(f"""
    This run's *absolute P90*, the size that nine relative test errors in ten stay under, is
    {pages.score(result)}. Under our tuned settings, the median seed has
    {median_seed(seed_runs("factorial"), "abs_p90"):.3g}.
""")

# %% tags=["show-input"]
import matplotlib.pyplot as plt
import seaborn as sns

figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3), width_ratios=[2, 3])
sns.lineplot(result.history(), x="step", y="loss", errorbar=None, ax=left)
left.set(xlabel="training step", yscale="log")
errors = result.errors() if result.has_weights else result.arrays["errors"]
right.plot(task.inputs("test"), errors)
right.axhline(0, color="grey", linewidth=0.8)
right.set(xlabel="test input n", ylabel="relative error")
plt.show()

# %%
page.caption(
    figure,
    "this-run",
    caption=f"""**The training loss and the test error** of {page.describe([result])}, which trained
    on n up to {train_max}.""",
    alt="The training loss against the step, and the relative error against n, under one setting.",
)

# %% [markdown]
# ## Over many seeds
#
# Each setting trains the paper's five experiments once, with a seed of its own. **Only `count`,
# `min_r2`, `steps` and `retrain` change this part.**


# %%
def train(setting):
    """The five runs of one setting, trained anew."""
    trial = {}
    for name, experiment in settings.experiments(setting).items():
        (run,) = page.runs(
            experiment.task, experiment.model, experiment.seeds, **experiment.options
        )
        trial[name] = trials.Outcome(run)
    return trial


def tally(statement):
    holds, fitted = statement.share(found, min_r2)
    return f"{holds} of {fitted}"


drawn = settings.draw_settings()[:count]
if steps is not None:
    drawn = [dataclasses.replace(one, steps=parse("steps", steps, int, low=1)) for one in drawn]
found = [train(setting) for setting in drawn] if retrain else settings.untuned(TITLES)[:count]
origin, _ = page.describe([trial["gcd"].run for trial in found]).split(" seed")
source = f"{count} {origin} untuned settings"

page.answer(f"""
    A longer training horizon helps for {tally(statements.SHORT_DRIFTS_MORE)} untuned settings, and
    supplying the increment helps for {tally(statements.ASSISTANCE_HELPS)}. But the assisted cell
    meets the paper's bound for {tally(statements.ASSISTED_BOUND)}. On larger pairs, the GCD cell
    beats a guess with no network for {tally(statements.GCD_TRANSFERS)} that fit the training
    data.
""")

figure, axes = style.figure(height=4.2)
for row, statement in enumerate(statements.STATEMENTS):
    holds, fitted = statement.share(found, min_r2)
    if fitted:
        look = {"color": style.BLUE, "clip_on": False}
        axes.plot(holds / fitted, row, "o", label="untuned settings", **look)
        axes.plot(wilson(holds, fitted), [row, row], label="their 95% interval", **look)
    axes.text(1.05, row, tally(statement), color=style.BLUE, va="center")
    ours = statement.over_seeds()
    bar = {"ms": 13, "mew": 2, "color": style.ORANGE, "clip_on": False}
    axes.plot(ours.holds / ours.seeds, row, "|", label="seeds of our tuned settings", **bar)
axes.axvline(0.5, color=style.GREY, linewidth=0.8)
axes.set(xlim=(0, 1), xlabel="share of runs in which it holds")
axes.xaxis.set_major_formatter("{x:.0%}")
labels = [textwrap.fill(statement.label, 36) for statement in statements.STATEMENTS]
axes.set_yticks(range(len(labels)), labels)
axes.invert_yaxis()
pages.legend(figure)
page.figure(
    figure,
    "shares",
    caption=f"""**How often each finding holds**, under those of {source} that fit their training
    data, and in our tuned seeds. A claim that is reproduced in our seeds, but whose dot is not
    right of the middle, gets the verdict "with tuning". The intervals are Wilson's.""",
    alt="For eight of the paper's findings, the share of settings and of seeds in which it holds.",
)

# %% [markdown]
# So in the recorded runs, a reader who guessed the settings would find that the cell drifts, and
# that a longer horizon and a supplied increment help. They would seldom find the paper's accuracy,
# on our GCD test or with the assisted cell. The paper gives most of these findings in words, so
# [the tests and their thresholds](../book/manual/paper1.md) are ours.
#
# ### How large are the errors?

# %%
frame = pd.DataFrame(
    {
        "run": title,
        "size": scores([trial[name].run], SIZE[name])[0],
        "fits": settings.fits(trial[name], min_r2),
        **dataclasses.asdict(setting),
    }
    for name, title in TITLES.items()
    for setting, trial in zip(drawn, found, strict=True)
)
LIMITS = (1e-3, 100)

figure, axes = style.figure(height=4)
for row, (name, title) in enumerate(TITLES.items()):
    runs = frame[frame["run"] == title]
    runs = runs.assign(x=runs["size"].clip(*LIMITS), y=row + np.linspace(-0.28, 0.28, len(runs)))
    for activation, marker, color in zip(settings.ACTIVATIONS, "os^", style.PALETTE, strict=False):
        shown = runs[runs["fits"] & (runs["activation"] == activation)]
        axes.plot(shown["x"], shown["y"], marker, color=color, ms=3.5, label=f"{activation} units")
    shown = runs[~runs["fits"]]
    axes.plot(shown["x"], shown["y"], "x", color=style.GREY, ms=3.5, label="does not fit")
    ends = (row - 0.42, row + 0.42)
    tuned = median_seed(seed_runs(name), SIZE[name])
    axes.vlines(tuned, *ends, color=style.RED, lw=2, label="our median tuned seed")
    if PUBLISHED[name]:
        axes.vlines(PUBLISHED[name][SIZE[name]], *ends, style.BLACK, "--", label="the paper")
axes.set(xscale="log", xlabel="absolute P90 (for the assisted cell, the largest error)")
axes.xaxis.set_major_formatter("{x:g}")
axes.set_yticks(range(len(TITLES)), [title.replace(" (", "\n(") for title in TITLES.values()])
axes.invert_yaxis()
pages.legend(figure)
page.figure(
    figure,
    "distributions",
    caption=f"""**The test error under {source}.** Each mark is one run. Errors over {LIMITS[1]},
    and runs that diverged, are drawn at {LIMITS[1]}. The paper prints no number for
    log-factorial.""",
    alt="For five experiments, the test error under each setting, beside the paper's and ours.",
)
fitted = [trial["gcd"].errors for trial in found if settings.fits(trial["gcd"], min_r2)]
as_small = [
    sum(
        gcd_pairs.weighted_statistics(errors, chances)["abs_p90"] <= PUBLISHED["gcd"]["abs_p90"]
        for errors in fitted
    )
    for chances in gcd_pairs.constructions().values()
]
page.say(f"""
    The GCD cell fits its training data for {len(fitted)} of the {count} settings, and
    {as_small[0]} of those have an error as small as the paper's. That depends on [how the test
    pairs are drawn](gcd.ipynb): under the kindest way that we tried, {max(as_small)} of them do.
""")

# %% [markdown]
# ### How the settings were drawn, and which matter
#
# We fixed the ranges before training any of these runs, and drew each number uniformly on a
# logarithmic scale. The activation is tanh, GELU or ReLU. Inputs are left unscaled, or divided by
# the largest training or test input. The progress signal is on or off, but always on for
# log-Fibonacci, as in the paper.

# %%
NAMES = {
    "beta": "gate sharpness β",
    "w_u": "update-loss weight",
    "lr": "learning rate",
    "steps": "training steps",
    "rho": "residual bound ρ",
}
#: With fewer runs, a rank correlation says nothing.
MIN_RUNS = 10


def correlation(field, name):
    """Spearman's correlation of a setting with the error of one experiment, as text."""
    runs = frame[frame["fits"] & (frame["run"] == TITLES[name])]
    is_idle = (field == "rho" and name != "assisted") or runs[field].nunique() == 1
    if is_idle or len(runs) < MIN_RUNS:
        return "–"
    return number(runs[field].corr(runs["size"], method="spearman"), "+.2f")


rows = [
    [NAMES[field], f"{low:g} to {high:g}", *(correlation(field, name) for name in TITLES)]
    for field, (low, high) in settings.RANGES.items()
]
rows.append(["settings that fit", "", *frame.groupby("run", sort=False)["fits"].sum()])
page.table(
    ["setting", "range", *TITLES.values()],
    rows,
    """Each setting's rank correlation with the error; a negative one means that more is better.
    Chance alone often reaches ±0.3 among 48 runs, and ±0.5 among 16. The figure above shows the
    effect of the activation.""",
)
page.say(f"""
    A run *fits* if it explains at least {min_r2:g} of the variance of its training answers. No test
    input enters that, and the verdicts use {settings.MIN_R2:g}, which we fixed beforehand.
""")

# %% [markdown]
# ## Limits of this study
#
# - The counts describe our ranges. They are not the chance that the author's own settings behave
#   so.
# - Every run uses Adam with cosine decay, the paper's smaller network, and our reading of its
#   "simplified" assisted cell.
# - Our tuned assisted cell has $\beta = 30$, outside the range drawn here, and $\rho = 5$, at its
#   edge.
# - Training everything again takes over an hour on one core. For a quick trial, use
#   `-p retrain True -p count 2 -p steps 50`.
