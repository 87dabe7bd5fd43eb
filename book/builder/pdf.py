"""The report in PDF. `book/report.typ` has its layout and methods, and gets its findings here.

Computed text reaches Typst as a tree of data, so none of it is ever read as markup.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import typst
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from nbformat import NotebookNode

from book.builder import citation, execute, headline, pages, scoreboard, story
from iterbook.claims import hypotheses
from iterbook.finding import VERDICTS
from iterbook.verdicts import PROPOSALS, Claim

#: Where the book's source keeps what `contents` gives.
CONTENTS = "computed/report.json"


def tree(markdown: str) -> dict[str, Any]:
    """Markdown as nested nodes, each with its kind, its text and its children."""

    def nested(node: SyntaxTreeNode) -> dict[str, Any]:
        text = node.content if node.token else ""
        return {"kind": node.type, "text": text, "children": [nested(n) for n in node.children]}

    return nested(SyntaxTreeNode(MarkdownIt().parse(markdown)))


def captions(page: str, notebook: NotebookNode) -> dict[str, str]:
    """The caption of each of a page's figures, by the figure's label."""
    found = {}
    for cell in execute.code_cells(notebook):
        for output in cell.outputs:
            if figure := output.get("metadata", {}).get("iterlib", {}).get("figure"):
                found[pages.label(page, figure)] = output.data["text/markdown"]
    return found


def _row(claim: Claim) -> dict[str, Any]:
    finding = scoreboard.finding(claim)
    return {
        "statement": claim.statement,
        "main": claim.headline,
        "tuned": claim.tuned_on_test,
        "source": claim.place if claim.paper == PROPOSALS else f"{claim.place}: {claim.published}",
        "page": claim.page,
        "verdict": finding.verdict,
        "ours": tree(finding.ours),
    }


def contents(notebooks: Mapping[str, NotebookNode]) -> str:
    """All that the report takes from the recorded runs and the notebooks, as JSON."""
    texts = {
        "theses": story.theses(lambda claim: f"(**{scoreboard.finding(claim).verdict}**)"),
        "findings": story.findings(),
        "unmentioned": story.unmentioned(),
        "on-addition": story.on_addition(),
        "on-the-benchmark": story.on_the_benchmark(),
        "on-multiplication": story.on_multiplication(),
        "on-rpni": story.on_rpni(),
        "limits": story.limits(),
        "papers-caption": headline.PAPERS_CAPTION,
        "learner-caption": headline.learner_caption(),
    }
    for page, notebook in notebooks.items():
        texts |= {f"{label}-caption": text for label, text in captions(page, notebook).items()}
        if answers := pages.marked(notebook, "answer"):
            texts[f"{page}-answer"] = answers[-1]  # the last is about the recorded runs
    tables = {"hypotheses": [_row(claim) for claim in hypotheses()]}
    for paper in scoreboard.PAPERS:
        texts[f"tally-{paper}"] = scoreboard.tally(paper)
        tables[paper] = [_row(claim) for claim in scoreboard.claims_of(paper)]
    trees = {name: tree(text) for name, text in texts.items()}
    return json.dumps({"texts": trees, "tables": tables, "rule": VERDICTS})


def write(source: Path) -> None:
    """Add the PDF to the book's `source` folder. It uses Typst's own fonts, and no packages."""
    work = citation.work()
    inputs = {
        "authors": ", ".join(citation.authors(work)),
        "version": str(work["version"]),
        "year": str(work["year"]),
        "url": work["url"] or "",
    }
    report = typst.compile(source / "report.typ", sys_inputs=inputs, ignore_system_fonts=True)
    (source / "extra" / "iterlib.pdf").write_bytes(report)
