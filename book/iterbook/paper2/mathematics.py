"""The lengths of the answers in the Mathematics Dataset (Paper II, Figure 5)."""

import numpy as np

from iterbook import verdicts as rule
from iterbook.finding import Finding

#: The most digits in an answer, by §5.1.
DATASET_DIGITS = 20
#: A sample of answers keeps to a limit if over this share of them do.
NEARLY_ALL = 0.999


def longest_answer(histograms: dict) -> int:
    """The most digits before the point in an answer of the Mathematics Dataset."""
    modules = histograms["modules"].values()
    return max(int(np.flatnonzero(module["whole"])[-1]) for module in modules)


def dataset_range(histograms: dict) -> Finding:
    """Whether the answers come within a digit of the paper's limit, and nearly all keep to it."""
    longest = longest_answer(histograms)
    if longest < DATASET_DIGITS - 1:
        return rule.calculation(longest, False, statistic="digits in the longest answer")
    counts = [module["whole"] for module in histograms["modules"].values()]
    too_long = sum(sum(one["all"][DATASET_DIGITS + 1 :]) for one in histograms["modules"].values())
    return rule.over_examples(
        sum(sum(by_digits[: DATASET_DIGITS + 1]) for by_digits in counts),
        sum(sum(by_digits) for by_digits in counts),
        claimed=(NEARLY_ALL, 1),
        statistic=f"answers with at most {DATASET_DIGITS} digits before the point",
        form=".2%",
        note=f"The longest has {longest}. If decimals count too, {too_long:,} answers have more.",
    )
