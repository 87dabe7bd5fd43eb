"""JupyterLab on Binder: a start page, the built book, and a terminal with `papermill` set up."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

c = get_config()  # noqa: F821 (Jupyter supplies it)
book = Path(find_spec("iterlib").origin).parents[1] / "book"

# The start page links to the book, under an address that is known only at launch.
base = os.environ.get("JUPYTERHUB_SERVICE_PREFIX", "").rstrip("/")
start = (book / "binder" / "start.md").read_text()
(book.parent / "start.md").write_text(start.replace("BASE_URL", base))

# Jupyter's own file server would strip the book's scripts.
html = str(book / "_build" / "html")
c.ServerProxy.servers = {
    "book": {
        "command": [sys.executable, "-m", "http.server", "{port}", "-b", "127.0.0.1", "-d", html],
        "timeout": 30,
        "launcher_entry": {"title": "The book"},
    }
}
c.ServerApp.terminado_settings = {
    "shell_command": ["bash", "--rcfile", str(book / "binder" / "bashrc")]
}
