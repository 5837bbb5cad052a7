// Names for what has no text, taken from its markup: classes, ids and file names.

import { styleOf } from "../../dom/natives.js";
import { wordSet } from "../../dom/strings.js";
import { classOf } from "../../dom/traversal.js";

const LIGATURE = /^\s*[a-z][a-z\d_]+\s*$/;
/** The first family of the list. A later one is only a fallback for symbols. */
const ICON_FONT = /^[^,]*\b(icons|symbols)\b/i;
const ICON_NAME = /icon-+([a-z-]+)(?:\s|$)/;
const ICON_SET = /^([a-z]{1,2}i|fa|ph|bx|glyphicon|lucide|feather)$/;
export const ICON_CLASS = /(material|google)-(icons|symbols)/;
export const ICON_TAGS = wordSet("mat-icon md-icon");
const MAX_WORDS = 4;
const MAX_ICON_PARTS = 4;

/** What people call the pictures that every icon set has. */
const MEANINGS = new Map([
  ["delete", /^(trash|bin)( can| alt| outline| fill)*$/],
  ["edit", /^(pencil|pen)( alt| outline| fill| square)*$/],
  ["arrow", /^(chevron|caret)( left| right| up| down)?$/],
]);

/** The pictures for yes and no, once the words for their frame and weight are left out. */
const MARKS = new Map([
  ["✓", /^(check|checkmark|tick|yes|done|ok|true)$/],
  ["✗", /^(x|xmark|times|cross|close|no|false)$/],
]);
const FRAME_WORDS = wordSet("circle square octagon fill filled outline bold thick alt sign mark o");

/** Words of icon sets and style frameworks, which say nothing of what an element does. */
const STYLE_WORDS = wordSet(
  "fa fas far fab fal solid regular bi mdi glyphicon icon icons ico material symbols outlined lucide feather svg img " +
    "image btn button ui js el mui root css sm md lg xs xl fw primary secondary default active link item flex inline " +
    "block text bg px py mx my mt mb ml mr rounded cursor pointer hover focus center items justify png jpg gif " +
    "font size small medium large base",
);

/**
 * The meaningful words of an identifier: "delete row" for `btn-deleteRow`.
 * @param {string | null} identifier
 */
export function wordsOfIdentifier(identifier) {
  if (!identifier) return "";
  const words = splitIdentifier(identifier).filter((part) => /^\p{L}{2,}$/u.test(part) && !STYLE_WORDS.has(part));
  return [...new Set(words)].slice(0, MAX_WORDS).join(" ");
}

/** @param {string} identifier */
function splitIdentifier(identifier) {
  const spaced = identifier.replace(/([a-z])([A-Z])/g, "$1 $2");
  return spaced.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/**
 * What the author calls an element that holds only a value, as in <p id="total">42</p>.
 * @param {Element} element
 */
export const wordsOfId = (element) =>
  wordsOfIdentifier(element.getAttribute("data-testid") ?? element.getAttribute("id"));

/**
 * The last part of an address's path.
 * @param {string} address
 */
export const fileNameOf = (address) => address.split(/[?#]/)[0].split("/").pop() ?? "";

/**
 * The name of the picture that an element shows, without its extension.
 * @param {Element} element
 */
function pictureNameOf(element) {
  const style = styleOf(element);
  const address = element.getAttribute("src") ?? /url\("(.*?)"/.exec(style.backgroundImage + style.content)?.[1];
  if (!address || address.startsWith("data:")) return "";
  return fileNameOf(address).replace(/\.\w+$/, "");
}

/**
 * The id of the SVG symbol that a <use> element draws.
 * @param {Element} element
 */
function symbolNameOf(element) {
  if (element.localName !== "use") return "";
  return /** @type {SVGUseElement} */ (element).href.baseVal.split("#").pop() ?? "";
}

/**
 * Whether it is the cross on a chip or a tag.
 * @param {Element} element
 */
export const isRemoveIcon = (element) =>
  /(chip|tag|token|pill|choice)[-_]*(delete|remove|close|dismiss)/i.test(classOf(element));

/**
 * What an element without text may be called, likeliest first.
 * @param {Element} element
 */
export function iconNames(element) {
  if (isRemoveIcon(element)) return ["remove", "delete", "close"];
  const innerParts = [...element.querySelectorAll("i, span, svg, use, img")].slice(0, MAX_ICON_PARTS);
  const parts = [element, ...innerParts];
  const names = parts.flatMap((part) => {
    const generatedText = /^"(.*[A-Za-z\u4e00-\u9fff].*)"$/.exec(styleOf(part, "::before").content)?.[1];
    const attributes = ["data-icon", "data-action", "data-testid", "id", "class"].map((name) =>
      part.getAttribute(name),
    );
    const identifiers = [pictureNameOf(part), symbolNameOf(part), ...attributes];
    return [generatedText, part.getAttribute("title"), ...identifiers.map(wordsOfIdentifier)];
  });
  // A class such as `grid-icon-filter` says what is drawn. The other classes mostly say where it stands.
  const drawn = parts.map(glyphNameOf).findLast(Boolean) ?? "";
  const first = names.find(Boolean) ?? "";
  const isByClass = parts.some((part) => first === wordsOfIdentifier(classOf(part)));
  const [likeliest, ...others] = (isByClass && drawn ? [drawn, ...names] : [...names, drawn]).filter(Boolean);
  const meaning = [...MEANINGS].find(([, picture]) => picture.test(drawn) || picture.test(likeliest ?? ""))?.[0];
  return [likeliest, meaning, ...others];
}

/**
 * "✓" for a tick, "✗" for a cross, and otherwise "".
 * @param {Element} icon
 */
export function markOf(icon) {
  const symbol = symbolNameOf(icon.firstElementChild ?? icon);
  const identifiers = [...glyphIdentifiersOf(icon), pictureNameOf(icon), symbol, icon.getAttribute("data-testid")];
  const drawn = identifiers.map((identifier) => {
    const words = splitIdentifier(identifier ?? "");
    return words.filter((word) => !STYLE_WORDS.has(word) && !FRAME_WORDS.has(word)).join(" ");
  });
  return [...MARKS].find(([, picture]) => drawn.some((name) => picture.test(name)))?.[0] ?? "";
}

/** @param {Element} element */
const glyphNameOf = (element) => glyphIdentifiersOf(element).map(wordsOfIdentifier).find(Boolean) ?? "";

/**
 * What a class says is drawn. An icon font has one class for the set and one for the glyph, as in `pi pi-trash`.
 * @param {Element} element
 */
function glyphIdentifiersOf(element) {
  const classes = classOf(element).split(/\s+/);
  const sets = classes.filter((name) => ICON_SET.test(name));
  const inSet = classes.filter((name) => sets.some((set) => name.startsWith(`${set}-`)));
  const names = [...inSet.map((name) => name.slice(name.indexOf("-"))), ICON_NAME.exec(classOf(element))?.[1] ?? null];
  return [...names, element.getAttribute("data-icon")];
}

/**
 * Whether it shows a person's initials in place of a photo.
 * @param {Element} element
 * @param {string} text
 */
export const isAvatar = (element, text) => /^\p{Lu}{1,3}$/u.test(text) && /avatar/i.test(classOf(element));

/**
 * Whether it is an icon that is written as its name. If the font has not loaded the name shows, but is still no
 * label.
 * @param {Element} element
 */
export function isLigatureIcon(element) {
  if (ICON_CLASS.test(classOf(element))) return true;
  // The font is slow to ask for, so only an element with one word in lower case is asked.
  const text = element.firstChild === element.lastChild ? element.firstChild?.nodeValue : null;
  return !!text && LIGATURE.test(text) && ICON_FONT.test(styleOf(element).fontFamily);
}
