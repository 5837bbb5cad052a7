// Reports what a person does in a page. Events that the page makes up itself are not trusted, and are passed over.
(() => {
  const PRESSABLE = "button, a[href], summary, [role=button], input:is([type=checkbox], [type=submit], [type=button])";
  const UNTYPED = "[type=checkbox], [type=radio], [type=file]";
  const passwords = new WeakSet(); // "Show password" turns one into a text field.
  let lastKey = "";

  const send = (kind, element, more) => window.__tandemMimic({ kind, ref: element && window.__tandem?.ref(element), ...more });
  const at = (event) => (window === top ? { x: Math.round(event.clientX), y: Math.round(event.clientY) } : {});
  const isPrivate = (element) =>
    element.type === "password" || passwords.has(element) || /password|one-time|cc-/.test(element.autocomplete ?? "");
  const on = (type, report) => {
    const listener = (event) => event.isTrusted && report(event.composedPath()[0], event);
    addEventListener(type, listener, { capture: true, passive: true });
  };

  new MutationObserver((changes) => {
    for (const change of changes) if (change.oldValue === "password") passwords.add(change.target);
  }).observe(document, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });

  // The browser draws these outside the page, where no event tells of the answer.
  for (const name of ["alert", "confirm"]) {
    const native = window[name];
    window[name] = (...words) => {
      const answer = native.apply(window, words);
      send("answer", null, { text: answer === false ? "Cancel" : "OK" });
      return answer;
    };
  }

  // The press, not the click: by the time of the click the page may already have changed.
  on("pointerdown", (element, event) => {
    lastKey = "";
    if (event.button !== 0) return;
    const control = element.closest?.("a[href], button") ? null : element.closest?.("label")?.control;
    send("click", control ?? element, at(event));
  });
  on("input", (element) => {
    if (element.matches("select")) send("select", element, { text: element.selectedOptions[0]?.label ?? "" });
    else if (element.matches("[type=radio]") && lastKey) send("click", element);
    else if (!element.matches(UNTYPED)) {
      send("type_text", element, { text: element.value ?? element.innerText, private: isPrivate(element) });
    }
  });
  on("keydown", (element, event) => {
    lastKey = event.key;
    if (event.isComposing || event.repeat) return;
    const presses = (event.key === "Enter" && element.type !== "checkbox") || (event.key === " " && !element.href);
    const breaksLine = element.matches("textarea") || element.isContentEditable;
    if (presses && element.matches(PRESSABLE)) send("click", element);
    else if (event.key === "Escape" || (event.key === "Enter" && !breaksLine && !element.matches("select, option"))) {
      send("press_key", element, { text: event.key });
    }
  });
  on("wheel", (element, event) => {
    const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
    const text = sideways ? (event.deltaX > 0 ? "right" : "left") : event.deltaY > 0 ? "down" : "up";
    send("scroll", element, { text, ...at(event) });
  });
})();
