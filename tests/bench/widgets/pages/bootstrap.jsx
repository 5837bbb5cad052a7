import { DndContext, closestCenter, useDraggable, useDroppable } from "@dnd-kit/core";
import { SortableContext, arrayMove, useSortable } from "@dnd-kit/sortable";
import { CSS } from "@dnd-kit/utilities";
import "bootstrap/dist/css/bootstrap.min.css";
import { Accordion, Alert, Button, Card, Col, Dropdown, DropdownButton, FloatingLabel, Form, ListGroup, Modal, Row, Tab, Tabs, ToggleButton, ToggleButtonGroup } from "react-bootstrap";
import Select from "react-select";
import AsyncSelect from "react-select/async";
import CreatableSelect from "react-select/creatable";
import { show, useShared } from "./react.jsx";
import { COUNTRIES, did } from "./shared.js";

const options = (names) => names.map((name) => ({ value: name, label: name }));
const keep = (name) => (event) => (window.state[name] = event.target.type === "checkbox" ? event.target.checked : event.target.value);

function Choice({ label, as: Kind = Select, ...props }) {
  const name = label.toLowerCase();
  const plain = (chosen) => (Array.isArray(chosen) ? chosen.map((option) => option.value) : chosen?.value);
  const [value, setValue] = useShared(name, props.initial ?? null, plain);
  return <div className="mb-3"><Form.Label htmlFor={name}>{label}</Form.Label><Kind inputId={name} value={value} onChange={setValue} {...props} /></div>;
}

function Selects() {
  const search = (text) => new Promise((resolve) => setTimeout(() => resolve(options(COUNTRIES.filter((name) => name.toLowerCase().includes(text.toLowerCase())))), 400));
  return (
    <Col xs={6}>
      <Choice label="Flavour" options={options(["Chocolate", "Strawberry", "Vanilla"])} />
      <Choice label="Country" options={options(COUNTRIES)} isClearable initial={options(["Chile"])[0]} />
      <Choice label="Colours" options={options(["Red", "Green", "Blue", "Dark blue"])} isMulti />
      <Choice label="Days" options={options(["Monday", "Tuesday", "Friday"])} isMulti initial={options(["Monday", "Friday"])} />
      <Choice label="Destination" as={AsyncSelect} loadOptions={search} />
      <Choice label="Category" as={CreatableSelect} options={options(["Books", "Games"])} />
      <Choice label="Drink" isSearchable={false} menuPortalTarget={document.body} options={[{ label: "Hot", options: options(["Tea", "Coffee"]) }, { label: "Cold", options: options(["Juice", "Water"]) }]} />
    </Col>
  );
}

function Components() {
  const [open, setOpen] = useShared("modal", false);
  const [alert, setAlert] = useShared("alert", true);
  const confirm = () => {
    did("close account");
    setOpen(false);
  };
  return (
    <Row>
      <Col className="d-grid gap-3 align-content-start">
        <FloatingLabel controlId="email" label="Email address"><Form.Control type="email" placeholder="name@example.com" onChange={keep("email")} /></FloatingLabel>
        <Form.Group controlId="language"><Form.Label>Language</Form.Label><Form.Select onChange={keep("language")}><option>English</option><option>German</option></Form.Select></Form.Group>
        <Form.Group controlId="birthday"><Form.Label>Birthday</Form.Label><Form.Control type="date" onChange={keep("birthday")} /></Form.Group>
        <Form.Group controlId="brightness"><Form.Label>Brightness</Form.Label><Form.Range onChange={keep("brightness")} /></Form.Group>
        <Form.Group controlId="avatar"><Form.Label>Attachment</Form.Label><Form.Control type="file" onChange={(event) => (window.state.file = event.target.files[0].name)} /></Form.Group>
        <Form.Check type="switch" id="dark" label="Dark mode" onChange={keep("dark")} />
        <ToggleButtonGroup type="radio" name="period" defaultValue="Day" onChange={(value) => (window.state.period = value)}>
          {["Day", "Week", "Month"].map((name) => <ToggleButton key={name} id={name} value={name} variant="outline-primary">{name}</ToggleButton>)}
        </ToggleButtonGroup>
      </Col>
      <Col className="d-grid gap-3 align-content-start">
        <Alert show={alert} dismissible variant="info" onClose={() => setAlert(false)}>Your trial ends soon.</Alert>
        <Tabs defaultActiveKey="Home" onSelect={(key) => (window.state.tab = key)}>{["Home", "Profile"].map((name) => <Tab key={name} eventKey={name} title={name} />)}</Tabs>
        <DropdownButton title="Actions" onSelect={did}>{["Share", "Print"].map((name) => <Dropdown.Item key={name} eventKey={name}>{name}</Dropdown.Item>)}</DropdownButton>
        <Accordion onSelect={(key) => (window.state.fold = key)}><Accordion.Item eventKey="Privacy"><Accordion.Header>Privacy</Accordion.Header><Accordion.Body>We keep nothing.</Accordion.Body></Accordion.Item></Accordion>
        <Button variant="danger" onClick={() => setOpen(true)}>Close account</Button>
        <Modal show={open} onHide={() => setOpen(false)}><Modal.Header closeButton><Modal.Title>Are you sure?</Modal.Title></Modal.Header><Modal.Footer><Button onClick={confirm}>Confirm</Button></Modal.Footer></Modal>
      </Col>
    </Row>
  );
}

function Task({ name }) {
  const { attributes, listeners, setNodeRef, transform } = useDraggable({ id: name });
  return <Card ref={setNodeRef} body className="mb-2" style={{ transform: CSS.Translate.toString(transform) }} {...listeners} {...attributes}>{name}</Card>;
}

function Column({ name, tasks }) {
  const { setNodeRef } = useDroppable({ id: name });
  return <Col><div ref={setNodeRef} className="bg-light p-3" style={{ height: 280 }}><h5>{name}</h5>{tasks.map((task) => <Task key={task} name={task} />)}</div></Col>;
}

function Song({ name }) {
  const { attributes, listeners, setNodeRef, transform, transition } = useSortable({ id: name });
  return <ListGroup.Item ref={setNodeRef} style={{ transform: CSS.Transform.toString(transform), transition }} {...attributes} {...listeners}>{name}</ListGroup.Item>;
}

function Board() {
  const [places, setPlaces] = useShared("places", { "Write tests": "To do", "Fix login": "To do", "Update docs": "In progress" }, () => null);
  const [songs, setSongs] = useShared("songs", ["Intro", "Ballad", "Anthem", "Finale"]);
  Object.assign(window.state, places);
  return (
    <>
      <DndContext onDragEnd={({ active, over }) => over && setPlaces({ ...places, [active.id]: over.id })}>
        <Row>{["To do", "In progress", "Done"].map((name) => <Column key={name} name={name} tasks={Object.keys(places).filter((task) => places[task] === name)} />)}</Row>
      </DndContext>
      <h5 className="mt-4">Playlist</h5>
      <DndContext collisionDetection={closestCenter} onDragEnd={({ active, over }) => over && setSongs(arrayMove(songs, songs.indexOf(active.id), songs.indexOf(over.id)))}>
        <SortableContext items={songs}><ListGroup className="w-25">{songs.map((name) => <Song key={name} name={name} />)}</ListGroup></SortableContext>
      </DndContext>
    </>
  );
}

show({ selects: Selects, components: Components, board: Board });
