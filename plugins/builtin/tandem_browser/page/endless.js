// Endless lists, which load more when their end comes into view.
//
// Nothing on the page says so. What gives one away is a long list and a script that watches for its end.

const MIN_ENDLESS_ITEMS = 5;
const MAX_SENTINELS = 3;

const sentinels = new Map(); // Elements that an IntersectionObserver watches, each with its observers.
const MAX_WATCHED = 500;
patch(IntersectionObserver.prototype, "observe", (observe, self, args) => {
  const result = observe.apply(self, args);
  // Pictures and links are watched in order to load them early, and a page's sections to mark them in its menu.
  if (args[0].matches("img, picture, video, iframe, a, header, footer, nav, section, h1, h2, h3, h4")) return result;
  if (sentinels.size >= MAX_WATCHED) sentinels.delete(sentinels.keys().next().value);
  sentinels.set(args[0], (sentinels.get(args[0]) ?? new Set()).add(self));
  return result;
});
function unwatch(el, observer) {
  sentinels.get(el)?.delete(observer);
  if (!sentinels.get(el)?.size) sentinels.delete(el);
}
patch(IntersectionObserver.prototype, "unobserve", (unobserve, self, args) => {
  unwatch(args[0], self);
  return unobserve.apply(self, args);
});
patch(IntersectionObserver.prototype, "disconnect", (disconnect, self, args) => {
  for (const el of sentinels.keys()) unwatch(el, self);
  return disconnect.apply(self, args);
});

/** The item in a scroller that has the most children of one kind, and those children. */
function longestList(items, best = { list: null, rows: [] }) {
  for (const item of items) {
    if (!item.kids || item.states & STATE.scrollable || item.role === "navigation") continue;
    best = longestList(item.kids, longerOf(best, item, item.kids));
  }
  return best;
}

function longerOf(best, list, kids) {
  if (kids.length <= best.rows.length) return best;
  const { role } = kids[kids.length >> 1];
  const rows = kids.filter((kid) => kid.role === role);
  return rows.length > best.rows.length ? { list, rows } : best;
}

/** Whether one of the last items, or a marker right after them, is watched. A page that watches many animates them. */
function hasSentinel(scroller, rows, side) {
  const span = union(rows[0].rect, rows.at(-1).rect);
  const reach = lengthOf(scroller.rect, DOWN) / 2;
  const watched = [...sentinels.keys()].filter((el) => el.isConnected && holds(scroller.el, el)).map(rectOf);
  const beside = watched.filter((rect) => rect.right >= span.left && rect.left <= span.right && rect.right > 0);
  const edge = side === "below" ? span.bottom : span.top;
  const atEdge = beside.filter((rect) => Math.abs(rect.top - edge) < reach && lengthOf(rect, DOWN) < reach * 2);
  const inList = beside.filter((rect) => rect.top >= span.top && rect.bottom <= span.bottom);
  return atEdge.length > 0 && inList.length <= MAX_SENTINELS;
}

// What a scroll listener that waits for the end looks like. One for a sticky header never asks how long the page is,
// and one for a progress bar compares that length with nothing.
const ASKS_LENGTH = /scrollHeight|\(document\)\.height\(/;
const ASKS_LIST_END = /offsetHeight|body\.clientHeight|getBoundingClientRect/;
const LOOPS = /forEach|\bfor ?\(/; // One that measures many elements animates them.
const ASKS_VIEW = /innerHeight|clientHeight/;
const COMPARES = /(?<![=<>])[<>]=?(?!\s*0(?![.\d]))\s*[\w$(.]|[^=!]===?(?!=)(?!\s*["'0])/;
const ASKS_START = /scrollTop\s*(===?\s*0|<=?\s*\d+)|![\w$.]+\.scrollTop/;
const ASKS_PLACE = /scroll(Y|Top|Left)|pageYOffset|getBoundingClientRect/;
const MAX_SCRIPT = 50_000; // A longer one is a library, which has code for everything.
const PAGED_REQUEST = /[?&_](page|offset|cursor|after|skip|start|limit|per_page|page_?(size|num|no|token))=/i;
const SAYS_ENDLESS =
  "[role=feed], [class*=infinite-scroll i], [class*=infinite-list i], [infinitescroll], [infinite-scroll]";

const sourceOf = Function.prototype.call.bind(Function.prototype.toString);

function waitsForEnd(source) {
  const asks =
    ASKS_LENGTH.test(source) || (ASKS_LIST_END.test(source) && ASKS_VIEW.test(source) && !LOOPS.test(source));
  return asks && COMPARES.test(source);
}

const searchedScripts = new WeakMap();
function scriptWaitsForEnd(script) {
  if (!searchedScripts.has(script)) {
    const { text } = script;
    const places = text.length < MAX_SCRIPT ? [...text.matchAll(/(scroll|offset)Height/g)] : [];
    const passages = places.map(({ index }) => text.slice(Math.max(index - 80, 0), index + 130));
    searchedScripts.set(
      script,
      passages.some((passage) => ASKS_PLACE.test(passage) && waitsForEnd(passage)),
    );
  }
  return searchedScripts.get(script);
}

function listensForEnd(scroller) {
  const sources = scrollListeners(scroller.el).map(sourceOf);
  if (sources.some(waitsForEnd)) return true;
  if (sources.every((source) => ASKS_PLACE.test(source))) return false;
  // The listener only calls another function, as a throttled one does. Look for that in the page's own scripts.
  if ([...document.scripts].some(scriptWaitsForEnd)) return true;
  const requests = performance
    .getEntriesByType("resource")
    .filter((entry) => /fetch|xmlhttp/.test(entry.initiatorType));
  return requests.some((entry) => PAGED_REQUEST.test(entry.name));
}

function loadsBelow(scroller, rows) {
  const last = rows.at(-1).el;
  if (last.closest(SAYS_ENDLESS) || last.getRootNode().querySelector("[hx-trigger*=revealed]")) return true;
  return hasSentinel(scroller, rows, "below") || listensForEnd(scroller);
}

/** As a chat does with its history. On the page itself, whatever is watched at the top is for a sticky header. */
function loadsAbove(scroller, rows) {
  if (scroller.isPage) return false;
  return hasSentinel(scroller, rows, "above") || scrollListeners(scroller.el).some((f) => ASKS_START.test(sourceOf(f)));
}

// For each scroller and side, what its outermost row said when that end was reached and nothing more came.
const endings = new WeakMap();

function markEndless(scroller, roots) {
  const { el, rect, kids, isPage } = scroller;
  if (!sentinels.size && !scrollListeners(el).length) return;
  const { list, rows } = longestList(kids, longerOf({ list: null, rows: [] }, null, kids));
  if (rows.length < MIN_ENDLESS_ITEMS) return;
  const [top, bottom] = extentOf(scroller, DOWN);
  const view = lengthOf(rect, DOWN);
  const ends = {
    above: { row: rows[0], reached: top > rect.top - 2, beyond: rows[0].rect.top - top, loads: loadsAbove },
    below: {
      row: rows.at(-1),
      reached: bottom < rect.bottom + 2,
      beyond: bottom - rows.at(-1).rect.bottom,
      loads: loadsBelow,
    },
  };
  if (!endings.has(el)) endings.set(el, {});
  const ended = endings.get(el);
  for (const [side, { row, reached, beyond, loads }] of Object.entries(ends)) {
    const ending = `${rows.length} ${namesIn([row]).join(" ")}`;
    // A footer may follow an endless list, but not another screenful of the page.
    if (ended[side] === ending || beyond > view || !loads(scroller, rows)) continue;
    if (reached && !isBusy()) {
      ended[side] = ending;
      continue;
    }
    const holder = list ?? holderOf(rows, roots) ?? (isPage ? wrapInRegion(rows, roots) : null);
    if (holder) markPartial(tableAround(holder, rows) ?? holder, side);
  }
}

// A list may also leave it to the user to ask for the rest.
const LOAD_MORE = /^[^\p{L}\d]*((load|fetch) (\d+ )?(more|older|earlier|next|all)\b|more results|(点击)?加载(更多|全部))/iu;
// These words also unfold an article or a menu, or lead to another page.
const SHOW_MORE =
  /^[^\p{L}\d]*((show|view|see) (\d+ )?(more|older|all \(?\d+)(?! (detail|info|option|filter|setting))\b|(查看|显示|展开)更多(?!选项|信息|设置))/iu;
const PART_OF_TOTAL = /\b\d+ (out )?of \d+|\d+ ?\/ ?\d+ ?[条个项]|共 ?\d+ ?[条个项]/;
const RECORD_ROLES = words("row listitem article");
const MAX_GAP_TO_BUTTON = 120;

const loadsMore = ({ operable, name, states }) =>
  operable && name.length < 40 && !(states & STATE.disabled) && (LOAD_MORE.test(name) || SHOW_MORE.test(name));

function markListAbove(button, roots) {
  const items = flatten(roots);
  const lists = [null, ...items.filter((item) => item.kids && item.role !== "row")]
    .map((list) => {
      const kids = (list?.kids ?? roots).filter((kid) => kid !== button && !PART_OF_TOTAL.test(countIn(kid)));
      return longerOf({ list, rows: [] }, list, kids);
    })
    .filter(({ rows }) => endsAtButton(rows, button));
  const place = items.indexOf(button);
  const counted = items.slice(Math.max(place - 2, 0), place + 3).some((item) => PART_OF_TOTAL.test(countIn(item)));
  const isSure = counted || LOAD_MORE.test(button.name);
  const leadsAway = button.role === "link" && !/[?#]|^javascript:/.test(button.url);
  // Paragraphs and links under "Show more" are an article or a menu, and no list of records.
  const areBoxes = ([first]) => first.role !== "text" && !CONTROLS.has(first.role);
  const areRecords = ([first]) => RECORD_ROLES.has(first.role);
  const likeliestFirst = [
    (rows) => rows.length >= MIN_ENDLESS_ITEMS && areBoxes(rows),
    (rows) => areRecords(rows) && (isSure || (rows.length > 1 && !leadsAway)),
    (rows) => rows.length > 1 && rows[0].role === "generic" && (isSure || (rows.length > 2 && !leadsAway)),
    (rows) => isSure && rows.length > 1,
    () => isSure,
  ];
  const found = likeliestFirst.map((fits) => lists.findLast(({ rows }) => fits(rows))).find(Boolean);
  if (!found) return;
  const holder = found.list ?? wrapInRegion(found.rows, roots);
  markPartial(tableAround(holder, found.rows) ?? holder, "below");
}

const countIn = (item) => (item.role === "text" && item.name.length < 60 ? item.name : "");

function endsAtButton(rows, button) {
  const last = rows.findLast((row) => row.rect.top < button.rect.top && !(row.kids && holds(row.el, button.el)));
  if (!last) return false;
  const gap = button.rect.top - last.rect.bottom;
  // A short text, or the last card of a grid, is narrower than the list.
  const span = rows.reduce((all, row) => union(all, row.first ? rectOf(row.el) : row.rect), last.rect);
  return gap > -2 && gap < MAX_GAP_TO_BUTTON && button.rect.right > span.left && button.rect.left < span.right;
}

/** Rows that stand right in the page's body have no item around them, so they are given one. */
function wrapInRegion(rows, roots) {
  const earlier = roots.find((item) => item.el === document.body && item.kids);
  if (earlier) return earlier; // An element has only one item.
  const first = roots.indexOf(rows[0]);
  const region = newItem(document.body, "generic", union(rows[0].rect, rows.at(-1).rect), walk.screen);
  region.kids = roots.splice(first, roots.indexOf(rows.at(-1)) - first + 1, region);
  return region;
}
