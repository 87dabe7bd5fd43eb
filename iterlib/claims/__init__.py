"""The papers' claims, as data. Each module here lists its own in `CLAIMS`."""

import importlib
import pkgutil

from iterlib.claims.rule import Claim


def claims() -> list[Claim]:
    """Every claim, Paper I's first."""
    modules = [
        importlib.import_module(f"{__name__}.{m.name}") for m in pkgutil.iter_modules(__path__)
    ]
    found = [claim for module in modules for claim in getattr(module, "CLAIMS", ())]
    return sorted(found, key=lambda claim: claim.paper)
