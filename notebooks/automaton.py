# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # One learner, from raw strings
#
# Paper I repeats one small update, and Paper II asks for models with discrete states. Can a network
# with both find an exact algorithm, when it sees only the symbols of inputs and final answers? The
# *automaton* is our attempt, and is in neither paper. One default setting serves every task.

# %% tags=["parameters"]
task_name: str = "custom"  # custom is the function below; or a task's name, such as parity
train_length: int = 0  # the longest training input; 0 takes the task's own, which is 10 for custom
test_length: int = 0  # the longest test input; 0 takes the task's own, which is 200 for custom
steps: int = 600  # training steps in a round
noise: float = 1.5  # the noise on the state
max_seconds: float = 0.0  # the search stops after this long; 0 sets no limit
example: str = "9958+47"  # the sum in the picture of the recorded adder
seed: int = 0  # the seed to train
retrain: bool = False  # this page trains its first part either way
out_dir: str = "runs"  # where the runs and the figures go

# %%
from iterbook.page import Page

page = Page("automaton", globals())

# %% [markdown]
# ## This run
#
# A small network, the *controller*, sees the symbol under each of its read heads and a few bits of
# state. It sets those bits, moves each head, and then waits, writes a symbol or halts. In training
# every choice is soft, so that it has a gradient, and noisy, so that the network cannot rely on
# soft values. In prediction every choice is an argmax, and the network is a finite table.
#
# Replace the function below with any other from a string to a string. This one marks each place
# where a bit differs from the one before it, which is the Gray code.

# %% tags=["show-input"]
import random

import iterlib


def rule_to_learn(bits):
    return "".join("0" if a == b else "1" for a, b in zip("0" + bits, bits, strict=False))


def draw(rng, shortest, longest, count):
    lengths = [rng.randint(shortest, longest) for _ in range(count)]
    return list(dict.fromkeys("".join(rng.choices("01", k=length)) for length in lengths))


if task_name == "custom":
    rng = random.Random(0)
    short = draw(rng, 1, train_length or 10, count=3000)
    long = draw(rng, (train_length or 10) + 1, test_length or 200, count=100)
    task = iterlib.custom(rule_to_learn, short, long)
else:
    lengths = dict(train_length=train_length, test_length=test_length)
    task = iterlib.task(task_name, **{name: value for name, value in lengths.items() if value})

search = dict(steps=steps, noise=noise, max_seconds=max_seconds or None)
result = iterlib.run(task, "automaton", seed=seed, out_dir=out_dir, **search)
print(result.rule())

# %%
from iterlib.support.tables import median_and_range, percent

changed = ", ".join(f"`{name}`" for name in search if name in page.changed)
page.answer(f"""
    {f"**This run departs from our one setting** in {changed}." if changed else ""} The search finds
    **{"an" if result.details["exact"] else "no"} exact rule**, and gets
    {percent(result.metrics["test"]["exact_match"])} of its test answers right. It ended in
    round {len(result.details["rounds"])}, and its machine is of the design
    `{result.details["design"]}`.
""")

# %% tags=["show-input"]
import matplotlib.pyplot as plt
import seaborn as sns

figure, axes = plt.subplots(figsize=(7.5, 2.4))
sns.lineplot(result.history(), x="step", y="loss", errorbar=None, ax=axes)
axes.set(xlabel="training step", yscale="log")
plt.show()

# %%
page.caption(
    figure,
    "loss",
    caption=f"""**The least loss of any restart**, in {page.describe([result])}. The inputs grow and
    the noise rises during a round, and each new round starts from new weights.""",
    alt="The training loss against the training step, on a logarithmic axis.",
)

# %% [markdown]
# ### How it learns
#
# Gradient descent finds the right machine only from some starting weights. So the learner trains
# many *restarts*, in rounds, and stops at the first whose table gets every training and validation
# example right. Each round has a *design*, and every task meets [the designs in the same
# order](../book/manual/automaton.md#the-search).
#
# | it is given | it learns |
# |---|---|
# | the symbols of each input and of its answer | what a symbol means, and where a term ends |
# | read heads that move one place, and a few bits | where the heads start, and how they move |
# | restarts that write either way, with heads biased left or right | which directions fit |
# | in some designs, a head's route, a stack, or more states | what to remember, push and write |
# | short examples first | when to write, and when to halt |
#
# Nobody says at which step a symbol is due, so the loss sums over all the times at which the answer
# could have been written. A machine may also write a *draft*, which is kept only if a definite
# symbol comes later. That lets it leave out the zeros at the high end of a number. Each draft adds
# a small cost to the loss.

# %% [markdown]
# ## Over many seeds
#
# The parameters above do not change these recorded runs. A seed is *exact* if it gets every
# training, validation and test example right. A score is the share of whole answers right in the
# median seed, with the range over seeds. Many tasks have only one seed.

# %%
from statistics import median

from iterbook.exact import automaton, further_tasks, new_rules
from iterbook.remedies.long_sums import TRIALS
from iterlib.analysis.plots.heads import head_paths


def score(runs, split="test"):
    return median_and_range(run.metrics[split]["exact_match"] for run in runs)


def outcome(runs):
    """The cells under `OUTCOME`."""
    exact = sum(run.details["exact"] for run in runs)
    designs = ", ".join(dict.fromkeys(run.details["design"] for run in runs))
    seconds = median(run.info["seconds"] for run in runs)
    return [f"{exact} of {len(runs)}", designs, f"{seconds:.0f}", score(runs, "val"), score(runs)]


def recorded(experiments):
    return {name: experiment.runs() for name, experiment in experiments.items()}


OUTCOME = ["exact seeds", "design", "median seconds", "inside the range", "beyond it"]
adders = automaton.ADDITION.runs()
benchmark = recorded(automaton.BENCHMARK)
solved = automaton.solved(automaton.BENCHMARK)
page.answer(f"""
    {automaton.headline(adders)} The learned machine is proved right at every length in
    {sum(bool(run.arrays["proved"]) for run in adders)} seeds. {automaton.on_short_sums()} Every
    seed is exact on {len(solved)} of the {len(benchmark)} tasks of the length benchmark, but we
    chose the setting on {len(solved & automaton.DEVELOPED_ON)} of those {len(solved)}, starred
    below. Of {len(automaton.NEW_RULES)} rules that we made up afterwards, it is exact on
    {len(automaton.solved(automaton.NEW_RULES))}.
""")
page.figure(
    head_paths(adders[0], example),
    "heads",
    caption=f"""**The automaton adds**, with {page.describe(adders[:1])}. The input lies along the
    top. Each line follows one read head down the steps, and on the right is what each step
    writes, from the units on.""",
    alt="Lines run down and across a row of symbols, one for each head, beside the digits written.",
)

# %% [markdown]
# ### Addition
#
# In half of the sums of 1,000 digits, a carry runs the whole length. The proof runs the table
# beside the schoolbook algorithm, through every situation that two terms without leading zeros can
# lead to. It can fail for a machine that is right, but it cannot pass a wrong one. You can watch a
# proved adder [in the playground](../book/playground.md#the-automaton-adds).

# %%
short = automaton.SHORT_SUMS.runs()
shown = [5, 20, 100, 1000]
right = [[run.arrays["right"][automaton.FAR_DIGITS.index(n)] for run in short] for n in shown]
page.table(
    ["digits", *(f"{n:,}" for n in shown)],
    [["sums right", *(percent(min(shares)) for shares in right)]],
    f"The worst of {page.describe(short)} that trained on up to 5 digits, on {TRIALS} sums each.",
)

# %% [markdown]
# On Paper II's own test the automaton is not exact. That paper's terms, from 500 to 1500, leave
# many cases unseen, such as short terms and a leading 2. So many tables fit that are not addition,
# and the automaton stops at the first. We did not count which cases cause its errors. We added the
# cost of a draft after studying another seed's wrong answers on this test.

# %%
on_square = [
    ("our copy of Paper II's Transformer", "raw text", iterlib.recorded("addition", "transformer")),
    ("the automaton", "raw text", automaton.SQUARE.runs()),
    ("our column learner", "aligned columns", iterlib.recorded("addition", "stable")),
]
page.table(
    ["model", "is given", "seeds", "inside the square", "outside it"],
    [[name, given, len(runs), score(runs, "val"), score(runs)] for name, given, runs in on_square],
    caption="""Paper II's square, in the recorded runs. The Transformer misses sums inside it
    because, as in its authors' code, it predicts without its padding masks.""",
)

# %% [markdown]
# ### Train wide, then snap
#
# A few noisy bits cannot find a machine of fifty states. A wide continuous network finds one
# easily, but drifts on long inputs, as Paper I's cell does. Its states fall into clusters, though,
# and the table between the clusters does not drift. The design `snap` keeps only that table, with
# its equivalent states merged. It is told to look for a pair of symbols that nest, and to push and
# pop its state there. It chooses among whole answers, and cannot write new strings. [The
# playground](../book/playground.md#a-stack-for-brackets) runs one.

# %%
snapped = {name: benchmark[name] for name in automaton.MANY_STATES}
page.table(
    ["task", "the network", "its table", "states"],
    [
        [
            name.replace("_", " "),
            median_and_range(float(run.arrays["unsnapped"]) for run in runs),
            score(runs),
            ", ".join(str(run.rule().states) for run in runs),
        ]
        for name, runs in snapped.items()
    ],
    caption=f"""Test answers right before and after the snap, in
    {page.describe(snapped["solve_equation"])}. The network is scored on a tenth of the test.""",
)

# %% [markdown]
# ### Every task
#
# [The benchmark](length_benchmark.ipynb) trains on up to 40 symbols, and tests on 41 to 500. A star
# marks a task on which we chose the setting. `missing_duplicate` has none, but is `parity` in
# disguise. **We added a second `write` round after one of these very seeds missed
# `binary_addition`.** RPNI (Oncina and García, 1992) is a classical learner with no network, which
# merges the states of a tree of the training inputs. We run the version in AALpy (Muškardin et al.,
# 2022) on the tasks with one-symbol answers.

# %%
from iterbook.suite.experiments import BASELINES


def baselines(model):
    return {each.task: each for each in BASELINES if each.model == model}


def title(name, developed_on):
    return name.replace("_", " ") + (" *" if name in developed_on else "")


def cell(baseline):
    if baseline is None:
        return "–"
    return score(baseline.runs()) + (" †" if "train_up_to" in baseline.options else "")


rivals = {
    "RPNI": automaton.RPNI,
    "our LSTM": baselines("lstm"),
    "our Transformer": baselines("transformer"),
}
rows = []
for name, runs in benchmark.items():
    cells = [cell(by_task.get(name)) for by_task in rivals.values()]
    rows.append([title(name, automaton.DEVELOPED_ON), *outcome(runs), *cells])
page.table(
    ["task", *OUTCOME, *rivals],
    rows,
    caption="""The benchmark, in the recorded runs. The baselines' scores are beyond the range, and
    one with a † trained on up to 10 symbols only. A dash means that RPNI does not suit the task,
    that the LSTM did not learn it in range, or that no Transformer is recorded.""",
)
classical = recorded(automaton.RPNI)
by_rpni = [runs[0] for runs in classical.values() if runs[0].metrics["test"]["exact_match"] == 1]
page.say(f"""
    RPNI gets every test answer of {len(by_rpni)} tasks, in at most
    {max(run.info["seconds"] for run in by_rpni):.0f} seconds each, so those need no network. It has
    no stack for brackets, and we stopped it on `bracket_arithmetic` after six minutes. Neither
    learner has room to work out a product or a root. [Our tape](tape.ipynb) learns the product.
""")

# %% [markdown]
# The next tasks train on lengths up to 20, and are tested on 21 to 200. Most stars went to tasks
# that the first designs found hard, so those without one overstate how often a new task is learned.
# Each task has one seed, and on the harder tasks another seed may fare differently.


# %%
def with_example(name, recipe):
    x = recipe.example
    return f"{title(name, further_tasks.DEVELOPED_ON)} ({x} → {recipe.rule(x)})"


others = recorded(automaton.OTHERS)
for name, runs in recorded(automaton.FURTHER).items():
    others[with_example(name, further_tasks.TASKS[name])] = runs
exact = [name for name, runs in others.items() if all(run.details["exact"] for run in runs)]
page.table(
    [f"exact on these {len(exact)} of {len(others)} further tasks"],
    [["; ".join(exact)]],
    caption="Sums and differences also shaped the setting.",
)
page.table(
    ["not exact on", *OUTCOME],
    [[name, *outcome(runs)] for name, runs in others.items() if name not in exact],
)

# %% [markdown]
# On balanced brackets the search stopped, before `snap` was tried, at a machine that fits every
# short example but errs on a long one. No search of ours has learned subtraction with a sign, or
# the larger of two numbers. The first needs a pass that finds the sign before any digit is written,
# and no design gives two heads such a pass. On the second, an earlier design with one head did as
# well as those with two, so training seems to settle for copying one number. Sorting ten digits
# also fails, and we do not know why. We did not run SCAN, whose answers are too many for `snap`.
#
# ### Ten new rules
#
# Once the setting was frozen, we made up ten more rules, and ran each once. None was tried
# beforehand or dropped afterwards, so this is our best guide to how a rule of yours will fare.

# %%
page.table(
    ["rule", *OUTCOME],
    [
        [with_example(name, new_rules.RULES[name]), *outcome(runs)]
        for name, runs in recorded(automaton.NEW_RULES).items()
    ],
    caption="Recorded seed 0, trained on lengths up to 20 and tested on 21 to 200.",
)

# %% [markdown]
# ### Which ingredients matter?
#
# Each row takes one ingredient away from one round on 6,000 examples. In the row without
# restarts, we chose the directions that suit addition. Without the sum over writing times, the
# machine writes at every step. Without learned moves, each head keeps to one direction.

# %%
ablated = ("addition", "cycle_navigation")
page.table(
    ["without", *ablated],
    [
        [ingredient, *(score(automaton.ABLATIONS[name, ingredient].runs()) for name in ablated)]
        for ingredient in automaton.WITHOUT
    ],
    caption="Scores beyond the training lengths, in the recorded runs.",
)

# %% [markdown]
# ## What is new, and what is not
#
# Drawing an automaton out of a recurrent network is old (Giles et al., 1992; Omlin and Giles, 1996;
# Weiss et al., 2018), and a matrix for each symbol is known to track states (Ebrahimi and
# Memisevic, 2025). The snapped table is a visibly pushdown automaton (Alur and Madhusudan, 2004).
# Small networks have been proved right on addition (Lan et al., 2022), and turned into programs
# (Michaud et al., 2024). A neural cellular automaton adds a million digits (Wei, 2026). Others
# train soft heads (Graves et al., 2014), discrete ones (Zaremba et al., 2016) and soft stacks
# (Joulin and Mikolov, 2015), and sum over writing times (Graves et al., 2006). What we add is the
# snapped stack, and exact machines on this benchmark.
