"""The options that a model takes by default on a named task, over its own defaults."""

from typing import Any

PRESETS: dict[tuple[str, str], dict[str, Any]] = {}
