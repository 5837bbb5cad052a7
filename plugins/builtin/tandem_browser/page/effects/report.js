// Reports the effects of actions to the executor. effects/tracker.py reads them.

import { stringify } from "../dom/natives.js";
import { jsonArray } from "../dom/strings.js";
import { action, actionsThatWrote } from "./action.js";
import { actionsStoreLocally } from "./hooks/storage.js";
import { pendingLoads } from "./pending-loads.js";
import { pageHasRequestedData } from "./requests/classify.js";
import { takeChangedRequests } from "./requests/record.js";
import { errorMessages } from "./screen-signs.js";

/**
 * JSON text of `[changed requests, pending loads, error messages, talks to a server, stores data locally]`.
 * `afterWrite` says that the executor has seen the latest action write, perhaps in another document.
 * @param {boolean} afterWrite
 */
export function reportEffects(afterWrite) {
  const errors = afterWrite || actionsThatWrote.has(action.id) ? errorMessages() : [];
  const talksToServer = pageHasRequestedData || !!document.querySelector("form[method=post i]");
  return jsonArray([
    toJson(takeChangedRequests()),
    toJson(pendingLoads()),
    toJson(errors),
    talksToServer,
    actionsStoreLocally,
  ]);
}

/** @param {unknown[]} values */
const toJson = (values) => jsonArray(values.map((value) => stringify(value)));
