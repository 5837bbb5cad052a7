"""Giving what was read as text the types that a JSON Schema asks for."""

from tandem_actions.typed.outputs import typed_output, typed_outputs
from tandem_actions.typed.texts import Ambiguous

__all__ = ["Ambiguous", "typed_output", "typed_outputs"]
