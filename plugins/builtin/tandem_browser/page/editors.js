// Code editors. They draw only the lines in view and take keys in a hidden input, so their text is asked of them.

const MAX_CODE = 1_000_000;

function codeMirrorView(root) {
  const content = root.querySelector(".cm-content");
  return (content?.cmTile?.root ?? content?.cmView?.rootView ?? content?.cmView)?.view;
}
const monacoEditor = (root) => window.monaco?.editor?.getEditors?.().find((editor) => editor.getDomNode() === root);

/** By the class of its outermost element: where an editor takes keys, its lines, its margins and its whole text. */
const CODE_EDITORS = Object.entries({
  "monaco-editor": {
    input: ".native-edit-context, textarea.inputarea",
    line: ".view-line",
    margin: ".margin, .minimap, .sticky-widget, .scrollbar, .ime-text-area, canvas",
    text: (root) => monacoEditor(root)?.getValue(),
  },
  "cm-editor": {
    input: ".cm-content",
    line: ".cm-line",
    margin: ".cm-gutters",
    text: (root) => codeMirrorView(root)?.state.doc.toString(),
  },
  CodeMirror: {
    input: "textarea, .CodeMirror-code[contenteditable]",
    line: ".CodeMirror-code .CodeMirror-line",
    margin: ".CodeMirror-gutters, .CodeMirror-gutter-wrapper, .CodeMirror-vscrollbar, .CodeMirror-hscrollbar",
    text: (root) => root.CodeMirror?.getValue(),
  },
  ace_editor: {
    input: "textarea",
    line: ".ace_line",
    margin: ".ace_gutter, .ace_scrollbar",
    text: (root) => root.env?.editor?.getValue(),
  },
});

/** The editor whose outermost element this is. */
function codeEditorAt(root) {
  const classes = root.getAttribute("class");
  if (!classes || !/editor|CodeMirror/.test(classes)) return null;
  const parts = CODE_EDITORS.find(([name]) => root.classList.contains(name))?.[1];
  const input = parts && root.querySelector(parts.input);
  return input ? { ...parts, root, input } : null;
}

/** All its text, or undefined if the page keeps the editor's object to itself. */
function wholeCode(editor) {
  try {
    const text = editor.text(editor.root);
    return typeof text === "string" && text.length <= MAX_CODE ? text.replaceAll("\r\n", "\n") : undefined;
  } catch {
    return undefined; // Another version of the editor.
  }
}

function drawnCode({ root, line }) {
  const lines = [...root.querySelectorAll(line)].map((el) => ({ top: rectOf(el).top, text: el.textContent }));
  lines.sort((a, b) => a.top - b.top);
  return lines.map(({ text }) => text.replaceAll("\u00a0", " ").replaceAll("\u200b", "")).join("\n");
}

/** Line numbers and the like, and the hidden input, for which the editor's one field stands. */
const isEditorChrome = (el, { input, margin, line }) => el.matches(margin) || (el === input && !el.querySelector(line));

/** One field for the editor. The lines in view are its children, since a click on one places the caret. */
function addCodeEditor(editor, scope, block) {
  const { root, input } = editor;
  const rect = rectOf(root);
  if (!hasArea(rect) || !overlaps(rect, scope.reach)) return;
  const item = addField(input, input.localName, "textbox", rect, scope, block);
  const text = wholeCode(editor);
  item.name = item.name.replace(/,? ?Cursor at row \d+$/, ""); // Ace keeps the caret's place in its label.
  item.proxy = root;
  item.kind = "code";
  item.value = text ?? drawnCode(editor);
  if (text === undefined) item.states |= STATE.incomplete;
  // Such an editor stands in for a text area, which keeps the label.
  const replaced = root.previousElementSibling;
  if (replaced?.localName === "textarea") item.name ||= labelOf(replaced, "textarea");

  // The editor scrolls by itself, and its layers are as large as its text, not as a dialog's backdrop.
  const { covers, scrollers } = walk;
  Object.assign(walk, { covers: [], scrollers: [] });
  const content = newBlock(root, { ...scope, editor });
  visitChildren(root, "div", content.scope, content, true);
  flush(content);
  Object.assign(walk, { covers, scrollers });
  const kept = flatten(content.kids).filter((kid) => !kid.kids && (kid.name || CONTROLS.has(kid.role)));
  const lines = kept.filter((kid) => kid.el.closest(editor.line));
  sortByPlace(lines);
  if (lines.length) item.kids = lines;
  // What else it shows, such as a search bar or suggestions, is no part of its text.
  block.kids.push(...kept.filter((kid) => !lines.includes(kid)));
}
