# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Log-Fibonacci: the training horizon
#
# [Paper I's cell](cell.ipynb) learns the logarithm of the $n$th Fibonacci number for $n$ up to 31,
# and is tested up to 101, where its answers *drift* from the truth (§4.1). The paper trains it with
# a *horizon* of 31 steps, which is just enough, and with 101, so that it also practises idling.
# Does the longer horizon reduce the drift?

# %% tags=["parameters"]
train_max: int = 31  # the cell trains on every n up to this
test_max: int = 101  # it is tested from there up to this
schedule: str = "identity"  # the step schedule g: identity, half, double, sqrt or log
tmax: int = 101  # the training horizon: how many steps the cell is unrolled
short_tmax: int = 31  # the training horizon of the second model
eval_tmax: int = 101  # the least number of steps that a test input runs
beta: float = 6.0  # the gate's sharpness
use_prog: bool = True  # whether the cell sees the progress signal
width: int = 128  # hidden units in a layer of the cell
depth: int = 2  # hidden layers of the cell
activation: str = "tanh"  # tanh, gelu or relu
input_scale: float = 100.0  # inputs are divided by this
w_y: float = 1.0  # weight of the output loss
w_s: float = 1.0  # weight of the step loss, which has no gradient
w_u: float = 0.001  # weight of the update loss
steps: int = 800  # training steps
lr: float = 0.001  # Adam's first learning rate
batch_size: int = 256  # examples in a step; a smaller training set goes whole
device: str = "cpu"  # cpu, or cuda
seed: int = 0  # the seed to train
retrain: bool = False  # this page trains its runs either way
out_dir: str = "runs"  # where the runs and the figures go

# %%
from iterbook.page import Page

page = Page("fibonacci", globals())

# %%
from iterlib.models.cells.options import MAX_TMAX
from iterlib.support.options import parse

short_tmax = parse("short_tmax", short_tmax, int, low=1, high=MAX_TMAX)

# %% [markdown]
# ## This run
#
# The cell is told to take $T = n$ steps, and nearly every step should add about 0.481. Its gate
# [shuts slowly](cell.ipynb), and lets through half a step more at once, and a little
# with each step after that.

# %% tags=["show-input"]
import iterlib

task = iterlib.task("fibonacci", train_max=train_max, test_max=test_max, schedule=schedule)

loop = dict(eval_tmax=eval_tmax, beta=beta, use_prog=use_prog)
network = dict(width=width, depth=depth, activation=activation, input_scale=input_scale)
training = dict(steps=steps, lr=lr, batch_size=batch_size, w_y=w_y, w_s=w_s, w_u=w_u, device=device)
results = {}
for horizon in (tmax, short_tmax):
    results[f"horizon {horizon}"] = iterlib.run(
        task, "cell", seed=seed, tmax=horizon, out_dir=out_dir, **loop, **network, **training
    )

# %%
from iterbook.paper1 import ablations, baselines, claims, pages
from iterbook.paper1.experiments import PUBLISHED, seed_runs
from iterbook.paper1.scores import median_seed
from iterlib.analysis.plots import style

recorded = {"horizon 101": seed_runs("fibonacci"), "horizon 31": seed_runs("fibonacci-short")}
paper = {"horizon 101": PUBLISHED["fibonacci"], "horizon 31": PUBLISHED["fibonacci-short"]}
full_runs, short_runs = recorded.values()
full_paper, short_paper = paper.values()

full = results[f"horizon {tmax}"]
short = results[f"horizon {short_tmax}"]
changed = pages.changes(full, full_runs[0])
if short_tmax != short_runs[0].options["tmax"]:
    changed["short_tmax"] = short_tmax
page.answer(f"""
    {pages.departure(changed)} These cells trained on n up to {train_max}, and are tested up to
    {test_max}. The *absolute P90*, the size that nine relative errors in ten stay under, is
    {pages.score(full)} with a horizon of {tmax}, and {pages.score(short)} with {short_tmax}. For
    its horizons of 101 and 31, the paper reports {full_paper["abs_p90"]} and
    {short_paper["abs_p90"]}.
""")

# %% tags=["show-input"]
import matplotlib.pyplot as plt
import seaborn as sns

figure, axes = plt.subplots(figsize=(7.5, 2.4))
for label, result in results.items():
    sns.lineplot(result.history(), x="step", y="loss", label=label, errorbar=None, ax=axes)
axes.set(xlabel="training step", yscale="log")
axes.yaxis.set_major_formatter("{x:g}")
plt.show()

# %%
page.caption(
    figure,
    "loss",
    caption=f"**The training loss** over {steps:,} steps, in {page.describe([full])}.",
    alt="The training loss of both cells against the training step, on a logarithmic axis.",
)

# %% tags=["show-input"]
import pandas as pd

frame = pd.concat([iterlib.predictions(results, split="train"), iterlib.predictions(results)])
first = max(1, train_max // 3)  # a relative error means little where the truth is near 0

figure, axes = plt.subplots()
sns.lineplot(frame[frame["input"] >= first], x="input", y="error", hue="label", ax=axes)
axes.axvspan(1, train_max, color="grey", alpha=0.15, linewidth=0, label="training range")
axes.axhline(0, color="grey", linewidth=0.8)
axes.set(xlabel="input n", ylabel="relative error: (answer − truth) / truth")
axes.set_xlim(first, test_max)
axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
plt.show()

# %%
page.caption(
    figure,
    "figure-2",
    caption=f"""**Drift on log-Fibonacci after each training horizon** (Paper I, Figure 2), in
    {page.describe([full])}. A line above zero answers too high. The absolute P90 is
    {pages.score(full)} with a horizon of {tmax}, and {pages.score(short)} with {short_tmax}. The
    paper has {full_paper["abs_p90"]} with 101, and {short_paper["abs_p90"]} with 31.""",
    alt="The relative error against n, for the two training horizons.",
)

# %% [markdown]
# Two *baselines* use no network. One keeps adding the last increment of the training answers, and
# the other fits a straight line to them.

# %%
pages.error_table(
    page,
    {
        **{f"this run, {label}": [result] for label, result in results.items()},
        **baselines.errors(task),
        **{f"the paper, {label}": figures for label, figures in paper.items()},
    },
)

# %% [markdown]
# ## Over many seeds
#
# These are the recorded runs, such as `iterlib.recorded("fibonacci", "cell", tmax=31)`. **The
# parameters above do not change this part.**

# %%
worse = claims.SHORT_DRIFTS_MORE.judge()
full_size, short_size = (claims.FIGURES[name].judge() for name in ("fibonacci", "fibonacci-short"))
held, tried = worse.untuned
page.answer(f"""
    The short horizon drifts more in {worse.holds} of {worse.seeds} seeds, and for {held} of
    {tried} untuned settings (**{worse.verdict}**). The median seed's absolute P90 is
    {full_size.value:.3g} with the long horizon, against the paper's {full_size.published}
    (**{full_size.verdict}**). With the short one it is {short_size.value:.3g}, against
    {short_size.published} (**{short_size.verdict}**).
""")

figure, axes = style.figure(height=3.6)
pages.seed_curves(axes, recorded, baselines.errors(full_runs[0].task))
pages.legend(figure, columns=4)
page.figure(
    figure,
    "seeds",
    caption=f"""**The drift in each of {page.describe(full_runs)}.** Both baselines lie closer to
    zero than the median cell. So the experiment shows how a learned loop drifts, and not that it is
    a good way to extrapolate.""",
    alt="The error against n for each seed and horizon, and for two rules with no network.",
)

# %%
figure, panels = style.figure(1, 3, height=3)
for axes, name in zip(panels, full_paper, strict=True):
    pages.seed_dots(axes, recorded, name, [figures[name] for figures in paper.values()])
pages.legend(figure)
page.figure(
    figure,
    "statistics",
    caption=f"""**The paper's three statistics of the test error**, with a dot for each of
    {page.describe(full_runs)}.""",
    alt="Each seed's absolute P90, median and mean at the two horizons, beside the paper's.",
)


def too_low_from(n, runs):
    """In how many runs the mean error from the test input n on is negative."""
    first = runs[0].task.inputs("test").index(n)
    return f"{sum(run.errors()[first:].mean() < 0 for run in runs)} of {len(runs)} seeds"


page.say(f"""
    The paper's cells both end too low. Ours do so in {too_low_from(90, full_runs)} with the long
    horizon, from n = 90 on. With the short horizon they do so in {too_low_from(95, short_runs)},
    from n = 95 on.
""")

# %% [markdown]
# ### Why does the horizon matter?
#
# A horizon of 31 hides the gate's slow leak from training. It also cuts off the extra half step for
# n = 31 alone, so the cell must add more in each step at the very edge of its training range. A
# horizon of 32 mends only the second.

# %%
by_horizon = {
    31: short_runs,
    32: ablations.FIBONACCI["horizon 32"].runs(),
    50: ablations.FIBONACCI["horizon 50"].runs(),
    101: full_runs,
}
shared = by_horizon[32]
sizes = [median_seed(runs[: len(shared)], "abs_p90") for runs in by_horizon.values()]
page.table(
    ["training horizon", *map(str, by_horizon)],
    [["absolute P90", *(f"{size:.2g}" for size in sizes)]],
    f"The median of {page.describe(shared)}.",
)
gained = (sizes[0] - sizes[1]) / (sizes[0] - sizes[-1])
page.say(f"So one step more gives {gained:.0%} of the fall in error that 70 more give.")

# %% [markdown]
# ### Verdicts

# %%
pages.verdicts(page)

# %% [markdown]
# ## How our experiment differs
#
# - **We chose [the unstated settings](../book/manual/paper1.md) by looking at the test inputs.**
# - We had the paper's text and not its pictures, so we do not compare the oscillations that it
#   describes.
# - We saved only ten of the trained networks, so the test that needs errors inside the training
#   range has ten seeds. Those errors are undefined for $n \le 2$, where the truth is 0.
