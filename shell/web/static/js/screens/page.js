// What most screens are made of.
import { fill, h, problem } from "../dom.js";
import { call, on, pause, state } from "../link.js";

const REFRESH_MS = 5000;

export const page = (title, ...body) => h(".scroll", null, h(".column", null, h("h1", { tabindex: -1 }, title), body));

// An element that shows what some calls give, and asks again after each action and each lost connection.
export function loaded(signal, paths, draw) {
  const element = h(".loaded", null, h(".spinner"));
  let [asked, shown] = [0, ""];
  element.load = async () => {
    const mine = ++asked;
    try {
      const data = await Promise.all(paths.map((path) => call(path)));
      const text = JSON.stringify(data);
      if (mine !== asked || signal.aborted || text === shown) return;
      shown = text;
      fill(element, draw(...data));
    } catch (error) {
      if (mine !== asked || (shown && !error.refused)) return;
      shown = "";
      fill(element, problem(error));
    }
  };
  on("job", (job) => job.running || job.kind === "key" || element.load(), signal);
  on("link", () => state.live && element.load(), signal);
  element.load();
  return element;
}

// As loaded, for what may be changed from elsewhere with no news of it.
export function polled(signal, paths, draw) {
  const element = loaded(signal, paths, draw);
  const poll = async () => {
    for (await pause(REFRESH_MS); !signal.aborted; await pause(REFRESH_MS)) if (state.live) await element.load();
  };
  poll();
  return element;
}

// Calls the listener whenever a session's files may have changed.
export function onWork(signal, card, listener) {
  let before = card();
  const look = () => {
    if (["changes", "state", "turns"].some((key) => card()[key] !== before[key])) listener();
    before = card();
  };
  on("fleet", look, signal);
}
