// What the page script uses beyond TypeScript's own DOM library.

/** Declared around the bundle by script.py. Only python.js reads it. */
declare const FROM_PYTHON: {
  stateBits: Record<string, number>;
  writingAddress: string;
  separator: string;
};

interface Window {
  /** This script's own API. A frame uses its parent's. */
  __tandem?: { actionUnderWay(): number | undefined };
  /** The executor's binding, through which a write is reported before its page is left. */
  __tandemTell?: (token: string, request: string) => Promise<void>;

  navigation?: EventTarget;
  Scheduler?: { prototype: object };

  // Libraries that a page may have loaded.
  jQuery?: any;
  monaco?: { editor?: { getEditors?(): { getDomNode(): Element; getValue(): string }[] } };
}

/**
 * The script meets elements of every kind, and tells them apart by tag: `instanceof` is slower, and fails for one that
 * was made in another frame. These are the members that only some kinds have.
 */
interface Element extends Partial<GlobalEventHandlersOfElement> {
  control?: HTMLElement | null;
  draggable?: boolean;
  form?: HTMLFormElement | null;
  innerText?: string;
  isContentEditable?: boolean;
  list?: HTMLDataListElement | null;
  maxLength?: number;
  multiple?: boolean;
  offsetParent?: Element | null;
  open?: boolean;
  readOnly?: boolean;
  type?: string;
  validationMessage?: string;
  value?: any;

  // HTML, SVG and MathML elements all have these.
  blur(): void;
  focus(options?: FocusOptions): void;
}

type GlobalEventHandlersOfElement = Pick<
  GlobalEventHandlers,
  "onclick" | "oncontextmenu" | "ondblclick" | "ondrop" | "onmousedown" | "onmouseover" | "onscroll" | "onscrollend"
>;
