import CloudUploadIcon from "@mui/icons-material/CloudUpload";
import DeleteIcon from "@mui/icons-material/Delete";
import ExpandMoreIcon from "@mui/icons-material/ExpandMore";
import FormatAlignCenterIcon from "@mui/icons-material/FormatAlignCenter";
import FormatAlignLeftIcon from "@mui/icons-material/FormatAlignLeft";
import {
  Accordion, AccordionDetails, AccordionSummary, Autocomplete, Box, Button, Checkbox, Chip, Dialog, DialogActions,
  DialogContent, DialogTitle, FormControl, FormControlLabel, FormLabel, InputAdornment, InputLabel, ListItemText, Menu,
  MenuItem, Pagination, Radio, RadioGroup, Rating, Select, Slider, Snackbar, Stack, Switch, Tab, Tabs, TextField,
  ToggleButton, ToggleButtonGroup, Typography,
} from "@mui/material";
import { DataGrid, GridActionsCellItem } from "@mui/x-data-grid";
import { DatePicker, DateTimePicker, LocalizationProvider, TimePicker, DateCalendar } from "@mui/x-date-pickers";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import dayjs from "dayjs";
import { useState } from "react";
import { show, useShared } from "./react.jsx";
import { COUNTRIES, did, people } from "./shared.js";

function useInput(name, initial) {
  const [value, setValue] = useShared(name, initial);
  return { value, onChange: (event) => setValue(event.target.value) };
}

function useValue(name, initial) {
  const [value, setValue] = useShared(name, initial);
  return { value, onChange: (_, next) => setValue(next) };
}

function useChecked(name, initial) {
  const { value, onChange } = useValue(name, initial);
  return { checked: value, onChange };
}

function useDate(name, initial, format) {
  const [value, onChange] = useShared(name, initial && dayjs(initial), (day) => day?.format(format));
  return { value, onChange };
}

const items = (names) => names.map((name) => <MenuItem key={name} value={name}>{name}</MenuItem>);

function Fields() {
  const toppings = useInput("toppings", []);
  const [, setFile] = useShared("file", null);
  return (
    <Stack direction="row" spacing={5}>
      <Stack spacing={2.5} flex={1}>
        <TextField label="Full name" required {...useInput("name", "")} />
        <TextField label="Email" helperText="We never share it" variant="filled" {...useInput("email", "old@example.org")} />
        <TextField label="Amount" type="number" slotProps={{ input: { startAdornment: <InputAdornment position="start">$</InputAdornment> } }} {...useInput("amount", "")} />
        <TextField label="Comment" multiline minRows={2} {...useInput("comment", "")} />
        <FormControl><InputLabel id="age">Age</InputLabel><Select labelId="age" label="Age" {...useInput("age", "")}>{items(["Ten", "Twenty", "Thirty"])}</Select></FormControl>
        <TextField select label="Currency" {...useInput("currency", "EUR")}>{items(["USD", "EUR", "JPY"])}</TextField>
        <FormControl>
          <InputLabel id="toppings">Toppings</InputLabel>
          <Select labelId="toppings" label="Toppings" multiple renderValue={(chosen) => chosen.join(", ")} {...toppings}>
            {["Olives", "Onions", "Basil"].map((name) => <MenuItem key={name} value={name}><Checkbox checked={toppings.value.includes(name)} /><ListItemText primary={name} /></MenuItem>)}
          </Select>
        </FormControl>
        <Button component="label" variant="contained" startIcon={<CloudUploadIcon />}>
          Upload file
          <input type="file" style={{ clipPath: "inset(50%)", height: 1, width: 1, position: "absolute" }} onChange={(event) => setFile(event.target.files[0].name)} />
        </Button>
      </Stack>
      <Stack spacing={2.5} flex={1}>
        <Autocomplete options={COUNTRIES} renderInput={(props) => <TextField {...props} label="Country" />} {...useValue("country", null)} />
        <Autocomplete multiple options={["Bug", "Feature", "Docs", "Urgent"]} renderInput={(props) => <TextField {...props} label="Labels" />} {...useValue("labels", [])} />
        <FormControl>
          <FormLabel id="delivery">Delivery</FormLabel>
          <RadioGroup row aria-labelledby="delivery" {...useInput("delivery", "Standard")}>
            {["Standard", "Express", "Pickup"].map((name) => <FormControlLabel key={name} value={name} control={<Radio />} label={name} />)}
          </RadioGroup>
        </FormControl>
        <FormControlLabel control={<Checkbox {...useChecked("terms", false)} />} label="I accept the terms" />
        <FormControlLabel control={<Switch {...useChecked("notifications", true)} />} label="Notifications" />
        <Box><Typography id="volume">Volume</Typography><Slider aria-labelledby="volume" valueLabelDisplay="auto" {...useValue("volume", 30)} /></Box>
        <Box><Typography component="legend">Quality</Typography><Rating name="quality" {...useValue("quality", 2)} /></Box>
        <ToggleButtonGroup exclusive aria-label="text alignment" {...useValue("align", "left")}>
          <ToggleButton value="left" aria-label="left aligned"><FormatAlignLeftIcon /></ToggleButton>
          <ToggleButton value="center" aria-label="centered"><FormatAlignCenterIcon /></ToggleButton>
        </ToggleButtonGroup>
        <ToggleButtonGroup exclusive aria-label="Platform" {...useValue("platform", "Web")}>
          {["Web", "Android", "iOS"].map((name) => <ToggleButton key={name} value={name}>{name}</ToggleButton>)}
        </ToggleButtonGroup>
      </Stack>
    </Stack>
  );
}

function Dates() {
  return (
    <LocalizationProvider dateAdapter={AdapterDayjs}>
      <Stack spacing={3} width={360}>
        <DatePicker label="Birthday" {...useDate("birthday", null, "YYYY-MM-DD")} />
        <DatePicker label="Due date" {...useDate("due", "2031-04-10", "YYYY-MM-DD")} />
        <TimePicker label="Alarm" {...useDate("alarm", null, "HH:mm")} />
        <DateTimePicker label="Meeting" {...useDate("meeting", null, "YYYY-MM-DD HH:mm")} />
        <DateCalendar {...useDate("calendar", "2031-06-12", "YYYY-MM-DD")} />
      </Stack>
    </LocalizationProvider>
  );
}

function Records() {
  const [rows] = useState(() => people(60));
  const [paging, setPaging] = useShared("page", { page: 0, pageSize: 25 }, (model) => `${model.page + 1} of size ${model.pageSize}`);
  const columns = [
    { field: "id", headerName: "ID", width: 80 },
    { field: "name", headerName: "Name", width: 200 },
    { field: "age", headerName: "Age", type: "number", editable: true },
    { field: "city", headerName: "City", width: 160, editable: true },
    { field: "role", headerName: "Role", width: 160, type: "singleSelect", valueOptions: ["Admin", "Editor", "Viewer"], editable: true },
    { field: "actions", type: "actions", headerName: "Actions", getActions: ({ row }) => [
      <GridActionsCellItem icon={<DeleteIcon />} label="Delete" onClick={() => did(`delete ${row.name}`)} />,
      <GridActionsCellItem label="Duplicate" showInMenu onClick={() => did(`duplicate ${row.name}`)} />,
    ] },
  ];
  const update = (row, old) => {
    for (const field of Object.keys(row).filter((name) => row[name] !== old[name])) window.state[`${row.name} ${field}`] = row[field];
    return row;
  };
  return (
    <Box height={640}>
      <DataGrid rows={rows} columns={columns} showToolbar checkboxSelection disableRowSelectionOnClick processRowUpdate={update}
        paginationModel={paging} onPaginationModelChange={setPaging} pageSizeOptions={[10, 25, 50]}
        onRowSelectionModelChange={({ type, ids }) => (window.state.selected = type === "exclude" ? "all" : [...ids])}
        onSortModelChange={([sort]) => (window.state.sort = sort && `${sort.field} ${sort.sort}`)}
        onFilterModelChange={(model) => (window.state.search = model.quickFilterValues?.join(" "))} />
    </Box>
  );
}

function Navigation() {
  const [anchor, setAnchor] = useState(null);
  const [open, setOpen] = useShared("dialog", false);
  const [saved, setSaved] = useState(false);
  const [address, setAddress] = useState("");
  const [chips, setChips] = useShared("chips", ["Angular", "React", "Vue"]);
  const pages = useValue("page", 1);
  const fold = useChecked("fold", false);
  const choose = (name) => {
    did(name);
    setAnchor(null);
  };
  const subscribe = () => {
    did(`subscribe ${address}`);
    setOpen(false);
    setSaved(true);
  };
  return (
    <Stack spacing={3} alignItems="start">
      <Tabs {...useValue("tab", 0)}><Tab label="Overview" /><Tab label="Activity" /><Tab label="Invoices" /></Tabs>
      <Accordion expanded={fold.checked} onChange={fold.onChange}><AccordionSummary expandIcon={<ExpandMoreIcon />}>Advanced settings</AccordionSummary><AccordionDetails>Nothing to set yet.</AccordionDetails></Accordion>
      <Button onClick={(event) => setAnchor(event.currentTarget)} aria-haspopup="true">Account</Button>
      <Menu anchorEl={anchor} open={!!anchor} onClose={() => setAnchor(null)}>{["Profile", "My account", "Logout"].map((name) => <MenuItem key={name} onClick={() => choose(name)}>{name}</MenuItem>)}</Menu>
      <Stack direction="row" spacing={1}>{chips.map((name) => <Chip key={name} label={name} onDelete={() => setChips(chips.filter((chip) => chip !== name))} />)}</Stack>
      <Pagination count={10} page={pages.value} onChange={pages.onChange} />
      <Button variant="outlined" onClick={() => setOpen(true)}>Subscribe</Button>
      <Dialog open={open} onClose={() => setOpen(false)}>
        <DialogTitle>Subscribe</DialogTitle>
        <DialogContent><TextField autoFocus variant="standard" label="Email address" onChange={(event) => setAddress(event.target.value)} /></DialogContent>
        <DialogActions><Button onClick={() => setOpen(false)}>Cancel</Button><Button onClick={subscribe}>Subscribe</Button></DialogActions>
      </Dialog>
      <Snackbar open={saved} message="You are subscribed" />
    </Stack>
  );
}

show({ form: Fields, dates: Dates, grid: Records, navigation: Navigation });
