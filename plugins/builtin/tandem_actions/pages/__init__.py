"""A table or a list that shows one page at a time: where it stands, and which controls turn it."""

from tandem_actions.pages.page import Page, find_again, page_of

__all__ = ["Page", "find_again", "page_of"]
