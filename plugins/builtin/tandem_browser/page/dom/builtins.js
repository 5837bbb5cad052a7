// The browser's own constructors, saved before the page can replace them.
//
// No module imports this file. The bundler's `--inject` option makes every use of these names refer to the saved ones.

export const {
  DOMMatrix,
  Event,
  FormData,
  IntersectionObserver,
  Map,
  MessageChannel,
  MutationObserver,
  Node,
  Promise,
  Request,
  Set,
  URL,
  URLSearchParams,
  WeakMap,
} = window;
