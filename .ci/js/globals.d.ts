// What the page script uses beyond TypeScript's own DOM library.

declare const navigation: EventTarget;

interface Window {
  navigation?: EventTarget;
  Scheduler?: { prototype: object };
  /** The executor's binding, through which a write is reported before its page is left. */
  __tandemTell?: (token: string, request: string) => Promise<void>;
  __tandem?: { actionUnderWay(): number | undefined };
  // Libraries that a page may have loaded.
  jQuery?: any;
  monaco?: any;
}

interface PerformanceEntry {
  initiatorType?: string;
  responseStatus?: number;
}
