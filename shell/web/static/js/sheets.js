// What rises over a screen: sheets, and notes that pass.
import { button, capital, fill, h, icon, iconButton } from "./dom.js";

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
  note.append(iconButton("close", "Dismiss", () => note.remove()));
  notes.append(note);
  setTimeout(() => note.remove(), ms);
}

export function complain(error) {
  const note = h(".note.failed", { role: "alert" }, h(".words", null, capital(error.message)));
  const open = [...document.querySelectorAll("dialog[open] footer")].pop();
  if (!open) return passing(note, 2 * NOTE_MS);
  open.parentElement.querySelector(".problem")?.remove();
  open.before(h("p.problem", { role: "alert" }, capital(error.message)));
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
