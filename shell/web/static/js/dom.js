// Making elements. Text only ever becomes a text node.
const ICONS = {
  fleet: "M4 6h.01M4 12h.01M4 18h.01M9 6h11M9 12h11M9 18h11",
  plus: "M12 5v14M5 12h14",
  todo: "M12 21a9 9 0 1 0 0-18 9 9 0 0 0 0 18M8.500 12.500l2.500 2.500 4.500-5.500",
  more: "M5 12h.01M12 12h.01M19 12h.01",
  clock: "M12 21a9 9 0 1 0 0-18 9 9 0 0 0 0 18M12 7.500V12l3 2",
  spend: "M5 20v-7M12 20V4M19 20V9",
  key: "M8 20a4 4 0 1 0 0-8 4 4 0 0 0 0 8M11 13l9-9M16.500 7.500l3 3",
  phone: "M8.500 3h7a2 2 0 0 1 2 2v14a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2M11 18h2",
  log: "M3 12h4l3-7 4 14 3-7h4",
  mic: "M12 3a3 3 0 0 0-3 3v5a3 3 0 0 0 6 0V6a3 3 0 0 0-3-3M5.500 11a6.500 6.500 0 0 0 13 0M12 17.500V21",
  send: "M12 19V5M6 11l6-6 6 6",
  back: "M15 5l-7 7 7 7",
  next: "M9 5l7 7-7 7",
  close: "M6 6l12 12M18 6L6 18",
  check: "M5 12.500l4.500 4.500L19 7.500",
  file: "M13 3H7a2 2 0 0 0-2 2v14a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V9zM13 3v6h6",
  voice: "M5 10v4M9.700 5v14M14.300 8v8M19 11v2",
};

export function h(tag, props, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name || "div");
  if (classes.length) element.className = classes.join(" ").trim();
  for (const [key, value] of Object.entries(props ?? {})) {
    if (key.startsWith("on")) element[key] = value;
    else if (value !== false && value !== undefined) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

// As fill, but what is in its place already is not touched, and so keeps the focus.
export function arrange(element, children) {
  const wanted = new Set(children);
  for (const child of [...element.children]) if (!wanted.has(child)) child.remove();
  children.forEach((child, at) => {
    if (element.children[at] !== child) element.insertBefore(child, element.children[at] ?? null);
  });
  return element;
}

export function drawing(path, size, name) {
  const [svg, shape] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", `0 0 ${size} ${size}`);
  svg.setAttribute("class", name);
  svg.setAttribute("aria-hidden", "true");
  shape.setAttribute("d", path);
  return fill(svg, shape);
}

export const icon = (name) => drawing(ICONS[name], 24, `icon icon-${name}`);
export const button = (style, label, onclick, props) =>
  h(`button.${style}`, { type: "button", onclick, ...props }, label);
export const iconButton = (name, label, onclick) => button("round", icon(name), onclick, { "aria-label": label });
export const spans = (parts, shown = (text) => text) =>
  parts.map(([style, text]) => (style ? h(`span.${style}`, null, shown(text)) : shown(text)));
// An address that was cut short would lead somewhere else, so it stays text.
const linked = (text) =>
  text
    .split(/(https?:\/\/[^\s"'<>]*[^\s"'<>.,;:!?)])/)
    .map((part, at) => (at % 2 && !part.includes("…") ? outside(part, part) : part));
// A few lines read as sentences. More are likely a table or a diff, which need letters of one width.
export const output = (lines) =>
  h(
    `.output.${lines.length <= 3 ? "prose" : ""}`,
    null,
    lines.map((line) => h(isPadded(line) ? ".padded" : "div", null, spans(line, linked))),
  );
const isPadded = (line) => /^[^-+ ].*\S {2,}\S/.test(line.map(([, text]) => text).join(""));
export const outside = (href, ...label) => h("a", { href, target: "_blank", rel: "noopener noreferrer" }, label);
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const section = (title, ...body) => h("section", null, h("h2", null, title), body);
export const empty = (name, title, ...body) => h(".empty", null, icon(name), h("h2", null, title), body);
export const problem = (error) => h("p.problem", { role: "alert" }, error.message);

export function item(title, detail, ...end) {
  return [h(".words", null, h(".title", null, title), detail && h(".detail", null, detail)), end];
}
