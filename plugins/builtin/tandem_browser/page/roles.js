// What one element is: its role, its states and the words that name it.

const STATE = {};
STATE_NAMES.forEach((name, index) => (STATE[name] = 1 << index));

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
    td: "cell",
    textarea: "textbox",
    tr: "row",
    ul: "list",
    video: "img",
  }),
);
const INPUT_ROLES = new Map(
  Object.entries({
    button: "button",
    checkbox: "checkbox",
    file: "button",
    image: "button",
    number: "spinbutton",
    radio: "radio",
    range: "slider",
    reset: "button",
    search: "searchbox",
    submit: "button",
  }),
);
const CHECKABLE = words("checkbox radio switch menuitemcheckbox menuitemradio");
const FIELDS = words("textbox searchbox combobox spinbutton slider");
const CONTROLS = new Set([...CHECKABLE, ...FIELDS, ...words("button link menuitem option tab treeitem")]);
const KEPT_EMPTY = words("cell gridcell columnheader rowheader iframe img canvas progressbar meter");
const ROLES = new Set([
  ...CONTROLS,
  ...KEPT_EMPTY,
  ...TAG_ROLES.values(),
  ...words(
    "alert alertdialog grid listbox log menu menubar radiogroup tablist tabpanel timer toolbar tooltip tree treegrid",
  ),
]);
const NATIVE_FIELDS = words("input select textarea");
const PICKERS = words("date time datetime-local month week color range");

/** `marked` says whether it has any attribute. Most elements have none, and each question about one takes time. */
function roleOf(el, tag, marked = true) {
  const stated = (marked ? el.getAttribute("role") : null)
    ?.trim()
    .toLowerCase()
    .split(/\s+/)
    .find((role) => ROLES.has(role));
  if (tag === "select") return el.multiple ? "listbox" : "combobox";
  if (stated) return stated;
  if (tag === "a") return el.hasAttribute("href") ? "link" : "";
  if (tag === "input") return el.list && !PICKERS.has(el.type) ? "combobox" : (INPUT_ROLES.get(el.type) ?? "textbox");
  if (tag === "th") {
    const ofRow = el.scope ? el.scope.startsWith("row") : !el.closest("thead") && el.matches(":has(~ td)");
    return ofRow ? "rowheader" : "columnheader";
  }
  return mayEdit(tag, marked) && isEditor(el) ? "textbox" : (TAG_ROLES.get(tag) ?? "");
}

const mayEdit = (tag, marked) => marked || tag === "body";
const isEditor = (el) =>
  ((el.hasAttribute("contenteditable") || el === document.body) &&
    el.isContentEditable &&
    !el.parentElement?.isContentEditable) ||
  (el === document.body && document.designMode === "on");

/** The text of a label, without the field that it wraps and without what is hidden in it. */
function labelText(node, field, outermost = true) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (node.nodeType !== Node.ELEMENT_NODE || node === field || NATIVE_FIELDS.has(node.localName)) return "";
  const { display, visibility } = styleOf(node);
  if (!outermost && (display === "none" || visibility !== "visible")) return "";
  const inner = node.localName === "slot" ? node.assignedNodes({ flatten: true }) : (shadowOf(node) ?? node).childNodes;
  const text = node.localName === "img" ? node.alt : [...inner].map((kid) => labelText(kid, field, false)).join("");
  return display === "inline" && node.localName !== "br" ? text : ` ${text} `;
}

// `el.labels` searches the whole document for every field, so one walk looks the labels up once.
let labelIndex = new Map();
function labelsOf(el) {
  const root = el.getRootNode();
  if (!labelIndex.has(root))
    labelIndex.set(
      root,
      Map.groupBy(root.querySelectorAll("label"), (label) => label.control),
    );
  return labelIndex.get(root).get(el) ?? [];
}

const CAPTIONS = new Map(
  Object.entries({ fieldset: "legend", table: "caption", figure: "figcaption", details: "summary" }),
);

/** The name that the author gave the element, apart from its content. */
function labelOf(el, tag) {
  const ids = el.getAttribute("aria-labelledby");
  const join = (parts) => squeeze(parts.map((part) => (part ? labelText(part, el) : "")).join(" "));
  const others = ids?.split(/\s+/).map((id) => el.getRootNode().getElementById(id));
  const stated = (others && join(others)) || squeeze(el.getAttribute("aria-label"));
  if (stated) return stated;
  if (CAPTIONS.has(tag)) return join([el.querySelector(`:scope > ${CAPTIONS.get(tag)}`)]);
  return isLabelable(tag) && labelsOf(el).length ? join(labelsOf(el)) : "";
}
const isLabelable = (tag) =>
  NATIVE_FIELDS.has(tag) || tag === "button" || tag === "output" || tag === "progress" || tag === "meter";

const NOT_A_NAME = words(
  "fa fas far fab fal solid regular bi mdi glyphicon icon icons ico material symbols outlined lucide feather svg img " +
    "image btn button ui js el mui root css sm md lg xs xl fw primary secondary default active link item flex inline " +
    "block text bg px py mx my mt mb ml mr rounded cursor pointer hover focus center items justify png jpg gif font size small medium large base",
);

function wordsIn(identifier) {
  const parts = identifier
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u);
  return parts
    .filter((part) => /^\p{L}{2,}$/u.test(part) && !NOT_A_NAME.has(part))
    .slice(0, 4)
    .join(" ");
}

/** What an element without text may be called, going by its markup. */
function iconWords(el) {
  const found = [];
  for (const part of [el, ...[...el.querySelectorAll("i, span, svg, use, img")].slice(0, 4)]) {
    const picture =
      part.getAttribute("src") ?? /url\("(.*?)"/.exec(styleOf(part).backgroundImage + styleOf(part).content)?.[1];
    const file =
      picture &&
      !picture.startsWith("data:") &&
      picture
        .split(/[?#]/)[0]
        .split("/")
        .pop()
        .replace(/\.\w+$/, "");
    const symbol = part.localName === "use" && part.href.baseVal.split("#").pop();
    const marks = ["data-icon", "data-action", "data-testid", "id", "class"].map((name) => part.getAttribute(name));
    const drawn = /^"(.*[A-Za-z\u4e00-\u9fff].*)"$/.exec(styleOf(part, "::before").content)?.[1];
    found.push(drawn, part.getAttribute("title"), ...[file, symbol, ...marks].map((mark) => mark && wordsIn(mark)));
  }
  return found;
}

const ARIA_STATES = new Map(
  Object.entries({
    "aria-checked": { true: STATE.checked, false: STATE.unchecked, mixed: STATE.mixed },
    "aria-pressed": { true: STATE.checked, false: STATE.unchecked, mixed: STATE.mixed },
    "aria-expanded": { true: STATE.expanded, false: STATE.collapsed },
    "aria-selected": { true: STATE.selected },
    "aria-disabled": { true: STATE.disabled },
    "aria-invalid": { true: STATE.invalid },
    "aria-modal": { true: STATE.modal },
    "aria-multiselectable": { true: STATE.multiple },
    "aria-readonly": { true: STATE.readonly },
    "aria-required": { true: STATE.required },
    draggable: { true: STATE.draggable },
  }),
);
const CHECK_STATES = STATE.checked | STATE.unchecked | STATE.mixed;

function statesOf(el, tag, role) {
  let states = 0;
  for (const name of el.hasAttributes() ? el.getAttributeNames() : [])
    states |= ARIA_STATES.get(name)?.[el.getAttribute(name)];
  if (CHECKABLE.has(role) && !(states & CHECK_STATES)) states |= STATE.unchecked;
  if (isLabelable(tag) && el.matches(":disabled")) states |= STATE.disabled;
  if (tag === "summary") states |= el.parentNode.open ? STATE.expanded : STATE.collapsed;
  if (tag === "dialog" && el.matches(":modal")) states |= STATE.modal;
  return states;
}

const optionText = (option) => squeeze(option.label || option.text);
const choicesOf = (select) => [...select.options].filter((option) => !option.matches(":disabled") && !option.hidden);

function editorText(el) {
  const text = el.innerText
    .replace(/\u00a0/g, " ")
    .replace(/[\u200b\ufeff]/g, "")
    .replace(/\n+$/, "");
  // `innerText` puts two line breaks between paragraphs, and three more for each empty one.
  return el.querySelector("p") ? text.replace(/\n+/g, (breaks) => "\n".repeat(Math.ceil(breaks.length / 3))) : text;
}

const SENSITIVE = /\b(cc-number|cc-csc|cc-exp|one-time-code|current-password|new-password)\b/i;

/** Fill in an item for an input, a select, a text area or a rich-text editor. */
function describeField(item, el, tag) {
  const type = tag === "input" ? el.type : "";
  const placeholder =
    el.getAttribute("placeholder") ?? el.getAttribute("aria-placeholder") ?? el.getAttribute("data-placeholder");
  const aliases = [placeholder, el.getAttribute("title")];
  item.name = labelOf(el, tag);
  if (el.hasAttribute("aria-label") || el.hasAttribute("aria-labelledby")) {
    aliases.unshift(...labelsOf(el).map((label) => labelText(label, el)));
  }
  if (el.required) item.states |= STATE.required;
  if (SENSITIVE.test(el.getAttribute("autocomplete") ?? "")) item.states |= STATE.sensitive;
  if (el.multiple) item.states |= STATE.multiple;
  if (el.matches(":user-invalid")) item.states |= STATE.invalid;
  if (tag === "select") {
    item.value = [...el.selectedOptions].map(optionText).join(", ");
    item.options = choicesOf(el).map(optionText).join(LIST);
  } else if (type === "checkbox" || type === "radio") {
    // A scripted switch may cancel the click, and keep its state in `aria-checked` alone.
    if (!keptCurrent.has(el) || !el.hasAttribute("aria-checked")) item.states &= ~CHECK_STATES;
    if (!(item.states & CHECK_STATES))
      item.states |= el.indeterminate ? STATE.mixed : el.checked ? STATE.checked : STATE.unchecked;
  } else if (type === "file") {
    item.states |= STATE.file;
    item.value = [...el.files].map((file) => file.name).join(", ");
  } else if (INPUT_ROLES.get(type) === "button") {
    aliases.unshift(item.name);
    const fallback = type === "reset" ? "Reset" : type === "button" ? "" : "Submit";
    item.name = squeeze(type === "image" ? el.alt : el.value) || item.name || fallback;
  } else {
    item.value =
      type === "password" ? "•".repeat([...el.value].length) : NATIVE_FIELDS.has(tag) ? el.value : editorText(el);
    item.states |= el.readOnly ? STATE.readonly : STATE.editable;
    if (type === "password") item.states |= STATE.password;
    else if (tag !== "input") item.states |= STATE.multiline;
    else if (type !== "text" && type !== "search") item.kind = type;
    if (el.list)
      item.options = choicesOf(el.list)
        .map((option) => option.value)
        .join(LIST);
    if (el.classList.contains("xterm-helper-textarea")) item.states |= STATE.terminal;
  }
  if (!item.name) aliases.push(...["name", "id"].map((name) => wordsIn(el.getAttribute(name) ?? "")));
  setAliases(item, aliases);
}

function setAliases(item, aliases) {
  const kept = aliases.map((alias) => squeeze(alias)).filter((alias) => alias && alias !== item.name);
  item.aliases = [...new Set(kept)].slice(0, 6).join(LIST);
}
