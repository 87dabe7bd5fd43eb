"""Builds the book: runs the notebooks, turns them into pages, and calls Jupyter Book."""

from pathlib import Path

BOOK = Path(__file__).resolve().parents[1]
ROOT = BOOK.parent
NOTEBOOKS = ROOT / "notebooks"
BUILD = BOOK / "_build"
