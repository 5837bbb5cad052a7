// Notices an app that keeps its data in the browser, whose writes cannot be seen on the network.

import { patch } from "../../dom/natives.js";
import { hasActed } from "../action.js";
import { beginJob, endJobOnEvent, parentJob } from "../jobs.js";

/** Whether an action has made the page write to the browser's own storage. */
export let actionsStoreLocally = false;

export function hookStorage() {
  patch(Storage.prototype, "setItem", (setItem, storage, args) => {
    if (hasActed() && !parentJob()?.isBackground) actionsStoreLocally = true;
    return setItem.apply(storage, args);
  });
  patch(IDBDatabase.prototype, "transaction", (open, database, args) => {
    const transaction = open.apply(database, args);
    if (hasActed() && transaction.mode === "readwrite") actionsStoreLocally = true;
    endJobOnEvent(beginJob("transaction", { allowedRepeats: Infinity }), transaction, ["complete", "abort"]);
    return transaction;
  });
}
