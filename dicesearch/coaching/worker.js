// Keeps the site's files on the phone. `site.py` puts SITE, their version and names, above this.
// Saved games are in the page's own storage, which nothing here touches.

const PREFIX = `dicesearch-coach ${self.registration.scope} `;
const CACHE = PREFIX + SITE.version;

self.addEventListener("install", (event) => {
  const fresh = SITE.files.map((file) => new Request(file, { cache: "reload" }));
  event.waitUntil(
    caches
      .open(CACHE)
      .then((cache) => cache.addAll(fresh))
      .then(() => self.skipWaiting()),
  );
});

self.addEventListener("activate", (event) => {
  const tidy = async () => {
    for (const name of await caches.keys()) {
      if (name.startsWith(PREFIX) && name !== CACHE) await caches.delete(name);
    }
    await self.clients.claim();
  };
  event.waitUntil(tidy());
});

self.addEventListener("fetch", (event) => {
  const address = event.request.url.replace(/[?#].*/, "").replace(/\/index\.html$/, "/");
  const kept = caches.match(address, { cacheName: CACHE });
  event.respondWith(kept.then((found) => found ?? fetch(event.request)));
});
