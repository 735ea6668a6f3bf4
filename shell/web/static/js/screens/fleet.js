// The first screen: what needs the user, then the working and the recent, by project.
import { needCard, needFace, remembered, row } from "../cards.js";
import { arrange, button, empty, fill, h, icon } from "../dom.js";
import { cards, on } from "../link.js";
import { settle } from "../sheets.js";
import { suggest } from "../talk.js";
import { page } from "./page.js";

const EXAMPLES = ["get claude to fix the failing test", "resume that thing about retries", "what’s on my list?"];

function byProject(title) {
  const [heading, element, groups, rowOf] = [
    h("h2", null, title),
    h("section", { "aria-label": title }),
    new Map(),
    remembered(row),
  ];
  return (members) => {
    const projects = [...new Set(members.map((card) => card.project))];
    const parts = projects.flatMap((project) => {
      if (!groups.has(project)) groups.set(project, [h("h3", null, project), h(".group")]);
      const [name, list] = groups.get(project);
      return [name, arrange(list, members.filter((card) => card.project === project).map(rowOf))];
    });
    return members.length > 0 && arrange(element, [heading, ...parts]);
  };
}

export function fleet(signal) {
  const [body, summary, list] = [h("div"), h("p.summary"), h(".needs")];
  const needs = h("section", { "aria-label": "Needs you" }, h("h2", null, "Needs you"), list);
  const calm = h("p.calm", null, icon("check"), "Nothing needs you.");
  const [working, recent, cardOf] = [byProject("Working"), byProject("Recent"), remembered(needCard, needFace)];
  const nothing = empty(
    "voice",
    "No sessions yet",
    h("p", null, "Start an agent on a task. When it needs you, its request comes here."),
    h("a.primary", { href: "#/new" }, "New session"),
    h("p.hint", null, "Or type it, or hold the microphone and say it:"),
    h(
      ".examples",
      null,
      EXAMPLES.map((text) => button("example", text, () => suggest(text))),
    ),
  );
  let places = new Map();
  const draw = () => {
    const all = cards();
    const needy = all.filter((card) => card.need);
    const busy = all.filter((card) => !card.need && card.state === "working");
    const rest = all.filter((card) => !card.need && card.state !== "working").sort((a, b) => b.since - a.since);
    const tally = [
      [needy, `need${needy.length === 1 ? "s" : ""} you`],
      [busy, "working"],
      [rest, "at rest"],
    ];
    fill(summary, tally.flatMap(([some, word]) => (some.length ? `${some.length} ${word}` : [])).join(" · "));
    // A new card goes last, so that none moves away from under a finger.
    const [wanted, before] = [needy.map(cardOf), [...list.children].map((card) => card.dataset.id)];
    const place = (card) => (before.includes(card.dataset.id) ? before.indexOf(card.dataset.id) : before.length);
    arrange(
      list,
      wanted.sort((a, b) => place(a) - place(b)),
    );
    arrange(body, all.length ? [needy.length ? needs : calm, working(busy), recent(rest)].filter(Boolean) : [nothing]);
    const moved = new Map(wanted.map((card) => [card, `${card.offsetTop} ${card.offsetLeft}`]));
    for (const [card, at] of moved) if (body.isConnected && places.get(card) !== at) settle(card);
    places = moved;
  };
  on("fleet", draw, signal);
  draw();
  queueMicrotask(() => {
    places = new Map([...list.children].map((card) => [card, `${card.offsetTop} ${card.offsetLeft}`]));
  });
  return page("Fleet", summary, body);
}
