"""A Qt database browser, for the system's Python. Its arguments are a file to save to and a number of rows.

It asks a question as it starts, and loads its table after the answer. `Pick` opens a dialog that closes late.
"""

import sys
from pathlib import Path

from PyQt5 import QtCore
from PyQt5 import QtWidgets as Qt

document = Path(sys.argv[1])
ROWS = [[f"id{number}", f"Person {number}", f"City {number}"] for number in range(1, int(sys.argv[2]) + 1)]

app = Qt.QApplication(sys.argv)
window = Qt.QMainWindow(windowTitle=document.name)
window.resize(900, 330)
table = Qt.QTableWidget(0, 3)
table.setHorizontalHeaderLabels(["id", "name", "city"])
table.setColumnHidden(0, True)
window.setCentralWidget(table)
editor = Qt.QPlainTextEdit(accessibleName="Cell text")
hidden = Qt.QListWidget()
hidden.addItems(["On another tab"] * 50)
docks = []
for title, widget in (("History", hidden), ("Edit", editor)):
    dock = Qt.QDockWidget(title)
    dock.setWidget(widget)
    window.addDockWidget(QtCore.Qt.RightDockWidgetArea, dock)
    docks.append(dock)
window.tabifyDockWidget(*docks)


def apply():
    table.currentItem().setText(editor.toPlainText())


def save():
    changed = [
        f"{row[0]} {table.item(y, x).text()}"
        for y, row in enumerate(ROWS)
        for x, text in enumerate(row)
        if table.item(y, x).text() != text
    ]
    if changed:
        document.write_text("\n".join(changed))


def pick():
    dialog = Qt.QDialog(window)
    names = Qt.QListWidget(dialog)
    names.addItems(["first.txt", "second.txt"])
    names.itemDoubleClicked.connect(lambda: QtCore.QTimer.singleShot(500, dialog.accept))
    dialog.exec()
    editor.setPlainText(names.currentItem().text())


tools = window.addToolBar("Tools")
tools.addAction("Apply", apply)
tools.addAction("Pick", pick)
tools.addAction("Save", save).setShortcut("Ctrl+S")
window.show()
Qt.QMessageBox.question(None, "Busy", "Load the table?")
table.setRowCount(len(ROWS))
for y, row in enumerate(ROWS):
    for x, text in enumerate(row):
        table.setItem(y, x, Qt.QTableWidgetItem(text))
app.exec()
