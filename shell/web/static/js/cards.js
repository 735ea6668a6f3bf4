// A session in a list, and the card of one that needs the user.
import { button, capital, h, item } from "./dom.js";
import { formSheet, run, verbButton } from "./jobs.js";
import { age } from "./link.js";
import { draft } from "./store.js";

export const dot = (card) => h(`span.dot.${card.tone}.${card.state}`, { role: "img", "aria-label": card.status });
export const since = (card) => card.since > 0 && h("time", { "data-since": card.since }, age(card.since));

// Makes an element for a card, and makes it again only when `face` of the card has changed.
export function remembered(make, face = (card) => card) {
  const made = new Map();
  return (card) => {
    const look = JSON.stringify(face(card));
    if (made.get(card.id)?.look !== look) made.set(card.id, { look, element: make(card) });
    return made.get(card.id).element;
  };
}

export function row(card) {
  const title = [card.name, h("span.agent", null, card.agent)];
  const pull = card.pr && h(`span.chip.${card.pr.tone}`, null, card.pr.words);
  const end = h(".end", null, since(card), pull || h("span", null, card.changes.split(" · ")[0]));
  return h("a.item.session", { href: `#/s/${card.id}` }, dot(card), item(title, card.about, end));
}

const asked = ({ need }) => [h("p.says", null, need.says), need.command && h("pre.command", null, need.command)];

function reply(card, { label, verb, tone, asks, slots }) {
  if (!asks) return verbButton(tone || "plain", label, verb, card.id, slots);
  const props = { name: "text", placeholder: asks, required: verb !== "deny", autofocus: true };
  return button(tone || "plain", label, () => {
    const fields = [
      asked(card),
      h(".group", null, h(".field", null, draft("textarea", `${verb}.${card.id}`, props, true))),
    ];
    formSheet(card.name, fields, verb === "deny" ? "Deny" : "Send", (given, ...rest) =>
      run(verb, card.id, { ...slots, ...given }, ...rest),
    );
  });
}

function options(card) {
  const { descriptions, several } = card.need;
  const labels = card.need.options.map((label, at) =>
    h("span", null, label, descriptions[at] && h(".detail", null, descriptions[at])),
  );
  const answer = (numbers) => ({ text: numbers.map((at) => `option ${at + 1}`).join(", "), dialog: card.dialog });
  if (!several)
    return h(
      ".options",
      null,
      labels.map((label, at) => verbButton("option", label, "choose", card.id, answer([at]))),
    );
  const boxes = labels.map(() => h("input", { type: "checkbox" }));
  const ticked = () => boxes.flatMap((box, at) => (box.checked ? [at] : []));
  const go = button("primary", "Send these", () => run("choose", card.id, answer(ticked()), go), { disabled: true });
  const onchange = () => go.toggleAttribute("disabled", !ticked().length);
  return h(
    ".options",
    { onchange },
    labels.map((label, at) => h("label.option", null, boxes[at], label)),
    go,
  );
}

export function needCard(card) {
  const { need } = card;
  const name = card.request ? h("span.title", null, card.name) : h("a.title", { href: `#/s/${card.id}` }, card.name);
  const where = [card.agent, card.project].filter(Boolean).join(" · ");
  return h(
    "article.need",
    { "aria-label": `${card.name}: ${need.label}`, "data-id": card.id, "data-dialog": card.dialog },
    h("header", null, name, h("span.agent", null, where), h(`span.chip.${card.tone}`, null, capital(need.label))),
    asked(card),
    need.shows && h("pre.command.shows", { tabindex: 0 }, need.shows),
    need.options && options(card),
    h(
      "footer",
      null,
      need.replies.map((one) => reply(card, one)),
    ),
  );
}

export const needFace = ({ name, dialog, need }) => [name, dialog, need];

// The dialogs whose words are on the screen, whole.
export function dialogsShown() {
  const view = document.querySelector("main .scroll")?.getBoundingClientRect();
  const seen = [...document.querySelectorAll("main .need")].filter((card) => {
    const [top, end] = [card.getBoundingClientRect().top, card.lastElementChild.getBoundingClientRect()];
    const covered = !card.contains(document.elementFromPoint(end.left + end.width / 2, end.top - 14));
    return card.dataset.dialog && top >= view.top && !covered;
  });
  return Object.fromEntries(seen.map((card) => [card.dataset.id, card.dataset.dialog]));
}
