"""The verdicts on both papers, in Markdown. The front page, README and PDF all come from here."""

from collections import Counter
from functools import cache

from book.builder import pages
from iterbook.claims import claims
from iterbook.finding import VERDICTS, Finding
from iterbook.verdicts import Claim

PAPERS = ("I", "II")


@cache
def finding(claim: Claim) -> Finding:
    """What the recorded runs say of a claim."""
    return claim.judge()


def claims_of(paper: str) -> list[Claim]:
    """A paper's claims, with the main ones first."""
    return [claim for claim in claims() if claim.paper == paper]


def tally(paper: str) -> str:
    """How many of a paper's claims got each verdict, in a sentence."""
    counts = Counter(finding(claim).verdict for claim in claims_of(paper))
    words = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])
    return f"Our verdicts on Paper {paper}'s {counts.total()} claims: {words}."


def link(text: str, page: str, figure: str = "", section: str = "") -> str:
    """A link to a page of the book, or to one of its figures or sections."""
    if figure:
        return f"[{text}](#{pages.label(page, figure)})"
    if section:
        return f"[{text}](/{page}.md#{section})"
    return f"[{text}](/{page}.md)"


def link_to_evidence(text: str, claim: Claim) -> str:
    """A link to the figure or the section that decides a claim."""
    return link(text, claim.page, claim.figure, claim.section)


def badge(claim: Claim) -> str:
    """A claim's verdict in its colour, which links to its evidence."""
    verdict = finding(claim).verdict
    return _coloured(verdict, link_to_evidence(verdict, claim))


def table(paper: str) -> str:
    """Each claim of a paper, with its verdict, the paper's own words or figure, and ours."""
    rows = []
    for claim in claims_of(paper):
        statement = f"**{claim.statement}.**" if claim.headline else f"{claim.statement}."
        source = f'<span class="passage">{claim.place}: {claim.published}</span>'
        rows.append([f"{badge(claim)} {statement} {source}", finding(claim).ours])
    body = pages.table(["the claim", "we find"], rows)
    return tally(paper) + "\n\n" + pages.fenced("{table}", f":class: verdicts\n\n{body}")


def rule_table() -> str:
    """The verdicts, and when each is given."""
    rows = [[_coloured(verdict, verdict), when] for verdict, when in VERDICTS.items()]
    return pages.table(["verdict", "when"], rows)


def _coloured(verdict: str, markdown: str) -> str:
    """Wrap some Markdown in the class that `book.css` colours for a verdict."""
    return f'<span class="verdict verdict-{verdict.replace(" ", "-")}">{markdown}</span>'
