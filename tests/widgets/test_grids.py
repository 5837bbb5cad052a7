"""Grids that draw only some of their rows and columns, pin others, or keep their header apart."""

import pytest

DATA = """<h1>Stock</h1><div id=box style="height:420px;width:700px"></div><script>window.edited = [];
const rows = Array.from({ length: 70 }, (_, i) => ({ id: i, Item: `Part ${100 + i}`,
    Name: { 2: 'Bob Ray', 4: 'Ann Lee', 66: 'Ann Lee' }[i] ?? `Firm ${'abcdefghi'[i % 9]}${'abcdefghi'[i / 9 | 0]}`,
    Jan: i, Feb: i * 2, Mar: i * 3, Apr: i * 4, May: i * 5 }));
const fields = ['Item', 'Name', 'Jan', 'Feb', 'Mar', 'Apr', 'May'];
const edit = (row) => Object.assign(document.createElement('button'),
    { textContent: 'Edit', onclick: () => edited.push(row.Item) })</script>"""


def ag_grid(options=""):
    return f"""{DATA}<script src=/lib/ag-grid-community/dist/ag-grid-community.min.js></script><script>
    agGrid.createGrid(box, {{ rowData: rows, {options} columnDefs: [
        ...fields.map((field, i) => ({{ field, pinned: i ? null : 'left', filter: true, floatingFilter: true }})),
        {{ pinned: 'right', width: 90, cellRenderer: ({{ data }}) => edit(data) }}] }})</script>"""


TABULATOR = f"""{DATA}<link rel=stylesheet href=/lib/tabulator-tables/dist/css/tabulator.min.css>
    <script src=/lib/tabulator-tables/dist/js/tabulator.min.js></script><script>
    new Tabulator(box, {{ data: rows, height: 300, columns: [
        ...fields.map((field, i) => ({{ field, title: field, width: 200, frozen: !i }})),
        {{ title: 'Actions', formatter: (cell) => edit(cell.getData()) }}] }})</script>"""
ANT = f"""{DATA}<link rel=stylesheet href=/lib/antd/dist/antd.min.css>
    <script src=/lib/react/umd/react.production.min.js></script>
    <script src=/lib/react-dom/umd/react-dom.production.min.js></script>
    <script src=/lib/moment/min/moment.min.js></script><script src=/lib/antd/dist/antd.min.js></script><script>
    ReactDOM.createRoot(box).render(React.createElement(antd.Table, {{
        dataSource: rows, rowKey: 'id', pagination: false, scroll: {{ x: 1400, y: 300 }}, columns: [
        ...fields.map((title, i) => ({{ title, dataIndex: title, width: 175, sorter: true, fixed: !i }})),
        {{ width: 175, fixed: 'right', render: (_, row) =>
            React.createElement('button', {{ onClick: () => edited.push(row.Item) }}, 'Edit') }}] }}))</script>"""
GRIDS = {"AG Grid": ag_grid(), "Tabulator": TABULATOR, "Ant Design": ANT}


@pytest.mark.parametrize("name", GRIDS)
def test_a_grid_is_one_whole_table(widget, name):
    steps = 'wait for "Part 101"; read table Stock as rows; click Edit in the row of Part 160'
    result = widget(GRIDS[name], steps, "edited")
    assert result.done, result.message
    rows = result.outputs["rows"]
    assert list(rows[0]) == ["Item", "Name", "Jan", "Feb", "Mar", "Apr", "May", "Actions"]
    assert [(row["Item"], row["Mar"], row["May"]) for row in rows] == [
        (f"Part {100 + n}", str(n * 3), str(n * 5)) for n in range(70)
    ]
    assert result.state == ["Part 160"]


def test_the_rows_that_are_not_drawn_count(widget):
    result = widget(TABULATOR, "click the last Edit button; click Edit in the row of Ann Lee", "edited", wait=0.5)
    assert result.state == ["Part 169"]
    assert "2 targets fit" in result.message


def test_a_page_of_a_paginated_grid_is_whole_by_itself(widget):
    html = ag_grid("pagination: true, paginationPageSize: 20,")
    steps = "click Edit in the row of Bob Ray; click Next Page; read table Stock as rows"
    result = widget(html, steps, "edited")
    assert result.done, result.message
    assert [row["Item"] for row in result.outputs["rows"]] == [f"Part {n}" for n in range(120, 140)]
    assert result.state == ["Part 102"]


def test_a_cell_is_edited_under_stacked_headers(widget):
    html = f"""{DATA}<script src=/lib/ag-grid-community/dist/ag-grid-community.min.js></script><script>
    agGrid.createGrid(box, {{ rowData: rows, defaultColDef: {{ editable: true, width: 130 }}, columnDefs: [
        {{ field: 'Item' }}, {{ headerName: 'Sales', children: [{{ field: 'Jan' }}, {{ field: 'Feb' }}, {{ field: 'Mar' }}] }},
        {{ field: 'Name', cellEditor: 'agSelectCellEditor', cellEditorParams: {{ values: ['Bob Ray', 'Cy Young'] }} }}] }})
    </script>"""
    steps = """type "42" into Feb in the row of Part 160; select "Cy Young" in Name in the row of Part 160
    read Sales Mar in the row of Part 160 as march; read Sales in the row of Part 160 as sales"""
    result = widget(html, steps, "[rows[60].Feb, rows[60].Name]", wait=1)
    assert (result.state, result.outputs) == ([42, "Cy Young"], {"march": "180"}), result.message
    assert "3 targets fit" in result.message


@pytest.mark.parametrize(("count", "is_whole"), [(3, True), (90, False)])
def test_a_grid_on_a_canvas_is_read_from_its_table_for_screen_readers(widget, count, is_whole):
    html = f"""<canvas><table role=grid aria-rowcount={count} aria-colcount=2><tr><th>Item<th>Price
    <tr><td>A-1<td>30<tr><td>A-2<td>120</table></canvas>"""
    result = widget(html, "read Price in the row of A-2 as price; read table as rows", wait=0.2)
    assert (result.outputs["price"], result.done) == ("120", is_whole), result.message
    assert "drawn on a canvas" in widget(None, "click A-1", wait=0.2).message
