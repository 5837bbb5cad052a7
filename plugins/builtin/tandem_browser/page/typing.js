// Typing into a code editor. Keys would be indented and completed, so the text is pasted.

let codeBefore; // The editor's text before the paste.

function focusedCodeEditor() {
  const root = closest(focusedElement(), codeEditorAt);
  if (!root) throw new Refusal("has lost the focus");
  return codeEditorAt(root);
}

Object.assign(calls, {
  async enterCode(target) {
    const { el } = (await locate(target, { accepts: reachesField })).item;
    beginTyping();
    el.focus({ preventScroll: true });
    if (!holds(el, focusedElement())) throw new Refusal("did not take the focus");
    return describeCaret();
  },
  pasteCode(text) {
    const editor = focusedCodeEditor();
    codeBefore = wholeCode(editor);
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    editor.input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  },
  /** The editor's text before the paste and now. Null where it cannot be had. */
  pastedCode: () => ({ before: codeBefore ?? null, after: wholeCode(focusedCodeEditor()) ?? null }),
});
