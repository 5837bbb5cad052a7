import { createApp, reactive } from "vue/dist/vue.esm-bundler.js";
import { COUNTRIES, did, page, people } from "./shared.js";

// A page is a template and the first values of its `state`.
export function show(pages, plugin, more = {}) {
  const { template, state } = pages[page];
  window.state = reactive(state);
  const setup = () => ({ state: window.state, did, COUNTRIES, rows: reactive(people(60)), ...more });
  createApp({ template, setup }).use(plugin).mount("#app");
}
