// An element's role, as in ARIA.

import { BUTTON_TYPES, isRichTextEditor, PICKER_TYPES } from "../dom/forms.js";
import { wordSet } from "../dom/strings.js";

const TAG_ROLES = new Map(
  Object.entries({
    article: "article",
    aside: "complementary",
    button: "button",
    canvas: "canvas",
    dd: "definition",
    details: "group",
    dialog: "dialog",
    dt: "term",
    fieldset: "group",
    figure: "figure",
    footer: "contentinfo",
    form: "form",
    frame: "iframe",
    h1: "heading",
    h2: "heading",
    h3: "heading",
    h4: "heading",
    h5: "heading",
    h6: "heading",
    header: "banner",
    iframe: "iframe",
    img: "img",
    li: "listitem",
    main: "main",
    menu: "list",
    meter: "meter",
    nav: "navigation",
    ol: "list",
    output: "status",
    progress: "progressbar",
    search: "search",
    section: "region",
    summary: "button",
    svg: "img",
    table: "table",
    textarea: "textbox",
    tr: "row",
    ul: "list",
    video: "img",
  }),
);

const INPUT_ROLES = new Map(
  Object.entries({
    checkbox: "checkbox",
    number: "spinbutton",
    radio: "radio",
    range: "slider",
    search: "searchbox",
  }),
);

export const CHECKABLE_ROLES = wordSet("checkbox radio switch menuitemcheckbox menuitemradio");
export const FIELD_ROLES = wordSet("textbox searchbox combobox spinbutton slider");
export const CONTROL_ROLES = new Set([
  ...CHECKABLE_ROLES,
  ...FIELD_ROLES,
  ...wordSet("button link menuitem option tab treeitem"),
]);
export const TABLE_ROLES = wordSet("table grid treegrid");
export const CELL_ROLES = wordSet("cell gridcell columnheader rowheader");

/** An element with one of these roles is an item even if it has no content. */
export const ROLES_KEPT_EMPTY = new Set([...CELL_ROLES, ...wordSet("iframe img canvas progressbar meter")]);

/** Any other value of the `role` attribute is ignored. */
const KNOWN_ROLES = new Set([
  ...CONTROL_ROLES,
  ...TABLE_ROLES,
  ...ROLES_KEPT_EMPTY,
  ...TAG_ROLES.values(),
  ...wordSet("alert alertdialog listbox log menu menubar radiogroup tablist tabpanel timer toolbar tooltip tree"),
]);

/** These roles only structure a page. A control, a picture or a table looks like one whatever its author calls it. */
const STRUCTURE_ROLES = wordSet("article banner complementary contentinfo figure group heading list listitem region");

/** Values of the `role` attribute that the tree does not use, but that take a structure role away. */
const CANCELLING_ROLES = wordSet("none presentation note separator");

/** A <header> or a <footer> in one of these is that part's own, and not the page's. */
const SECTIONS = "article, aside, main, nav, section";

/** Elements whose children are not drawn as page content. */
export const REPLACED_TAGS = wordSet("img canvas video audio iframe frame progress meter object embed");

/**
 * The role, or "" if it has none. Most elements have no attributes, and `hasAttributes` saves asking for each.
 * @param {Element} element
 * @param {string} tag
 * @param {boolean} [hasAttributes]
 */
export function roleOf(element, tag, hasAttributes = true) {
  if (tag === "select") return element.multiple ? "listbox" : "combobox";
  const statedRoles = hasAttributes ? element.getAttribute("role")?.trim().toLowerCase().split(/\s+/) : null;
  const stated = statedRoles?.find((role) => KNOWN_ROLES.has(role));
  if (stated) return stated;
  const implicit = implicitRoleOf(element, tag, hasAttributes);
  const isCancelled = STRUCTURE_ROLES.has(implicit) && statedRoles?.some((role) => CANCELLING_ROLES.has(role));
  return isCancelled ? "" : implicit;
}

/**
 * The role that an element has by its tag and its place.
 * @param {Element} element
 * @param {string} tag
 * @param {boolean} hasAttributes
 */
function implicitRoleOf(element, tag, hasAttributes) {
  if (tag === "a") return element.hasAttribute("href") ? "link" : "";
  if (tag === "input") return inputRoleOf(/** @type {HTMLInputElement} */ (element));
  if (tag === "th") return isRowHeader(/** @type {HTMLTableCellElement} */ (element)) ? "rowheader" : "columnheader";
  if ((hasAttributes || tag === "body") && isRichTextEditor(element)) return "textbox";
  if (tag === "td") return element.closest("table")?.role?.endsWith("grid") ? "gridcell" : "cell";
  if ((tag === "header" || tag === "footer") && element.closest(SECTIONS)) return "";
  return TAG_ROLES.get(tag) ?? "";
}

/** @param {HTMLInputElement} element */
function inputRoleOf({ type, list }) {
  if (list && !PICKER_TYPES.has(type)) return "combobox";
  if (BUTTON_TYPES.has(type)) return "button";
  return INPUT_ROLES.get(type) ?? "textbox";
}

/** @param {HTMLTableCellElement} header */
function isRowHeader(header) {
  if (header.scope) return header.scope.startsWith("row");
  return !header.closest("thead") && header.matches(":has(~ td)");
}
