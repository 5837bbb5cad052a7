import { useState } from "react";
import { createRoot } from "react-dom/client";
import { page } from "./shared.js";

export function useShared(name, initial, plain = (value) => value) {
  const [value, setValue] = useState(initial);
  window.state[name] = plain(value) ?? null;
  return [value, setValue];
}

export function show(pages, Wrapper = "div") {
  const Page = pages[page];
  createRoot(document.getElementById("app")).render(<Wrapper><Page /></Wrapper>);
}
