"""Knowing an app's sign-in form again, so that no row is typed into it or ends on it as done."""

from typing import Self
from urllib.parse import urlsplit

from attrs import frozen

from tandem_core.screen import Screen


def site_of(screen: Screen) -> str:
    return urlsplit(screen.view.url).netloc


def _fields(screen: Screen) -> frozenset[str]:
    return frozenset(node.name for node in screen.targets if "editable" in node.states)


def _buttons(screen: Screen) -> frozenset[str]:
    return frozenset(node.name for node in screen.targets if node.role == "button")


@frozen
class SignInForm:
    """A screen on which the `once` block typed. All of it counts, since a form for a new user has such fields too."""

    path: str
    title: str
    fields: frozenset[str]
    buttons: frozenset[str]

    @classmethod
    def on(cls, screen: Screen) -> Self:
        return cls(urlsplit(screen.view.url).path, screen.view.title, _fields(screen), _buttons(screen))

    def is_on(self, screen: Screen) -> bool:
        # Some apps send their users to the form, and others show it at any address.
        is_its_page = screen.view.title == self.title or urlsplit(screen.view.url).path == self.path
        return is_its_page and _fields(screen) == self.fields and _buttons(screen) >= self.buttons
