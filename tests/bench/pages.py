"""The pages that browser steps are timed on. Each has the same few controls, and counts what they receive."""

import re
from pathlib import Path

from harness import npm

DOCS = Path("/usr/share/doc/python3.11/html")
HEAD = "<!doctype html><meta charset=utf-8><link rel=icon href=data:,><body style='min-height: 200vh'>"
CONTROLS = """<p><button onclick="tally.textContent++">Add one</button> <span id=tally>0</span>
<label>Remark <input></label> <label>Colour <select><option>Red<option>Green</select></label>
<label><input type=checkbox> Urgent</label> <a href="?again" onclick="this.search = Math.random()">Onward</a></p>"""

REACT = """<div id=root></div>
<script src=../node_modules/react/umd/react.production.min.js></script>
<script src=../node_modules/react-dom/umd/react-dom.production.min.js></script>
<script>
const h = React.createElement;
function App() {
  const [state, setState] = React.useState({ tally: 0, remark: "", colour: "Red", urgent: false });
  const bound = (name, key = "value") => ({ [key]: state[name], onChange: (e) => setState({ ...state, [name]: e.target[key] }) });
  const card = (_, n) => h("li", { key: n, style: { border: `1px solid ${state.colour}`, margin: 4 } },
    h("h3", null, `Ticket ${n + state.tally}`), h("span", null, state.urgent ? "Now" : "Later"), h("button", null, `Close ${n}`));
  return h("main", null,
    h("button", { onClick: () => setState({ ...state, tally: state.tally + 1 }) }, "Add one"), h("span", { id: "tally" }, state.tally),
    h("label", null, "Remark ", h("input", bound("remark"))),
    h("label", null, "Colour ", h("select", bound("colour"), h("option", null, "Red"), h("option", null, "Green"))),
    h("label", null, h("input", { type: "checkbox", ...bound("urgent", "checked") }), " Urgent"),
    h("a", { href: `?${Math.random()}` }, "Onward"), h("p", null, state.remark), h("ul", null, Array.from({ length: 100 }, card)));
}
ReactDOM.createRoot(root).render(h(App));
</script>"""


def table(rows):
    cells = (f"<tr><td>Order {n}<td><a href=#{n}>Open {n}</a><td><button>Edit {n}</button>" for n in range(rows))
    return f"{HEAD}{CONTROLS}<table>{''.join(cells)}</table>"


def form(sections):
    fields = (
        f"<fieldset><legend>Traveller {n}</legend><p><label for=a{n}>Surname {n}</label> <input id=a{n} required>"
        f"<p>Notes {n}<br><textarea></textarea><p><label>Meal {n} <select><option>Any<option>Vegan</select></label>"
        f"<p><label><input type=checkbox> Insured {n}</label></fieldset>"
        for n in range(sections)
    )
    return f"{HEAD}{CONTROLS}<form>{''.join(fields)}</form>"


def write(folder):
    """Write them to `folder`/pages, and return their names."""
    npm(folder, "react@18", "react-dom@18")
    pages = {f"table-{rows}": table(rows) for rows in (7, 165, 1665)} | {"form": form(40), "react": HEAD + REACT}
    if DOCS.is_dir():
        (folder / "_static").symlink_to(DOCS / "_static")
        for name in ("bisect", "datetime"):
            html = (DOCS / "library" / f"{name}.html").read_text(encoding="utf-8")
            pages[f"docs-{name}"] = re.sub("<body.*?>", lambda body: body[0] + CONTROLS, html, count=1)
    else:
        print(f"No documentation pages: {DOCS} (Debian's python3.11-doc) is missing.")
    (folder / "pages").mkdir()
    for name, html in pages.items():
        (folder / "pages" / f"{name}.html").write_text(html, encoding="utf-8")
    return list(pages)
