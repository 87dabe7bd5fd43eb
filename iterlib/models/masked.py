"""Paper II's Transformer, with the choice to mask an input's padding in decoding too."""

from dataclasses import dataclass

from iterlib.models.transformer import Transformer, TransformerOptions
from iterlib.options import option


@dataclass(frozen=True)
class MaskableOptions(TransformerOptions):
    """The authors decode with the padding in sight. Most of their sums have little of it."""

    always_mask: bool = option(False, "mask the input's padding in decoding, as in training")


class MaskableTransformer(Transformer):
    """A short input is mostly padding, which would swamp a decoder that never saw any."""

    options_class = MaskableOptions
    options: MaskableOptions

    @property
    def ways(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("masked",) if self.options.always_mask else Transformer.ways
