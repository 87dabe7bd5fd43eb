"""The papers' claims, as data. Each module here lists its own in `CLAIMS`."""

import importlib
import pkgutil

from iterlib.claims.rule import Claim


def claims() -> list[Claim]:
    """Every claim: Paper I's first, and a paper's own experiments before the rest."""
    names = sorted((m.name for m in pkgutil.iter_modules(__path__)), key=lambda n: "paper" not in n)
    modules = [importlib.import_module(f"{__name__}.{name}") for name in names]
    found = [claim for module in modules for claim in getattr(module, "CLAIMS", ())]
    return sorted(found, key=lambda claim: claim.paper)
