"""Paper II's addition study: Table 2's three models, and the larger data set of B.3."""

from typing import Any

from iterlib.engine.experiment import Experiment

#: B.3. The authors' code draws 100,000 pairs, trains on 80% of them and validates on 10%.
LARGER: dict[str, Any] = {
    "train_range": (500, 2500),
    "test_range": (0, 5500),
    "train_size": 80_000,
    "val_size": 10_000,
    "epochs": 50,
}
#: A departure: matrix products in training are rounded, which shortens a run.
_ROUNDED = {"precision": "bfloat16"}

EXPERIMENTS = [
    Experiment("addition-mlp", "addition", "mlp", weights=[0], half=True, answers=True),
    Experiment(
        "addition-seq2seq",
        "addition",
        "seq2seq",
        seeds=range(7),
        weights=[0],
        half=True,
        answers=True,
    ),
    Experiment(
        "addition-transformer",
        "addition",
        "transformer",
        _ROUNDED,
        seeds=range(3),
        weights=[0],
        half=True,
        prefix="unmasked/",
        answers=True,
    ),
    Experiment(
        "addition-larger",
        "addition",
        "transformer",
        {**LARGER, **_ROUNDED},
        seeds=[0],
        answers=True,
    ),
]
