// Marks the regions of which the tree holds only a part. Where it is known on which sides the rest lies, the item's
// `kind` lists them. Lists are recognised in virtual.js and endless.js, and code editors in editors.js.

const SIDES = ["above", "below", "left", "right"];

function markPartial(item, ...sides) {
  if (!sides.length) return;
  item.states |= STATE.incomplete;
  item.kind = SIDES.filter((side) => sides.includes(side) || item.kind.includes(side)).join(" ");
}

/** Called for each item as the walk makes it, so that no second walk has to look for these. */
function noteRegion(item, tag) {
  const { role, kids } = item;
  if (tag === "canvas" && mayShowText(item)) item.states |= STATE.incomplete;
  if (!kids && loadsMore(item)) walk.loadButtons.push(item);
  if (!kids) return;
  if (role === "row") unwrapCells(item);
  if (TABLE_ROLES.has(role)) walk.tables.push(item);
  const last = kids.at(-1);
  // A scripted grid places its rows by style, and leaves their elements where they are when it sorts them.
  if (last.role === "row" && last.layer.el === last.el) sortByPlace(kids);
  if (COUNTED_ROLES.has(last.role) && last.el.hasAttribute("aria-setsize")) walk.counted.push(item);
}
const COUNTED_ROLES = words("option treeitem listitem article");

/** A scripted scroll bar hides the overflow, and listens for the wheel. */
const isScrolledByScript = (el) => wheeled.has(el) || wheeled.has(parentNodeOf(el)) || scrollHandlers.has(el);

/** Called for each element that can be scrolled. */
function noteScroller(el, rect, kids) {
  if (!kids.length || lengthOf(rect, DOWN) < MIN_SCROLLER) return;
  const down = el.scrollHeight > el.clientHeight + 1;
  const across = el.scrollWidth > el.clientWidth + 1;
  if (down || across) walk.scrollers.push({ el, rect, kids, down, across, isPage: false });
}

function markLists(roots) {
  const page = document.scrollingElement;
  const scrollers = [...walk.scrollers];
  if (page && document.body && (heedsScrolling || scrollListeners(page).length) && page.scrollHeight > innerHeight + 1)
    scrollers.push({ el: page, rect: viewport(), kids: roots, down: true, across: false, isPage: true });
  for (const scroller of scrollers) {
    if (scroller.down) markVirtual(scroller, DOWN, roots);
    if (scroller.across) markVirtual(scroller, ACROSS, roots);
    if (scroller.down) markEndless(scroller, roots);
  }
  for (const button of walk.loadButtons) markListAbove(button, roots);
  walk.tables.forEach(markCountedTable);
  walk.counted.forEach(markCountedList);
}

// Canvases. One that holds only lines and shapes has no text to miss.

const lettersDrawn = new WeakMap();
const pictured = new WeakSet(); // Canvases that were given pixels, in which there may be text.
const MIN_LETTERS = 3; // Fewer are an avatar's initials or a count.
const MIN_PICTURE = { width: 150, height: 60 };
const CAME_LATE = !!document.documentElement; // What the page drew before this script came is not known.

function noteLetters(canvas, count) {
  lettersDrawn.set(canvas, (lettersDrawn.get(canvas) ?? 0) + count);
}
for (const context of [window.CanvasRenderingContext2D, window.OffscreenCanvasRenderingContext2D]) {
  for (const name of ["fillText", "strokeText"]) {
    patch(context?.prototype, name, (draw, self, args) => {
      // Two Chinese characters make a word.
      noteLetters(self.canvas, String(args[0]).replace(/[\u3040-\u9fff]/g, "..").length);
      return draw.apply(self, args);
    });
  }
  for (const name of ["drawImage", "putImageData"]) {
    patch(context?.prototype, name, (draw, self, args) => {
      pictured.add(self.canvas);
      if (lettersDrawn.has(args[0])) noteLetters(self.canvas, lettersDrawn.get(args[0]));
      return draw.apply(self, args);
    });
  }
}
for (const name of ["getContext", "transferControlToOffscreen"]) {
  patch(HTMLCanvasElement.prototype, name, (get, canvas, args) => {
    if (args[0] !== "2d") pictured.add(canvas);
    return get.apply(canvas, args);
  });
}

function mayShowText({ el, rect }) {
  const width = lengthOf(rect, ACROSS);
  if (lettersDrawn.get(el) >= MIN_LETTERS && width > MIN_SCROLLER) return true;
  if (!pictured.has(el) && !CAME_LATE) return false;
  const style = styleOf(el);
  const isBackdrop = style.pointerEvents === "none" || Number(style.zIndex) < 0 || el.ariaHidden === "true";
  return !isBackdrop && width >= MIN_PICTURE.width && lengthOf(rect, DOWN) >= MIN_PICTURE.height;
}

// Documents that the browser shows in a viewer of its own, which no script can look into.

const isPdf = () => document.contentType === "application/pdf";

function documentItem(el, address, rect, scope) {
  const item = newItem(el, "document", rect, scope);
  const file = /^(data|blob):/.test(address) ? "" : address.split(/[?#]/)[0].split("/").pop();
  item.name = labelOf(el, "") || squeeze(el.getAttribute("title")) || file;
  item.states |= STATE.incomplete;
  return item;
}

/** An <embed> or an <object>, unless it shows a picture or plays something. */
function addEmbedded(el, scope, block) {
  const address = el.getAttribute("src") ?? el.getAttribute("data") ?? "";
  const isMedia = /^(image|video|audio)\//.test(el.type) || /\.(svg|png|jpe?g|gif|webp|mp[34])([?#]|$)/i.test(address);
  const rect = rectOf(el);
  if (!address || isMedia || !hasArea(rect) || !overlaps(rect, scope.reach)) return false;
  flush(block);
  block.kids.push(documentItem(el, address, rect, scope));
  return true;
}
