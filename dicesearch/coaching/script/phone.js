// What the page asks of a phone, where it may: to stay awake, to keep its saved games, and to keep
// an installed site fresh.

import { byId } from "./dom.js";

/** @type {Promise<WakeLockSentinel | void> | undefined} */
let wakeLock;

/** A browser lets go of the screen when the page is hidden, so call this on its return too.
 * @param {boolean} wanted */
export function stayAwake(wanted) {
  if (!wanted || document.hidden) {
    wakeLock?.then((held) => held?.release());
    wakeLock = undefined;
    return;
  }
  wakeLock ??= navigator.wakeLock?.request("screen").catch(() => {
    wakeLock = undefined; // It may be allowed after the next tap.
  });
}

let hasRequestedStorage = false;

/** Ask the browser, once, not to evict the saved games, and report its answer on the page. */
export async function requestPersistentStorage() {
  if (hasRequestedStorage) return;
  hasRequestedStorage = true;
  // Over plain http there is no `navigator.storage`.
  const isGranted = await navigator.storage?.persist?.().catch(() => false);
  if (isGranted) byId("storage-status").textContent = "This browser has agreed to keep them.";
}

/** Have a site's files kept for use offline. When newer ones have come, the page starts again, and
 * finds its game where it saved it. @param {() => boolean} mayReload */
export async function keepOffline(mayReload) {
  const workers = navigator.serviceWorker;
  if (!workers || !document.querySelector("link[rel=manifest]")) return;
  let isKept = Boolean(workers.controller);
  workers.addEventListener("controllerchange", () => {
    if (isKept && mayReload()) location.reload();
    isKept = true;
  });
  const kept = await workers.register("coach-worker.js").catch(() => {});
  addEventListener("visibilitychange", () => document.hidden || kept?.update().catch(() => {}));
}
