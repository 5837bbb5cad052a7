import { AllCommunityModule, ModuleRegistry, createGrid } from "ag-grid-community";
import { did, page, people } from "./shared.js";

ModuleRegistry.registerModules([AllCommunityModule]);

function removeButton({ data }) {
  const button = document.createElement("button");
  button.textContent = "Remove";
  button.addEventListener("click", () => did(`remove ${data.name ?? data.order}`));
  return button;
}

const staff = {
  rowData: people(60).map((person) => ({ ...person, joined: `2024-03-${10 + (person.id % 18)}`, notes: "" })),
  defaultColDef: { flex: 1, editable: true },
  columnDefs: [
    { field: "name", editable: false, filter: true, floatingFilter: true, minWidth: 190 },
    { field: "age", filter: true },
    { field: "city", filter: true, floatingFilter: true, minWidth: 170 },
    { field: "role", cellEditor: "agSelectCellEditor", cellEditorParams: { values: ["Admin", "Editor", "Viewer"] } },
    { field: "active" },
    { field: "joined" },
    { field: "notes", cellEditor: "agLargeTextCellEditor", cellEditorPopup: true },
    { headerName: "Actions", editable: false, cellRenderer: removeButton },
  ],
  pagination: true,
  paginationPageSize: 10,
  paginationPageSizeSelector: [10, 20, 50],
};

const MONTHS = "January February March April May June July August September October November December".split(" ");
const orders = {
  rowData: Array.from({ length: 500 }, (_, index) => ({
    order: `ORD-${1001 + index}`,
    customer: people(100)[index % 100].name,
    quantity: 1 + ((index * 13) % 50),
    ...Object.fromEntries(MONTHS.map((month, place) => [month, index * 20 + place])),
  })),
  defaultColDef: { editable: true, width: 160 },
  columnDefs: [
    { field: "order", pinned: "left", editable: false },
    { field: "customer" },
    { field: "quantity" },
    { headerName: "Forecast", children: MONTHS.map((field) => ({ field })) },
    { headerName: "Actions", pinned: "right", editable: false, cellRenderer: removeButton },
  ],
};

const named = (row) => row.name ?? row.order;
const publish = ({ api }) => {
  const sorted = api.getColumnState().find((column) => column.sort);
  Object.assign(window.state, {
    selected: api.getSelectedRows().length > 9 ? api.getSelectedRows().length : api.getSelectedRows().map(named),
    sort: sorted && `${sorted.colId} ${sorted.sort}`,
    filter: Object.entries(api.getFilterModel()).map(([field, model]) => `${field} ${model.type} ${model.filter}`),
    search: api.getQuickFilter(),
    page: api.paginationGetCurrentPage() + 1,
    pageSize: api.paginationGetPageSize(),
  });
};

document.getElementById("app").innerHTML = `<p><input placeholder="Quick filter..."></p><div id="grid" style="height: 620px"></div>`;
const api = createGrid(document.getElementById("grid"), {
  ...{ staff, orders }[page],
  rowSelection: { mode: "multiRow" },
  onGridReady: publish,
  onSelectionChanged: publish,
  onSortChanged: publish,
  onFilterChanged: publish,
  onPaginationChanged: publish,
  onCellValueChanged: ({ data, colDef, newValue }) => (window.state[`${named(data)} ${colDef.field}`] = newValue),
});
document.querySelector("input").addEventListener("input", (event) => api.setGridOption("quickFilterText", event.target.value));
