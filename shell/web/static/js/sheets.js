// What rises over a screen: sheets, and notes that pass.
import { button, fill, h, icon, iconButton, problem } from "./dom.js";

const NOTE_MS = 4000;
const SETTLE_MS = 450;
let uncovering;
export const notes = h(".notes", { "aria-live": "polite" });

export function sheet(title, ...body) {
  const dialog = h("dialog.sheet", { "aria-label": title });
  const heading = h("h2", { tabindex: -1, autofocus: true }, title);
  fill(
    dialog,
    h(
      ".inside",
      null,
      h(
        "header",
        null,
        heading,
        iconButton("close", "Close", () => dialog.close()),
      ),
      body,
    ),
  );
  if (dialog.querySelectorAll("[autofocus]").length > 1) heading.removeAttribute("autofocus");
  dialog.addEventListener("close", () => dialog.remove() ?? uncovered());
  dialog.addEventListener("mousedown", (event) => event.target === dialog && dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export function passing(note, ms = NOTE_MS) {
  note.append(iconButton("close", "Dismiss", () => note.remove() ?? uncovered()));
  notes.append(note);
  setTimeout(() => note.remove(), ms);
}

// What came of earlier orders is out of date once another is given. Activity keeps it.
export function clearNotes() {
  for (const note of notes.querySelectorAll(".note:not(.busy)")) note.remove();
}

// On a sheet it goes with the buttons, which stay in sight however long the rest is.
export function complain(error) {
  const footer = [...document.querySelectorAll("dialog[open] footer")].pop();
  (footer ?? notes).querySelector("[role=alert]")?.remove();
  if (footer) footer.prepend(problem(error));
  else passing(h(".note.failed", { role: "alert" }, h(".words", null, error.message)), 2 * NOTE_MS);
}

// A finger that was on its way to something else must not answer what has only just come under it.
export function settle(element) {
  element.inert = true;
  element.classList.add("settling");
  clearTimeout(element.settling);
  element.settling = setTimeout(() => {
    element.inert = false;
    element.classList.remove("settling");
  }, SETTLE_MS);
  return element;
}

// Nor may the second half of a double click answer what lay under a sheet or a reply.
export function uncovered() {
  document.body.classList.add("uncovered");
  clearTimeout(uncovering);
  uncovering = setTimeout(() => document.body.classList.remove("uncovered"), SETTLE_MS);
}

export const menuItem = (words, onclick) => button("item", [words, icon("next")], onclick);
