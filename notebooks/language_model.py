# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Can a language model add long numbers?
#
# Paper II (§4.3.2) asks GPT-NeoX-20B "What is a + b?", for terms of up to 100 digits. That model
# takes 41 GB, so this page asks two **stand-ins** that are over a hundred times smaller. They show
# how the experiment works, and can neither confirm nor refute the paper.

# %% tags=["parameters"]
model: str = ""  # a causal model's name on Hugging Face, or its folder; by default, both stand-ins
replies: str = ""  # in place of model, a folder that python -m iterlib.language_model wrote
retrain: bool = False  # ask the model anew, in place of drawing the recorded replies
pairs: int = 500  # pairs of terms, each asked in both orders
digits: int = 100  # the most digits in a term
short_pairs: int = 150  # more pairs, of short terms, shown apart
short_digits: int = 6  # the most digits in a short term
max_tokens: int = 105  # the most tokens in a reply
temperature: float = 0.1  # of the sampling; 0 takes the likeliest token
chat: bool = True  # put the prompt in the model's chat template, if it has one
batch_size: int = 64  # prompts in a batch
precision: str = None  # float32, bfloat16 or float16; None draws any, and asks in float32
device: str = None  # cpu or cuda; None draws either, and asks on the cpu
seed: int = 0  # seed of the terms and of the sampling
out_dir: str = "runs"  # where new replies and the figures go

# %%
from iterbook.page import Page

page = Page("language_model", globals())

# %%
import math
import re
from collections import Counter
from decimal import Decimal

import numpy as np

from iterbook.paper2 import pages
from iterbook.paper2.language_models import TABLE_3
from iterlib.analysis.plots import style
from iterlib.language_model.replies import CLASSES, CORRECT, NON_NUMERICAL
from iterlib.support.tables import percent

pages.refuse_settings_with_replies(page)

# %% [markdown]
# ## This run
#
# The page reads recorded replies, and with `-p retrain True` it asks the model anew. Every length
# of a term is equally likely. Few sums of this *main sample* are short, so we add a *short sample*.

# %% tags=["show-input"]
from iterlib import language_model

models = [model] if model else ["EleutherAI/pythia-160m", "HuggingFaceTB/SmolLM2-135M-Instruct"]
settings = dict(pairs=pairs, digits=digits, short_pairs=short_pairs, short_digits=short_digits)
settings |= dict(max_tokens=max_tokens, temperature=temperature, chat=chat, seed=seed)
settings |= dict(batch_size=batch_size, precision=precision, device=device)
settings = {name: value for name, value in settings.items() if value is not None}
if replies:
    studies = [language_model.load(replies)]
elif retrain:
    studies = [language_model.ask(name, out_dir=out_dir, **settings) for name in models]
else:
    studies = [language_model.recorded(name, **settings) for name in models]

# %%
if studies[0].prompts != "paper":
    raise ValueError("These replies are to the six prompts; task_descriptions.ipynb draws them.")
names = [pages.short_name(study) for study in studies]
whose = pages.whose(page, studies)
most_digits = studies[0].settings["digits"]

PUBLISHED = {"digits": 100, "max_tokens": 105, "temperature": 0.1, "examples": 0}
ours = studies[0].settings
changed = [f"`{name}={ours[name]}`" for name, value in PUBLISHED.items() if ours[name] != value]
scores = []
for name, study in zip(names, studies, strict=True):
    right = sum(reply.kind == CORRECT for reply in study.replies)
    scores.append(f"{name} gets **{right:,} of {len(study.replies):,}** sums right.")
page.answer(f"""
    {f"These settings are not the paper's: {', '.join(changed)}." if changed else ""} With terms of
    up to {most_digits} digits, {" ".join(scores)} The paper reports that GPT-NeoX-20B gets
    {TABLE_3[CORRECT]} of {sum(TABLE_3.values()):,} right.
""")

# %% tags=["show-input"]
import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns

size = (7.5, 0.8 + 2.2 * len(studies))
figure, axes = plt.subplots(len(studies), 2, figsize=size, sharey=True, squeeze=False)
for row, study in zip(axes, studies, strict=True):
    for panel, (sample, asked) in zip(row, study.groups.items(), strict=False):
        frame = pd.DataFrame({"digits": reply.digits, "class": reply.kind} for reply in asked)
        longest = frame["digits"].max()
        bins = dict(bins=range(1, longest + 11, 10)) if longest > 20 else dict(discrete=True)
        classes = dict(hue="class", hue_order=language_model.CLASSES, multiple="stack")
        sns.histplot(frame, x="digits", legend=panel is axes[0, 0], ax=panel, **classes, **bins)
        panel.set(xlabel=f"digits in the longer term, {sample}", ylabel="replies")
    row[0].set_title(study.model, loc="left", parse_math=False)
sns.move_legend(axes[0, 0], "upper left", title=None, fontsize=8)
plt.show()

# %%
page.caption(
    figure,
    "figure-3",
    caption=f"**The replies by class and length** (after Paper II, Figure 3). {whose}",
    alt="For each model, stacked bars of the three classes of reply against the number of digits.",
)

# %% [markdown]
# The paper does not say how it classes a reply. We take the first line that is not blank. It is
# *correct* if it is exactly the sum, *numerical* if it is another plain number, and otherwise
# *non-numerical*, as "It is 579" is. That is hard on a chat model, so we also count the replies
# that mention the sum anywhere.


# %%
def class_cells(counts):
    return [f"{counts[kind]:,}" for kind in CLASSES]


def mentions_sum(reply):
    numbers = re.findall(r"-?[0-9]+(?:[,.][0-9]+)*", reply.text)
    return f"{reply.a + reply.b}" in numbers or f"{reply.a + reply.b:,}" in numbers


rows = [["GPT-NeoX-20B", "the paper's", *class_cells(TABLE_3)]]
for name, study in zip(names, studies, strict=True):
    for sample, asked in study.groups.items():
        rows.append([name, sample, *class_cells(Counter(reply.kind for reply in asked))])
page.table(["model", "sums", *CLASSES], rows, "The replies in each class (Paper II, Table 3).")
for name, study in zip(names, studies, strict=True):
    if study.short:
        share = sum(map(mentions_sum, study.short)) / len(study.short)
        page.say(f"{name} mentions the sum in {percent(share)} of its replies to the short sample.")

# %% [markdown]
# The paper's model tends to answer between $10^{10}$ and $10^{45}$, however large the sum is.

# %%
figure, axes = style.figure(1, len(studies), height=3.6, sharey=True, squeeze=False)
for panel, name, study in zip(axes[0], names, studies, strict=True):
    numerical = [reply for reply in study.replies if reply.kind != NON_NUMERICAL]
    answers = [Decimal(reply.answer) for reply in numerical]
    sizes = np.array([float(max(abs(answer), Decimal(1)).log10()) for answer in answers])
    truths = np.array([math.log10(reply.a + reply.b) for reply in numerical])
    panel.axvspan(10, 45, color=style.GREY, alpha=0.15, linewidth=0)
    panel.plot(sizes, truths, "o", color=style.PURPLE, markersize=3, alpha=0.7)
    panel.axline((0, 0), slope=1, color=style.BLACK, linewidth=0.6)
    panel.set(title=name, xlabel="log₁₀ of the answer, without its sign")
    panel.set(xlim=(-2, None), ylim=(0, most_digits + 2))
axes[0, 0].set_ylabel("log₁₀ of the true sum")
page.figure(
    figure,
    "figure-4b",
    caption="""**The replies that are plain numbers** (after Paper II, Figure 4b). A dot on the line
    has about the right number of digits. The paper's range is grey.""",
    alt="For each model, a scatter of the true sum against the answer, on logarithmic axes.",
)

# %% [markdown]
# ## Verdict

# %%
pages.verdicts(page)

# %% [markdown]
# To run the paper's own model, you need a GPU with 80 GB. The second command prints a folder, from
# which the third draws this page.
#
# ```sh
# pip install "transformers>=5,<6"
# python -m iterlib.language_model EleutherAI/gpt-neox-20b --pairs 50000 \
#     --device cuda --precision float16 --batch-size 32
# papermill notebooks/language_model.ipynb out.ipynb -p replies FOLDER
# ```
#
# ## How our experiment differs
#
# - Pythia-160m has the architecture and the training text of the paper's model. The other stand-in
#   is tuned for chat, and gets the question as a user's message.
# - The paper has 100,000 prompts and ten replies to each. We have fewer, in
#   [swapped pairs](swapped_terms.ipynb), and one reply to each, which we cut off once we can
#   tell how to count it.
# - The paper sets `top_p` and `top_k` to 0, which we read as "off".
# - Our terms have up to 100 digits, as the paper says. The authors' code stops at 99.
# - We had the paper's text alone, and not its pictures.
