import ElementPlus, { ElMessage, ElMessageBox } from "element-plus";
import "element-plus/dist/index.css";
import { did } from "./shared.js";
import { show } from "./vue.js";

const node = (name, children) => ({ value: name, label: name, children });
const zones = [node("North", [node("Leeds"), node("York")]), node("South", [node("Bath"), node("Dover")])];

const form = {
  state: { name: "", zone: "", country: "", guests: [], venue: [], branch: "", tickets: 2, day: "", span: [], slot: "", instant: false, type: ["Online"], resource: "Sponsor", level: "Low", budget: 20, priority: 0, about: "" },
  template: `<el-form label-width="140px"><el-row :gutter="30"><el-col :span="12">
    <el-form-item label="Activity name"><el-input v-model="state.name" clearable /></el-form-item>
    <el-form-item label="Activity zone"><el-select v-model="state.zone" placeholder="Select a zone"><el-option v-for="name in ['Zone one', 'Zone two']" :value="name" /></el-select></el-form-item>
    <el-form-item label="Country"><el-select v-model="state.country" filterable><el-option v-for="name in COUNTRIES" :value="name" /></el-select></el-form-item>
    <el-form-item label="Guests"><el-select v-model="state.guests" multiple><el-option v-for="name in ['Press', 'Staff', 'Partners']" :value="name" /></el-select></el-form-item>
    <el-form-item label="Venue"><el-cascader v-model="state.venue" :options="zones" /></el-form-item>
    <el-form-item label="Branch"><el-tree-select v-model="state.branch" :data="zones" default-expand-all /></el-form-item>
    <el-form-item label="Tickets"><el-input-number v-model="state.tickets" :min="1" /></el-form-item>
    <el-form-item label="Description"><el-input v-model="state.about" type="textarea" /></el-form-item>
    <el-form-item><el-button type="primary" @click="did('create')">Create</el-button><el-button @click="did('cancel')">Cancel</el-button></el-form-item>
  </el-col><el-col :span="12">
    <el-form-item label="Date"><el-date-picker v-model="state.day" value-format="YYYY-MM-DD" placeholder="Pick a day" /></el-form-item>
    <el-form-item label="Sales period"><el-date-picker v-model="state.span" type="daterange" value-format="YYYY-MM-DD" start-placeholder="Start date" end-placeholder="End date" /></el-form-item>
    <el-form-item label="Doors open"><el-time-select v-model="state.slot" start="08:30" step="00:30" end="18:30" /></el-form-item>
    <el-form-item label="Instant delivery"><el-switch v-model="state.instant" /></el-form-item>
    <el-form-item label="Activity type"><el-checkbox-group v-model="state.type"><el-checkbox v-for="name in ['Online', 'Promotion', 'Offline']" :value="name">{{ name }}</el-checkbox></el-checkbox-group></el-form-item>
    <el-form-item label="Resources"><el-radio-group v-model="state.resource"><el-radio value="Sponsor">Sponsor</el-radio><el-radio value="Own funds">Own funds</el-radio></el-radio-group></el-form-item>
    <el-form-item label="Security"><el-radio-group v-model="state.level"><el-radio-button v-for="name in ['Low', 'High']" :value="name" :label="name" /></el-radio-group></el-form-item>
    <el-form-item label="Budget"><el-slider v-model="state.budget" /></el-form-item>
    <el-form-item label="Priority"><el-rate v-model="state.priority" /></el-form-item>
  </el-col></el-row></el-form>`,
};

const table = {
  state: { tab: "Users", page: 1, size: 10, folds: [] },
  template: `<el-tabs v-model="state.tab"><el-tab-pane v-for="name in ['Users', 'Groups']" :label="name" :name="name" /></el-tabs>
    <el-table :data="rows.slice((state.page - 1) * state.size, state.page * state.size)" height="460"
      @selection-change="state.selected = $event.map((row) => row.name)" @sort-change="state.sort = $event.prop + ' ' + $event.order">
      <el-table-column type="selection" /><el-table-column prop="name" label="Name" /><el-table-column prop="age" label="Age" sortable /><el-table-column prop="city" label="City" />
      <el-table-column label="Active"><template #default="{ row }"><el-switch v-model="row.active" @change="did('switch ' + row.name)" /></template></el-table-column>
      <el-table-column label="Operations" fixed="right"><template #default="{ row }">
        <el-button size="small" @click="rename(row)">Rename</el-button><el-button size="small" type="danger" @click="remove(row)">Delete</el-button>
      </template></el-table-column>
    </el-table>
    <el-pagination v-model:current-page="state.page" v-model:page-size="state.size" :total="60" layout="total, sizes, prev, pager, next, jumper" />
    <p><el-dropdown @command="did"><el-button>Export</el-button><template #dropdown><el-dropdown-menu>
      <el-dropdown-item command="csv">As CSV</el-dropdown-item><el-dropdown-item command="pdf">As PDF</el-dropdown-item>
    </el-dropdown-menu></template></el-dropdown></p>
    <el-collapse v-model="state.folds"><el-collapse-item title="Help" name="Help">Ask an administrator.</el-collapse-item></el-collapse>`,
};

async function remove(row) {
  await ElMessageBox.confirm("This deletes the user for good. Continue?", "Warning", { type: "warning" });
  did(`delete ${row.name}`);
  ElMessage.success("Delete completed");
}

async function rename(row) {
  const { value } = await ElMessageBox.prompt("New name", "Rename user");
  did(`rename ${row.name} to ${value}`);
}

show({ form, table }, ElementPlus, { zones, remove, rename });
