// Navigations and downloads that the page starts.

import { listen } from "../dom/natives.js";
import { LONG_MS } from "./durations.js";
import { beginFrameJob, beginJob } from "./jobs.js";
import { wakeSleepers } from "./sleep.js";

/** What has been started since the executor last asked. */
export const navigationState = {
  /** The top document is about to be replaced. */
  isLeaving: false,
  downloads: 0,
};

export function watchNavigation() {
  listen(window, "submit", beginFrameJob);
  const { navigation } = window;
  if (!navigation) return;
  listen(navigation, "navigate", ({ downloadRequest, destination }) => {
    wakeSleepers();
    if (downloadRequest !== null) {
      navigationState.downloads += 1;
    } else if (destination.sameDocument) {
      beginFrameJob();
    } else if (window === top) {
      navigationState.isLeaving = true; // The executor hears the rest from the browser.
    } else if (/^(http|file)/.test(destination.url)) {
      beginJob("leave", { lifetime: LONG_MS }); // It ends with the frame's document.
    }
  });
  for (const type of ["currententrychange", "navigateerror"]) {
    listen(navigation, type, () => {
      navigationState.isLeaving = false;
    });
  }
}
