// The frame around every screen: navigation, the state of the connection, and the keys.
import { dot, remembered } from "./cards.js";
import { arrange, empty, fill, h, icon } from "./dom.js";
import { age, cards, connect, on, state } from "./link.js";
import { fleet } from "./screens/fleet.js";
import { activity, clients, devices, spend, todos } from "./screens/lists.js";
import { page } from "./screens/page.js";
import { pair } from "./screens/pair.js";
import { session } from "./screens/session.js";
import { resume, start } from "./screens/start.js";
import { menuItem, notes } from "./sheets.js";
import { forgetAll, recall } from "./store.js";
import { talk } from "./talk.js";

const GRACE_MS = 800;
const TABS = 3; // on a phone, the rest are under More
const PLACES = [
  ["", "Fleet", "fleet", fleet],
  ["new", "New", "plus", start],
  ["todos", "Todos", "todo", todos],
  ["resume", "Resume", "clock", resume],
  ["spend", "Spend", "spend", spend],
  ["clients", "MCP clients", "key", clients],
  ["activity", "Activity", "log", activity],
  ["devices", "Devices", "phone", devices],
  ["more", "More", "more", more],
];

const main = h("main");
const banner = h(".banner", { role: "status", hidden: true });
const host = h("span.host");
const badge = h("span.badge");
const listed = h(".sessions");
const announcer = h(".unseen", { "aria-live": "polite" });
const tabs = PLACES.map(([path, label, name], at) =>
  h(
    `a.${path === "more" ? "narrow" : at < TABS ? "tab" : "extra"}`,
    { href: `#/${path}` },
    icon(name),
    h("span", null, label),
    !path && badge,
  ),
);
const sideRow = remembered(
  (card) => h("a", { href: `#/s/${card.id}` }, dot(card), h("span", null, card.name)),
  (card) => [card.name, card.tone, card.status],
);
let leaving = new AbortController();
let announced = new Set();
let bannerTimer;

function more() {
  const go = (path) => () => location.assign(`#/${path}`);
  const items = PLACES.slice(TABS, -1).map(([path, label, name]) =>
    menuItem([icon(name), h(".words", null, label)], go(path)),
  );
  return page("More", h(".group", null, items));
}

function markPlace() {
  const [, path = "", id] = location.hash.split("/");
  for (const link of [...tabs, ...listed.children]) {
    const under = link.hash === "#/more" && PLACES.slice(TABS).some(([place]) => place === path);
    link.ariaCurrent = under || link.hash === (id ? `#/s/${id}` : `#/${path}`) ? "page" : null;
  }
}

function show() {
  const [, path = "", ...rest] = location.hash.split("/");
  leaving.abort();
  for (const open of document.querySelectorAll("dialog:not(.asking)")) open.close();
  leaving = new AbortController();
  document.body.dataset.screen = path === "s" ? "session" : path;
  markPlace();
  if (!state.hello)
    return fill(main, empty("voice", "Connecting…", h("p", null, "tess serve has to be running on your machine.")));
  const screen = path === "s" ? session : (PLACES.find(([place]) => place === path) ?? PLACES[0])[3];
  fill(main, screen(leaving.signal, ...rest));
  if (document.activeElement === document.body) main.querySelector("h1")?.focus({ preventScroll: true });
}

function showFleet() {
  const needy = cards().filter((card) => card.need);
  const news = needy.filter((card) => !announced.has(card.id + card.dialog));
  announced = new Set(needy.map((card) => card.id + card.dialog));
  if (news.length) fill(announcer, `${news.map((card) => card.name).join(", ")}: needs you`);
  fill(badge, needy.length > 0 && String(needy.length));
  document.title = needy.length ? `(${needy.length}) tess` : "tess";
  navigator.setAppBadge?.(needy.length).catch(() => null);
  const sessions = cards().filter((card) => !card.request);
  arrange(listed, sessions.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true })).map(sideRow));
  markPlace();
}

function showLink() {
  const draw = () => {
    const time = state.heard && new Date(state.heard * 1000).toLocaleTimeString([], { timeStyle: "short" });
    const stale = time ? `Not connected. This is as it was at ${time}.` : "Not connected.";
    banner.hidden = state.live && !state.trouble;
    document.body.classList.toggle("stale", !banner.hidden);
    fill(banner, state.trouble ? state.trouble : [h(".spinner"), stale]);
  };
  clearTimeout(bannerTimer);
  if (state.live || state.trouble || !banner.hidden) draw();
  else bannerTimer = setTimeout(draw, GRACE_MS);
  if (state.hello && !host.textContent) {
    fill(host, state.hello.host || "tess");
    show();
  }
}

function step(by) {
  const stops = [...main.querySelectorAll(".need a.title, a.session")];
  const links = stops.length > 1 ? stops : [...listed.children];
  const at = links.findIndex((link) => (links === stops ? link === document.activeElement : link.ariaCurrent));
  const next = links[Math.max(0, Math.min(links.length - 1, at + by))];
  if (links === stops) next.focus();
  else next?.click();
}

const KEYS = {
  "/": () => document.getElementById("say").focus(),
  j: () => step(1),
  k: () => step(-1),
  f: () => location.assign("#/"),
  n: () => location.assign("#/new"),
  m: () => main.querySelector(".composer textarea")?.focus(),
  ".": () => main.querySelector("[aria-label='All actions']")?.click(),
  ...Object.fromEntries([0, 1, 2, 3].map((at) => [at + 1, () => main.querySelectorAll(".tabs a")[at]?.click()])),
};

function onKey(event) {
  if (event.metaKey || event.ctrlKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape") event.target.blur();
  } else if (Object.hasOwn(KEYS, event.key)) {
    event.preventDefault();
    KEYS[event.key]();
  }
}

async function keepFiles() {
  const address = window.trustedTypes
    ?.createPolicy("worker", { createScriptURL: () => "/worker.js" })
    .createScriptURL("");
  await navigator.serviceWorker.register(address ?? "/worker.js");
  const files = performance.getEntriesByType("resource").map((entry) => entry.name);
  const { active } = await navigator.serviceWorker.ready;
  if (!navigator.serviceWorker.controller)
    active.postMessage([...new Set([`${location.origin}/`, ...files.filter((name) => !name.includes("/api/"))])]);
}

addEventListener("hashchange", () => location.hash.startsWith("#pair=") && location.reload());
if (!recall("token") || location.hash.startsWith("#pair=")) await pair();
const brand = h(".brand", null, h("img", { src: "/icon.svg", alt: "" }), h("b", null, "tess"), host);
fill(
  document.body,
  h("aside", null, brand, h("nav", { "aria-label": "Screens" }, tabs), h("h2", null, "Sessions"), listed),
  banner,
  talk,
  main,
  notes,
  announcer,
);
on("fleet", showFleet);
on("link", showLink);
on("redraw", show);
on("revoked", () => {
  forgetAll();
  sessionStorage.setItem("revoked", "yes");
  location.reload();
});
addEventListener("hashchange", show);
addEventListener("keydown", onKey);
addEventListener("online", () => connect());
document.addEventListener("visibilitychange", () => connect());
// Safari leaves the page its full height behind the keyboard.
visualViewport.addEventListener("resize", () => {
  document.body.style.height = visualViewport.scale > 1 ? "" : `${visualViewport.height}px`;
  scrollTo(0, 0);
});
setInterval(() => {
  for (const time of document.querySelectorAll("[data-since]")) fill(time, age(time.dataset.since));
}, 30000);
show();
connect();
keepFiles().catch(() => null); // there is no worker in a private window, or under a certificate that is not trusted
