"""Which nodes a `css` or `test-id` selector selects, in every frame. Playwright's engine does the matching."""

from attrs import evolve
from playwright.async_api import Error, Frame, Locator

from tandem_browser.document import Document
from tandem_browser.errors import DialogOpened, short_message
from tandem_browser.window import Window
from tandem_core.protocol import Selection, View

MAX_ELEMENTS = 50
_TEST_ID_ATTRIBUTES = ("data-testid", "data-test-id", "data-test", "data-cy", "data-qa")

# An element with a click listener is a node of its own, even if it is plain text or a plain box.
_MAKE_TARGETS = """(elements, most) => {
    const key = Symbol.for("tandem.selected");
    const fresh = elements.slice(0, most).filter((element) => !element[key]);
    for (const element of fresh) {
        element[key] = () => {};
        if (!__tandem.selected([element], 1).numbers.length) element.addEventListener("click", element[key]);
    }
    return fresh.length;
}"""
_LOOK_UP = "(elements, most) => __tandem.selected(elements, most)"


async def with_selections(window: Window, view: View, selectors: tuple[str, ...]) -> tuple[View, View]:
    """The view, read again if need be, and the same with what each selector selects."""
    try:
        if await _make_targets(window, selectors):
            view = await window.observe()
        selections = [await _select(window, selector) for selector in selectors]
    except DialogOpened:
        selections = [Selection(selector, problem="a dialog is open") for selector in selectors]
    except Error as error:
        selections = [Selection(selector, problem=short_message(error)) for selector in selectors]
    return view, evolve(view, selections=tuple(selections))


async def _make_targets(window: Window, selectors: tuple[str, ...]) -> bool:
    fresh = 0
    for document in window.tab.top.with_descendants():
        for selector in selectors:
            fresh += await window.await_page(
                _locator(document.frame, selector).evaluate_all(_MAKE_TARGETS, MAX_ELEMENTS)
            )
    return fresh > 0


async def _select(window: Window, selector: str) -> Selection:
    ids: list[str] = []
    count = 0
    for document in window.tab.top.with_descendants():
        found = await window.await_page(_locator(document.frame, selector).evaluate_all(_LOOK_UP, MAX_ELEMENTS))
        ids += _node_ids(document, found["numbers"])
        count += found["count"]
    return Selection(selector, tuple(ids), count)


def _node_ids(document: Document, numbers: list[int]) -> list[str]:
    return [f"{document.prefix}{number}" for number in numbers]


def _locator(frame: Frame, selector: str) -> Locator:
    kind, _, value = selector.partition("=")
    if kind == "css":
        return frame.locator(selector)
    escaped = "".join(letter if letter.isalnum() else f"\\{ord(letter):x} " for letter in value)
    return frame.locator("css=" + ", ".join(f'[{name}="{escaped}"]' for name in _TEST_ID_ATTRIBUTES))
