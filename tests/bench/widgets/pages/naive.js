import naive, { NButton } from "naive-ui";
import { h } from "vue/dist/vue.esm-bundler.js";
import { COUNTRIES, did, people } from "./shared.js";
import { show } from "./vue.js";

const options = (names) => names.map((name) => ({ label: name, value: name }));
const branch = (name, ...children) => ({ label: name, value: name, key: name, children: children.length ? children : undefined });
const offices = [
  branch("Europe", branch("France", branch("Paris"), branch("Lyon")), branch("Norway", branch("Oslo"))),
  branch("Asia", branch("Japan", branch("Kyoto"))),
];
const teams = [branch("Engineering", branch("Web"), branch("Mobile")), branch("Sales", branch("Retail"))];

const form = {
  state: { title: "", plan: "Free", country: null, skills: ["Go"], office: null, team: null, tags: ["draft"], seats: 2, code: [], due: null, period: null, time: null, volume: 20, price: [20, 80], rating: 2, renew: false, billing: "Monthly", channels: ["Email"], file: null },
  template: `<n-form><n-grid :cols="3" :x-gap="24">
    <n-form-item-gi label="Title"><n-input v-model:value="state.title" /></n-form-item-gi>
    <n-form-item-gi label="Plan"><n-select v-model:value="state.plan" :options="options(['Free', 'Team', 'Team Plus'])" /></n-form-item-gi>
    <n-form-item-gi label="Country"><n-select v-model:value="state.country" filterable :options="options(COUNTRIES)" /></n-form-item-gi>
    <n-form-item-gi label="Skills"><n-select v-model:value="state.skills" multiple :options="options(['Go', 'Java', 'JavaScript', 'Python'])" /></n-form-item-gi>
    <n-form-item-gi label="Office"><n-cascader v-model:value="state.office" check-strategy="child" :options="offices" /></n-form-item-gi>
    <n-form-item-gi label="Department"><n-tree-select v-model:value="state.team" default-expand-all :options="teams" /></n-form-item-gi>
    <n-form-item-gi label="Tags"><n-dynamic-tags v-model:value="state.tags" /></n-form-item-gi>
    <n-form-item-gi label="Seats"><n-input-number v-model:value="state.seats" /></n-form-item-gi>
    <n-form-item-gi label="Verification code"><n-input-otp v-model:value="state.code" /></n-form-item-gi>
    <n-form-item-gi label="Due date"><n-date-picker v-model:formatted-value="state.due" type="date" /></n-form-item-gi>
    <n-form-item-gi label="Period"><n-date-picker v-model:formatted-value="state.period" type="daterange" /></n-form-item-gi>
    <n-form-item-gi label="Reminder"><n-time-picker v-model:formatted-value="state.time" format="HH:mm" /></n-form-item-gi>
    <n-form-item-gi label="Volume"><n-slider v-model:value="state.volume" :step="5" /></n-form-item-gi>
    <n-form-item-gi label="Price"><n-slider v-model:value="state.price" range /></n-form-item-gi>
    <n-form-item-gi label="Rating"><n-rate v-model:value="state.rating" /></n-form-item-gi>
    <n-form-item-gi label="Auto renew"><n-switch v-model:value="state.renew" /></n-form-item-gi>
    <n-form-item-gi label="Billing"><n-radio-group v-model:value="state.billing"><n-radio-button v-for="name in ['Monthly', 'Yearly']" :value="name" :label="name" /></n-radio-group></n-form-item-gi>
    <n-form-item-gi label="Channels"><n-checkbox-group v-model:value="state.channels"><n-checkbox v-for="name in ['Email', 'SMS']" :value="name" :label="name" /></n-checkbox-group></n-form-item-gi>
    <n-form-item-gi label="Contract"><n-upload :default-upload="false" @change="state.file = $event.file.name"><n-button>Upload File</n-button></n-upload></n-form-item-gi>
  </n-grid></n-form>`,
};

const orders = people(300).map(({ id, name, city }) => ({ key: `ORD-${1000 + id}`, name, city }));
const columns = [
  { type: "selection" },
  { title: "Order", key: "key" },
  { title: "Customer", key: "name", sorter: "default" },
  { title: "City", key: "city" },
  { title: "Action", key: "action", render: (row) => h(NButton, { size: "small", onClick: () => did(`ship ${row.key}`) }, () => "Ship") },
];

const table = {
  state: { tab: "Orders", selected: [], sort: null, asking: false },
  template: `<n-dropdown trigger="hover" :options="commands" @select="did($event)"><n-button>More</n-button></n-dropdown>
  <n-button @click="state.asking = true">Archive</n-button>
  <n-modal v-model:show="state.asking" preset="dialog" title="Archive orders" content="Archive all shipped orders?"
    positive-text="Confirm" negative-text="Cancel" @positive-click="did('archive')" />
  <n-tabs v-model:value="state.tab" type="line">
    <n-tab-pane name="Orders">
      <n-data-table v-model:checked-row-keys="state.selected" :columns="columns" :data="orders" :max-height="400" virtual-scroll
        @update:sorter="state.sort = $event.columnKey + ' ' + $event.order" />
    </n-tab-pane>
    <n-tab-pane name="Returns">None yet.</n-tab-pane>
  </n-tabs>`,
};

const commands = [branch("Print"), branch("Export", branch("CSV"), branch("PDF"))];
show({ form, table }, naive, { options, offices, teams, orders, columns, commands });
