"""The `ocr` grounder."""

from attrs import field, frozen
from attrs.validators import ge, le

from tandem_core.component import Component
from tandem_core.hookspecs import hookimpl


@frozen
class OcrOptions:
    min_score: float = field(default=0.7, validator=[ge(0), le(1)])
    """Text that was read with less confidence is left out."""


@hookimpl
def tandem_components() -> list[Component]:
    summary = "Finds text on the screenshot where the tree has none."
    return [Component("grounder", "ocr", "tandem_ocr.grounder:OcrGrounder", OcrOptions, summary)]
