// Running verbs: their forms, which come from the verb table, their questions, and what came of them.
import { button, capital, fill, h, icon, item, output, spans } from "./dom.js";
import { call, on, order } from "./link.js";
import { clearNotes, complain, menuItem, notes, passing, settle, sheet } from "./sheets.js";
import { addToDraft, draft, draftsIn } from "./store.js";

const SHORT_LINES = 3;
const running = new Map();
const asking = new Map();
let table;

export async function verbs() {
  table ??= await call("verbs");
  return table;
}

// With `control` disabled meanwhile. Resolves with the job, or with nothing if it was not sent.
export async function send(body, control, drafts) {
  if (control?.ariaBusy === "true") return;
  if (control) control.ariaBusy = "true";
  clearNotes();
  const job = await order(body, drafts).catch(complain);
  if (control) control.ariaBusy = null;
  if (job?.unsent) addToDraft(`tell.${body.session}`, job.unsent);
  return job;
}

export const run = (verb, session, slots, control, drafts) =>
  send({ kind: "verb", verb, session, slots }, control, drafts);
export const verbButton = (style, label, verb, session, slots = {}, props = {}) =>
  button(style, label, (event) => run(verb, session, slots, event.currentTarget), props);
export const stop = (job) => button("quiet", "Stop", () => call(`jobs/${job.id}/cancel`, {}).catch(complain));

// What was entered stays until its order has worked.
export function field({ name, label, help, kind, choices, required }, key) {
  const control = (tag, props, ...options) =>
    draft(tag, `${key}.${name}`, { name, required, "aria-label": label, ...props }, false, options);
  if (kind === "switch")
    return h(
      "label.item",
      null,
      item(label, capital(help), control("input.switch", { type: "checkbox", role: "switch" })),
    );
  const options = [!required && h("option"), choices.map((one) => h("option", null, one))];
  const words = { inputmode: kind === "number" && "decimal", autocapitalize: "off" };
  const entry = choices.length
    ? control("select", {}, options)
    : kind === "text"
      ? control("textarea")
      : control("input", words);
  return h("label.field", null, h("span", null, label), help && h(".detail", null, capital(help)), entry);
}

export function filled(form) {
  const named = [...form.elements].filter((one) => one.name && (one.type !== "radio" || one.checked));
  const pairs = named.map((one) => [one.name, one.type === "checkbox" ? one.checked : one.value]);
  return Object.fromEntries(pairs.filter(([, value]) => value));
}

// A sheet that closes once its order is under way. Its drafts stay until that has worked.
export function formSheet(title, fields, label, submit) {
  const go = h("button.primary", null, label);
  const form = h("form", null, fields, h("footer", null, go));
  const dialog = sheet(title, form);
  const closed = new AbortController();
  dialog.addEventListener("close", () => closed.abort());
  form.onsubmit = (event) => {
    event.preventDefault();
    on("job", () => dialog.close(), closed.signal);
    submit(filled(form), go, draftsIn(form));
  };
  return dialog;
}

export async function verbForm(verb, card, fixed = {}) {
  const { label, help, fields } = (await verbs())[verb];
  const open = fields.filter((one) => !(one.name in fixed));
  if (!open.length) return run(verb, card?.id, fixed);
  const body = [
    h("p.hint", null, `${capital(help)}.`),
    h(
      ".group",
      null,
      open.map((one) => field(one, `${verb}.${card?.id}`)),
    ),
  ];
  formSheet(`${capital(label)} ${card?.name ?? ""}`, body, capital(label), (slots, ...rest) =>
    run(verb, card?.id, { ...slots, ...fixed }, ...rest),
  );
}

export async function actions(card) {
  const all = Object.entries(await verbs());
  const choose = (verb) => () => dialog.close() ?? verbForm(verb, card);
  const tiles = all.map(
    ([verb, { tile, help }]) => tile && button("tile", tile, choose(verb), { title: capital(help) }),
  );
  const rest = all.map(
    ([verb, { tile, menu, label, help }]) =>
      menu && !tile && menuItem(item(capital(label), capital(help)), choose(verb)),
  );
  const more = h("details.group", null, h("summary.item", null, item("Everything else"), icon("next")), rest);
  const dialog = sheet(card.name, h(".tiles", null, tiles), more);
}

// What was shown with a question is not shown again.
export const unread = (job) => job.lines.slice(job.read ?? 0);

function ask(job) {
  const { number, kind, text, choices } = job.question;
  let sent = false;
  const answer = async (value) => {
    if (sent) return;
    sent = true;
    await call(`jobs/${job.id}/answer`, { number, answer: value }).catch((error) => {
      sent = false;
      if (!error.refused) complain(error);
    });
  };
  const shown = unread(job).length > 0 && output(unread(job));
  const list = choices?.map(([line, detail = []], at) => menuItem(item(spans(line), spans(detail)), () => answer(at)));
  const buttons = h(
    "footer",
    null,
    button("plain", kind === "confirm" ? "No" : "Cancel", () => answer(null)),
  );
  if (kind === "confirm") buttons.append(button("primary", "Yes", () => answer(true)));
  let lead = h("p.question", null, text);
  if (kind === "pick") {
    const search = h("input", { type: "search", value: text, placeholder: "Search", "aria-label": "Search" });
    lead = h("form.line", { onsubmit: (event) => event.preventDefault() ?? answer(search.value) }, search);
  }
  if (kind === "edit") {
    const words = h("textarea", { rows: 6, "aria-label": text, autofocus: true }, job.question.draft);
    lead = h(".group", null, h("label.field", null, h("span", null, text), words));
    buttons.append(button("primary", "Use this", () => answer(words.value)));
  }
  const options =
    list && (list.length ? h(".group.choices", null, list) : h("p.hint", null, "Nothing fits those words."));
  if (kind === "confirm") buttons.prepend(lead); // it stays in sight with its yes, however long the rest is
  const dialog = sheet(capital(job.title), shown, kind !== "confirm" && lead, options, buttons);
  dialog.classList.add("asking");
  settle(buttons);
  dialog.addEventListener("close", () => asking.get(job.id)?.dialog === dialog && answer(null));
  return { number, dialog };
}

function conclude(job) {
  const lines = unread(job);
  if (!lines.length || job.session) return;
  if (job.reads || lines.length > SHORT_LINES) return sheet(capital(job.title), output(lines)).classList.add("roomy");
  const troubled = lines.flat().some(([style]) => style === "bad" || style === "warn");
  passing(h(".note", null, h(".words", null, output(lines))), troubled ? 12000 : undefined);
}

on("job", (job) => {
  const open = asking.get(job.id);
  if (open && open.number !== job.question?.number) {
    asking.delete(job.id);
    open.dialog.close();
  }
  if (job.question && !asking.has(job.id)) asking.set(job.id, ask(job));
  if (job.session && !job.running) location.hash = `/s/${job.session}/terminal`;
  if (job.kind === "say") return;
  if (job.running && job.kind !== "key") {
    if (!running.has(job.id))
      running.set(job.id, notes.appendChild(h(".note.busy", null, h(".spinner"), h(".words"), stop(job))));
    running.get(job.id).hidden = Boolean(job.question);
    fill(running.get(job.id).children[1], capital(job.title), h(".detail", null, spans(unread(job).at(-1) ?? [])));
  } else if (!job.running) {
    running.get(job.id)?.remove();
    running.delete(job.id);
    conclude(job);
  }
});
