// The durations by which the page's work is judged, in milliseconds.

/** An action waits for the timers that it set, up to this delay. */
export const SHORT_MS = 500;

/** Up to this delay a timer makes the page busy. */
export const LONG_MS = 5000;

/** An action waits no longer than this for its work to end. */
export const SETTLE_MS = 2000;

/** A loop that an action started is taken for an animation for this long, if it changes the page. */
export const ANIMATION_MS = 1000;

/** A loop with a delay up to this is fast enough to be an animation. */
export const TICK_MS = 100;

/** A write may be delayed by this much with no sign of it on the page. */
export const DELAYED_WRITE_MS = 10_000;
