// Code editors. They draw only the lines in view and take keys in a hidden input, so they are asked for their text.

import { rectOf } from "../../dom/geometry.js";
import { classOf } from "../../dom/traversal.js";
import { SEPARATOR, STATE } from "../../python.js";
import { addField } from "../fields.js";
import { flatten, setAliases, sortByPosition } from "../item.js";
import { CONTROL_ROLES } from "../roles.js";
import { isReachable } from "../scope.js";
import { createBlock, endRun } from "../text.js";
import { walk } from "../walk-state.js";
import { copiedCodeOf, copyAllCode } from "./copied-code.js";
import { labelOfReplacedField } from "./replaced-fields.js";

/** @import { Item } from "../item.js" */
/** @import { Scope } from "../scope.js" */
/** @import { Block } from "../text.js" */

/**
 * How to read one kind of editor.
 * @typedef {object} EditorKind
 * @property {string} className The class of its outermost element.
 * @property {string} inputSelector Where it takes keys.
 * @property {string} lineSelector
 * @property {string} chromeSelector Line numbers, scroll bars and the like.
 * @property {(root: any) => unknown} readText Asks the editor for all its text.
 */

/** @typedef {EditorKind & { root: Element, input: Element }} CodeEditor */

const MAX_CODE_LENGTH = 1_000_000;

/** @type {EditorKind[]} */
const EDITOR_KINDS = [
  {
    className: "monaco-editor",
    inputSelector: ".native-edit-context, textarea.inputarea",
    lineSelector: ".view-line",
    chromeSelector: ".margin, .minimap, .sticky-widget, .scrollbar, .ime-text-area, canvas",
    readText(root) {
      const editors = window.monaco?.editor?.getEditors?.();
      return editors?.find((editor) => editor.getDomNode() === root)?.getValue();
    },
  },
  {
    className: "cm-editor",
    inputSelector: ".cm-content",
    lineSelector: ".cm-line",
    chromeSelector: ".cm-gutters",
    readText(root) {
      const content = root.querySelector(".cm-content");
      const view = (content?.cmTile?.root ?? content?.cmView?.rootView ?? content?.cmView)?.view;
      return view?.state.doc.toString();
    },
  },
  {
    className: "CodeMirror",
    inputSelector: "textarea, .CodeMirror-code[contenteditable]",
    lineSelector: ".CodeMirror-code .CodeMirror-line",
    chromeSelector: ".CodeMirror-gutters, .CodeMirror-gutter-wrapper, .CodeMirror-vscrollbar, .CodeMirror-hscrollbar",
    readText: (root) => root.CodeMirror?.getValue(),
  },
  {
    className: "ace_editor",
    inputSelector: "textarea",
    lineSelector: ".ace_line",
    chromeSelector: ".ace_gutter, .ace_scrollbar",
    readText: (root) => root.env?.editor?.getValue(),
  },
];

/** A quick test that spares most elements the search through the kinds. */
const ANY_EDITOR_CLASS = new RegExp(EDITOR_KINDS.map((kind) => kind.className).join("|"));

/**
 * The editor whose outermost element this is.
 * @param {Element} root
 * @returns {CodeEditor | null}
 */
export function codeEditorAt(root) {
  if (!ANY_EDITOR_CLASS.test(classOf(root))) return null;
  const kind = EDITOR_KINDS.find(({ className }) => root.classList.contains(className));
  const input = kind && root.querySelector(kind.inputSelector);
  return input ? { ...kind, root, input } : null;
}

/**
 * All its text, or null if the page does not expose the editor's object and it has not just been copied.
 * @param {CodeEditor} editor
 */
const wholeCodeOf = (editor) => exposedCodeOf(editor) ?? copiedCodeOf(editor.input, drawnCodeOf(editor));

/**
 * The same, but it copies the text if need be. That moves the focus for a moment, so it is done only on request.
 * @param {CodeEditor} editor
 */
export function fetchWholeCode(editor) {
  if (editor.className === "monaco-editor" && exposedCodeOf(editor) === null) copyAllCode(editor.input);
  return wholeCodeOf(editor);
}

/** @param {CodeEditor} editor */
function exposedCodeOf(editor) {
  try {
    const text = editor.readText(editor.root);
    return typeof text === "string" && text.length <= MAX_CODE_LENGTH ? text.replaceAll("\r\n", "\n") : null;
  } catch {
    return null; // Another version of the editor.
  }
}

/** @param {CodeEditor} editor */
function drawnCodeOf({ root, lineSelector }) {
  const lines = [...root.querySelectorAll(lineSelector)].map((line) => ({
    top: rectOf(line).top,
    text: line.textContent,
  }));
  lines.sort((a, b) => a.top - b.top);
  return lines.map(({ text }) => text.replaceAll("\u00a0", " ").replaceAll("\u200b", "")).join("\n");
}

/**
 * Whether the walk leaves it out: line numbers and the like, and the hidden input, which has an item already.
 * @param {Element} element
 * @param {CodeEditor} editor
 */
export function isEditorChrome(element, { input, chromeSelector, lineSelector }) {
  return element.matches(chromeSelector) || (element === input && !element.querySelector(lineSelector));
}

/**
 * Add one field for the editor. The lines in view are its children, since a click on one places the caret.
 * `visitContent` walks the content of a block's element.
 * @param {CodeEditor} editor
 * @param {Scope} scope
 * @param {Block} block
 * @param {(content: Block) => void} visitContent
 */
export function addCodeEditor(editor, scope, block, visitContent) {
  const { root, input } = editor;
  const rect = rectOf(root);
  if (!isReachable(rect, scope)) return;
  const item = addField(input, "textbox", rect, scope, block);
  describeCodeEditor(item, editor);

  // The editor scrolls by itself, and its layers are as large as its text. They are no virtual list and no backdrop.
  const { overlays, scrollers } = walk;
  Object.assign(walk, { overlays: [], scrollers: [] });
  const content = createBlock(root, { ...scope, codeEditor: editor });
  visitContent(content);
  endRun(content);
  Object.assign(walk, { overlays, scrollers });

  const leaves = flatten(content.items).filter((leaf) => !leaf.children && (leaf.name || CONTROL_ROLES.has(leaf.role)));
  const lines = leaves.filter((leaf) => leaf.element.closest(editor.lineSelector));
  sortByPosition(lines);
  if (lines.length) item.children = lines;
  // What else it shows, such as a search bar or suggestions, is no part of its text.
  block.items.push(...leaves.filter((leaf) => !lines.includes(leaf)));
}

/**
 * @param {Item} item
 * @param {CodeEditor} editor
 */
function describeCodeEditor(item, editor) {
  const code = wholeCodeOf(editor);
  item.proxy = editor.root;
  item.kind = "code";
  item.value = code ?? drawnCodeOf(editor);
  if (code === null) item.states |= STATE.incomplete;
  // Ace keeps the caret's position in its label.
  item.name = item.name.replace(/,? ?Cursor at row \d+$/, "");
  const ownName = item.name;
  item.name = labelOfReplacedField(editor.root) || ownName;
  setAliases(item, [ownName, ...item.aliases.split(SEPARATOR)]);
}
