# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Change the cell yourself
#
# What happens if you change an equation of [Paper I's cell](cell.ipynb)? This page has the whole
# cell and its training loop in plain PyTorch. Open it in JupyterLab, edit any line of `MyCell`, and
# run the notebook from there down.

# %% tags=["parameters"]
train_max: int = 31  # the cells train on n from 1 to this
test_max: int = 101  # they are tested from there up to this
steps: int = 400  # training steps of each cell
tmax: int = 35  # the training horizon: how many steps each cell is unrolled
lr: float = 0.001  # Adam's first learning rate
seed: int = 0  # decides the starting weights
retrain: bool = False  # this page trains its cells either way
out_dir: str = "runs"  # where the figure goes

# %%
from iterbook.page import Page

page = Page("my_cell", globals())

# %%
from iterlib.support.options import parse

# Refuse values that cannot work, before anything trains.
parse("steps", steps, int, low=1, high=100_000)
parse("tmax", tmax, int, low=1, high=1000)
parse("lr", lr, float, low=0)
_ = parse("seed", seed, int, low=0, high=2**32 - 1)

# %% [markdown]
# ## This run
#
# The task is [log-Fibonacci](fibonacci.ipynb). The loop leaves out the paper's [step
# loss](objective.ipynb), which has no gradient unless you give the gate something to learn.

# %% tags=["show-input"]
import torch
from torch import nn

import iterlib

task = iterlib.task("fibonacci", train_max=train_max, test_max=test_max)
inputs, answers = zip(*task.examples("train"), strict=True)
x, T = iterlib.encode(task, inputs)  # (examples, 1) and (examples,)
y = torch.tensor(answers)


def train(cell, steps):
    """Train the cell in place, and return its output loss at each step."""
    optimizer = torch.optim.Adam(cell.parameters(), lr)
    decay = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
    curve = []
    for _ in range(steps):
        prediction, steps_used, gates, updates = cell(x, T.clamp(max=tmax), tmax)
        output_loss = (prediction - y).square().mean()  # equation 12
        update_loss = updates.square().mean()  # equation 14
        optimizer.zero_grad()
        (output_loss + 1e-3 * update_loss).backward()  # equation 15
        nn.utils.clip_grad_norm_(cell.parameters(), 1.0)
        optimizer.step()
        decay.step()
        curve.append(output_loss.item())
    return curve


torch.manual_seed(seed)
unchanged = iterlib.IterativeCell(input_size=1, input_scale=100, use_prog=True)
unchanged_curve = train(unchanged, steps)

# %% [markdown]
# ### Your cell
#
# These are the paper's equations at our settings, with one change. The gate is *hard*: it is 1
# until the counter $k$ reaches $T$, and 0 from then on. Put the commented line back, and the two
# cells are the same.


# %% tags=["show-input"]
class MyCell(nn.Module):
    def __init__(self, width=128, context_size=32, scratchpad_size=32):
        super().__init__()
        self.scratchpad_size = scratchpad_size
        self.context_net = nn.Sequential(nn.Linear(1, 64), nn.Tanh(), nn.Linear(64, context_size))
        self.update_net = nn.Sequential(
            nn.Linear(3 + scratchpad_size + context_size, width),
            nn.Tanh(),
            nn.Linear(width, width),
            nn.Tanh(),
            nn.Linear(width, 1 + scratchpad_size),
        )

    def gate(self, k, T):
        # return torch.sigmoid(6.0 * (T - k))  # equation 3, with our β of 6
        return (k < T).to(k.dtype)

    def forward(self, x, T, tmax):
        c = self.context_net(x / 100)  # equation 1: the context
        k = torch.zeros(len(x))  # equation 2: the counter,
        s = torch.zeros(len(x))  # the accumulator,
        h = torch.zeros(len(x), self.scratchpad_size)  # and the scratchpad
        gates = []
        updates = []
        for _ in range(tmax):
            alpha = self.gate(k, T)  # equation 3
            p = k / (T + 1e-6)  # the progress signal
            u = torch.column_stack([k, s, h, c, p])  # equation 4
            output = self.update_net(u)  # equation 5
            delta_s = output[:, 0]
            delta_h = output[:, 1:]
            s = s + alpha * delta_s  # equation 6
            h = h + alpha[:, None] * delta_h
            k = k + alpha  # equation 7
            gates.append(alpha)
            updates.append(delta_s)
        return s, k, torch.stack(gates), torch.stack(updates)


# %% [markdown]
# After an edit, a few training steps show whether your cell runs, and whether its loss falls.

# %% tags=["show-input"]
torch.manual_seed(seed)
print([round(loss, 1) for loss in train(MyCell(), steps=5)])

# %% [markdown]
# ### Side by side
#
# Now your cell trains in full, from the same random seed as the unchanged one.

# %% tags=["show-input"]
import matplotlib.pyplot as plt
import pandas as pd

torch.manual_seed(seed)
mine = MyCell()
my_curve = train(mine, steps)

every_n = range(1, test_max + 1)
truth = pd.Series(map(task.solve, every_n), index=every_n)
errors = {}
figure, (left, middle, right) = plt.subplots(1, 3, figsize=(7.5, 3.1), layout="constrained")
for name, cell, curve, line in [
    ("unchanged cell", unchanged, unchanged_curve, "-"),
    ("your cell", mine, my_curve, "--"),
]:
    with torch.no_grad():
        prediction, *_ = cell.eval()(*iterlib.encode(task, every_n), test_max)
        _, _, gates, _ = cell(*iterlib.encode(task, [8]), 16)
    errors[name] = (prediction.numpy() - truth) / truth.where(truth != 0)
    left.plot(gates[:, 0], line, marker=".")
    middle.semilogy(range(1, steps + 1), pd.Series(curve).rolling(20, min_periods=1).mean(), line)
    right.plot(errors[name], line, label=name)
right.axvspan(1, train_max, color="grey", alpha=0.15, linewidth=0, label="training range")
left.set(title="The gate", xlabel="step of the cell", ylabel="gate α, for T = 8")
middle.set(title="Training", xlabel="training step", ylabel="mean squared error")
right.set(title="The trained cell", xlabel="input n", ylabel="relative error")
figure.legend(loc="outside lower center", ncols=3)
plt.show()

# %%
page.caption(
    figure,
    "side-by-side",
    caption=f"""**Your cell beside the unchanged one**, each trained once from seed {seed}, for
    {steps} training steps with a horizon of {tmax}. The loss is a moving average over 20 steps. In
    the right panel, every input runs for {test_max} steps.""",
    alt="""Three panels with two curves each: the gate against the step, the loss against the
    training step, and the relative error against n.""",
)

# %%
import numpy as np

from iterlib.support.tables import median_and_range, percent


def outcome(name):
    """How near a cell comes on the test, as the end of a sentence."""
    sizes = errors[name][(truth.index > train_max) & (truth != 0)].abs()
    if sizes.empty or not np.isfinite(sizes).all():
        return "has no finite error on the test"
    return f"gets nine in ten test answers within {percent(sizes.quantile(0.9))} of the truth"


clipped = f"The horizon cuts short the training inputs over {tmax}." if tmax < train_max else ""
page.answer(f"""
    Trained on n up to {train_max} and tested up to {test_max}, your cell {outcome("your cell")}.
    The unchanged cell {outcome("unchanged cell")}. {clipped} Each was trained only once, which is
    too little to say that either is better.
""")

# %% [markdown]
# ## Over many seeds
#
# A comparison needs several seeds. Write your change as a subclass of `iterlib.IterativeCell`, and
# `sweep` trains it with the book's settings. For a fair comparison, remove `steps=10` and use five
# seeds or more, which takes a few minutes.
#
# ```python
# import iterlib
#
#
# class HardGate(iterlib.IterativeCell):
#     def gate(self, k, T):
#         return (k < T).to(k.dtype)
#
#
# runs = iterlib.sweep("fibonacci", model=HardGate, seeds=range(2), steps=10)
# print(iterlib.report({"hard gate": runs, "unchanged": iterlib.recorded("fibonacci", "cell")}))
# ```
#
# [The manual](../book/manual/cell.md) has another example, a gate that learns where to close.

# %%
recorded = iterlib.recorded("fibonacci", "cell")
p90s = median_and_range(run.metrics["test"]["abs_p90"] for run in recorded)
page.say(f"""
    The book's cells have a horizon of {recorded[0].options["tmax"]} and train for
    {recorded[0].options["steps"]} steps, whatever the parameters above. Nine in ten of their test
    answers are within {p90s} of the truth, as the median and range of {page.describe(recorded)}.
""")
