// What this browser keeps: its token, half-written text, and orders whose fate it has yet to learn.
import { h } from "./dom.js";

export const recall = (key, otherwise = "") => JSON.parse(localStorage.getItem(key)) ?? otherwise;
export const forgetAll = () => localStorage.clear();

export function keep(key, value) {
  if (value && value.length !== 0) localStorage.setItem(key, JSON.stringify(value));
  else localStorage.removeItem(key);
}

// A field whose value outlasts a reload. With `enter`, that key sends it, where there is a keyboard.
export function draft(tag, key, props, enter = false, ...options) {
  const field = h(tag, { "data-draft": key, "aria-label": props.placeholder, autocomplete: "off", ...props }, options);
  const fit = () => {
    if (tag !== "textarea" || !field.isConnected || CSS.supports("field-sizing", "content")) return;
    field.style.height = "";
    field.style.height = `${field.scrollHeight}px`;
  };
  const isSwitch = props.type === "checkbox";
  field.restore = () => {
    field[isSwitch ? "checked" : "value"] = recall(key);
    if (field.selectedIndex < 0) field.selectedIndex = 0;
    fit();
  };
  field.restore();
  field.addEventListener("input", () => {
    keep(key, isSwitch && !field.checked ? "" : field.value);
    fit();
  });
  field.addEventListener("keydown", (event) => {
    const plain = enter && !event.shiftKey && matchMedia("(pointer: fine)").matches;
    if (event.key !== "Enter" || event.isComposing || !(plain || event.metaKey || event.ctrlKey)) return;
    event.preventDefault();
    field.form?.requestSubmit();
  });
  requestAnimationFrame(fit);
  return field;
}

export const draftsIn = (form) => [...form.querySelectorAll("[data-draft]")].map((one) => one.dataset.draft);

function setDraft(key, value) {
  keep(key, value);
  for (const field of document.querySelectorAll(`[data-draft="${CSS.escape(key)}"]`)) field.restore();
}

// It goes before what has been written since.
export const addToDraft = (key, text) => setDraft(key, [text, recall(key)].filter(Boolean).join("\n"));

// Drop drafts that were sent, but not what has been written since.
export function dropDrafts(sent) {
  for (const [key, was] of Object.entries(sent)) {
    const now = recall(key);
    const left = Array.isArray(now)
      ? now.filter((one) => !was.some((other) => JSON.stringify(other) === JSON.stringify(one)))
      : now.slice(now.startsWith(was) ? was.length : 0).trimStart();
    setDraft(key, left);
  }
}
