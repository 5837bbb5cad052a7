import { Alert, Button, Checkbox, EditableText, FileInput, FormGroup, HTMLSelect, InputGroup, Menu, MenuItem, NumericInput, OverlaysProvider, Popover, RadioGroup, RangeSlider, SegmentedControl, Slider, Switch, Tab, Tabs, TagInput, Tree } from "@blueprintjs/core";
import "@blueprintjs/core/lib/css/blueprint.css";
import { DateInput, DateRangeInput, TimePicker } from "@blueprintjs/datetime";
import "@blueprintjs/datetime/lib/css/blueprint-datetime.css";
import { MultiSelect, Select, Suggest } from "@blueprintjs/select";
import "@blueprintjs/select/lib/css/blueprint-select.css";
import { Cell, Column, EditableCell, Table } from "@blueprintjs/table";
import "@blueprintjs/table/lib/css/table.css";
import { useState } from "react";
import { show, useShared } from "./react.jsx";
import { COUNTRIES, did, people } from "./shared.js";

const day = (date) => date?.toLocaleDateString("sv") ?? null;
const YEARS = { minDate: new Date(2020, 0, 1), maxDate: new Date(2040, 11, 31) };

function useValue(name, initial, plain) {
  const [value, setValue] = useShared(name, initial, plain);
  return { value, onChange: (next) => setValue(next) };
}

function useChecked(name, initial) {
  const [checked, setChecked] = useShared(name, initial);
  return { checked, onChange: (event) => setChecked(event.target.checked) };
}

function listing(items, chosen) {
  return {
    items,
    itemPredicate: (query, item) => item.toLowerCase().includes(query.toLowerCase()),
    itemRenderer: (item, { handleClick, handleFocus, modifiers, ref }) => (
      <MenuItem key={item} ref={ref} text={item} roleStructure="listoption" active={modifiers.active} selected={chosen.includes(item)} onClick={handleClick} onFocus={handleFocus} />
    ),
    noResults: <MenuItem disabled text="No results." roleStructure="listoption" />,
  };
}

function Fields() {
  const [name, setName] = useShared("name", "");
  const [seats, setSeats] = useShared("seats", "2");
  const [plan, setPlan] = useShared("plan", "Free");
  const [country, setCountry] = useShared("country", "Chile");
  const [origin, setOrigin] = useShared("origin", null);
  const [skills, setSkills] = useShared("skills", ["Go"]);
  const [tags, setTags] = useShared("tags", ["draft", "legal"]);
  const [meal, setMeal] = useShared("meal", "Soup");
  const [view, setView] = useShared("view", "List");
  const [file, setFile] = useShared("file", null);
  const toggle = (skill) => setSkills(skills.includes(skill) ? skills.filter((other) => other !== skill) : [...skills, skill]);
  const choices = (...names) => names.map((value) => ({ label: value, value }));
  return (
    <div style={{ display: "grid", gridTemplateColumns: "1fr 1fr 1fr", gap: "10px 40px" }}>
      <FormGroup label="Full name" labelFor="name" labelInfo="(required)"><InputGroup id="name" value={name} onValueChange={setName} /></FormGroup>
      <FormGroup label="Seats" labelFor="seats"><NumericInput id="seats" value={seats} onValueChange={(_, text) => setSeats(text)} /></FormGroup>
      <FormGroup label="Plan" labelFor="plan"><HTMLSelect id="plan" options={["Free", "Team", "Team Plus"]} value={plan} onChange={(event) => setPlan(event.target.value)} /></FormGroup>
      <FormGroup label="Country"><Select {...listing(COUNTRIES, [country])} onItemSelect={setCountry}><Button text={country} endIcon="double-caret-vertical" /></Select></FormGroup>
      <FormGroup label="Origin"><Suggest {...listing(COUNTRIES, [origin])} selectedItem={origin} inputValueRenderer={String} onItemSelect={setOrigin} /></FormGroup>
      <FormGroup label="Skills"><MultiSelect {...listing(["Go", "Java", "JavaScript", "Python"], skills)} resetOnSelect selectedItems={skills} tagRenderer={String} onItemSelect={toggle} onRemove={toggle} /></FormGroup>
      <FormGroup label="Tags"><TagInput values={tags} onChange={setTags} /></FormGroup>
      <FormGroup label="Due date"><DateInput {...YEARS} dateFnsFormat="yyyy-MM-dd" placeholder="YYYY-MM-DD" {...useValue("due", null, (text) => text?.slice(0, 10))} /></FormGroup>
      <FormGroup label="Period"><DateRangeInput {...YEARS} dateFnsFormat="yyyy-MM-dd" {...useValue("period", [null, null], (days) => days.map(day))} /></FormGroup>
      <FormGroup label="Reminder"><TimePicker {...useValue("time", new Date(2031, 0, 1, 9), (time) => time.toTimeString().slice(0, 5))} /></FormGroup>
      <FormGroup label="Volume"><Slider max={100} stepSize={5} labelStepSize={25} {...useValue("volume", 20)} /></FormGroup>
      <FormGroup label="Price"><RangeSlider max={1000} stepSize={50} labelStepSize={250} {...useValue("price", [100, 400])} /></FormGroup>
      <div><Switch label="Public profile" {...useChecked("public", true)} /><Checkbox label="Send receipts" {...useChecked("receipts", false)} /></div>
      <RadioGroup label="Lunch" options={choices("Soup", "Salad")} selectedValue={meal} onChange={(event) => setMeal(event.target.value)} />
      <FormGroup label="View"><SegmentedControl inline options={choices("List", "Grid", "Gallery")} value={view} onValueChange={setView} /></FormGroup>
      <FormGroup label="Contract"><FileInput text={file ?? "Choose file..."} onInputChange={(event) => setFile(event.target.files[0].name)} /></FormGroup>
      <FormGroup label="Headline"><EditableText {...useValue("headline", "Spring sale")} /></FormGroup>
    </div>
  );
}

const orders = people(300).map(({ id, name, city }) => ({ number: `ORD-${1000 + id}`, name, city }));

function Records() {
  const [tab, setTab] = useShared("tab", "Orders");
  const [folder, setFolder] = useShared("folder", null);
  const [asking, setAsking] = useState(false);
  const edit = (order, city) => {
    if (order.city !== city) window.state[`${order.number} city`] = city;
    order.city = city;
  };
  const grid = (
    <div style={{ height: 360, width: 600 }}>
      <Table numRows={orders.length}>
        <Column name="Order" cellRenderer={(row) => <Cell>{orders[row].number}</Cell>} />
        <Column name="Customer" cellRenderer={(row) => <Cell>{orders[row].name}</Cell>} />
        <Column name="City" cellRenderer={(row) => <EditableCell value={orders[row].city} onConfirm={(city) => edit(orders[row], city)} />} />
      </Table>
    </div>
  );
  const menu = (
    <Menu>
      <MenuItem icon="export" text="Export"><MenuItem text="CSV" onClick={() => did("CSV")} /><MenuItem text="PDF" onClick={() => did("PDF")} /></MenuItem>
      <MenuItem icon="trash" text="Delete" intent="danger" onClick={() => setAsking(true)} />
    </Menu>
  );
  const folders = ["Inbox", "Archive"].map((id) => ({ id, label: id, icon: "folder-close", isSelected: id === folder }));
  return (
    <div style={{ display: "flex", gap: 30, alignItems: "start" }}>
      <Tree contents={folders} onNodeClick={(node) => setFolder(node.id)} />
      <Tabs id="records" selectedTabId={tab} onChange={setTab}>
        <Tab id="Orders" title="Orders" panel={grid} />
        <Tab id="Returns" title="Returns" panel={<p>None yet.</p>} />
      </Tabs>
      <Popover content={menu} placement="bottom"><Button text="Actions" endIcon="caret-down" /></Popover>
      <Alert isOpen={asking} intent="danger" icon="trash" cancelButtonText="Cancel" confirmButtonText="Move to Trash" onConfirm={() => did("delete")} onClose={() => setAsking(false)}>
        Move this report to the trash?
      </Alert>
    </div>
  );
}

show({ form: Fields, table: Records }, OverlaysProvider);
