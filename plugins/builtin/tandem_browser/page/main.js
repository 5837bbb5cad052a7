// The entry point of the script that runs in every document, before the page's own scripts.
//
// Importing a module changes nothing in the page. All that does is called here, and the order does not matter.

import { hookFilePicker } from "./actions/files.js";
import { watchPresses } from "./actions/press-guard.js";
import { watchKeys } from "./actions/typing.js";
import { exposeApi } from "./api.js";
import { hookIntersectionObservers } from "./dom/intersections.js";
import { hookEventListeners } from "./dom/listeners.js";
import { hookAsyncApis } from "./effects/hooks/async-apis.js";
import { hookFetch } from "./effects/hooks/fetch.js";
import { hookMessageChannels, hookWorkers } from "./effects/hooks/messages.js";
import { hookWebSockets } from "./effects/hooks/sockets.js";
import { hookStorage } from "./effects/hooks/storage.js";
import { hookTimers } from "./effects/hooks/timers.js";
import { hookXmlHttpRequest } from "./effects/hooks/xhr.js";
import { hookShadowRoots, watchDocument } from "./effects/mutations.js";
import { watchNavigation } from "./effects/navigation.js";
import { watchValidationMessages } from "./tree/fields.js";
import { hookCanvases } from "./tree/incomplete/canvas.js";

function install() {
  // What the tree needs to know and the DOM does not tell.
  hookShadowRoots();
  hookEventListeners();
  hookIntersectionObservers();
  hookCanvases();
  watchValidationMessages();

  // The work that actions set off.
  watchDocument();
  watchNavigation();
  hookTimers();
  hookFetch();
  hookXmlHttpRequest();
  hookWebSockets();
  hookWorkers();
  hookMessageChannels();
  hookAsyncApis();
  hookStorage();

  // The checks on actions.
  watchPresses();
  watchKeys();

  // What actions need and the browser does not offer.
  hookFilePicker();

  exposeApi();
}

// A browser that stays open may have been given the script by an earlier run.
if (!Object.hasOwn(window, "__tandem")) install();
