// Keeps the app's own files, so that it opens and says so when tess is out of reach. It keeps nothing of the fleet.
const PATIENCE_MS = 4000;

async function fresh(request) {
  const kept = await caches.open("tess");
  const old = await kept.match(request);
  try {
    const response = await fetch(request, { signal: old && AbortSignal.timeout(PATIENCE_MS) });
    if (response.ok) await kept.put(request, response.clone());
    return response.status >= 500 && old ? old : response;
  } catch (error) {
    if (old) return old;
    throw error;
  }
}

self.addEventListener("fetch", (event) => {
  const url = new URL(event.request.url);
  if (url.origin === location.origin && !url.pathname.startsWith("/api/")) event.respondWith(fresh(event.request));
});
self.addEventListener("message", (event) =>
  event.waitUntil(caches.open("tess").then((kept) => kept.addAll(event.data))),
);
