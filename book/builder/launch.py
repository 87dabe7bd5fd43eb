"""Links that open the repository on Binder."""

import os
import re
import subprocess
from urllib.parse import quote

from book.builder import ROOT
from book.builder.pages import fenced

_ADDRESS = re.compile(
    r"(?:(?:https?|ssh|git)://)?(?:[^@/]+@)?([\w-]+(?:\.[\w-]+)+)(?::\d+(?=/))?[:/]([\w./~-]+?)(?:\.git)?/?"
)


def repository() -> str:
    """The setting ITERLIB_REPOSITORY, or else the git remote, or else nothing."""
    if "ITERLIB_REPOSITORY" in os.environ:
        return os.environ["ITERLIB_REPOSITORY"]
    try:
        command = ["git", "-C", str(ROOT), "remote", "get-url", "origin"]
        return subprocess.run(command, capture_output=True, text=True).stdout.strip()
    except OSError:
        return ""


def binder_url(address: str, notebook: str) -> str | None:
    """The link that opens one notebook. An address that Binder cannot reach gives None."""
    match = _ADDRESS.fullmatch(address)
    if not match:
        return None
    host, path = match.groups()  # a user name or token in the address is left behind
    source = f"gh/{path}" if host == "github.com" else f"git/{quote(f'https://{host}/{path}', '')}"
    return f"https://mybinder.org/v2/{source}/HEAD?urlpath=lab/tree/notebooks/{notebook}.ipynb"


def with_button(page: str, url: str | None) -> str:
    """A page with a launch button under its title."""
    if url is None:
        return page
    title, rest = page.split("\n", 1)
    button = fenced(f"{{button-link}} {url}", ":color: primary\n:outline:\n\nOpen on Binder")
    return f"{title}\n\n{button}\n{rest}"
