// What most screens are made of.
import { fill, h, problem } from "../dom.js";
import { call, on, state } from "../link.js";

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
