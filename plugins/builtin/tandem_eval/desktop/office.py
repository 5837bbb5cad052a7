"""The tasks in Calc and Writer."""

from random import Random

from tandem_eval.desktop.odf import Cell, Document, Paragraph, Workbook
from tandem_eval.desktop.task import CITIES, GOODS, PEOPLE, Content, Csv, DesktopTask, Text, notes, stock

CALC = "soffice --calc stock.ods"
WRITER = "soffice --writer memo.odt"


def _calc(instruction: str, before: list[list[object]], after: list[list[object]]) -> DesktopTask:
    given, wanted = ({"stock.ods": Workbook({"Stock": rows})} for rows in (before, after))
    return DesktopTask(f"{instruction} Save the file.", CALC, given, wanted)


def _writer(instruction: str, before: list[str], after: list[str | Paragraph]) -> DesktopTask:
    return DesktopTask(
        f"{instruction} Save the file.", WRITER, {"memo.odt": Document(before)}, {"memo.odt": Document(after)}
    )


def calc_edit_cell(random: Random) -> DesktopTask:
    rows = stock(random)
    index = random.randrange(1, 7)
    price = random.randrange(61, 99)
    after = [[*row[:2], price] if number == index else row for number, row in enumerate(rows)]
    return _calc(f"The price of {rows[index][0]} has gone up to {price}. Correct it.", rows, after)


def calc_add_row(random: Random) -> DesktopTask:
    *rows, new = stock(random, 7)
    return _calc(f"Add {new[0]} to the end of the table: {new[1]} units at a price of {new[2]}.", rows, [*rows, new])


def calc_total(random: Random) -> DesktopTask:
    rows = stock(random, random.randrange(5, 9))
    total = ["Total", Cell(sum(row[1] for row in rows[1:]), f"SUM([.B2:.B{len(rows)}])")]
    ask = 'Right under the table, write "Total" in the Item column and a formula for the sum of the units next to it.'
    return _calc(ask, rows, [*rows, total])


def calc_formula_column(random: Random) -> DesktopTask:
    head, *body = stock(random)
    after = [[*row, Cell(row[1] * row[2], f"[.B{n}]*[.C{n}]")] for n, row in enumerate(body, 2)]
    ask = 'Add a fourth column headed "Value", with formulas that multiply each item\'s units by its price.'
    return _calc(ask, [head, *body], [[*head, "Value"], *after])


def calc_sort(random: Random) -> DesktopTask:
    head, *body = stock(random, 8)
    column = random.choice([1, 2])
    body.sort(key=lambda row: row[0])
    ask = f"Sort the table by {head[column]}, largest first, keeping the header on top."
    return _calc(ask, [head, *body], [head, *sorted(body, key=lambda row: -row[column])])


def calc_bold_header(random: Random) -> DesktopTask:
    head, *body = stock(random)
    return _calc("Make the header row bold.", [head, *body], [[Cell(name, bold=True) for name in head], *body])


def calc_delete_row(random: Random) -> DesktopTask:
    rows = stock(random, 8)
    gone = rows[random.randrange(2, 8)]
    return _calc(
        f"We no longer stock {gone[0]}. Delete that row, leaving no gap.", rows, [r for r in rows if r != gone]
    )


def calc_rename_sheet(random: Random) -> DesktopTask:
    rows = stock(random)
    name = random.choice(CITIES)
    given, wanted = ({"stock.ods": Workbook({sheet: rows})} for sheet in ("Stock", name))
    return DesktopTask(f'Rename the sheet to "{name}" and save the file.', CALC, given, wanted)


def calc_export_csv(random: Random) -> DesktopTask:
    rows = stock(random)
    name = f"{random.choice(CITIES).lower()}.csv"
    ask = f"Save a comma-separated copy of this table as {name}, in the same folder."
    return DesktopTask(ask, CALC, {"stock.ods": Workbook({"Stock": rows})}, {name: Csv(rows)})


def writer_append(random: Random) -> DesktopTask:
    *lines, new = notes(random)
    return _writer(f'Add a last paragraph that says "{new}"', lines, [*lines, new])


def writer_replace(random: Random) -> DesktopTask:
    old, new = random.sample(PEOPLE, 2)
    lines = [f"{old} orders the {goods.lower()}, and {old} signs for them." for goods in random.sample(GOODS, 3)]
    return _writer(f"Replace {old} with {new} everywhere.", lines, [line.replace(old, new) for line in lines])


def writer_heading(random: Random) -> DesktopTask:
    title = f"Deliveries to {random.choice(CITIES)}"
    lines = notes(random)
    return _writer("Give the first line the style Heading 1.", [title, *lines], [Paragraph(title, heading=1), *lines])


def writer_format_title(random: Random) -> DesktopTask:
    title = f"Notes from {random.choice(CITIES)}"
    lines = notes(random)
    after = Paragraph(title, bold=title, centred=True)
    return _writer("Centre the first line and make it bold.", [title, *lines], [after, *lines])


def writer_delete_paragraph(random: Random) -> DesktopTask:
    lines = notes(random, 5)
    gone = lines[random.randrange(1, 4)]
    return _writer(f"Delete the paragraph about {gone.split()[0]}.", lines, [line for line in lines if line != gone])


def writer_new_document(random: Random) -> DesktopTask:
    lines = notes(random, 2)
    name = f"{random.choice(CITIES).lower()}.odt"
    ask = f'Write two paragraphs, "{lines[0]}" and "{lines[1]}", and save them as {name} in the home folder.'
    return DesktopTask(ask, "soffice --writer", {}, {name: Document(lines)})


def mixed_sheet_to_text(random: Random) -> DesktopTask:
    rows = stock(random, 8)
    dearest = max(rows[1:], key=lambda row: row[2])[0]
    ask = "Find the item with the highest price, and put just its name into a new file dearest.txt in the home folder."
    return DesktopTask(ask, CALC, {"stock.ods": Workbook({"Stock": rows})}, {"dearest.txt": Text(dearest)})


def mixed_text_to_sheet(random: Random) -> DesktopTask:
    rows = stock(random)
    index = random.randrange(1, 7)
    units = random.randrange(100, 400)
    after = [[row[0], units, row[2]] if number == index else row for number, row in enumerate(rows)]
    note = Text(f"Counted again today: we have {units} {rows[index][0].lower()}.\n")
    given: dict[str, Content] = {"stock.ods": Workbook({"Stock": rows}), "recount.txt": note}
    ask = "Correct the units in stock.ods, which is in the home folder, as this note says, and save it."
    return DesktopTask(ask, "mousepad recount.txt", given, {"stock.ods": Workbook({"Stock": after})})


def mixed_sheet_to_document(random: Random) -> DesktopTask:
    rows = stock(random)
    item, units, _ = random.choice(rows[1:])
    before, after = ([*notes(Random(units), 2), f"{item} in stock: {count}"] for count in ("TBD", units))
    given: dict[str, Content] = {"stock.ods": Workbook({"Stock": rows}), "memo.odt": Document(before)}
    ask = "Replace TBD in this memo with the right number of units from stock.ods in the home folder. Save the memo."
    return DesktopTask(ask, WRITER, given, {"memo.odt": Document(after)})


TASKS = (
    *(calc_edit_cell, calc_add_row, calc_total, calc_formula_column, calc_sort, calc_bold_header, calc_delete_row),
    *(calc_rename_sheet, calc_export_csv, writer_append, writer_replace, writer_heading, writer_format_title),
    *(writer_delete_paragraph, writer_new_document, mixed_sheet_to_text, mixed_text_to_sheet, mixed_sheet_to_document),
)
