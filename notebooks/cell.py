# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The iterative cell
#
# An algorithm works for longer on a harder input, but an ordinary network always does the same
# amount of work. Paper I, *Learning Stable Update Rules*, builds the repetition in. One small
# network, the *cell*, is applied again and again, and a *gate* switches it off after as many steps
# as the true algorithm takes. Which parts of this model are learned?

# %% tags=["parameters"]
betas: list = [1.0, 3.0, 6.0, 30.0]  # the gate sharpnesses to draw, such as 1,2,3
target: int = 8  # T, the number of steps asked for
tmax: int = 16  # the number of steps unrolled
seed: int = 0  # the seed of the trained cell
retrain: bool = False  # train that cell here, in place of reading the recorded one
out_dir: str = "runs"  # where the run and the figures go

# %%
from iterbook.page import Page

page = Page("cell", globals())

# %%
import numpy as np
import torch

from iterbook.paper1 import pages
from iterlib import IterativeCell
from iterlib.analysis.plots import style
from iterlib.models.cells.gate import schedule
from iterlib.models.cells.options import MAX_TMAX
from iterlib.support.options import parse

parse("tmax", tmax, int, low=1, high=MAX_TMAX)
parse("target", target, int, low=0, high=MAX_TMAX)
if not 1 <= len(parse("betas", betas, tuple[float, ...], low=1e-3)) <= len(style.PALETTE):
    raise ValueError(f"betas must list 1 to {len(style.PALETTE)} values; got {betas}.")
used = [schedule(torch.tensor(target), beta, tmax)[1].sum() for beta in betas]
fewest = f"{min(used):.2f}"
most = f"{max(used):.2f}"
amount = most if fewest == most else f"between {fewest} and {most}"
page.answer(f"""
    At each step the cell adds a little to a running total, and the final total is its answer. What
    it adds is learned. When it stops is not: the gate follows a fixed formula, and closes
    gradually. Asked for T = {target} and stopped after step {tmax}, the gates on this page let
    through {amount} steps' worth of updates.
""")

# %%
figure, axes = style.figure(height=3.5)
axes.set(xlim=(-2, 101), ylim=(0, 46))
axes.axis("off")


def box(x, y, text, color):
    """Draw text in a frame, and return it for `arrow`."""
    frame = {"boxstyle": "round,pad=0.45", "fc": color + "30", "ec": color}
    return axes.text(x, y, text, ha="center", va="center", bbox=frame, fontsize=10)


def arrow(start, end, label="", offset=(0, 2)):
    """Join two boxes. The label stands at `offset` from the arrow's middle."""
    line = {
        "arrowstyle": "-|>",
        "color": style.BLACK,
        "patchA": start.get_bbox_patch(),
        "patchB": end.get_bbox_patch(),
    }
    axes.annotate("", end.get_position(), start.get_position(), arrowprops=line, zorder=5)
    middle = (np.array(start.get_position()) + end.get_position()) / 2 + offset
    axes.text(*middle, label, ha="center", va="center", fontsize=9)


context = box(50, 41, r"context $c = \mathrm{Ctx}_\phi(x)$", style.BLUE)
arrow(box(6, 41, "input $x$", style.GREY), context)
state = box(6, 23, "accumulator\n$s_0 = 0$\nscratchpad\n$h_0 = 0$", style.GREY)
counter = box(6, 5, "counter\n$k_0 = 0$", style.GREY)
for place, t, state_label, counter_label in [
    (28, "0", "", ""),
    (50, "1", "", "$k_1$"),
    (74, "t", "⋯", "⋯"),
]:
    cell_box = box(place, 23, "cell $f_θ$\n$s ← s + α Δs$\n$h ← h + α Δh$", style.BLUE)
    gate_box = box(place, 5, f"gate $\\alpha_{t}$\n$\\sigma(\\beta(T - k_{t}))$", style.ORANGE)
    arrow(context, cell_box)
    arrow(state, cell_box, state_label)
    arrow(counter, gate_box, counter_label)
    arrow(gate_box, cell_box, f"$\\alpha_{t}, k_{t}$", offset=(4, -0.5))
    state = cell_box
    counter = gate_box
arrow(state, box(94, 23, "answer\n$\\hat y = s_{T_\\mathrm{max}}$", style.GREEN))
arrow(counter, box(94, 5, "steps used\n$P = \\sum \\alpha_t$", style.GREEN))
page.figure(
    figure,
    "figure-1",
    caption="""**The cell, step by step** (Paper I, Figure 1, drawn from its text, as we did not
    have its pictures). Blue parts are learned, and every step uses the same weights. The orange
    gates are fixed.""",
    alt="""A diagram. The input becomes a context, which feeds a row of identical cells. Under each
    cell a gate, driven by a counter, scales its update. The last accumulator is the answer.""",
)

# %% [markdown]
# ## One step
#
# A small network turns the input into a *context* $c$, which every step sees. Each input also comes
# with $T$, the number of steps that the true algorithm takes. The cell carries three things, which
# start at zero: the *accumulator* $s$, a running total that becomes the answer; the *scratchpad*
# $h$, which is its memory; and the step *counter* $k$. With the equation numbers of §2.1:
#
# $$
# \begin{aligned}
# \alpha_t &= \sigma\big(\beta\,(T - k_t)\big) && (3)\\
# [\Delta s_t, \Delta h_t] &= f_\theta\big([k_t, s_t, h_t, c]\big) && (4, 5)\\
# s_{t+1} &= s_t + \alpha_t\,\Delta s_t && (6)\\
# h_{t+1} &= h_t + \alpha_t\,\Delta h_t && (6)\\
# k_{t+1} &= k_t + \alpha_t && (7)
# \end{aligned}
# $$
#
# The first line is the gate. The logistic function $\sigma$ makes it nearly 1 before step $T$ and
# nearly 0 after, and $\beta$ sets how sharply. The second line is the learned part, a multilayer
# perceptron. It may also see the *progress signal* $k_t / T$. This is the source of
# `iterlib.IterativeCell`:

# %%
page.source(IterativeCell.gate, IterativeCell.step)

# %% [markdown]
# The loop always runs the same number of times, the *horizon* `tmax`, and the gate silences the
# steps that an input does not need. [Training](objective.ipynb) checks only the final answer. The
# book's `model="cell"` is a [faster arrangement](../book/manual/speed.md) of the same equations.
#
# ## The gate closes late, and never fully
#
# When the counter reaches $T$, the gate is $\sigma(0) = \tfrac12$, so it is still half open. It
# then closes, but the counter slows down with it, so it never quite shuts.
# You can [try the gate in the playground](../book/playground.md#the-gate-alone).

# %% tags=["show-input"]
import matplotlib.pyplot as plt
import torch

import iterlib

figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.3), layout="constrained")
for beta in betas:
    cell = iterlib.IterativeCell(input_size=1, beta=beta)
    gates = []
    counters = [torch.tensor(0.0)]
    for _ in range(tmax):
        gates.append(cell.gate(counters[-1], torch.tensor(target)))
        counters.append(counters[-1] + gates[-1])
    left.plot(gates, "o-", markersize=3, label=f"β = {beta:g}")
    right.plot(counters)
left.axvline(target, color="grey", linestyle="--")
right.axhline(target, color="grey", linestyle="--", label=f"the requested steps, T = {target}")
left.set(xlabel="step t", ylabel="gate α (1 is open, 0 is shut)", ylim=(-0.05, 1.05))
right.set(xlabel="step t", ylabel="counter k: steps used so far")
for axes in (left, right):
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
figure.legend(loc="outside lower center", ncols=7)
plt.show()

# %%
page.caption(
    figure,
    "gate",
    caption=f"""**The gate (left) and the counter (right)** over a horizon of {tmax}, with a curve
    for each sharpness β. The counter is the sum of the gates so far. Nothing here is trained.""",
    alt="The gate against the step, and the counter against the step, with a curve for each β.",
)

# %% [markdown]
# So the cell runs at least an *extra half step*, however sharp the gate, unless the horizon cuts
# that off. The later steps still *leak* a little into the answer. And no weight enters the gate:
# the cell is told how long to run, even in the test.

# %% [markdown]
# ### Verdict

# %%
pages.verdicts(page)

# %% [markdown]
# ## A trained cell
#
# This cell has learned the logarithm of the $n$th Fibonacci number, in $T = n$ steps. We stop it
# after 30 steps, where training ran it for 101, so its answer lacks part of the leak.

# %% tags=["show-input"]
import seaborn as sns

if retrain:
    result = iterlib.run("fibonacci", "cell", seed=seed, out_dir=out_dir)
else:
    (result,) = iterlib.recorded("fibonacci", "cell", seed=seed)
path = result.trajectory([20], horizon=30)
truths = [result.task.solve(n) for n in range(1, 21)]

figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.2), layout="constrained")
left.plot(path.s[:, 0], label="the cell's accumulator s")
left.plot(range(1, 21), truths, "o", markersize=4, label="log of the t-th Fibonacci number")
left.axvline(20, color="grey", linestyle="--", label="the requested steps, T = 20")
left.set(title="The accumulator", xlabel="step t", ylabel="value")
sns.heatmap(path.h[:, 0].T, cmap="RdBu_r", center=0, xticklabels=5, yticklabels=8, ax=right)
right.set(title="The scratchpad", xlabel="step t", ylabel="entry of h")
figure.legend(loc="outside lower center", ncols=3)
plt.show()

# %%
page.caption(
    figure,
    "trajectory",
    caption=f"""**One trained cell on the input n = 20** ({page.describe([result])} of
    [log-Fibonacci](fibonacci.ipynb)). The accumulator climbs until the gate closes. It ends at
    {path.s[-1, 0]:.2f}, and the truth is {truths[-1]:.2f}. Training checked only its final value,
    so it need not pass through the earlier Fibonacci numbers.""",
    alt="The accumulator rising for twenty steps and then level, and a heat map of the scratchpad.",
)
