import "primeicons/primeicons.css";
import { AutoComplete } from "primereact/autocomplete";
import { Button } from "primereact/button";
import { Calendar } from "primereact/calendar";
import { Checkbox } from "primereact/checkbox";
import { Chips } from "primereact/chips";
import { Column } from "primereact/column";
import { ConfirmDialog, confirmDialog } from "primereact/confirmdialog";
import { DataTable } from "primereact/datatable";
import { Dropdown } from "primereact/dropdown";
import { InputMask } from "primereact/inputmask";
import { InputNumber } from "primereact/inputnumber";
import { InputSwitch } from "primereact/inputswitch";
import { InputText } from "primereact/inputtext";
import { ListBox } from "primereact/listbox";
import { MultiSelect } from "primereact/multiselect";
import { RadioButton } from "primereact/radiobutton";
import { Rating } from "primereact/rating";
import "primereact/resources/themes/lara-light-cyan/theme.css";
import { SelectButton } from "primereact/selectbutton";
import { Slider } from "primereact/slider";
import { TabPanel, TabView } from "primereact/tabview";
import { useState } from "react";
import { show, useShared } from "./react.jsx";
import { COUNTRIES, did, people } from "./shared.js";

function useValue(name, initial, plain) {
  const [value, setValue] = useShared(name, initial, plain);
  return { value, onChange: (event) => setValue(event.target ? event.target.value : event.value) };
}

function Field({ label, children }) {
  return <div style={{ display: "flex", flexDirection: "column", gap: 8 }}><label htmlFor={label}>{label}</label>{children}</div>;
}

function Fields() {
  const [suggestions, setSuggestions] = useState([]);
  const [price, setPrice] = useShared("price", 10);
  const [gift, setGift] = useShared("gift", false);
  const tracking = useValue("tracking", false);
  const payment = useValue("payment", "Card");
  const suggest = ({ query }) => setSuggestions(COUNTRIES.filter((name) => name.toLowerCase().startsWith(query.toLowerCase())));
  return (
    <div className="p-fluid" style={{ display: "grid", gridTemplateColumns: "1fr 1fr 1fr", gap: 30 }}>
      <Field label="Customer"><InputText id="Customer" {...useValue("customer", "")} /></Field>
      <Field label="Phone"><InputMask id="Phone" mask="(999) 999-9999" {...useValue("phone", "")} /></Field>
      <Field label="Price"><InputNumber inputId="Price" mode="currency" currency="USD" locale="en-US" value={price} onValueChange={(event) => setPrice(event.value)} /></Field>
      <Field label="City"><Dropdown inputId="City" options={["New York", "Rome", "London", "York"]} placeholder="Select a city" {...useValue("city", null)} /></Field>
      <Field label="Country"><Dropdown inputId="Country" filter options={COUNTRIES} {...useValue("country", "Chile")} /></Field>
      <Field label="Sizes"><MultiSelect inputId="Sizes" display="chip" options={["Small", "Medium", "Large"]} placeholder="Select sizes" {...useValue("sizes", [])} /></Field>
      <Field label="Origin"><AutoComplete inputId="Origin" suggestions={suggestions} completeMethod={suggest} {...useValue("origin", "")} /></Field>
      <Field label="Delivery date"><Calendar inputId="Delivery date" showIcon {...useValue("date", null, (day) => day?.toLocaleDateString?.("sv"))} /></Field>
      <Field label="Tags"><Chips inputId="Tags" {...useValue("tags", [])} /></Field>
      <Field label="Speed"><SelectButton options={["Normal", "Fast"]} {...useValue("speed", "Normal")} /></Field>
      <Field label="Discount"><Slider {...useValue("discount", 10)} /></Field>
      <Field label="Score"><Rating cancel={false} {...useValue("score", 1)} /></Field>
      <Field label="Tracking"><InputSwitch inputId="Tracking" checked={tracking.value} onChange={tracking.onChange} /></Field>
      <div><Checkbox inputId="gift" checked={gift} onChange={(event) => setGift(event.checked)} /> <label htmlFor="gift">Gift wrap</label></div>
      <div>{["Card", "Cash"].map((name) => <p key={name}><RadioButton inputId={name} name="payment" value={name} checked={payment.value === name} onChange={payment.onChange} /> <label htmlFor={name}>{name}</label></p>)}</div>
      <Field label="Warehouse"><ListBox options={["North", "South"]} {...useValue("warehouse", null)} /></Field>
    </div>
  );
}

function Records() {
  const [rows] = useState(() => people(60));
  const [selected, setSelected] = useShared("selected", [], (chosen) => chosen.map((row) => row.name));
  const [sort, setSort] = useShared("sort", {}, ({ sortField, sortOrder }) => sortField && `${sortField} ${sortOrder}`);
  const [first, setFirst] = useShared("first", 0);
  const [tab, setTab] = useShared("tab", 0);
  const edited = ({ rowData, newValue, field }) => {
    if (rowData[field] !== newValue) window.state[`${rowData.name} ${field}`] = newValue;
    rowData[field] = newValue;
  };
  const remove = (row) => confirmDialog({ header: "Confirmation", message: "Delete this record?", accept: () => did(`delete ${row.name}`) });
  return (
    <TabView activeIndex={tab} onTabChange={(event) => setTab(event.index)}>
      <TabPanel header="Customers">
        <ConfirmDialog />
        <DataTable value={rows} dataKey="id" size="small" editMode="cell" paginator rows={8} first={first} onPage={(event) => setFirst(event.first)}
          sortField={sort.sortField} sortOrder={sort.sortOrder} onSort={setSort} selectionMode="checkbox" selection={selected} onSelectionChange={(event) => setSelected(event.value)}>
          <Column selectionMode="multiple" />
          <Column field="name" header="Name" />
          <Column field="age" header="Age" sortable />
          <Column field="city" header="City" onCellEditComplete={edited} editor={(cell) => <InputText value={cell.value} onChange={(event) => cell.editorCallback(event.target.value)} />} />
          <Column body={(row) => <Button icon="pi pi-trash" rounded outlined severity="danger" onClick={() => remove(row)} />} />
        </DataTable>
      </TabPanel>
      <TabPanel header="Suppliers">None yet.</TabPanel>
    </TabView>
  );
}

show({ form: Fields, table: Records });
