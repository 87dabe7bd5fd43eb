"""The shell function that gives papermill an output path."""

import os
import pty
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from papermill.cli import papermill

SCRIPT = Path(__file__).parents[1] / "scripts" / "papermill.sh"
ADDED = "runs/in.out.ipynb"


def shell(folder, line, path, **streams):
    environment = {**os.environ, "PATH": f"{path}{os.pathsep}{os.environ['PATH']}"}
    command = ["bash", "-c", f'. "$0"; {line}', SCRIPT]
    return subprocess.run(command, cwd=folder, env=environment, text=True, **streams)


@pytest.fixture
def passed(tmp_path):
    """The arguments that a stand-in for papermill receives."""
    stand_in = tmp_path / "papermill"
    stand_in.write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    stand_in.chmod(0o755)
    (tmp_path / "in.ipynb").write_text("{}")
    streams = {"stdin": subprocess.DEVNULL, "capture_output": True}
    return lambda line: shell(tmp_path, line, tmp_path, **streams).stdout.splitlines()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("papermill in.ipynb -p tmax 10", ["in.ipynb", "-p", "tmax", "10", ADDED]),
        (
            "papermill -p a '$(b) c' 'my dir/in.ipynb'",
            ["-p", "a", "$(b) c", "my dir/in.ipynb", ADDED],
        ),
        ("papermill in.ipynb -p lr -1", ["in.ipynb", "-p", "lr", "-1", ADDED]),
        ("true | papermill in.ipynb", ["in.ipynb", ADDED]),
        ("true | papermill new.ipynb", ["new.ipynb"]),
        ("papermill in.ipynb out.ipynb", ["in.ipynb", "out.ipynb"]),
        ("papermill in.ipynb -", ["in.ipynb", "-"]),
        ("papermill --help-notebook in.ipynb", ["--help-notebook", "in.ipynb"]),
        ("papermill in.ipynb -p tmax", ["in.ipynb", "-p", "tmax"]),
    ],
)
def test_only_a_missing_output_path_is_supplied(passed, line, expected):
    assert passed(line) == expected


def test_no_value_of_any_papermill_option_is_taken_for_a_path(passed):
    for option in papermill.params:
        if option.param_type_name == "option" and not option.is_flag:
            for flag in option.opts:
                assert passed(f"papermill in.ipynb {flag}{' x' * option.nargs}")[-1] == ADDED, flag


@pytest.mark.parametrize("terminal", [True, False])
def test_the_real_papermill_in_a_terminal_and_redirected(tmp_path, terminal):
    cell = nbformat.v4.new_code_cell("tmax = 1", metadata={"tags": ["parameters"]})
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": kernel})
    nbformat.write(notebook, tmp_path / "in.ipynb")
    leader, follower = pty.openpty()
    line = "papermill in.ipynb -p tmax 10 --prepare-only" + ("" if terminal else " > log")
    done = shell(tmp_path, line, Path(sys.executable).parent, stdin=follower, stdout=follower)
    os.close(leader), os.close(follower)
    assert done.returncode == 0
    assert "tmax = 10" in (tmp_path / ADDED).read_text()
