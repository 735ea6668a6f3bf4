// The line that takes any sentence, the talk button, and tess's replies.
import { dialogsShown } from "./cards.js";
import { button, fill, h, icon, iconButton, output } from "./dom.js";
import { send, stop } from "./jobs.js";
import { call, on } from "./link.js";
import { complain, settle, uncovered } from "./sheets.js";
import { draft, dropDrafts } from "./store.js";
import { hush, LONGEST_MS, record, speak } from "./voice.js";

const TAP_MS = 350;
const PLACEHOLDER = "Ask or tell tess anything";
const reply = h(".reply", { hidden: true, role: "region", "aria-label": "tess's reply", "aria-live": "polite" });
const line = draft("input", "say", {
  placeholder: PLACEHOLDER,
  id: "say",
  enterkeyhint: "send",
  autocapitalize: "off",
});
const mic = button("round.mic", icon("mic"), null, { "aria-label": "Hold to talk", "aria-pressed": "false" });
const go = h("button.round.go", { "aria-label": "Send to tess" }, icon("send"));
const warmed = new Set();
let shownJob = "";
let screen = {};
let take = null;

function warm(what) {
  if (!warmed.has(what))
    call(`warm/${what}`, {}).then(
      () => warmed.add(what),
      () => null,
    );
}

// Words are about what was there when they began, not about what has come since.
function noteScreen() {
  screen = { shown: dialogsShown(), session: location.hash.match(/^#\/s\/([^/]+)/)?.[1] };
}

const say = (words, control, drafts) =>
  send({ kind: "say", after: reply.hidden ? "" : shownJob, ...screen, ...words }, control, drafts);

export function suggest(text) {
  line.value = text;
  line.dispatchEvent(new Event("input"));
  line.focus();
}

export function hideReply() {
  if (!reply.hidden) uncovered();
  reply.hidden = true;
}

on("job", (job) => {
  if (job.kind !== "say") return;
  shownJob = job.id;
  uncovered();
  const answer = (style, text) =>
    button(style, text, (event) => say({ text: text.toLowerCase() }, event.currentTarget));
  const heading = h(
    "header",
    null,
    job.running && h(".spinner"),
    h("q", null, job.title || "…"),
    job.running ? stop(job) : iconButton("close", "Close", hideReply),
  );
  fill(
    reply,
    heading,
    job.lines.length > 0 && output(job.lines),
    job.asks && job.yes_or_no && settle(h("footer", null, answer("plain", "No"), answer("primary", "Yes"))),
  );
  reply.hidden = Boolean(job.session) && !job.running;
});

function submit(event) {
  event.preventDefault();
  if (line.value.trim()) say({ text: line.value }, go, ["say"]);
}

// The line is free again as soon as tess has its words.
on(
  "job",
  (job) => job.kind === "say" && job.running && job.title === line.value.trim() && dropDrafts({ say: line.value }),
);

function listening(is) {
  mic.ariaPressed = String(is);
  line.placeholder = is ? "tess is listening…" : PLACEHOLDER;
}

function press() {
  if (take) return release(true);
  hush();
  warm("voice");
  noteScreen();
  const mine = { began: Date.now(), timer: setTimeout(release, LONGEST_MS, true), recording: record() };
  take = mine;
  mine.recording.then(
    () => take === mine && listening(true),
    (error) => complain(error) ?? cancel(),
  );
}

function end() {
  const ended = take;
  take = null;
  clearTimeout(ended?.timer);
  listening(false);
  return ended?.recording.then(
    (finish) => finish(),
    () => null,
  );
}

const cancel = () => end()?.catch(() => null);

// After a mere tap it goes on until the next one, for those who cannot hold a button.
async function release(anyway) {
  if (!take || (anyway !== true && (Date.now() - take.began < TAP_MS || mic.ariaPressed !== "true"))) return;
  const sound = await end().catch(complain);
  const job = sound && (await say({ sound }));
  if (job?.spoken) await speak(job).catch(complain);
}

line.addEventListener("focus", () => warm("words"));
line.addEventListener("beforeinput", () => (!line.value || !screen.shown) && noteScreen());
mic.onpointerdown = (event) => {
  if (event.button !== 0) return;
  mic.setPointerCapture(event.pointerId);
  press();
};
mic.onpointerup = release;
mic.onclick = (event) => !event.pointerType && event.detail === 0 && press(); // by a keyboard or a screen reader
mic.oncontextmenu = (event) => event.preventDefault();
addEventListener("keydown", (event) => {
  if (event.code === "Space" && event.ctrlKey) {
    event.preventDefault();
    if (!event.repeat) press();
  } else if (event.key === "Escape" && !document.querySelector("dialog[open]")) {
    cancel();
    hideReply();
  }
});
addEventListener(
  "keyup",
  (event) => (event.key === "Control" || (event.code === "Space" && event.ctrlKey)) && release(),
);
addEventListener("hashchange", () => {
  screen = {};
  if (!reply.querySelector("footer, .spinner")) hideReply();
});
document.addEventListener("visibilitychange", cancel);

export const talk = h(".talk", null, reply, h("form.line", { onsubmit: submit }, line, go), mic);
