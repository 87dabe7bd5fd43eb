"""`python -m book.builder.readme` redraws the README's figure, and recomputes its findings.

The computed part stands between the two `MARKERS`. The figure's text holds the figure's numbers, so
a test of that part also fails when the picture is out of date.
"""

from book.builder import ROOT, headline, story
from iterbook.paper1 import claims as paper1
from iterbook.paper2 import claims as paper2

README = ROOT / "README.md"
FIGURE = "book/_static/headline.png"
MARKERS = ("<!-- findings -->\n", "\n<!-- /findings -->")
#: The claims of the front page's story that the README names.
NAMED = (
    paper2.NONE_EXTRAPOLATES,
    paper1.SHORT_DRIFTS_MORE,
    paper1.GCD_TRANSFERS,
    paper1.FACTORIAL_DRIFTS,
    paper1.THESIS,
    paper1.EUCLID_DAMPS,
    paper1.FIGURES["gcd"],
)


def link(text: str, page: str, section: str = "") -> str:
    """A link to a page's notebook. A repository's viewer cannot jump to a `section` of it."""
    return f"[{text}](notebooks/{page}.ipynb)"


def summary() -> str:
    """The front page's story, in fewer words."""
    lines = []
    for heading, group in story.by_heading().items():
        named = [
            f"Paper {claim.paper}'s {link(words, claim.page)}"
            for claim, words, _ in group
            if claim in NAMED
        ]
        if named:
            lines.append(f"- **{heading}:** {'; '.join(named)}.")
    lines.append(f"- **What is new:** {story.on_addition(link)} {story.on_the_benchmark(link)}")
    lines.append(f"- **Multiplication:** {story.on_multiplication(link)}")
    return "\n".join(lines)


def updated(text: str) -> str:
    """The README, with the part between its markers computed anew."""
    start, end = MARKERS
    _, alt = headline.draw(headline.PAPERS)
    computed = f"![{alt}]({FIGURE})\n\n{summary()}"
    return text[: text.index(start)] + start + computed + text[text.index(end) :]


if __name__ == "__main__":
    figure, _ = headline.draw(headline.PAPERS)
    figure.savefig(ROOT / FIGURE, dpi=170)
    README.write_text(updated(README.read_text(encoding="utf-8")), encoding="utf-8")
