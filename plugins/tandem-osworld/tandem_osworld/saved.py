"""`tandem observe --tree FILE`: a screen that can be looked at and not touched."""

import gzip
import json
import zlib
from collections.abc import Sequence
from pathlib import Path

from tandem_core.capabilities import Capabilities
from tandem_core.context import Context
from tandem_core.errors import UsageError
from tandem_core.options import NoOptions
from tandem_core.protocol import Bounds, CliAction, GuiAction, Receipt, View, WaitAction
from tandem_core.task import Start
from tandem_osworld.markup import MAX_BYTES, BadTree
from tandem_osworld.tree import read_tree


def load_tree(path: Path) -> View:
    """An `.xml` or `.xml.gz` file, or the guest server's JSON reply that holds the XML."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        return read_tree(json.loads(data)["AT"] if data.startswith(b"{") and len(data) <= MAX_BYTES else data)
    except BadTree as error:
        raise UsageError(f"{path} {error}.") from error
    except (OSError, EOFError, zlib.error) as error:
        raise UsageError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise UsageError(f'{path} is not an OSWorld tree: neither XML, nor JSON with the XML under "AT".') from error


class SavedTree:
    capabilities = Capabilities(surface="desktop")

    def __init__(self, options: NoOptions, context: Context) -> None:
        self._view = View()

    def start(self, start: Start) -> None:
        if not start.tree:
            raise UsageError("This executor reads a saved tree. Use it through: tandem observe --tree FILE")
        self._view = load_tree(Path(start.tree))

    def observe(self) -> View:
        return self._view

    def screenshot(self, stem: Path, hide: Sequence[Bounds]) -> Path | None:
        return None

    def execute(self, request: GuiAction | CliAction | WaitAction) -> Receipt:
        return Receipt("delivered") if isinstance(request, WaitAction) else Receipt("failed", "a saved tree is fixed")

    def close(self) -> None:
        pass
