// The smaller screens: todos, spend, MCP clients, activity and devices.
import { lately } from "../activity.js";
import { button, capital, count, drawing, empty, fill, h, icon, item, output, section } from "../dom.js";
import { field, formSheet, run, unread, verbButton, verbs } from "../jobs.js";
import { age, call, cards, now, on, state } from "../link.js";
import { complain, sheet } from "../sheets.js";
import { draft } from "../store.js";
import { loaded, page, polled } from "./page.js";

const dollars = (usd) =>
  usd.toLocaleString("en", {
    style: "currency",
    currency: "USD",
    maximumSignificantDigits: usd > 0 && usd < 0.01 ? 2 : undefined,
  });
const cost = ({ usd, unpriced_tokens: tokens }) =>
  [(usd > 0 || !tokens) && dollars(usd), tokens > 0 && count(tokens, "token")].filter(Boolean).join(" + ");
const ago = (time) => (age(time) === "now" ? "just now" : `${age(time)} ago`);
const group = (rows) => h(".group", null, rows);

function meter(part) {
  const filling = h("span");
  filling.style.width = `${Math.min(100, part * 100)}%`;
  return h(".meter", null, filling);
}

export function todos(signal) {
  const words = draft("input", "todo", { placeholder: "Add a todo" });
  const go = h("button.round.go", { "aria-label": "Add" }, icon("plus"));
  const onsubmit = (event) =>
    event.preventDefault() ?? (words.value.trim() && run("todo_add", undefined, { text: words.value }, go, ["todo"]));
  const one = ({ id, text, done, project }) => {
    const props = { role: "checkbox", "aria-checked": String(done), "aria-label": text };
    const tick = verbButton("tick", icon("check"), done ? "todo_reopen" : "todo_done", undefined, { ids: id }, props);
    return h(`.item.${done ? "dim" : ""}`, null, tick, item(h("span.whole", null, text), project));
  };
  const draw = (all) => {
    const [open, done] = [false, true].map((is) => all.filter((todo) => todo.done === is).map(one));
    const none = empty("todo", "Nothing to do", h("p", null, "Each new agent sees your open todos."));
    return [open.length ? group(open) : none, done.length > 0 && section("Done", group(done))];
  };
  return page("Todos", h("form.line.spaced", { onsubmit }, words, go), polled(signal, ["panels/todos"], draw));
}

export function spend(signal) {
  const draw = (total) => {
    const { sessions, days } = total;
    if (!sessions.length)
      return empty("spend", "Nothing spent yet", h("p", null, "What each agent costs shows here, with its budget."));
    const most = Math.max(...days.map((day) => day.usd), 0.01);
    const today = days.find(({ day }) => day === new Date().toLocaleDateString("sv")) ?? { usd: 0 };
    const figure = (label, amount) =>
      h(
        ".figure",
        null,
        h(".detail", null, label),
        h("b", null, dollars(amount.usd)),
        amount.unpriced_tokens > 0 && h(".detail", null, `and ${count(amount.unpriced_tokens, "token")} with no price`),
      );
    const session = (one) =>
      h(
        ".item",
        null,
        item(
          [one.name, h("span.agent", null, one.agent)],
          one.budget && meter(one.usd / one.budget),
          h(".value", null, cost(one), one.budget && h("span.dim", null, ` of ${dollars(one.budget)}`)),
        ),
      );
    const day = (one) =>
      h(
        ".item",
        null,
        item(
          new Date(`${one.day}T12:00`).toLocaleDateString([], { weekday: "short", month: "short", day: "numeric" }),
          meter(one.usd / most),
          h(".value", null, cost(one)),
        ),
      );
    return [
      h(".figures", null, figure("Today", today), figure("In all", total)),
      section("By session", group(sessions.slice(0, 100).map(session))),
      section("By day", group(days.slice(0, 30).map(day))),
    ];
  };
  return page("Spend", polled(signal, ["panels/spend"], draw));
}

async function grant(task) {
  const own = cards().filter((card) => !card.request && !card.host);
  const session = field(
    { name: "session", label: "Session", choices: own.map((card) => card.name), required: true },
    "lease",
  );
  const rest = (await verbs()).grant.fields.filter(({ name }) => name !== "task").map((one) => field(one, "lease"));
  formSheet(`Lease to ${task}`, group([session, rest]), "Grant", (slots, ...sending) =>
    run("grant", undefined, { ...slots, task }, ...sending),
  );
}

export function clients(signal) {
  const one = ({ task, sessions, leases, requests, budget_left: left, ...flags }) => {
    const terms = [
      ...Object.keys(flags).filter((flag) => flags[flag] === true),
      left === null ? "no budget" : `${dollars(left)} left`,
    ];
    const lease = ({ session, rights, expires }) =>
      h(
        ".item",
        null,
        item(
          `Lease on ${session}`,
          `May ${rights.join(", ")} · ${Math.ceil((expires - now()) / 60)} min left`,
          verbButton("quiet", "End", "revoke", undefined, { task, session }),
        ),
      );
    return group([
      h(
        ".item",
        null,
        item(
          h("b", null, task),
          capital(terms.join(", ").replaceAll("_", " ")),
          verbButton("quiet.bad", "Revoke", "revoke", undefined, { task }),
        ),
      ),
      sessions.length > 0 && h(".item", null, item("Its sessions", sessions.join(", "))),
      requests.map(({ name, action }) =>
        h("a.item", { href: "#/" }, item(`Wants to ${action}`, name, h("span.chip.warn", null, "Waiting"))),
      ),
      leases.map(lease),
      button("item.accent", [icon("plus"), item("Grant a lease")], () => grant(task).catch(complain)),
    ]);
  };
  const receipt = ({ task, action, state: stage, created, by_user: own }) =>
    h(
      ".item",
      null,
      item(
        capital(action),
        `${own ? "You, for " : ""}${task} · ${ago(created)}`,
        h(`span.chip.${{ done: "good", pending: "warn" }[stage] ?? "dim"}`, null, capital(stage)),
      ),
    );
  const none = empty(
    "key",
    "No MCP clients",
    h(
      "p",
      null,
      "A client is a program that runs agents through tess. ",
      h("code", null, "tess mcp token NAME"),
      " makes one.",
    ),
  );
  const body = loaded(signal, ["panels/clients", "panels/receipts"], (all, receipts) => [
    all.length ? all.map(one) : none,
    receipts.length > 0 && section("Receipts", group(receipts.reverse().map(receipt))),
  ]);
  const requests = () => cards().filter((card) => card.request).length;
  let before = requests();
  on(
    "fleet",
    () => {
      if (before !== requests()) body.load();
      before = requests();
    },
    signal,
  );
  return page("MCP clients", body);
}

export function activity(signal) {
  const body = h("div");
  const one = (job) =>
    h(
      ".group.past",
      null,
      h("header", null, h("b", null, capital(job.title)), h("time", null, job.running ? "running" : ago(job.at))),
      unread(job).length > 0 && output(unread(job)),
      job.read > 0 &&
        h(
          "details",
          null,
          h("summary.detail", null, "What it showed before it asked"),
          output(job.lines.slice(0, job.read)),
        ),
    );
  const draw = () => {
    const jobs = lately(state.jobs.values());
    fill(
      body,
      jobs.length
        ? jobs.map(one)
        : empty("log", "Nothing yet", h("p", null, "What you do from this device shows here, with what came of it.")),
    );
  };
  on("job", draw, signal);
  draw();
  return page("Activity", body);
}

async function invite() {
  const { link, qr, minutes } = await call("link", {});
  const squares = qr.flatMap((row, y) => [...row].map((dark, x) => (dark === "1" ? `M${x} ${y}h1v1h-1z` : "")));
  const address = link.split("/#")[0];
  const how = [
    address.startsWith("https:")
      ? `Scan it, or open ${address} and type the code.`
      : `Open ${address} in a browser on this machine, and type the code. For a phone, start tess serve with --url or --cert.`,
    ` It pairs one device, within ${minutes} minutes.`,
  ];
  sheet(
    "Pair another device",
    h(
      ".invitation",
      null,
      address.startsWith("https:") && drawing(squares.join(""), qr.length, "qr"),
      h("b", null, link.split("=")[1]),
      h("p.hint", null, how),
    ),
  );
}

export function devices(signal) {
  const one = ({ name, paired, seen }) => {
    const own = name === state.hello.device;
    const revoke = verbButton(
      "quiet.bad",
      "Revoke",
      "serve_revoke",
      undefined,
      { device: name },
      { "aria-label": `Revoke ${name}` },
    );
    return h(
      ".item",
      null,
      item(
        [name, own && h("span.agent", null, "this device")],
        `Paired ${ago(paired)}${own ? "" : `, connected ${ago(seen)}`}`,
        revoke,
      ),
    );
  };
  const add = button("item.accent", [icon("plus"), item("Pair another device")], () => invite().catch(complain));
  return page(
    "Devices",
    h("p.summary", null, `Each can do all that you can at tess’s prompt on ${state.hello.host}.`),
    polled(signal, ["panels/devices"], (all) => group([all.map(one), add])),
  );
}
