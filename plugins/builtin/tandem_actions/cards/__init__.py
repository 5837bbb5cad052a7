"""Cards and list items as records."""

from tandem_actions.cards.parts import parts_of
from tandem_actions.cards.records import card_records

__all__ = ["card_records", "parts_of"]
