"""What we found, in the words that the front page, the README and the PDF share.

No sentence here states a verdict. Each names a claim or gives numbers from the recorded runs, and
the scoreboard's verdict decides under which heading it stands.
"""

import statistics
from collections.abc import Callable
from typing import NamedTuple

from book.builder import scoreboard
from book.builder.scoreboard import finding
from iterbook.claims import hypotheses
from iterbook.exact import automaton, tape
from iterbook.finding import (
    DIFFERS,
    INCONCLUSIVE,
    NOT_REPRODUCED,
    NOT_RUN,
    REPRODUCED,
    WITH_TUNING,
)
from iterbook.paper1 import claims as paper1
from iterbook.paper1.experiments import seed_runs
from iterbook.paper1.perturbations import EARLY
from iterbook.paper1.statements import ASSISTANCE_HELPS, EARLY_IN_ORDER, EQUAL_STEPS_IGNORE_SCALE
from iterbook.paper2 import claims as paper2
from iterbook.paper2.addition import TABLE_2, exact_match, masked_exact_match, recorded_runs
from iterbook.verdicts import Claim
from iterlib.support.tables import percent

HEADINGS = {
    REPRODUCED: "What held",
    WITH_TUNING: "What held at our tuned settings but not at most others",
    NOT_REPRODUCED: "What did not hold",
    DIFFERS: "Where our numbers differ",
    INCONCLUSIVE: "What we could not settle",
    NOT_RUN: "What we could not settle",
}


class Point(NamedTuple):
    """A claim, in a few words that can follow "Paper I's", and our numbers on it."""

    claim: Claim
    words: str
    evidence: str


def _transformer(score: Callable[..., float], split: str) -> str:
    return percent(statistics.mean(score(run, split) for run in recorded_runs("transformer")))


def _ours(claim: Claim) -> str:
    found = finding(claim)
    return found.shown(found.value)


def _seeds(claim: Claim) -> str:
    found = finding(claim)
    return f"{found.holds} of {found.seeds} seeds"


def _untuned(claim: Claim) -> str:
    held, tried = finding(claim).untuned
    return f"{held} of {tried} untuned settings"


def points() -> list[Point]:
    """The main claims of both papers, and Paper I's printed numbers."""
    gcd = paper1.FIGURES["gcd"]
    fibonacci = paper1.FIGURES["fibonacci"]
    equal_steps = EQUAL_STEPS_IGNORE_SCALE.over_seeds()
    early = EARLY_IN_ORDER.over_seeds()
    helped, tried = ASSISTANCE_HELPS.share()
    rho = seed_runs("assisted")[0].options["rho"]
    cause = scoreboard.link("the cause", "fibonacci", section="why-does-the-horizon-matter")
    untuned = scoreboard.link("untuned settings", "settings", "shares")
    return [
        Point(
            paper2.NONE_EXTRAPOLATES,
            "thesis that ordinary networks fail to add outside their training range",
            f"Our copy of its Transformer gets a mean of {_transformer(exact_match, 'test')} right "
            f"there, and the paper reports {TABLE_2['transformer']['test'][0]}%.",
        ),
        Point(
            paper2.ANSWERS_BOUNDED,
            "claim that the Transformer is right only on sums from 1000 to 3000, as in training",
            f"In the median seed, {_ours(paper2.ANSWERS_BOUNDED)} of its right answers lie there.",
        ),
        Point(
            paper1.SHORT_DRIFTS_MORE,
            "claim that a shorter horizon makes the Fibonacci cell drift more",
            f"It does in {_seeds(paper1.SHORT_DRIFTS_MORE)}, and for "
            f"{_untuned(paper1.SHORT_DRIFTS_MORE)}. Our answers then mostly end too high, and the "
            f"paper's too low, so {cause} may differ.",
        ),
        Point(
            paper1.LONG_CHAINS,
            "claim that the GCD cell does worse on more steps than it trained on",
            f"It does in {_seeds(paper1.LONG_CHAINS)}. We tested this at our tuned settings alone.",
        ),
        Point(
            paper1.GCD_TRANSFERS,
            "claim that the GCD cell carries over to larger numbers",
            "It is near the truth more often than a guess with no network in "
            f"{_seeds(paper1.GCD_TRANSFERS)}, but for only {_untuned(paper1.GCD_TRANSFERS)}. The "
            "guess is more often exactly right.",
        ),
        Point(
            paper1.GCD_IGNORES_SCALE,
            "claim that, given the same steps, the GCD cell is not tied to a pair's size",
            f"Tripling a pair multiplies the error by {_ours(paper1.GCD_IGNORES_SCALE)}. But among "
            f"all pairs of equal steps, the largest have {equal_steps.value:.2g} times the error "
            "of the smallest.",
        ),
        Point(
            paper1.FACTORIAL_DRIFTS,
            "linear growth of the factorial cell's error",
            f"The error's size grows linearly in {_seeds(paper1.FACTORIAL_DRIFTS)}, and for "
            f"{_untuned(paper1.FACTORIAL_DRIFTS)}. Our tuned cells answer too low, and the "
            "paper's words suggest that its cell answers too high.",
        ),
        Point(
            paper1.ASSISTED_BOUND,
            "bound on the assisted cell's error",
            f"The assistance helps for {helped} of {tried} {untuned}, but the bound is met for "
            f"{finding(paper1.ASSISTED_BOUND).untuned[0]}. Our tuned cell stops more abruptly than "
            f"any of those. It may correct each step by up to {rho:g}, where the paper asks for a "
            "small correction, though one small limit comes close.",
        ),
        Point(
            paper1.THESIS,
            "thesis that a task's true rule decides how well a cell damps errors",
            "An error should fade most on the GCD, and least on the factorial. That order holds at "
            f"the final answer in {_seeds(paper1.THESIS)}. After {EARLY} steps, a test that we "
            f"added later, it holds in {early.holds}.",
        ),
        Point(
            paper1.EUCLID_DAMPS,
            "claim that Euclid's algorithm damps an error",
            f"In the algorithm itself, {_ours(paper1.EUCLID_DAMPS)} of the errors that we add "
            f"shrink. {finding(paper1.EUCLID_DAMPS).note}",
        ),
        Point(
            gcd,
            "errors for the GCD cell",
            f"Nine in ten stay under {finding(gcd).published} in the paper, and under {_ours(gcd)} "
            "in our median seed. It does not say how it draws its test pairs, which affects this.",
        ),
        Point(
            fibonacci,
            "errors for the Fibonacci cell",
            f"After a horizon of 101, nine in ten stay under {finding(fibonacci).published} in the "
            f"paper, and under {_ours(fibonacci)} in our median seed. Ours are no larger than "
            f"the paper's for {_untuned(fibonacci)}.",
        ),
        Point(
            paper2.LANGUAGE_MODEL,
            "results on the language model GPT-NeoX-20B",
            finding(paper2.LANGUAGE_MODEL).ours,
        ),
    ]


def by_heading() -> dict[str, list[Point]]:
    """The points, under the headings that their verdicts give them."""
    groups: dict[str, list[Point]] = {heading: [] for heading in HEADINGS.values()}
    for point in points():
        groups[HEADINGS[finding(point.claim).verdict]].append(point)
    return {heading: group for heading, group in groups.items() if group}


def theses(verdict: Callable[[Claim], str] = scoreboard.badge) -> str:
    """What each paper does and what it concludes, with our verdicts."""
    return (
        "- **Paper I** repeats one small network, the *cell*, to compute the greatest common "
        "divisor (GCD), and the logarithms of Fibonacci numbers and factorials. It says that "
        f"on the GCD the cell copes with larger inputs {verdict(paper1.GCD_TRANSFERS)}, and does "
        f"worse on more steps {verdict(paper1.LONG_CHAINS)}. It explains that the algorithm being "
        f"learned decides whether a small error fades {verdict(paper1.THESIS)}, and that Euclid's "
        f"algorithm for the GCD makes one fade {verdict(paper1.EUCLID_DAMPS)}.\n"
        "- **Paper II** trains three ordinary networks to add. It says that they mostly fail "
        f"outside their training range {verdict(paper2.NONE_EXTRAPOLATES)}."
    )


def findings() -> str:
    """Under each heading, a list of its points with their evidence."""
    blocks = []
    for heading, group in by_heading().items():
        lines = []
        for claim, words, evidence in group:
            linked = scoreboard.link_to_evidence(words, claim)
            lines.append(f"- Paper {claim.paper}'s {linked}. {evidence}")
        blocks += [f"### {heading}", "\n".join(lines)]
    return "\n\n".join(blocks)


def unmentioned() -> str:
    """Two things about the papers' methods that the papers do not say."""
    section = "why-does-the-transformer-miss-sums-inside-its-range"
    masks = scoreboard.link("hides them in training", "addition", section=section)
    return (
        "As Paper I's equations are printed, its penalty for a wrong number of steps "
        f"{scoreboard.link('does not depend on the weights', 'objective')}, so it cannot affect "
        "training. Paper II's code fills short inputs with blanks, and "
        f"{masks} but not in prediction. Our copy of its Transformer gets a mean of "
        f"{_transformer(exact_match, 'val')} inside its training range, and "
        f"{_transformer(masked_exact_match, 'val')} with the blanks hidden. We read that code, "
        "and did not run it."
    )


def remedies() -> str:
    """Our main hypotheses about what Paper II proposes, each with its verdict."""
    lines = []
    for claim in hypotheses():
        if claim.headline:
            mark = " †" if claim.tuned_on_test else ""
            found = finding(claim)
            size = "" if found.value is None else f" ({found.statistic}: {_ours(claim)})"
            left_out = found.note if found.seeds else ""
            lines.append(f"- {scoreboard.badge(claim)} {claim.statement}{mark}{size}. {left_out}")
    return "\n".join(lines)


def on_addition(link: Callable[..., str] = scoreboard.link) -> str:
    """Our automaton on the sums of the figure's first two panels."""
    adders = automaton.ADDITION.runs()
    proved = sum(bool(run.arrays["proved"]) for run in adders)
    square = automaton.SQUARE.runs()
    median = statistics.median(exact_match(run, "test") for run in square)
    own_test = link("Paper II's own test", "automaton", section="addition")
    ours = link("Our automaton", "automaton", section="over-many-seeds")
    return (
        f"{ours} is a small network that learns a finite machine from raw text. "
        f"{automaton.on_short_sums()} In a larger study, with up to {automaton.TRAIN_LENGTH} "
        f"digits, we prove {proved} of {len(adders)} seeds right at every length. On {own_test}, "
        f"its median score is {percent(median)}. We developed it on addition, and changed its loss "
        "after looking at that test."
    )


def on_the_benchmark(link: Callable[..., str] = scoreboard.link) -> str:
    """Our automaton on the tasks of the figure's last panel, and on rules that came afterwards."""
    solved = automaton.solved(automaton.BENCHMARK)
    benchmark = link("a benchmark for longer inputs", "automaton", section="every-task")
    new_rules = link(f"{len(automaton.NEW_RULES)} new rules", "automaton", section="ten-new-rules")
    return (
        f"Every seed gets every example right on {len(solved)} of the {len(automaton.BENCHMARK)} "
        f"tasks of {benchmark}. But we chose its setting on those tasks or their like, and changed "
        "it after a reported seed failed. "
        f"We then froze the setting and made up {new_rules}. With one seed each, it is exact on "
        f"{len(automaton.solved(automaton.NEW_RULES))}."
    )


def on_multiplication(link: Callable[..., str] = scoreboard.link) -> str:
    """Our tape, on a task that the automaton cannot learn."""
    return tape.headline(link("Our tape, a second learner,", "tape", section="over-many-seeds"))


def on_rpni() -> str:
    """The classical learner of the figure's last panel."""
    return (
        f"RPNI, a classical learner with no network, is exact on "
        f"{len(automaton.solved(automaton.RPNI))} of the {len(automaton.RPNI)} benchmark tasks "
        "that it suits."
    )


def limits() -> str:
    """What a reader must know before relying on the verdicts."""
    transformers = len(recorded_runs("transformer"))
    seq2seq = len(recorded_runs("seq2seq"))
    larger = len(recorded_runs("transformer", larger=True))
    return (
        "- We had the papers' text, and not their pictures. We had Paper II's code. Paper I also "
        "points to public code, with its seeds and settings, but we could not obtain it. So a "
        "result that we could not reproduce may rest on a detail that we lacked.\n"
        "- Where a paper speaks in words, the threshold is ours, and we set most with our runs at "
        "hand. Each verdict shows its statistic, so that you can apply your own.\n"
        "- The untuned settings come from ranges that we chose. Their counts are not the chance "
        "that the author's own settings behave so.\n"
        f"- Paper II has ten trials of each network. We have {transformers} of its Transformer, "
        f"{seq2seq} of its seq2seq model, and {larger} on the larger data set of its appendix.\n"
        "- We did not run its language model, GPT-NeoX-20B. Our tests of its proposals use models "
        "that train in minutes, and larger ones may behave differently.\n"
        "- The automaton reaches only what a finite table can compute, with a few read heads or a "
        "stack."
    )
