"""A GTK 3 app with one of each awkward widget, for the system's Python. It writes what happens to it into files."""

import ctypes
import json
import signal
import sys
import threading
import time
from pathlib import Path

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, GLib, Gtk  # noqa: E402

state = {}
window = Gtk.Window(title="Form")
window.connect("destroy", Gtk.main_quit)
page = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=4)
window.add(page)


def note(key, value):
    state[key] = value
    Path("state.tmp").write_text(json.dumps(state))
    Path("state.tmp").replace("state.json")


def labelled(text, widget):
    label = Gtk.Label(label=text, mnemonic_widget=widget)
    row = Gtk.Box(spacing=4)
    row.add(label)
    row.add(widget)
    page.add(row)
    return widget


def entry(text, **properties):
    field = labelled(text, Gtk.Entry(**properties))
    field.connect("changed", lambda _: note(text, field.get_text()))
    return field


def button(text, action, box):
    widget = Gtk.Button(label=text)
    widget.connect("clicked", lambda _: action())
    box.add(widget)
    return widget


def combo(text, choices):
    widget = labelled(text, Gtk.ComboBoxText())
    for choice in choices:
        widget.append_text(choice)
    widget.set_active(0)
    widget.connect("changed", lambda _: note(text, widget.get_active_text()))


def scrolled(child):
    pane = Gtk.ScrolledWindow(min_content_height=110)
    pane.add(child)
    page.add(pane)


def choose(action):
    chooser = Gtk.FileChooserDialog(title="Choose", transient_for=window, action=action)
    chooser.add_button("Choose", Gtk.ResponseType.ACCEPT)
    chooser.set_default_response(Gtk.ResponseType.ACCEPT)
    path = chooser.run() == Gtk.ResponseType.ACCEPT and chooser.get_filename()
    chooser.destroy()
    return path


def export():
    path = Path(choose(Gtk.FileChooserAction.SAVE))
    GLib.timeout_add(600, lambda: path.write_text("exported") and None)


def pad():
    """Another window, with an editor that has the focus."""
    other, editor = Gtk.Window(title="Pad"), Gtk.TextView()
    editor.get_buffer().connect("changed", lambda buffer: note("Pad", buffer.props.text))
    other.add(editor)
    other.show_all()


def ask():
    dialog = Gtk.MessageDialog(transient_for=window, modal=True, buttons=Gtk.ButtonsType.YES_NO, text="Really?")
    note("answer", dialog.run() == Gtk.ResponseType.YES)
    dialog.destroy()


def cover():
    dialog = Gtk.Dialog(title="Cover", transient_for=window)
    dialog.set_default_size(1200, 1000)
    dialog.show_all()


def save_slowly():
    def work():
        end = time.monotonic() + 1.5
        while time.monotonic() < end:
            pass
        note("saved", True)

    threading.Thread(target=work, daemon=True).start()


entry("Name")
entry("Password", visibility=False)
cities = Gtk.ListStore(str)
for city in ("Paris", "Parma"):
    cities.append([city])
completion = Gtk.EntryCompletion(model=cities, inline_completion=True)
completion.set_text_column(0)
entry("City", completion=completion)
combo("Plan", ["Free", "Team", "Enterprise"])
combo("Number", [f"Number {number}" for number in range(120)])
terms = Gtk.CheckButton(label="Terms")
terms.connect("toggled", lambda _: note("Terms", terms.get_active()))
page.add(terms)

bar = Gtk.Box(spacing=4)
page.add(bar)
button("Count", lambda: note("count", state.get("count", 0) + 1), bar)
button("Attach", lambda: note("attached", choose(Gtk.FileChooserAction.OPEN)), bar)
button("Export", export, bar)
button("New pad", pad, bar)
button("Ask", ask, bar)
button("Cover", cover, bar)
button("Save slowly", save_slowly, bar)
button("Crash", lambda: ctypes.string_at(0), bar)
button("Hang", lambda: time.sleep(600), bar)
switch = button("Start", lambda: switch.set_label("Stop"), bar)

popover = Gtk.Popover(relative_to=button("More", lambda: popover.show_all(), bar), position=Gtk.PositionType.BOTTOM)
button("Erase", lambda: (note("erased", True), popover.hide()), popover).set_size_request(900, 90)

source = button("Parcel", lambda: None, bar)
source.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
source.drag_source_add_text_targets()
source.connect("drag-data-get", lambda _, __, data, *___: data.set_text("parcel", -1))
drop = button("Depot", lambda: None, bar)
drop.drag_dest_set(Gtk.DestDefaults.ALL, [], Gdk.DragAction.COPY)
drop.drag_dest_add_text_targets()
drop.connect("drag-data-received", lambda _, __, ___, ____, data, *_____: note("dropped", data.get_text()))
drop.connect("drag-data-received", lambda *_: drop.set_label("Depot (1)"))
drop.connect("enter-notify-event", lambda *_: note("hovered", True))

column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for number in range(30):
    button(f"Option {number}", lambda number=number: note("option", number), column)
scrolled(column)

people = Gtk.ListStore(str, str)
for number in range(int(sys.argv[1]) if sys.argv[1:] else 12):
    people.append([f"Person {number}", f"Town {number}"])
table = Gtk.TreeView(model=people)
for index, title in enumerate(("Who", "Where")):
    table.append_column(Gtk.TreeViewColumn(title, Gtk.CellRendererText(), text=index))
table.connect("row-activated", lambda _, path, __: note("opened", people[path][0]))
scrolled(table)

GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, signal.SIGUSR1, pad)
window.show_all()
Gtk.main()
