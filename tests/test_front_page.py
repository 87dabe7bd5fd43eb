"""The scoreboard and the story, which the front page, the README and the PDF share."""

import base64
import json
import re
from dataclasses import replace

import nbformat
import pybtex.database
import pytest
import typst

import iterlib
from book.builder import (
    BOOK,
    NOTEBOOKS,
    citation,
    computed,
    headline,
    pages,
    pdf,
    readme,
    scoreboard,
    story,
)
from book.builder.__main__ import stage, written_by_hand
from iterbook.claims import claims, hypotheses
from iterbook.finding import NOT_REPRODUCED, VERDICTS
from iterbook.paper2 import claims as paper2
from iterlib.tasks import TASKS

DOT = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


def test_no_claim_lacks_its_runs_or_the_figure_that_decides_it():
    for claim in [*claims(), *hypotheses()]:
        if scoreboard.finding(claim).verdict == "not run":
            assert claim.test().verdict == "not run"  # a missing run raises an error here
        source = (NOTEBOOKS / f"{claim.page}.py").read_text(encoding="utf-8")
        assert claim.section or f'"{claim.figure}"' in source, claim.statement


@pytest.mark.parametrize("paper", scoreboard.PAPERS)
def test_the_scoreboard_has_the_main_claims_first_and_each_with_its_verdict(paper):
    rows = [line for line in scoreboard.table(paper).splitlines() if line.startswith("| <span")]
    listed = scoreboard.claims_of(paper)
    for row, claim in zip(rows, listed, strict=True):
        assert claim.statement in row
        assert f"[{scoreboard.finding(claim).verdict}](" in row
    main = [claim.headline for claim in listed]
    assert main[0] and main == sorted(main, reverse=True)


def test_the_story_and_the_readme_follow_a_verdict_that_changes(monkeypatch):
    def heading_over(text):
        return re.findall(r"What [a-z ]+", text[: text.index("ordinary networks fail")])[-1]

    def overturned(claim):
        found = scoreboard.finding(claim)
        return (
            replace(found, verdict=NOT_REPRODUCED) if claim is paper2.NONE_EXTRAPOLATES else found
        )

    assert heading_over(story.findings()) == heading_over(readme.summary()) == "What held"
    monkeypatch.setattr(story, "finding", overturned)
    assert heading_over(story.findings()) == heading_over(readme.summary()) == "What did not hold"


def test_the_readme_shows_the_recorded_results():
    text = readme.README.read_text(encoding="utf-8")
    assert readme.updated(text) == text, "run python -m book.builder.readme"


def test_the_opening_figure_draws_the_papers_numbers_and_every_seed():
    figure, alt = headline.draw({"A": headline.paper_1_errors, "B": str, "C": str})
    marks = {"the paper": [], "our seeds": []}
    for line in figure.axes[0].lines:
        marks[line.get_label()].append(list(line.get_xdata()))
    assert marks["the paper"] == [[0.163], [0.462], [0.419], [0.00829]]
    gcd = [run.metrics["test"]["abs_p90"] for run in iterlib.recorded("gcd", "cell")]
    assert marks["our seeds"][2] == gcd
    assert f"GCD ({len(gcd)}), 0.419 and " in alt


@pytest.fixture
def source(tmp_path):
    """The book's source, in which a dot and a sentence stand for each figure and answer."""
    report = (BOOK / "report.typ").read_text(encoding="utf-8")
    files = {**written_by_hand(), "extra/nothing": ""}
    notebooks = {}
    for path in NOTEBOOKS.glob("*.py"):
        names = set(re.findall(r'"([a-z0-9-]+)"', path.read_text(encoding="utf-8")))
        figures = [name for name in names if f'"{pages.label(path.stem, name)}.png"' in report]
        notes = [{"answer": "It is #1 @ <5, or $2_x$."}, *({"figure": name} for name in figures)]
        outputs = [
            nbformat.v4.new_output(
                "display_data", {"text/markdown": "**A dot.**"}, metadata={"iterlib": note}
            )
            for note in notes
        ]
        cell = nbformat.v4.new_code_cell(outputs=outputs)
        notebooks[path.stem] = nbformat.v4.new_notebook(cells=[cell])
        files |= {f"figures/{pages.label(path.stem, name)}.png": DOT for name in figures}
    for name in ("papers", "learner"):
        files[f"figures/{name}-wide.svg"] = '<svg xmlns="http://www.w3.org/2000/svg"/>'
    stage({**files, pdf.CONTENTS: pdf.contents(notebooks)}, tmp_path)
    return tmp_path


def test_the_report_is_made_with_the_scoreboards_verdicts(source):
    pdf.write(source)
    assert (source / "extra" / "iterlib.pdf").read_bytes().startswith(b"%PDF")
    tables = json.loads((source / pdf.CONTENTS).read_bytes())["tables"]
    printed = [row["verdict"] for paper in scoreboard.PAPERS for row in tables[paper]]
    assert printed == [scoreboard.finding(claim).verdict for claim in claims()]
    (source / "figures" / "ladder-rungs.png").unlink()
    with pytest.raises(typst.TypstError, match="not found"):
        pdf.write(source)


def test_bibtex_names_this_version_and_both_papers(monkeypatch):
    monkeypatch.setenv("ITERLIB_REPOSITORY", "git@example.org:someone/iterlib.git")
    ours, first, second = pybtex.database.parse_string(citation.bibtex(), "bibtex").entries.values()
    assert ours.fields["note"] == f"Version {iterlib.__version__}"
    assert ours.fields["url"] == "https://example.org/someone/iterlib"
    assert len(ours.persons["author"][0].last_names) == 1  # a group's name stays whole
    assert first.fields["doi"] == "10.20944/preprints202603.0048.v1"
    assert [author.last_names for author in second.persons["author"]] == [["Fujisawa"], ["Kanai"]]


def test_every_verdict_has_a_colour():
    style = (BOOK / "_static" / "book.css").read_text(encoding="utf-8")
    classes = re.findall(r'class="verdict (\S+)"', scoreboard.rule_table())
    assert len(classes) == len(VERDICTS)
    assert all(f".{name} {{" in style for name in classes)


def test_tasks_with_the_same_options_share_a_table():
    titles = re.findall(r"\{dropdown\} (.*)", computed.option_tables(TASKS.items()))
    groups = [title.split(", ") for title in titles]
    assert sorted(name for group in groups for name in group) == sorted(TASKS)
    assert any({"parity", "even_pairs"} <= set(group) for group in groups)
