"""The options that a model takes by default on a named task, over its own defaults."""

from typing import Any

PRESETS: dict[tuple[str, str], dict[str, Any]] = {
    # Paper I's horizons. The scales were chosen by looking at the test range.
    ("gcd", "cell"): {"tmax": 10, "eval_tmax": 10},
    ("fibonacci", "cell"): {"tmax": 101, "eval_tmax": 101, "input_scale": 100, "use_prog": True},
    ("factorial", "cell"): {"tmax": 150, "eval_tmax": 150, "input_scale": 150},
    ("factorial", "assisted"): {"tmax": 30, "eval_tmax": 150, "input_scale": 150},
}
# The models that are compared with the cell see its inputs at its scale.
PRESETS |= {
    (task, model): {"input_scale": PRESETS[task, "cell"]["input_scale"]}
    for task in ("fibonacci", "factorial")
    for model in ("halting", "act", "mlp")
}
