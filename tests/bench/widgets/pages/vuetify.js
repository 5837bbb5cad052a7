import "@mdi/font/css/materialdesignicons.css";
import { createVuetify } from "vuetify/dist/vuetify.esm.js";
import "vuetify/dist/vuetify.css";
import { show } from "./vue.js";

const form = {
  state: { name: "", bio: "", state: "Texas", country: null, toppings: [], tags: [], guests: 2, file: null, agree: false, wifi: true, room: "Single", heat: 20, stars: 2, meal: "Lunch", amenities: [] },
  template: `<v-app><v-container><v-row><v-col>
    <v-text-field v-model="state.name" label="First name" />
    <v-textarea v-model="state.bio" label="Bio" rows="2" />
    <v-select v-model="state.state" label="State" :items="['California', 'Florida', 'Texas', 'Virginia', 'West Virginia']" />
    <v-autocomplete v-model="state.country" label="Country" :items="COUNTRIES" />
    <v-select v-model="state.toppings" label="Toppings" :items="['Ham', 'Olives', 'Basil']" multiple chips />
    <v-combobox v-model="state.tags" label="Tags" multiple chips />
    <v-number-input v-model="state.guests" label="Guests" />
    <v-file-input label="Passport" @update:model-value="state.file = $event?.name" />
  </v-col><v-col>
    <v-checkbox v-model="state.agree" label="I agree" />
    <v-switch v-model="state.wifi" label="Wi-Fi" color="primary" />
    <v-radio-group v-model="state.room" label="Room" inline><v-radio v-for="name in ['Single', 'Double']" :label="name" :value="name" /></v-radio-group>
    <v-slider v-model="state.heat" label="Temperature" :max="40" :step="1" />
    <div>Service</div><v-rating v-model="state.stars" />
    <div><v-btn-toggle v-model="state.meal"><v-btn v-for="name in ['Lunch', 'Dinner']" :value="name">{{ name }}</v-btn></v-btn-toggle></div>
    <v-chip-group v-model="state.amenities" multiple filter><v-chip v-for="name in ['Lift', 'Garden', 'Parking']" :value="name" :text="name" /></v-chip-group>
  </v-col></v-row></v-container></v-app>`,
};

const table = {
  state: { tab: "Guests", search: "", selected: [], sort: [], page: 1, size: 5, panel: null },
  template: `<v-app><v-container>
    <v-tabs v-model="state.tab"><v-tab v-for="name in ['Guests', 'Rooms']" :value="name">{{ name }}</v-tab></v-tabs>
    <v-text-field v-model="state.search" label="Search" prepend-inner-icon="mdi-magnify" variant="outlined" single-line />
    <v-data-table v-model="state.selected" v-model:sort-by="state.sort" v-model:page="state.page" v-model:items-per-page="state.size" :search="state.search" :items="rows" item-value="name" show-select
      :headers="[{ title: 'Name', key: 'name' }, { title: 'Age', key: 'age' }, { title: 'City', key: 'city' }, { title: 'Actions', key: 'actions', sortable: false }]">
      <template #item.actions="{ item }"><v-icon icon="mdi-pencil" @click="did('edit ' + item.name)" /><v-icon icon="mdi-delete" @click="did('delete ' + item.name)" /></template>
    </v-data-table>
    <v-expansion-panels v-model="state.panel"><v-expansion-panel value="rules" title="House rules" text="No smoking." /></v-expansion-panels>
  </v-container></v-app>`,
};

show({ form, table }, createVuetify());
