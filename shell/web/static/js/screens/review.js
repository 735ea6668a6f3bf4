// A session's work: its diff, and its file tree.
import { button, count, empty, fill, h, icon } from "../dom.js";
import { verbButton } from "../jobs.js";
import { gathered, lines } from "./code.js";
import { fileCall } from "./comments.js";
import { loaded, onWork } from "./page.js";

const MOST_FOUND = 200;
const FATE_TONES = { new: "good", deleted: "bad" };
const sideBySide = matchMedia("(min-width: 1200px)");
const opened = new Set();

const counts = ({ added, removed }) =>
  h(
    "span.counts",
    null,
    h("span.good", null, `+${added.toLocaleString("en")}`),
    h("span.bad", null, `−${removed.toLocaleString("en")}`),
  );
const fate = (file) => file.fate && h(`span.chip.${FATE_TONES[file.fate] ?? "warn"}`, null, file.fate);
const address = (id, path) => `#/s/${id}/files/${encodeURIComponent(path)}`;

function named(path) {
  const cut = path.lastIndexOf("/") + 1;
  return h("span.path", null, h("span.dim", null, path.slice(0, cut)), path.slice(cut));
}

export function review(signal, card) {
  const { id } = card();
  const scroller = h(".scroll");
  let [drawing, data] = [new AbortController(), null];
  const one = (file) => {
    const whole = h(
      "a.round",
      { href: address(id, file.path), "aria-label": `Open all of ${file.path}` },
      icon("file"),
    );
    const heading = h(
      "summary",
      null,
      icon("next"),
      named(file.was ? `${file.was} → ${file.path}` : file.path),
      fate(file),
      counts(file),
      file.fate === "deleted" ? h("span.round") : whole,
    );
    const split =
      sideBySide.matches &&
      file.rows.some(([kind]) => kind === "-") &&
      file.rows.some(([kind]) => kind !== "-" && kind !== "@");
    return h(
      "details.file",
      { open: true },
      heading,
      file.note ? h("p.hint", null, file.note) : lines(drawing.signal, id, scroller, file, split),
    );
  };
  const draw = (found) => {
    data = found;
    drawing.abort();
    drawing = new AbortController();
    const { files: changed, commits, base } = found;
    if (!changed.length) return empty("file", "No changes yet", h("p", null, `Its files are the same as on ${base}.`));
    const parts = changed.map(one);
    const total = (name) => changed.reduce((sum, file) => sum + file[name], 0);
    const about = `${commits.length ? `${count(commits.length, "commit")}, ` : ""}against ${base}`;
    const top = h(
      ".totals",
      null,
      h(
        ".words",
        null,
        h("b", null, count(changed.length, "file")),
        counts({ added: total("added"), removed: total("removed") }),
        h(".detail", null, about),
      ),
      verbButton("plain", "Ship", "ship", id),
    );
    const index = changed.map((file, at) =>
      button("item", [named(file.path), fate(file), counts(file)], () => parts[at].scrollIntoView()),
    );
    return h(
      ".changes",
      null,
      top,
      changed.length > 1 && h("nav.group.index", { "aria-label": "Changed files" }, index),
      parts,
    );
  };
  const body = loaded(signal, [`sessions/${id}/diff`], draw);
  onWork(signal, card, body.load);
  sideBySide.addEventListener("change", () => data && fill(body, draw(data)), { signal });
  signal.addEventListener("abort", () => drawing.abort());
  return [fill(scroller, body), gathered(signal, card)];
}

function folder(id, paths, lead, chosen) {
  const names = new Set(paths.map((path) => path.slice(lead.length).match(/^[^/]*\/?/)[0]));
  return [...names]
    .sort((a, b) => b.endsWith("/") - a.endsWith("/"))
    .map((name) => {
      const path = lead + name;
      if (!name.endsWith("/"))
        return h("a", { href: address(id, path), "aria-current": path === chosen && "page" }, icon("file"), name);
      const inside = h(".inner");
      const ontoggle = (event) => {
        opened[event.target.open ? "add" : "delete"](id + path);
        if (!inside.firstChild)
          fill(
            inside,
            folder(
              id,
              paths.filter((other) => other.startsWith(path)),
              path,
              chosen,
            ),
          );
      };
      return h(
        "details",
        { ontoggle, open: opened.has(id + path) || chosen.startsWith(path) },
        h("summary", null, icon("next"), name.slice(0, -1)),
        inside,
      );
    });
}

export function files(signal, card, { path }) {
  const { id } = card();
  const search = h("input", { type: "search", placeholder: "Find a file", "aria-label": "Find a file" });
  const tree = loaded(signal, [`sessions/${id}/files`], ({ paths, more }) => {
    const list = h(".entries");
    search.oninput = () => {
      const words = search.value.toLowerCase().split(" ").filter(Boolean);
      const found = paths.filter((one) => words.every((word) => one.toLowerCase().includes(word))).slice(0, MOST_FOUND);
      fill(
        list,
        words.length
          ? found.map((one) => h("a", { href: address(id, one) }, icon("file"), named(one)))
          : folder(id, paths, "", path),
      );
    };
    search.oninput();
    return [list, more > 0 && h("p.hint", null, `${count(more, "more file")} are not listed.`)];
  });
  const scroller = h(".scroll.opened");
  const whole = (file) => {
    const heading = h(
      "header",
      null,
      h("a.round.narrow", { href: `#/s/${id}/files`, "aria-label": "All files" }, icon("back")),
      named(path),
    );
    return h(
      ".file",
      null,
      heading,
      lines(signal, id, scroller, file, false),
      file.note && h("p.hint", null, file.note),
    );
  };
  const reading = path && loaded(signal, [fileCall(id, path)], whole);
  fill(scroller, reading || empty("file", "Choose a file"));
  for (const part of [tree, reading].filter(Boolean)) onWork(signal, card, part.load);
  return [
    h(
      `.files.${path && "reading"}`,
      null,
      h("nav.scroll.tree", { "aria-label": "Files" }, h(".line", null, search), tree),
      scroller,
    ),
    gathered(signal, card),
  ];
}
