// The line to tess: calls, the stream of news, and orders that are carried out at most once.
import { remember } from "./activity.js";
import { dropDrafts, keep, recall } from "./store.js";

const SILENCE_MS = 12000;
const LONGEST_PAUSE_MS = 5000;
const CALL_MS = 60000;

export const state = { cards: new Map(), order: [], jobs: new Map(), hello: null, live: false, heard: 0, trouble: "" };
const events = new EventTarget();
const waiting = new Map();
let skew = 0;
let line = null;

export const now = () => Date.now() / 1000 + skew;
export const emit = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));
export const on = (name, listener, signal) =>
  events.addEventListener(name, (event) => listener(event.detail), { signal });
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const cards = () => state.order.map((id) => state.cards.get(id));

export function age(since) {
  const seconds = now() - since;
  const [size, unit] = seconds >= 86400 ? [86400, "d"] : seconds >= 3600 ? [3600, "h"] : [60, "m"];
  return seconds < 60 ? "now" : `${Math.floor(seconds / size)}${unit}`;
}

export async function request(path, body, signal = AbortSignal.timeout(CALL_MS)) {
  const headers = { Authorization: `Bearer ${recall("token")}` };
  const method = body ? "POST" : "GET";
  const response = await fetch(`/api/${path}`, { method, headers, body: JSON.stringify(body), signal }).catch(
    () => null,
  );
  if (response?.ok) return response;
  if (response?.status === 401) emit("revoked");
  const said = await response?.json().catch(() => null);
  throw Object.assign(new Error(said?.error ?? "tess cannot be reached"), { refused: Boolean(said?.error) });
}

export const call = async (...args) => (await request(...args)).json();

function take(news) {
  if (news.revoked) return emit("revoked");
  const was = [state.live, state.trouble];
  skew = news.now - Date.now() / 1000;
  if (news.hello && news.hello.boot !== state.hello?.boot) restart();
  state.hello = news.hello ?? state.hello;
  Object.assign(state, { live: true, heard: news.now, trouble: news.trouble ?? state.trouble });
  for (const card of news.cards ?? []) state.cards.set(card.id, card);
  if (news.order) {
    state.order = news.order;
    state.cards = new Map(cards().map((card) => [card.id, card]));
  }
  if (news.cards || news.order) emit("fleet");
  for (const job of news.jobs ?? []) note(job, Boolean(news.hello));
  if (!was[0] || was[1] !== state.trouble) emit("link");
}

function restart() {
  for (const job of state.jobs.values()) {
    const lines = [...job.lines, [["warn", "tess stopped before this ended"]]];
    if (job.running) note({ ...job, running: false, ok: false, question: null, lines });
    else if (job.asks) note({ ...job, asks: false });
  }
}

function note(job, earlier) {
  const known = state.jobs.get(job.id);
  if (JSON.stringify(known) === JSON.stringify(job)) return;
  const open = recall("open", []);
  const mine = open.find((order) => order.id === job.id);
  state.jobs.set(job.id, job);
  if (mine && !job.running) {
    if (job.ok) dropDrafts(mine.drafts);
    keep(
      "open",
      open.filter((order) => order !== mine),
    );
  }
  if (!earlier || mine || known || job.running) emit("job", job);
  if (!job.running) {
    for (const resolve of waiting.get(job.id) ?? []) resolve(job);
    waiting.delete(job.id);
    remember(job);
  }
}

async function listen(mine) {
  let timer;
  const watch = () => {
    clearTimeout(timer);
    timer = setTimeout(() => mine.abort(), SILENCE_MS);
  };
  try {
    watch();
    const reader = (await request("events", undefined, mine.signal)).body
      .pipeThrough(new TextDecoderStream())
      .getReader();
    for (let rest = "", part = await reader.read(); !part.done; part = await reader.read()) {
      watch();
      const messages = (rest + part.value).split("\n\n");
      rest = messages.pop();
      for (const message of messages) take(JSON.parse(message.slice("data: ".length)));
    }
  } finally {
    clearTimeout(timer);
  }
}

// A page that nobody sees holds no line, so that it costs neither machine anything.
export async function connect(wait = 250) {
  line?.abort();
  line = null;
  if (document.hidden || !recall("token")) {
    state.live = false;
    return;
  }
  if (!state.live) emit("link");
  const mine = new AbortController();
  line = mine;
  const error = await listen(mine).catch((failure) => failure);
  if (line !== mine) return;
  const again = state.live ? 250 : wait;
  Object.assign(state, { live: false, trouble: error?.refused ? error.message : "" });
  emit("link");
  await pause(again);
  if (line === mine) connect(Math.min(again * 2, LONGEST_PAUSE_MS));
}

// Resolves with the job once it has ended. Until its fate is known, the same order again has the same id, which tess
// takes only once. `draftKeys` name what is to be dropped when it has worked.
export async function order(body, draftKeys = []) {
  if (!state.live) throw new Error("tess cannot be reached, so nothing was sent");
  const open = recall("open", []).filter((one) => now() - one.at < 3600);
  const text =
    body.sound || body.kind === "key"
      ? crypto.randomUUID()
      : JSON.stringify([body.session, body.verb, body.slots, body.text, body.comments]);
  const drafts = Object.fromEntries(draftKeys.map((key) => [key, recall(key)]));
  const mine = open.find((one) => one.text === text) ?? {
    id: crypto.randomUUID(),
    boot: state.hello.boot,
    text,
    drafts,
    at: now(),
  };
  keep("open", [...open.filter((one) => one !== mine), mine]);
  const ended = new Promise((resolve) => waiting.set(mine.id, [...(waiting.get(mine.id) ?? []), resolve]));
  try {
    const job = await call("do", { ...body, id: mine.id, boot: mine.boot });
    if (!state.jobs.has(job.id)) note(job);
  } catch (error) {
    if (error.refused)
      keep(
        "open",
        recall("open", []).filter((one) => one.id !== mine.id),
      );
    if (error.refused) throw error;
    if (!state.jobs.has(mine.id))
      throw new Error("the connection broke; if that reached tess, its outcome shows when the page is back");
  }
  return state.jobs.get(mine.id).running ? ended : state.jobs.get(mine.id);
}
