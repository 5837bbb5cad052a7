"""The same window in GTK 3, GTK 4 or Qt, for the system's Python. It writes the buttons that were pressed to a file.

`Ask` opens a message box, `Pick` a file chooser, and Ctrl+S (in GTK 3) opens one a moment later.
"""

import sys
from pathlib import Path

SEATS = [f"Seat {number + 1}" for number in range(36)]
ITEMS = [f"Item {number}" for number in range(100)]


def note(name):
    with Path("pressed.txt").open("a") as file:
        print(name, file=file)


def qt():
    from PyQt5 import QtWidgets as Qt

    app = Qt.QApplication(sys.argv)
    window = Qt.QWidget(windowTitle="Seats")
    grid = Qt.QGridLayout(window)
    actions = {name: lambda _, name=name: note(name) for name in SEATS}
    actions["Ask"] = lambda: Qt.QMessageBox.question(window, "Sure", "Really?")
    actions["Pick"] = lambda: Qt.QFileDialog.getSaveFileName(window, "Keep")
    for index, (name, action) in enumerate(actions.items()):
        grid.addWidget(Qt.QPushButton(name, clicked=action), index // 6, index % 6)
    grid.addWidget(Qt.QLineEdit(echoMode=Qt.QLineEdit.Password, accessibleName="Password"), 6, 2, 1, 4)
    scene = Qt.QGraphicsScene(window)
    scene.addText("Drawn words")
    grid.addWidget(Qt.QGraphicsView(scene), 7, 0, 1, 2)
    grid.addWidget(Qt.QWidget(), 7, 2, 1, 2)
    items = Qt.QListWidget()
    items.addItems(ITEMS)
    grid.addWidget(items, 7, 4, 1, 2)
    window.show()
    app.exec()


def gtk(version):
    import gi

    gi.require_version("Gtk", f"{version}.0")
    from gi.repository import GLib, Gtk

    window = Gtk.Window(title="Seats")
    grid = Gtk.Grid()
    dialogs = []

    def show(dialog):
        dialogs.append(dialog)
        dialog.connect("response", lambda *_: dialog.hide())
        dialog.show()

    def ask(*_):
        show(Gtk.MessageDialog(transient_for=window, modal=True, buttons=Gtk.ButtonsType.YES_NO, text="Really?"))

    def pick(*_):
        show(Gtk.FileChooserNative(title="Keep", transient_for=window, action=Gtk.FileChooserAction.SAVE))

    actions = {name: lambda _, name=name: note(name) for name in SEATS} | {"Ask": ask, "Pick": pick}
    for index, (name, action) in enumerate(actions.items()):
        button = Gtk.Button(label=name)
        button.connect("clicked", action)
        grid.attach(button, index % 6, index // 6, 1, 1)
    grid.attach(Gtk.Entry(visibility=False, placeholder_text="Password"), 2, 6, 4, 1)
    grid.attach(Gtk.Box(height_request=100), 2, 7, 2, 1)
    store = Gtk.ListStore(str)
    store.append(["Drawn words"])
    if version == 4:
        # Its tree views tell the accessibility tree nothing of their rows.
        table = Gtk.TreeView(model=store)
        table.append_column(Gtk.TreeViewColumn("Words", Gtk.CellRendererText(), text=0))
        grid.attach(Gtk.ScrolledWindow(child=table), 0, 7, 2, 1)
        factory = Gtk.SignalListItemFactory()
        factory.connect("bind", lambda _, item: item.set_child(Gtk.Label(label=item.get_item().get_string())))
        items = Gtk.ListView(model=Gtk.NoSelection(model=Gtk.StringList.new(ITEMS)), factory=factory)
        grid.attach(Gtk.ScrolledWindow(child=items), 4, 7, 2, 1)
        window.set_child(grid)
        window.present()
    else:
        grid.attach(Gtk.DrawingArea(), 0, 7, 2, 1)
        overlay = Gtk.Overlay(child=Gtk.Button(label="Below"))
        overlay.add_overlay(above := Gtk.Button(label="Above"))
        above.connect("clicked", lambda _: note("Above"))
        grid.attach(overlay, 4, 7, 2, 1)
        window.connect("key-press-event", lambda _, key: key.string == "\x13" and GLib.timeout_add(600, pick))
        window.add(grid)
        window.show_all()
    GLib.MainLoop().run()


qt() if sys.argv[1] == "qt" else gtk(int(sys.argv[1][-1]))
