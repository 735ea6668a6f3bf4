// One session: its heading and tabs, its overview, and the composer.
import { dot, needCard, needFace, remembered, since } from "../cards.js";
import { arrange, capital, empty, fill, h, icon, iconButton, item, output, outside, section } from "../dom.js";
import { actions, run, verbButton } from "../jobs.js";
import { emit, on, state } from "../link.js";
import { complain, settle } from "../sheets.js";
import { draft } from "../store.js";
import { loaded } from "./page.js";
import { files, review } from "./review.js";
import { terminal } from "./terminal.js";

const TABS = {
  "": ["Overview", overview],
  terminal: ["Terminal", terminal],
  review: ["Review", review],
  files: ["Files", files],
};
const TAGS = new Set("p em strong s code pre br hr ul ol li blockquote table thead tbody tr th td".split(" "));

function markdown(node) {
  if (typeof node === "string") return node;
  const [tag, extra, ...rest] = node;
  const children = rest.map(markdown);
  if (tag === "a") return outside(extra, children);
  if (tag === "span") return h(`span.${extra}`, null, children);
  return h(TAGS.has(tag) ? tag : "h3", { start: extra || false }, children);
}

function facts(card) {
  const fact = (heading, value) =>
    h(".item.fact", null, item(h("span.dim", null, capital(heading)), null, h(".value", null, value)));
  const rows = Object.entries(card.facts).map(([heading, text]) =>
    fact(heading, heading === "pull request" && card.pr.url ? outside(card.pr.url, text) : text),
  );
  if (card.changes)
    rows.unshift(fact("changes", card.host ? card.changes : h("a", { href: `#/s/${card.id}/review` }, card.changes)));
  if (card.detail) rows.unshift(fact("state", card.detail));
  return rows.length > 0 && h(".group", null, rows);
}

const buttons = (card) =>
  card.buttons.map(({ label, verb, slots }) => verbButton("plain", label, verb, card.id, slots));

function overview(signal, card) {
  const [doing, work, quick] = [h("div"), h("div"), h(".quick")];
  const told = loaded(signal, [`sessions/${card().id}`], ({ message, task, queue }) => [
    task && section("Task", h("p.task", null, task)),
    !card().shell &&
      section(
        "Last message",
        h(".message", null, message.length ? message.map(markdown) : h("p.dim", null, "It has said nothing yet.")),
      ),
    queue.length > 0 &&
      section(
        "Waiting to be read",
        h(
          ".group",
          null,
          h(".item", null, h(".words", null, output(queue)), verbButton("quiet", "Unsend", "unsend", card().id)),
        ),
      ),
  ]);
  let before;
  const draw = () => {
    const now = card();
    if (now === before) return;
    if (before && ["state", "since", "turns", "queued"].some((key) => now[key] !== before[key])) told.load();
    if (now.state !== before?.state || now.name !== before.name) fill(quick, buttons(now));
    fill(
      doing,
      now.state === "working" &&
        h("p.doing", null, dot(now), h("span", null, now.doing || capital(now.status)), since(now)),
    );
    fill(work, facts(now));
    before = now;
  };
  on("fleet", draw, signal);
  draw();
  return [h(".scroll", null, h(".column", null, request(signal, card), told, doing, work, quick)), composer(card)];
}

function request(signal, card) {
  const [place, cardOf] = [h(".needs"), remembered(needCard, needFace)];
  const draw = () => {
    const wanted = card().need ? [cardOf(card())] : [];
    if (place.isConnected && wanted[0] && wanted[0] !== place.firstChild) settle(wanted[0]);
    arrange(place, wanted);
  };
  on("fleet", draw, signal);
  draw();
  return place;
}

function composer(card) {
  const { id, name, shell } = card();
  const key = `tell.${id}`;
  const field = draft(
    "textarea",
    key,
    { rows: 1, placeholder: shell ? "Type a command" : `Message ${name}`, autocapitalize: shell && "off" },
    true,
  );
  const go = h("button.round.go", { "aria-label": "Send" }, icon("send"));
  const onsubmit = (event) => {
    event.preventDefault();
    if (field.value.trim())
      run(shell ? "inject" : "tell", id, { text: field.value, ...(shell && { raw: true, force: true }) }, go, [key]);
  };
  return h(".composer", null, h("form.line", { onsubmit }, field, go));
}

const gone = () =>
  empty(
    "check",
    "That is over",
    h("p", null, "This session was torn down, or this request was answered."),
    h("a.primary", { href: "#/" }, "Back to the fleet"),
  );

export function session(signal, id, tab = "", ...rest) {
  let known = state.cards.get(id);
  // A link or a job's outcome may come before the news of its session, and one that was torn down may be reopened.
  const awaited = () => {
    on("fleet", () => state.cards.has(id) && emit("redraw"), signal);
    return gone();
  };
  if (!known) return awaited();
  if (known.request) return location.replace("#/");
  const card = () => known;
  const [title, screen, over] = [h(".words"), h(".screen"), new AbortController()];
  const draw = () => {
    if (!state.cards.has(id)) {
      over.abort();
      return fill(screen, awaited());
    }
    known = state.cards.get(id);
    const about = [known.need?.label ?? capital(known.status), known.agent, known.project].join(" · ");
    if (title.textContent !== known.name + about)
      fill(title, h("h1", { tabindex: -1 }, known.name), h(".detail", null, dot(known), about));
  };
  on("fleet", draw, over.signal);
  signal.addEventListener("abort", () => over.abort());
  draw();
  const link = ([path, [label]]) =>
    h("a", { href: `#/s/${id}${path && "/"}${path}`, "aria-current": path === tab && "page" }, label);
  const back = h("a.round.narrow", { href: "#/", "aria-label": "Back to the fleet" }, icon("back"));
  const tabs =
    !known.host && h("nav.segments.tabs", { "aria-label": "Parts of the session" }, Object.entries(TABS).map(link));
  const bar = h(
    "header.bar",
    null,
    back,
    title,
    tabs,
    iconButton("more", "All actions", () => actions(known).catch(complain)),
  );
  const parts = { composer: () => composer(card), path: new URLSearchParams(`path=${rest.join("/")}`).get("path") };
  return fill(screen, bar, (TABS[tab] ?? TABS[""])[1](over.signal, card, parts));
}
