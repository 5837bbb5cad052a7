"""A single-page app for bench_llm.py: a consent banner, slow requests, pages of results, dialogs and a menu."""

import json

from llm_sites import STYLE, Site

APP = """
<nav><button onclick="show('catalogue')">Catalogue</button> <button onclick="show('loans')">My loans</button>
<button onclick="show('rooms')">Study rooms</button>
<button aria-haspopup=menu onclick="menu.hidden = !menu.hidden">Robin</button>
<div id=menu role=menu hidden><button role=menuitem onclick="show('settings')">Preferences</button></div></nav>
<main id=main><h1>Welcome to Eastgate Library</h1></main><p id=toast role=status></p><dialog id=box></dialog>
<script>
const call = async (path, data) => {
  await new Promise((done) => setTimeout(done, 300));
  return (await fetch(`/${path}?${new URLSearchParams(data)}`)).json();
};
const act = async (path, data) => {
  box.close();
  toast.textContent = (await call(path, data)).said;
  await show(view);
};
const ask = (html) => { box.innerHTML = html; box.showModal(); };
const sure = (question, yes, action) =>
  ask(`<p>${question}</p><button onclick="box.close()">Not now</button> <button onclick="${action}">${yes}</button>`);
const list = (names) => names.map((name) => `<option>${name}`).join("");
const views = {
  catalogue: ({ books }, q = "", page = 0) => {
    const found = books.filter((book) => book.join(" ").toLowerCase().includes(q.toLowerCase()));
    const items = found.slice(page * 4, page * 4 + 4).map(([title, author, year]) => `<li><b>${title}</b>
      by ${author}, ${year} <button onclick="act('hold', { title: '${title}' })">Place hold</button>`);
    const more = found.length > page * 4 + 4 ? `<button onclick="show(view, '${q}', ${page + 1})">More</button>` : "";
    return `<form onsubmit="show(view, words.value); return false"><input id=words placeholder="Title or author">
      <button>Find</button></form><ul>${items.join("")}</ul>${more}`;
  },
  loans: ({ loans }) => "<table><tr><th>Title<th>Due<th>" + Object.entries(loans).map(([title, due]) =>
    `<tr><td>${title}<td>${due}<td><button data-title="${title}" onclick="renew(this)">Renew</button>`).join(""),
  rooms: ({ rooms }) => `<p>Your reservations: ${rooms.join("; ") || "none"}</p>
    <button onclick="reserve()">New reservation</button>`,
  settings: ({ branch }) => `<p>You collect at: ${branch}</p>
    <label>Pick-up branch <select id=place>${list(["Central", "Eastgate", "Riverside"])}</select></label>
    <button onclick="act('branch', { branch: place.value })">Apply</button>`,
};
function renew(button) {
  sure(`Renew ${button.dataset.title}?`, "Yes, renew", `act('renew', { title: '${button.dataset.title}' })`);
}
function reserve() {
  ask(`<label>Room <select id=room>${list(["Alder", "Birch"])}</select></label> <label>Day <input id=day type=date>
    </label> <label>From <select id=hour>${list(["10:00", "14:00"])}</select></label>
    <button onclick="act('room', { slot: [room.value, day.value, hour.value].join(' ') })">Book room</button>`);
}
async function show(name, ...rest) {
  menu.hidden = true;
  view = name;
  main.innerHTML = views[name](await call("state"), ...rest);
}
sure("We use cookies.", "Allow", "box.close()");
</script>"""


class Library(Site):
    books = (
        ("Salt Roads", "I. Marsh", 2011),
        ("The Glass Orchard", "P. Okoye", 2019),
        ("Winter Tide Tables", "R. Lund", 1998),
        ("A Field of Engines", "P. Okoye", 2008),
        ("Night Ferry", "T. Varga", 2021),
        ("Small Weather", "I. Marsh", 2016),
    )

    def __init__(self):
        self.loans = {"Paper Birds": "2031-05-20", "The Long Acre": "2031-05-09", "Ninth Wave": "2031-05-14"}
        self.holds, self.renewed, self.rooms, self.branch = [], [], [], "Central"

    def page(self, method, path, values):
        if path == "/":
            return f"<!doctype html><title>Eastgate Library</title><style>{STYLE}</style>{APP}"
        return json.dumps({"said": getattr(self, f"do_{path[1:]}")(**values), "books": self.books} | vars(self))

    def do_state(self):
        return ""

    def do_hold(self, title):
        self.holds.append(title)
        return f"{title} is on hold for you."

    def do_renew(self, title):
        self.renewed.append(title)
        self.loans[title] = self.loans[title].replace("-05-", "-06-")
        return "Renewed."

    def do_room(self, slot):
        self.rooms.append(slot)
        return "The room is yours."

    def do_branch(self, branch):
        self.branch = branch
        return "Preferences stored."
