// A session's terminal, live, with a row of keys.
import { button, fill, h, problem } from "../dom.js";
import { send } from "../jobs.js";
import { call, on, pause, state } from "../link.js";
import { settle } from "../sheets.js";

const KEYS = [
  ["Escape", "esc"],
  ["Up", "↑"],
  ["Down", "↓"],
  ["Enter", "enter"],
  ["Tab", "tab"],
  ["BTab", "⇧tab", "Shift-Tab"],
  ["C-c", "^C", "Control-C"],
  ["Left", "←"],
  ["Right", "→"],
  ["Space", "space"],
  ["BSpace", "⌫", "Backspace"],
  ["1"],
  ["2"],
  ["3"],
  ["y"],
  ["n"],
];
const RULE = /[─━═╌▀▄]{20}|\S {20,}\S/;
const colour = (name) => (name && !name.startsWith("#") ? `var(--ansi-${name})` : name);

function piece([text, front, back, marks]) {
  if (!(front || back || marks)) return text;
  const element = h("span", { class: [...marks].map((mark) => `m-${mark}`).join(" ") }, text);
  const colours = [colour(front), colour(back)];
  if (marks.includes("r")) colours.splice(0, 2, colours[1] || "var(--terminal)", colours[0] || "var(--ansi-7)");
  [element.style.color, element.style.background] = colours;
  return element;
}

// Lines wrap to the screen, but a rule or a padded line is cut or squeezed in place of that.
function line(pieces) {
  const found = pieces
    .map(([text]) => text)
    .join("")
    .match(RULE)?.[0];
  return h(`.${found ? (found.includes(" ") ? "padded" : "rule") : ""}`, null, pieces.map(piece));
}

export function terminal(signal, card, parts) {
  const screen = h(".terminal.scroll", { tabindex: 0, role: "region", "aria-label": "Terminal" });
  let [mark, drawn, last, looking] = ["", [], Promise.resolve(), null];
  // A key is for the dialog that has been drawn, which on a slow line is not yet the one that the fleet's news has.
  let [dialog, awaited] = ["", card().dialog];
  const draw = (lines) => {
    const atEnd = screen.scrollHeight - screen.scrollTop - screen.clientHeight < 40;
    if (!drawn.length) fill(screen);
    const texts = lines.map((pieces) => JSON.stringify(pieces));
    texts.forEach((text, at) => {
      if (at >= drawn.length) screen.append(line(lines[at]));
      else if (text !== drawn[at]) screen.children[at].replaceWith(line(lines[at]));
    });
    while (screen.children.length > lines.length) screen.lastChild.remove();
    drawn = texts;
    if (atEnd) screen.scrollTop = screen.scrollHeight;
  };
  const follow = async () => {
    while (!signal.aborted) {
      looking = new AbortController();
      try {
        if (!state.live) throw new Error();
        const asked = awaited;
        const frame = await call(
          `sessions/${card().id}/terminal?seen=${mark}`,
          undefined,
          AbortSignal.any([signal, looking.signal, AbortSignal.timeout(20000)]),
        );
        if (asked !== awaited) continue;
        mark = frame.mark;
        if (frame.lines) draw(frame.lines);
        if (asked && asked !== dialog) settle(keys);
        dialog = asked;
      } catch (error) {
        if (error.refused) [mark, drawn] = ["", [], fill(screen, problem(error))];
        if (!looking.signal.aborted) await pause(1000);
      }
    }
  };
  // In the order of pressing, and each for the dialog that was there then.
  const press = (key) => {
    const body = { kind: "key", session: card().id, key, dialog };
    last = last.then(() => send(body)).then(() => looking.abort());
  };
  const keys = h(
    ".keys",
    { role: "toolbar", "aria-label": "Keys" },
    KEYS.map(([key, label = key, name = key]) => button("key", label, () => press(key), { "aria-label": name })),
  );
  const watch = () => {
    [awaited, mark] = [card().dialog, ""];
    looking.abort();
  };
  on("fleet", () => card().dialog !== awaited && watch(), signal);
  on("job", (job) => job.running || job.kind === "key" || looking.abort(), signal);
  follow();
  return [screen, keys, parts.composer()];
}
