"""Dash's ordinary components. The server writes their values to STATE_FILE whenever one changes."""

import json
import os
import threading
from pathlib import Path

from dash import Dash, Input, dash_table, dcc, html

COUNTRIES = "Argentina Australia Austria Belgium Brazil Canada Chile China Denmark Egypt Finland France Germany Greece India Italy Japan Kenya Mexico Norway Peru Poland Spain Sweden"
STOCK = {"Lamp": 30, "Desk": 120, "Chair": 45, "Shelf": 80, "Rug": 60, "Mirror": 25}
YEAR = {"initial_visible_month": "2031-03-01"}
writing = threading.Lock()


def field(label, component):
    return html.Div([html.Label(label), component])


fields = [
    field("Title", dcc.Input(id="title", type="text", value="Sales")),
    field("Sample size", dcc.Input(id="size", type="number", value=10)),
    field("Notes", dcc.Textarea(id="notes")),
    field("Metric", dcc.Dropdown(["Revenue", "Profit", "Profit margin"], "Revenue", id="metric")),
    field("Country", dcc.Dropdown(COUNTRIES.split(), id="country")),
    field("Cities", dcc.Dropdown(["Lisbon", "Oslo", "Kyoto", "Lagos"], ["Lisbon"], multi=True, id="cities")),
    field("Threshold", dcc.Slider(0, 100, 5, value=20, id="threshold")),
    field("Price range", dcc.RangeSlider(0, 1000, 50, value=[100, 400], id="price")),
    field("Scale", dcc.RadioItems(["Linear", "Log"], "Linear", id="scale")),
    field("Report date", dcc.DatePickerSingle(id="day", **YEAR)),
    field("Period", dcc.DatePickerRange(id="period", **YEAR)),
    field("Layers", dcc.Checklist(["Trend", "Forecast", "Outliers"], ["Trend"], id="layers")),
    dcc.Upload(["Drag and Drop or ", html.A("Select Files")], id="file", style={"border": "1px dashed", "padding": 20}),
    html.Div(html.Button("Refresh", id="refresh")),
    dcc.ConfirmDialogProvider(html.Button("Publish"), id="publish", message="Publish this report?"),
]
table = dash_table.DataTable(
    [{"Item": item, "Price": price} for item, price in STOCK.items()],
    [{"name": "Item", "id": "Item"}, {"name": "Price", "id": "Price", "type": "numeric", "editable": True}],
    id="stock",
    row_selectable="multi",
    row_deletable=True,
    sort_action="native",
    page_size=4,
)
tabs = [
    dcc.Tab(table, label="Stock", value="Stock"),
    dcc.Tab(field("Remark", dcc.Input(id="remark")), label="Comments", value="Comments"),
]

app = Dash(__name__)
app.layout = html.Div(
    [
        html.Div(fields, style={"display": "grid", "gridTemplateColumns": "1fr 1fr 1fr", "gap": 20, "margin": 20}),
        dcc.Tabs(tabs, id="tab", value="Stock"),
    ],
    style={"fontFamily": "sans-serif"},
)

VALUES = ["title", "size", "notes", "metric", "country", "cities", "threshold", "price", "scale", "layers", "tab"]
INPUTS = {name: Input(name, "value") for name in [*VALUES, "remark"]} | {
    "day": Input("day", "date"),
    "start": Input("period", "start_date"),
    "end": Input("period", "end_date"),
    "file": Input("file", "filename"),
    "refreshes": Input("refresh", "n_clicks"),
    "published": Input("publish", "submit_n_clicks"),
    "stock": Input("stock", "data"),
    "selected": Input("stock", "selected_rows"),
    "sort": Input("stock", "sort_by"),
    "page": Input("stock", "page_current"),
}


@app.callback(inputs=INPUTS)
def publish(stock, **state):
    state |= {row["Item"]: row["Price"] for row in stock}
    with writing:
        draft = Path(os.environ["STATE_FILE"] + ".new")
        draft.write_text(json.dumps(state))
        draft.replace(os.environ["STATE_FILE"])


app.run(host="127.0.0.1", port=int(os.environ["PORT"]))
