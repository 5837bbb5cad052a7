// Reports what a person does in a page. Events that the page makes up itself are not trusted, and are passed over.
(() => {
  const PRESSABLE = "button, a[href], summary, [role=button], input:is([type=checkbox], [type=submit], [type=button])";
  const UNTYPED = "[type=checkbox], [type=radio], [type=file]";
  const MODIFIERS = { ctrlKey: "ctrl", altKey: "alt", shiftKey: "shift", metaKey: "meta" };
  const BROWSERS =
    /^((ctrl|meta)\+(shift\+)?[-+=0-9acdefghijlopru[\]]|alt\+([def]|Home|Arrow(Left|Right))|F([3567]|1[12]))$/;
  const EDITS =
    /^(shift\+)?.$|(^|\+)(Backspace|Delete|Insert|Home|End|Arrow\w+|Page\w+)$|^(ctrl|meta)\+(shift\+)?[vxyz]$/u;
  const DRAG_PX = 8;
  const DOUBLE_MS = 400;
  const passwords = new WeakSet(); // "Show password" turns one into a text field.
  let byKey = false;
  let press = null; // The last press of the pointer.
  let undecided = null; // What to report of a key once the page has dealt with it.

  function send(kind, element, more) {
    decide();
    window.__tandemMimic({ kind, ref: element && window.__tandem?.ref(element), ...more });
  }
  function decide() {
    const report = undecided;
    undecided = null;
    report?.();
  }
  const at = (event) => (window === top ? { x: Math.round(event.clientX), y: Math.round(event.clientY) } : {});
  const held = (event) => Object.keys(MODIFIERS).flatMap((flag) => (event[flag] ? [MODIFIERS[flag]] : []));
  const inParagraphs = (element) =>
    element.firstChild && [...element.childNodes].every((node) => node.localName === "p");
  // innerText would put an empty line between an editor's paragraphs.
  const linesOf = (element) => [...element.children].map((line) => line.innerText.replace(/\n$/, "")).join("\n");
  const textOf = (element) => String(element.value ?? (inParagraphs(element) ? linesOf(element) : element.innerText));
  const isField = (element) =>
    element.isContentEditable || (element.matches("input, textarea, select, option") && !element.matches(PRESSABLE));
  const isPrivate = (element) =>
    element.type === "password" || passwords.has(element) || /password|one-time|cc-/.test(element.autocomplete ?? "");
  const typed = (element) => send("type_text", element, { text: textOf(element), private: isPrivate(element) });
  const on = (type, report) => {
    const listener = (event) => event.isTrusted && report(event.composedPath()[0], event);
    addEventListener(type, listener, { capture: true, passive: true });
  };

  new MutationObserver((changes) => {
    for (const change of changes) if (change.oldValue === "password") passwords.add(change.target);
  }).observe(document, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });

  // The browser tells of these just as it does when a person does them.
  for (const [owner, name] of [
    ...["back", "forward", "go"].map((way) => [History.prototype, way]),
    [window, "close"],
  ]) {
    const native = owner[name];
    owner[name] = function (...values) {
      send("scripted");
      return native.apply(this, values);
    };
  }

  on("pointerover", (element, event) => event.buttons || send("hover", element));
  // The press, not the click: by the time of the click the page may already have changed.
  on("pointerdown", (element, event) => {
    const last = press;
    const scroller = element === document.documentElement ? document.scrollingElement : element;
    const onBar =
      scroller.clientWidth && scroller.scrollHeight > scroller.clientHeight && event.offsetX >= scroller.clientWidth;
    byKey = false;
    press = { element, event, box: element.getBoundingClientRect(), bar: onBar && scroller, top: scroller.scrollTop };
    if (onBar || event.button > 2) return;
    const label = element.closest("a[href], button") ? null : element.closest("label");
    const control = label?.control ?? element.closest("select") ?? element;
    const repeats = last?.element === element && !last.second && event.timeStamp - last.event.timeStamp < DOUBLE_MS;
    press.second = repeats && !event.button && !control.matches(UNTYPED);
    const kind = event.button === 2 ? "right_click" : press.second ? "double_click" : "click";
    clicked(kind, control, { ...at(event), items: event.button === 1 ? ["ctrl"] : held(event) });
  });
  function clicked(kind, element, more) {
    const text = element.type === "checkbox" ? (element.checked ? "uncheck" : "check") : "";
    send(kind, element, { text, ...more });
  }
  on("pointerup", (element, event) => {
    if (!press || event.button) return;
    const dy = press.bar && Math.round(press.bar.scrollTop - press.top);
    if (dy) send("scroll", press.bar, { text: dy > 0 ? "down" : "up", dy });
    const stayed =
      press.element.getBoundingClientRect().x === press.box.x &&
      press.element.getBoundingClientRect().y === press.box.y;
    const slipped = stayed && element === press.element && element.closest(PRESSABLE) && press.box.height < 60;
    if (!press.bar && !slipped && !isField(press.element)) dragged(event, !getSelection().isCollapsed && stayed);
  });
  on("dragend", (element, event) => press && dragged(event, false));
  function dragged(event, selecting) {
    const [dx, dy] = [event.pageX - press.event.pageX, event.pageY - press.event.pageY].map(Math.round);
    if (Math.hypot(dx, dy) < DRAG_PX) return;
    send("drag", press.element, { dx, dy, text: selecting ? "selection" : "" });
    press = null;
  }
  on("drop", (element, event) => event.dataTransfer.files.length && send("other", element, { text: "drop" }));
  on("wheel", (element, event) => {
    const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
    const text = sideways ? (event.deltaX > 0 ? "right" : "left") : event.deltaY > 0 ? "down" : "up";
    if (!event.ctrlKey) send("scroll", element, { text, dy: Math.round(event.deltaY), ...at(event) });
  });

  on("input", (element, event) => {
    undecided = null;
    if (element.matches("select")) send("select", element, { items: [...element.selectedOptions].map((o) => o.label) });
    else if (element.type === "file") {
      window.__tandemMimicFiles = [...element.files]; // Only the browser knows their folders.
      send("upload", element, { items: [...element.files].map((file) => file.name) });
    } else if (element.type === "radio" && byKey) send("click", element);
    else if (event.inputType?.startsWith("format")) send("other", element, { text: "formatting" });
    else if (!element.matches(UNTYPED)) typed(element);
  });
  /** Editors and masked fields take the keys themselves, and then there is no input event. */
  function afterwards(element, edits, otherwise) {
    decide();
    const before = edits && textOf(element);
    undecided = () => (edits && textOf(element) !== before ? typed(element) : otherwise?.());
    setTimeout(decide);
  }
  on("paste", (element) => {
    const field = element.closest("[contenteditable]") ?? element;
    if (isField(field)) afterwards(field, true);
    else send("other", element, { text: "paste" });
  });
  on("keydown", (element, event) => {
    byKey = true;
    if (event.isComposing || /^(Control|Alt|AltGraph|Shift|Meta|\w+Lock|Dead|Process|Unidentified)$/.test(event.key))
      return;
    const letter = [...event.key].length === 1;
    const written = letter && (!(event.ctrlKey || event.altKey || event.metaKey) || event.getModifierState("AltGraph"));
    const text = written ? event.key : [...held(event), letter ? event.key.toLowerCase() : event.key].join("+");
    const pressed = () => send("press_key", element, { text });
    const field = isField(element);
    const presses = (text === "Enter" && element.type !== "checkbox") || (text === " " && !element.href);
    const ownEnter =
      /^(shift\+)?Enter$/.test(text) && (element.matches("textarea, select, option") || element.isContentEditable);
    const suggests = /^Arrow(Up|Down)$/.test(text) && element.matches("input:is([role=combobox], [aria-autocomplete])");
    if (presses && element.matches(PRESSABLE)) clicked("click", element);
    else if (element.isContentEditable && /^(ctrl|meta)\+[biu]$/.test(text))
      send("other", element, { text: "formatting" });
    else if (!suggests && (ownEnter || BROWSERS.test(text) || (field && EDITS.test(text)))) {
      const edits = field && EDITS.test(text) && !/Arrow/.test(text);
      afterwards(element, edits, () => event.defaultPrevented && !(written && isPrivate(element)) && pressed());
    } else if (!/^(ctrl|meta)\+v$/.test(text)) pressed();
  });
})();
