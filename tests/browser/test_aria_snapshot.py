"""The tree's roles and names, against Playwright's ARIA snapshot of pages that others wrote.

`make test` installs the pages at pinned versions. Run this file with -s to see the figures.
"""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from tandem_core.protocol import Node
from tandem_core.task import Start

NODE_MODULES = Path(__file__).parents[2] / ".ci/js/node_modules"
GOVUK = NODE_MODULES / "govuk-frontend/dist/govuk"
ADMIN = NODE_MODULES / "startbootstrap-sb-admin-2"
MINIWOB = Path(find_spec("miniwob").origin).parent / "html/miniwob"

ADMIN_PAGES = ["buttons", "cards", "index", "register", "tables"]
MINIWOB_PAGES = ["book-flight", "click-collapsible", "click-dialog-2", "click-menu", "click-scroll-list", "click-tab-2"]
MINIWOB_PAGES += ["form-sequence-3", "read-table", "text-editor", "use-spinner"]

TEXT_ROLES = {"blockquote", "caption", "code", "deletion", "document", "emphasis", "insertion", "mark", "note"}
TEXT_ROLES |= {"paragraph", "rowgroup", "separator", "strong", "subscript", "superscript", "time"}
"""Roles that only format or group text. The tree has none of them."""

CONTAINERS_NAMED_BY_CONTENT = {"cell", "columnheader", "gridcell", "heading", "row", "rowheader", "tab"}

ROLES_BEYOND_ARIA = {
    "canvas": "canvas",
    "embed": "document",
    "object": "document",
    "summary": "button",
    "video": "img",
}


def squeezed(text):
    """Without spaces, and without the private characters that icon fonts draw."""
    return re.sub(r"[\s\ue000-\uf8ff]", "", text)


@dataclass
class Pair:
    """What each side says of one element. `role` is empty if Playwright leaves it out, and `node` None if we do."""

    element: dict
    role: str = ""
    name: str = ""
    node: Node | None = None
    texts_inside: list[str] = field(default_factory=list)
    """The names and values of the node's descendants."""

    @property
    def same_role(self):
        return self.node is not None and self.node.role == self.role

    @property
    def agrees(self):
        return self.same_role and squeezed(self.node.name) == squeezed(self.name)

    def __str__(self):
        ours = self.node and (self.node.role, self.node.name, self.node.aliases)
        return f"Playwright has {(self.role, self.name)} and Tandem {ours} for {self.element['html']}"


def deliberate_difference(pair):
    """Why the two sides differ, if that is on purpose. This is the whole list."""
    if pair.node is None:
        return why_we_leave_it_out(pair)
    if not pair.role:
        return why_we_add_it(pair)
    return why_we_name_it_otherwise(pair) if pair.same_role else None


def why_we_leave_it_out(pair):
    element = pair.element
    if pair.role == "option" or element["tag"] == "optgroup":
        return "a native list's options are a property of its node"
    if element["unseen"]:
        return "what cannot be seen is left out"
    if element["inside_leaf"] and pair.role in ("heading", "img"):
        return "a control's content is its name"
    if element["tag"] == "dfn":
        return "inline text is one node"
    return None


def why_we_add_it(pair):
    element, role = pair.element, pair.node.role
    if element["hidden_from_aria"]:
        return "what shows is kept, even if it is hidden from screen readers"
    if role in ("form", "region") and not pair.node.name:
        return "a form or a section is a scope for steps, even without a name"
    if ROLES_BEYOND_ARIA.get(element["tag"]) == role or (element["editable"] and role == "textbox"):
        return "what can be used or looked at has a role, even where ARIA gives it none"
    return None


def why_we_name_it_otherwise(pair):
    node, name = pair.node, squeezed(pair.name)
    if name in map(squeezed, node.aliases):
        return "the name is the text or label that shows, and the accessible name is an alias"
    if pair.element["labels_itself"] and squeezed(node.name) in name:
        return "an element's own text is no part of its label"
    if any(name == squeezed(alias + node.name) for alias in node.aliases):
        return "a picture before a control's text is an alias, and no part of its name"
    if not name and squeezed(node.name) in squeezed(pair.element["text"]):
        return "an element that holds only text is named by it"
    if not node.name and pair.texts_inside and node.role in CONTAINERS_NAMED_BY_CONTENT:
        return "a container keeps its content as children, and not as its name"
    return None


DESCRIBE_ELEMENTS = """({ numbers, leafNumbers }) => {
  const numberOf = new Map(numbers.map((number) => [__tandem.element(number), number]));
  const leaves = new Set(leafNumbers.map(__tandem.element));
  const isInLeaf = (element) => !!element && (leaves.has(element.parentElement) || isInLeaf(element.parentElement));
  const isTiny = (element) => element.offsetWidth <= 1 && getComputedStyle(element).overflow !== "visible";
  const isClipped = (element) => !!element && (isTiny(element) || isClipped(element.parentElement));
  const describe = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const isTransparent = !element.checkVisibility({ opacityProperty: true });
    return {
      number: numberOf.get(element),
      box: [x, y, width, height].map(Math.round),
      tag: element.localName,
      html: element.cloneNode().outerHTML,
      text: numberOf.has(element) ? element.textContent : "",
      unseen: !width || !height || x + width < 0 || y + height + scrollY < 0 || isTransparent || isClipped(element),
      hidden_from_aria: !!element.closest("[aria-hidden=true]") || element.matches("svg[role=presentation], img[alt='']"),
      inside_leaf: isInLeaf(element),
      editable: !!element.isContentEditable,
      labels_itself: !!element.getAttribute("aria-labelledby")?.split(" ").includes(element.id),
    };
  };
  return JSON.stringify([...document.querySelectorAll("body, body *")].map(describe));
}"""


def entries_of(snapshot):
    for entry in snapshot:
        if isinstance(entry, dict) and "box" in entry:
            if entry["role"] not in TEXT_ROLES:
                yield entry
            yield from entries_of(entry.get("children", ()))


def pairs_by_box(page):
    """A pair for each element of the top document, with our side filled in."""
    nodes = page.view.nodes
    texts_inside = defaultdict(list)
    for node in reversed(nodes):
        texts_inside[node.parent] += filter(None, [node.name, node.value, *texts_inside[node.id]])
    prefix = nodes[0].id.rstrip("0123456789") if nodes else ""
    own = [node for node in nodes if node.id.removeprefix(prefix).isdecimal() and node.role != "text"]
    by_number = {int(node.id.removeprefix(prefix)): node for node in own}
    parents = {node.parent for node in nodes}
    request = {
        "numbers": [number for number, node in by_number.items() if node.role != "generic"],
        "leafNumbers": [number for number, node in by_number.items() if node.id not in parents],
    }
    pairs = defaultdict(list)
    for element in json.loads(page.evaluate(DESCRIBE_ELEMENTS, request)):
        node = by_number.get(element.get("number"))
        pairs[tuple(element["box"])].append(
            Pair(element, node=node, texts_inside=texts_inside[node.id] if node else [])
        )
    return pairs


def compare(page):
    """A pair for each element to which either side gives a role."""
    by_box = pairs_by_box(page)
    snapshot = page.executor.with_window(lambda window: window.tab.page.aria_snapshot_json(boxes=True))
    for entry in entries_of(snapshot):
        # The snapshot gives a box and not an element. Elements that share a box are told apart by their roles.
        free = [pair for pair in by_box[tuple(entry["box"].values())] if not pair.role]
        same_role = [pair for pair in free if pair.node and pair.node.role == entry["role"]]
        not_ours = [pair for pair in reversed(free) if not pair.node]
        pair = (same_role or not_ours or free)[0]
        pair.role = entry["role"]
        pair.name = entry.get("name", "")
    return [pair for pairs in by_box.values() for pair in pairs if pair.role or pair.node]


def show_each_page(page, folder):
    """Yields the name of each page while it is shown."""
    for file in [NODE_MODULES / "html5-test-page/index.html", *(ADMIN / f"{name}.html" for name in ADMIN_PAGES)]:
        page.executor.start(Start(file.as_uri()))
        yield f"{file.parent.name}/{file.name}"

    for name in MINIWOB_PAGES:
        page.executor.start(Start((MINIWOB / f"{name}.html").as_uri()))
        page.evaluate("Math.seedrandom('1'); core.EPISODE_MAX_TIME = 1e6; core.startEpisodeReal(); core.clearTimer()")
        yield f"miniwob/{name}"

    # GOV.UK's examples are fragments.
    frame = folder / "govuk.html"
    frame.write_text(f"""<!doctype html><link rel=stylesheet href="{GOVUK.as_uri()}/govuk-frontend.min.css">
        <script src="{GOVUK.as_uri()}/all.bundle.js"></script><body class=govuk-frontend-supported>""")
    page.executor.start(Start(frame.as_uri()))
    for file in sorted(GOVUK.glob("components/*/*.html")):
        html = file.read_text(encoding="utf-8")
        page.evaluate("(html) => { document.body.innerHTML = html; GOVUKFrontend.initAll() }", html)
        yield f"govuk-frontend/{file.parent.name}/{file.name}"


def test_roles_and_names_differ_from_playwright_s_only_on_purpose(own_browser, tmp_path):
    assert GOVUK.is_dir(), "The pages are missing. Run `make lint-page`, which installs them."
    page = own_browser()
    # The pages link to fonts and pictures on the web.
    page.executor.with_window(lambda window: window.context.route(re.compile("^http"), lambda route: route.abort()))
    outcomes = Counter()
    mistakes = []
    for name in show_each_page(page, tmp_path):
        for pair in compare(page):
            outcome = "the same" if pair.agrees else deliberate_difference(pair)
            outcomes[outcome or "a mistake"] += 1
            if not outcome:
                mistakes.append(f"{name}: {pair}")

    for outcome, count in outcomes.most_common():
        print(f"{count:5} {count / outcomes.total():6.1%}  {outcome}")
    assert not mistakes, "\n".join(mistakes)
    assert outcomes["the same"] > 1800
