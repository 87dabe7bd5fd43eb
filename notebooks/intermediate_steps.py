# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Writing the intermediate steps
#
# Paper II (§5.3) proposes that a network should write out small steps on the way to its answer,
# such as the result of each column of a sum. Does a Transformer that is trained to do so
# extrapolate further than one that is trained on answers alone?

# %% tags=["parameters"]
trained_on: list = ["square", "lengths"]  # the paper's square, lengths of 1 to 5 digits, or both
train_length: int = 5  # in the set "lengths", the most digits of a training term
test_length: int = 10  # and of a test term
epochs: int = None  # passes over the training set with answers alone; None takes the recorded
step_epochs: int = None  # the same, with the steps
width: int = 64  # the size of the Transformer's vectors
depth: int = 2  # the layers of its encoder, and of its decoder
lr: float = 0.002  # its highest learning rate
seed: int = 0  # the first seed
seeds: int = 3  # how many seeds to draw, or to train
retrain: bool = False  # train the runs of the first part here; 2 minutes a run
out_dir: str = "runs"  # where the results and the figures go

# %%
from iterbook.page import Page

page = Page("intermediate_steps", globals())

# %%
from iterlib.support.options import parse

parse("seeds", seeds, int, low=1, high=100)
if not parse("trained_on", trained_on, tuple[str, ...], choices=("square", "lengths")):
    raise ValueError("trained_on must name square, lengths or both.")

# %% [markdown]
# ## This run
#
# The network is the small Transformer of [the ladder](ladder.ipynb), with padding masks, on the
# ladder's two training sets. With `write_trace=True`, it learns to write a step for each column:
# the carry, a bar, and the digits so far. The last step is the answer, and only that is scored.
# This is a recorded run, unless you pass `-p retrain True`.

# %% tags=["show-input"]
import iterlib

training_sets = {
    "square": dict(val_size=1000, test_size=5000),
    "lengths": dict(train_length=train_length, test_length=test_length, test_size=500),
}
task = iterlib.task("addition", **training_sets[trained_on[-1]])
print(task.trace("958+67="))

size = dict(width=width, depth=depth, heads=4, feedforward=128, dropout=0.0)
training = dict(lr=lr, schedule="cosine", batch_size=64, stop_early=False)
passes = {"square": 2, "lengths": 5}[trained_on[-1]] if step_epochs is None else step_epochs
options = dict(write_trace=True, always_mask=True, epochs=passes, **size, **training)

if retrain:
    result = iterlib.run(task, "transformer", seed=seed, out_dir=out_dir, **options)
else:
    (result,) = iterlib.recorded(task, "transformer", seed=seed, **options)

# %%
import statistics

from iterbook.remedies import ladder, pages, written_steps
from iterbook.remedies.ladder import RUNGS, TRAINED_DIGITS, TRAINED_ON
from iterbook.remedies.written_steps import TRACE_DIGITS, TRACES
from iterlib.analysis.plots import scores as plots
from iterlib.analysis.plots import style
from iterlib.support.tables import median_and_range, percent

trained = {"square": "the paper's square", "lengths": f"1 to {train_length} digits"}
tested = {"square": "around it", "lengths": f"with longer terms, of up to {test_length} digits"}
regime = trained_on[-1]
recorded = TRACES[regime].runs()
page.answer(f"""
    {pages.differences(result, recorded[0])} Trained to write its steps on {trained[regime]}, this
    Transformer gets {percent(ladder.exact_match(result, "val"))} of the sums in its range right,
    and **{percent(ladder.exact_match(result, "test"))}** of those {tested[regime]}.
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

# %% [markdown]
# A trace costs more to train on than an answer. So the network with steps makes fewer passes, and
# both read and write about as many *tokens*, or symbols.

# %%
ANSWERS = "answers alone"
STEPS = "with the steps"

rows = []
for regime in trained_on:
    task = iterlib.task("addition", **training_sets[regime])
    for name, experiment, passes in [
        (ANSWERS, RUNGS[1].experiments[regime], epochs),
        (STEPS, TRACES[regime], step_epochs),
    ]:
        settings = experiment.options | {"width": width, "depth": depth, "lr": lr}
        if passes is not None:
            settings["epochs"] = passes
        found = page.runs(task, "transformer", page.seeds(), **settings)
        found = [run for run in found if run.seed in page.seeds()]
        passes = found[0].details["epochs_run"]
        tokens = passes * written_steps.tokens_per_epoch(found[0])
        inside = median_and_range(ladder.exact_match(run, "val") for run in found)
        beyond = median_and_range(ladder.exact_match(run, "test") for run in found)
        rows.append([trained[regime], name, passes, f"{tokens / 1e6:.2f}", inside, beyond])
page.table(
    ["trained on", "network", "epochs", "million tokens", "in its range", "beyond it"],
    rows,
    f"The median exact match of {page.describe(found)}, and their range.",
)

# %% [markdown]
# ## Over many seeds
#
# These are recorded runs, and no parameter changes them.

# %%
whose = page.describe(recorded)
square = dict(zip([ANSWERS, STEPS], written_steps.without_and_with("square"), strict=True))
lengths = dict(zip([ANSWERS, STEPS], written_steps.without_and_with("lengths"), strict=True))
around = {name: percent(found["square"].median()) for name, found in square.items()}
longer = {name: percent(ladder.longer(found, 10).median()) for name, found in lengths.items()}
page.answer(f"""
    Trained on Paper II's square of sums, a small Transformer gets **{around[STEPS]}** of the sums
    around it right if it writes its steps, and {around[ANSWERS]} if not. Trained on
    {TRAINED_ON["lengths"]}, it gets **{longer[STEPS]}** of the sums of 6 to 10 digits right with
    the steps, and {longer[ANSWERS]} without. Each score is the median of {len(recorded)} seeds.
""")

digits = list(range(1, TRACE_DIGITS + 1))
figure, (left, right) = style.figure(1, 2, height=3.2, sharey=True)
for name, shift, color in [(ANSWERS, -0.1, style.ORANGE), (STEPS, 0.1, style.BLUE)]:
    both = square[name][["inside", "square"]]
    left.plot([shift, 1 + shift], both.T.to_numpy(), "o", color=color, alpha=0.6)
    left.plot([shift, 1 + shift], both.median().to_numpy(), "_", color=color, markersize=22)
    style.band(right, digits, lengths[name][digits], color, name)
right.lines[-1].set_linestyle("--")  # it may lie on the other line
style.shade_training(left, -0.5, 0.5)
style.shade_training(right, 1, TRAINED_DIGITS)
left.set(title=f"trained on {TRAINED_ON['square']}", xlim=(-0.5, 1.5))
left.set_xticks([0, 1], ["in the square", "around it"])
right.set(title=f"trained on {TRAINED_ON['lengths']}", xlabel="digits of the longer term")
right.set(xlim=(1, TRACE_DIGITS), xticks=digits)
plots.percent(left)
figure.legend(*right.get_legend_handles_labels(), loc="outside lower center", ncols=3)
page.figure(
    figure,
    "scores",
    caption=f"""**The share of final answers that are wholly right**, for {whose}. A line is the
    median, a dot is one seed, and a band is the range of the seeds.""",
    alt="Exact match inside and outside the training range, with and without written steps.",
)

# %% [markdown]
# ### The first wrong step
#
# If the network only failed to go on for longer, it would first err at step 6. An earlier error may
# mean that it cannot find the column in a longer input, which we did not test.

# %%
traces = [trace for run in TRACES["lengths"].runs() for trace in written_steps.read(run)]
wrong = [trace for trace in traces if trace.digits > TRAINED_DIGITS and trace.first_wrong]
if wrong:
    firsts = [trace.first_wrong for trace in wrong]
    commonest = statistics.mode(firsts)
    example = next(trace for trace in wrong if trace.first_wrong == commonest)
    page.say(f"""
        Among the wrong traces of sums of 6 to {TRACE_DIGITS} digits, the first error is most often
        at **step {commonest}**, in {percent(firsts.count(commonest) / len(firsts), 0)} of them.
    """)
    page.table(
        [example.question, "the first three steps"],
        [["true", " → ".join(example.true[:3])], ["written", " → ".join(example.written[:3])]],
    )

# %% [markdown]
# ### Our hypotheses

# %%
pages.verdicts(page)

# %% [markdown]
# ## Limits
#
# - On longer sums, a network that fails both with and without steps cannot show what steps are
#   worth. Paper II (§2.1) cites Nye et al. for a success with them.
# - We try one form of trace. A step does not repeat the digits that are still to be added, so the
#   network must find each column in the input.
# - The paper proposes discrete steps as an extension of recurrent networks. Here they are text;
#   [the ladder](ladder.ipynb) ends with such a recurrent network.
# - The network with steps is given more than the other, since its data spell out the algorithm.
