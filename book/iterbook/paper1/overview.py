"""How Paper I's claims fare under untuned settings, for the front page's first figure."""

import pandas as pd

from iterbook.paper1 import claims, statements

#: The claims that we also test under untuned settings, each with its test.
SURVEYED = [
    (claims.DRIFT_GROWS, statements.DRIFT_GROWS),
    (claims.SHORT_DRIFTS_MORE, statements.SHORT_DRIFTS_MORE),
    (claims.FACTORIAL_DRIFTS, statements.FACTORIAL_DRIFTS),
    (claims.ASSISTED_BOUND, statements.ASSISTED_BOUND),
    (claims.GCD_TRANSFERS, statements.GCD_TRANSFERS),
    (claims.THESIS, statements.REGIMES_IN_ORDER),
    (claims.GCD_IGNORES_SCALE, statements.GCD_IGNORES_SCALE),
]


def survival() -> pd.DataFrame:
    """For each claim, under how many untuned settings it held, of those tried that fit."""
    rows = [(test.label, *test.share(), claim.judge().verdict) for claim, test in SURVEYED]
    return pd.DataFrame(rows, columns=["claim", "held", "tried", "verdict"])
