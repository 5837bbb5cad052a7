// What the executor calls. Each call takes one JSON value and returns JSON text.

const calls = {
  async aim({ target, press, drags, field, ...options }) {
    const find = () => locate(target, { accepts: field ? reachesField : reaches, ...options });
    let found = await find();
    if (press && !drags && maySend(found.item, target.number)) {
      const quiet = await leaveField(found.item.el);
      if (!quiet) throw new Refusal("was not pressed, because the page reacted when the field was left");
      found = await find();
    }
    const { item, x, y } = found;
    if (options.framed) await nextFrame();
    beginAction();
    if (press) arm(item, x, y, drags);
    return { x, y };
  },
  async settle({ reading, first }) {
    const value = first ? await calls[first.name](first.argument) : undefined;
    if (first) await nextTask(); // What the page does in answer has then begun.
    const missed = disarm();
    // A message to the parent, or to a frame, is delivered after the next frame has been drawn.
    if (window !== top || hasOwnFrames()) await nextFrame();
    noteTyped();
    await drain();
    // A new page gives its `autofocus` field the focus only with its first frame.
    if (action === LOAD && focusedElement() === document.body && document.querySelector("[autofocus]")) await nextFrame();
    const downloads = downloadsAsked;
    downloadsAsked = 0;
    const typed = reading && typedInto?.isConnected ? { held: textOf(typedInto), before: heldAtKey } : null;
    const status = performance.getEntriesByType("navigation")[0]?.responseStatus ?? 0;
    return { value, missed, downloads, typed, departing, status };
  },
  begin: beginAction,
  drain,
  reselect: () => (
    typedInto.focus({ preventScroll: true }),
    typedInto === focusedElement() && (selectAll(typedInto), true)
  ),
  changed: (ms) => SCRIPTED && sleep(ms),
  frame: nextFrame,
  saveShown() {
    if (/html/.test(document.contentType)) return false;
    Object.assign(document.createElementNS("http://www.w3.org/1999/xhtml", "a"), {
      href: location.href,
      download: "",
    }).click();
    return true;
  },
  disarm,
  forbidMessages,
  leaveField,
  throughFrame,
  enterCaret,
  enterField,
  setPicker,
  choose,
  focusOn,
  scroll,
};

async function answer(run) {
  watchDocument();
  try {
    const value = (await run()) ?? null;
    const workers = sharedWorkers || undefined;
    sharedWorkers = "";
    return stringify({ value, workers });
  } catch (error) {
    if (error instanceof Refusal) return stringify({ refusal: error.message.toWellFormed() });
    throw error;
  }
}

Object.defineProperty(window, "__tandem", {
  value: Object.freeze({
    /** With `report`, a snapshot follows the call in the same round trip. */
    async call(name, argument, report, actionSerial = serial) {
      serial = actionSerial;
      const reply = await answer(() => calls[name]?.(argument));
      const wasted = name === "settle" && departing;
      if (wasted) departing = false;
      if (!report || wasted) return list([reply, "null", "null"]);
      return list([reply, snapshot(report), reportEffects(report.afterWrite)]);
    },
    noteShadow,
    /** For the script in a frame. */
    actionUnderWay: () => (now() - actedAt < SHORT_MS ? serials.get(action) : undefined),
    element: (number) => known.get(number)?.el,
    fileInput(target) {
      try {
        return fileInput(target);
      } catch (error) {
        return error.message;
      }
    },
    /** For recorders: a reference to the node that shows an element, which `BrowserExecutor.node_id` resolves. */
    ref: (el) => `${token} ${itemAround(el)?.id ?? numberOf(el, 0)}`,
  }),
});
