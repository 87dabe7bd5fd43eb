"""The built book in headless Chromium. `make book-test` builds it and runs these."""

import ast
import functools
import re
import subprocess
import sys
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
import yaml

from book.builder import BOOK, BUILD, NOTEBOOKS

pytestmark = pytest.mark.browser

HTML = BUILD / "html"
PARTS = yaml.safe_load((BOOK / "_toc.yml").read_text())["parts"]
PAGES = ["index", *(chapter["file"] for part in PARTS for chapter in part["chapters"])]

RAW_MARKUP = re.compile(
    r"\\[a-zA-Z]{2,}|\\[(\[]|\$|```|:::|\{[a-z:-]+\}|\*\*|\]\(|\bnan\b|np\.float"
)
DEBRIS = re.compile(r"Traceback \(most|\d+%\||\dit/s|\x1b\[|Warning:")
#: The article's prose, which leaves out code, typeset mathematics and tables of data.
PROSE = """() => {
    const article = document.querySelector("article").cloneNode(true);
    const literal = "pre, code, dt.sig, script, style, mjx-container, table.iterlib";
    article.querySelectorAll(literal).forEach(element => element.remove());
    return article.textContent;
}"""
#: Whatever is cut off at its side with no cue in front of it, once the page has been laid out.
CUT_WITHOUT_CUE = """async () => {
    document.querySelectorAll("article details").forEach(fold => fold.open = true);
    await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
    const isCut = box => box.clientWidth > 1 && box.scrollWidth > box.clientWidth + 1
        && getComputedStyle(box).overflowX !== "visible";
    const hasCue = box => {
        const before = (box.closest(".highlight") ?? box).previousElementSibling;
        return before?.matches(".scroll-cue") && before.offsetHeight > 0;
    };
    const all = document.querySelectorAll("article :not(input, textarea, mjx-container *)");
    return [...all].filter(box => isCut(box) && !hasCue(box)).map(b => b.outerHTML.slice(0, 120));
}"""
#: Whatever code is cut off at its side, cue or no cue.
CUT_CODE = """() => [...document.querySelectorAll("article .highlight pre")]
    .filter(code => code.scrollWidth > code.clientWidth + 1).map(code => code.textContent)"""
#: Whatever text or picture reaches past the edge of the paper, or of a box that hides the rest.
CUT_ON_PAPER = """() => [...document.querySelectorAll("pre, table, img, div.math, .scrolls")]
    .filter(box => box.getBoundingClientRect().right > innerWidth + 1
        || box.scrollWidth > box.clientWidth + 1 && box.clientWidth > 0)
    .map(box => box.outerHTML.slice(0, 200))"""
#: The width of A4 paper within its margins, in pixels.
PAPER_WIDTH = 718
#: The texts whose contrast with their ground is under 4.5, the least that WCAG's level AA allows.
FAINT_TEXT = """() => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
    const luminance = layers => {
        for (canvas.fillStyle of layers) canvas.fillRect(0, 0, 1, 1);
        const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(value => value / 255)
            .map(value => value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const grounds = e =>
        e ? [...grounds(e.parentElement), getComputedStyle(e).backgroundColor] : [];
    const faint = new Set();
    for (const element of document.querySelectorAll("article :not(.headerlink)")) {
        const text = [...element.childNodes].find(n => n.nodeName === "#text" && n.data.trim());
        if (!text || !element.checkVisibility()) continue;
        const color = getComputedStyle(element).color;
        const ground = ["white", ...grounds(element)];
        const ratio = luminance([...ground, color]) / luminance(ground);
        if (ratio < 4.5 && 1 / ratio < 4.5) {
            faint.add(`${element.parentElement.className} > ${element.className}: ${color}`);
        }
    }
    return [...faint];
}"""


@functools.cache
def ids_in(path):
    return set(re.findall(r'id="([^"]*)"', path.read_text(encoding="utf-8")))


def is_in_view(locator):
    """Whether something starts in the window's upper half or lies wholly in it, under the bar."""
    box = locator.bounding_box()
    bar = locator.page.locator(".bd-header-article").bounding_box()
    height = locator.page.viewport_size["height"]
    is_high_enough = box["y"] < height / 2 or box["y"] + box["height"] <= height
    return box["y"] >= bar["y"] + bar["height"] - 1 and is_high_enough


def cut_without_cue(page):
    """What stays cut off with no cue. The page adds its cues some frames after a box resizes."""
    for _ in range(30):
        if not (cut := page.evaluate(CUT_WITHOUT_CUE)):
            break
        page.wait_for_timeout(100)
    return cut


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_sound(visit, name):
    page = visit(name)
    assert not RAW_MARKUP.findall(page.evaluate(PROSE))
    assert not DEBRIS.findall(page.inner_text("article"))
    assert not page.locator("mjx-merror").count()
    images = page.eval_on_selector_all(
        "article img", "all => all.map(i => [i.naturalWidth, i.alt, i.src])"
    )
    assert all(width and len(alt) > 20 and ".png" not in alt for width, alt, _ in images), images
    assert page.locator("figure").count() == page.locator("figure figcaption").count()
    assert page.locator("article img").count() == page.locator("button.enlarge img").count()
    for link in set(page.eval_on_selector_all("a[href]", "all => all.map(a => a.href)")):
        url = urlsplit(link)
        if url.hostname == "127.0.0.1":
            target = HTML / unquote(url.path[1:])
            assert target.is_file(), link
            anchor = unquote(url.fragment).partition("?")[0]  # the playground's state follows
            assert not anchor or anchor in ids_in(target), link
    for width in (320, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert not cut_without_cue(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert not page.evaluate(CUT_CODE)
    page.emulate_media(media="print")
    page.set_viewport_size({"width": PAPER_WIDTH, "height": 800})
    assert not page.evaluate(CUT_ON_PAPER)


def test_folds_open_for_printing_and_outlast_back(visit):
    page = visit("gcd", 1280, dark=True)
    state = """() => [document.documentElement.dataset.theme,
        ...[...document.querySelectorAll("article details")].map(fold => fold.open)]"""
    page.locator("summary", has_text="The parameters").press("Enter")
    page.evaluate(f"addEventListener('beforeprint', () => window.printed = ({state})())")
    page.pdf(page_ranges="1")
    assert page.evaluate("printed") == ["light", True, True]
    assert page.evaluate(state) == ["dark", True, False]
    page.goto("about:blank")
    page.go_back()
    assert page.evaluate(state) == ["dark", True, False]


@pytest.mark.parametrize("name", ["index", "addition", "language_model"])
def test_wide_tables_fit_the_narrowest_window_with_both_sidebars(visit, name):
    page = visit(name, 1200)
    hidden = page.eval_on_selector_all(
        "article table", "all => all.map(t => t.scrollWidth - t.parentElement.clientWidth)"
    )
    assert max(hidden) <= 1


def download(page, folder):
    with page.expect_download() as started:
        page.get_by_role("link", name="Download the notebook", exact=True).click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


@pytest.mark.parametrize(("width", "from_disk"), [(390, False), (1280, True)])
def test_a_page_offers_its_notebook_and_all_its_code(visit, width, from_disk, tmp_path):
    page = visit("gcd", width, from_disk=from_disk)
    assert is_in_view(page.locator(".notebook-links"))
    path = download(page, tmp_path)
    assert path.name == "gcd.ipynb"
    cells = nbformat.read(path, 4).cells
    assert len(cells) == len(nbformat.read(NOTEBOOKS / path.name, 4).cells)
    assert not any(cell.get("outputs") for cell in cells)

    fold = page.locator("details", has_text="All the code of this page")
    fold.locator("summary").click()
    fold.locator(".copybtn").press("Enter")
    copied = page.evaluate("navigator.clipboard.readText()")
    script = (NOTEBOOKS / "gcd.py").read_text(encoding="utf-8")
    assert ast.dump(ast.parse(copied)) == ast.dump(ast.parse(script))


def test_a_downloaded_notebook_runs_in_an_empty_folder(visit, tmp_path):
    page = visit("cell")
    command = page.locator("#run-it-yourself pre", has_text="papermill").inner_text().split()
    download(page, tmp_path)
    done = subprocess.run(
        [sys.executable, "-m", *command],
        cwd=tmp_path,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "image/png" in (tmp_path / "out.ipynb").read_text(encoding="utf-8")


def search_results(page):
    """The address and the excerpt of each result, once the search has ended."""
    page.locator(".search-summary:not(:empty)").wait_for()
    return page.eval_on_selector_all(
        "ul.search li",
        """all => all.map(item => [
            item.querySelector("a").getAttribute("href"),
            item.querySelector(".context")?.textContent ?? "",
        ])""",
    )


def search(page, query):
    page.locator(".bd-search-container input[name=q]").fill(query)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    return search_results(page)


def test_search_finds_what_defines_a_term_and_then_its_page(visit):
    page = visit("search", 1280, from_disk=True)
    for query, defined_at, explained_on in [
        ("tmax", "manual/glossary.html#term-horizon", "cell.html"),
        ("Table 2", "manual/paper-index.html#paper-ii", "addition.html"),
    ]:
        (first, _), (second, _), *others = results = search(page, query)
        assert first == defined_at
        assert second.startswith(explained_on)
        assert others and len({address for address, _ in results}) == len(results)
        for address, excerpt in results:
            assert excerpt and not RAW_MARKUP.search(excerpt), address


def test_search_finds_numbers(visit):
    results = dict(search_results(page := visit("search?q=0.419")))
    assert any(address.startswith("gcd.html") for address in results)
    assert all("0.419" in excerpt for excerpt in results.values())
    assert any(address.startswith("modules.html") for address, _ in search(page, "5.3")[:6])


def test_search_works_from_a_pages_button_and_knows_plurals_and_functions(visit):
    page = visit("manual/running")
    page.locator(".search-button__button:visible").last.click()
    page.keyboard.type("carries\n")
    assert search_results(page)[0][0] == "manual/glossary.html#term-carry"
    address, excerpt = search(page, "iterlib.picture")[0]
    assert address == "manual/api.html#iterlib.picture"
    assert excerpt.startswith("Draw an input")
    assert search(page, "<xyzzy>") == []


def test_search_quotes_each_entry_of_the_api_from_its_own_text(visit):
    quoted = visit("search").evaluate(
        """PAGES["manual/api"].passages.filter(p => p.names).map(p => [p.anchor, p.text])"""
    )
    entries = visit("manual/api").eval_on_selector_all(
        "dt.sig[id]", "all => all.map(dt => [dt.id, dt.parentElement.textContent])"
    )
    assert [anchor for anchor, _ in quoted] == [anchor for anchor, _ in entries]
    for (anchor, excerpt), (_, entry) in zip(quoted, entries, strict=True):
        assert excerpt and "".join(excerpt.split()) in "".join(entry.split()), anchor


def test_each_verdict_leads_to_its_evidence(visit):
    page = visit("index")
    links = page.eval_on_selector_all(
        ".verdict a, a.verdict", "all => all.map(a => a.getAttribute('href'))"
    )
    assert len(links) >= 20
    for address in sorted(set(links)):
        visit(address.replace(".html", ""))  # a page loads once, and is then only scrolled
        evidence = page.locator("figure:target, section:target > :is(h2, h3)")
        assert evidence.count() == 1, address
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        assert is_in_view(evidence), address


@pytest.mark.parametrize(("width", "dark"), [(390, False), (1280, True)])
def test_a_figure_enlarges_by_keyboard_and_by_pointer(visit, width, dark):
    page = visit("gcd", width, dark=dark)
    button = page.locator("figure button.enlarge").first
    enlarged = page.locator("dialog.enlarged img")
    button.press("Enter")
    assert enlarged.bounding_box()["width"] > 1.5 * button.bounding_box()["width"]
    for image in (button.locator("img"), enlarged):
        style = image.evaluate(
            "i => [getComputedStyle(i).backgroundColor, getComputedStyle(i).filter]"
        )
        assert style == ["rgb(255, 255, 255)", "none"]
    if width == 390:
        page.locator("dialog.enlarged .scroll-cue").wait_for()
        page.keyboard.press("ArrowRight")
        page.wait_for_function("document.querySelector('dialog.enlarged .scrolls').scrollLeft > 0")
    page.keyboard.press("Escape")
    enlarged.wait_for(state="detached")
    assert button.evaluate("button => button === document.activeElement")

    button.click()
    page.get_by_role("button", name="Close").click()
    enlarged.wait_for(state="detached")


def test_a_cue_names_the_hidden_columns_of_a_table_of_numbers(visit):
    page = visit("length_benchmark")
    box = page.locator(".scroll-cue:visible + .scrolls:has(table)").first
    cue = box.locator("xpath=preceding-sibling::*[1]")
    first, *_, last = box.locator("thead th").all()
    assert last.inner_text().split()[-1] in cue.inner_text()
    assert first.inner_text() not in cue.inner_text()
    box.evaluate("box => box.scrollLeft = box.scrollWidth")
    assert first.bounding_box()["x"] >= 0 and last.bounding_box()["x"] < 390


def test_a_table_of_prose_stacks_only_on_a_phone(visit, width):
    page = visit("gcd", width)
    first, *_, last = page.locator("table.stacks tbody tr").first.locator("td:visible").all()
    assert (first.bounding_box()["x"] == last.bounding_box()["x"]) == (width == 390)
    assert last.bounding_box()["x"] + last.bounding_box()["width"] <= width


def test_the_drawer_closes_after_a_jump(visit):
    page = visit("cell")
    page.click(".secondary-toggle")
    page.locator("dialog[open]").get_by_role("link", name="Run it yourself").click()
    page.wait_for_function("!document.querySelector('dialog[open]')")
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    assert is_in_view(page.locator("#run-it-yourself h2"))


@pytest.mark.parametrize("name", ["index", "manual/api", "cell", "playground"])
def test_text_has_enough_contrast_in_both_themes(visit, name):
    page = visit(name, 1280)
    assert not page.evaluate(FAINT_TEXT)
    page.emulate_media(color_scheme="dark")
    page.locator("html[data-theme=dark]").wait_for()
    assert not page.evaluate(FAINT_TEXT)
