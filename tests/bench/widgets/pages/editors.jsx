import { javascript } from "@codemirror/lang-javascript";
import { LexicalComposer } from "@lexical/react/LexicalComposer";
import { ContentEditable } from "@lexical/react/LexicalContentEditable";
import { LexicalErrorBoundary } from "@lexical/react/LexicalErrorBoundary";
import { OnChangePlugin } from "@lexical/react/LexicalOnChangePlugin";
import { RichTextPlugin } from "@lexical/react/LexicalRichTextPlugin";
import { Editor } from "@tiptap/core";
import StarterKit from "@tiptap/starter-kit";
import { EditorView, basicSetup } from "codemirror";
import { $getRoot } from "lexical";
import Quill from "quill";
import "quill/dist/quill.snow.css";
import { createRoot } from "react-dom/client";
import { page } from "./shared.js";

function section(title) {
  const holder = document.createElement("section");
  holder.innerHTML = `<h3>${title}</h3><div style="border: 1px solid #ccc; position: relative"></div>`;
  document.getElementById("app").append(holder);
  return holder.lastChild;
}

function publish(name, read) {
  Object.defineProperty(window.state, name, { enumerable: true, get: read });
}

function script(src) {
  return new Promise((onload) => document.head.append(Object.assign(document.createElement("script"), { src, onload })));
}

// Editors differ in whether a new line is a paragraph or a break, and either will do.
const lines = (text) => text.split("\n").filter(Boolean).join("\n");
const bold = (element) => [...element.querySelectorAll("strong")].map((part) => part.textContent).join();

async function code() {
  const query = section("Query");
  query.style.height = "200px";
  const view = new EditorView({ doc: "let total = 0;", extensions: [basicSetup, javascript()], parent: section("Script") });
  publish("script", () => view.state.doc.toString());
  await script("lib/monaco-editor/min/vs/loader.js");
  window.require.config({ paths: { vs: "lib/monaco-editor/min/vs" } });
  window.require(["vs/editor/editor.main"], () => {
    const editor = window.monaco.editor.create(query, { value: "SELECT 1;", language: "sql" });
    publish("query", () => editor.getValue());
  });
}

async function article() {
  const body = section("Article");
  await script("lib/tinymce/tinymce.min.js");
  body.innerHTML = "<textarea>First draft</textarea>";
  const [editor] = await window.tinymce.init({ target: body.firstChild, license_key: "gpl", promotion: false, plugins: "link lists" });
  publish("article", () => lines(editor.getContent({ format: "text" })));
  publish("bold", () => bold(editor.getBody()));
  publish("block", () => editor.getBody().firstChild.nodeName);
  publish("link", () => editor.getBody().querySelector("a")?.href);
  document.body.classList.add("ready");
}

function prose() {
  const quill = new Quill(section("Description"), { theme: "snow" });
  quill.setText("A small lamp");
  publish("description", () => lines(quill.getText()));
  publish("descriptionFormat", () => Object.entries(quill.getFormat(0, 1)).map((entry) => entry.join(" ")));

  const tiptap = new Editor({ element: section("Notes"), extensions: [StarterKit], content: "<p>Buy milk</p>" });
  publish("notes", () => lines(tiptap.getText()));
  publish("notesBold", () => bold(tiptap.view.dom));

  const placeholder = <div style={{ position: "absolute", top: 16, color: "#999", pointerEvents: "none" }}>Write a comment...</div>;
  createRoot(section("Comment")).render(
    <LexicalComposer initialConfig={{ namespace: "comment", onError: console.error }}>
      <RichTextPlugin contentEditable={<ContentEditable aria-placeholder="Write a comment..." placeholder={placeholder} />} ErrorBoundary={LexicalErrorBoundary} />
      <OnChangePlugin onChange={(state) => (window.state.comment = lines(state.read(() => $getRoot().getTextContent())))} />
    </LexicalComposer>,
  );
}

({ code, article, prose })[page]();
