// Lines of a diff or a file, and the comments on them. Only lines near the screen are made.
import { button, count, fill, h, icon, iconButton, item, spans } from "../dom.js";
import { formSheet, send } from "../jobs.js";
import { emit, on } from "../link.js";
import { draft, dropDrafts, recall } from "../store.js";
import { commentsKey, commentsOf, follow, isAt, placeAt, placeOf, samePlace, save } from "./comments.js";
import { onWork } from "./page.js";

const CHUNK = 80;
const LINE_PX = 20;
const KINDS = { "+": "added", "-": "removed", " ": "same" };

function edit(session, place) {
  const name = `comment.${session}.${placeOf(place)}`;
  const field = draft(
    "textarea",
    name,
    { name: "text", placeholder: "Your comment", required: true, autofocus: true },
    true,
  );
  const known = commentsOf(session).find((other) => samePlace(other, place));
  field.value ||= known?.text ?? "";
  const close = (text) => {
    save(session, place, text);
    dropDrafts({ [name]: recall(name) });
    dialog.close();
  };
  const body = [
    place.code.trim() && h("pre.command", null, place.code.trim()),
    h(".group", null, h(".field", null, field)),
  ];
  const dialog = formSheet(placeOf(place), body, known ? "Save" : "Add comment", ({ text }) => close(text.trim()));
  if (known) dialog.querySelector("footer").prepend(button("plain", "Delete", () => close("")));
}

// Removed lines beside the added ones that follow them.
function paired(rows) {
  const pairs = [];
  let open = 0;
  for (const row of rows) {
    if (row[0] === "+" && open < pairs.length) pairs[open++][1] = row;
    else {
      pairs.push({ "-": [row, null], "+": [null, row], " ": [row, row], "@": [row] }[row[0]]);
      if (row[0] !== "-") open = pairs.length;
    }
  }
  return pairs;
}

export function lines(signal, session, scroller, { path, rows }, split) {
  const all = split ? paired(rows) : rows.map((row) => [row]);
  const cell = (row, left) => {
    if (!row) return h(".cell.none");
    const number = String(left ? row[1] : row[2] || row[1]);
    const gutter = button("number", number, null, {
      "aria-label": `Comment on ${row[0] === " " ? "" : `${KINDS[row[0]]} `}line ${number}`,
    });
    const onclick = () => getSelection().isCollapsed && edit(session, placeAt(path, rows, row));
    return h(`.cell.${KINDS[row[0]]}`, { onclick }, gutter, h("code", null, spans(row[3])));
  };
  const draw = (chunk) => {
    const mine = commentsOf(session).filter((comment) => comment.path === path);
    const made = all.slice(chunk.first, chunk.first + CHUNK).map((pair) => {
      if (pair[0]?.[0] === "@") return h(".hunk", null, spans(pair[0][3]));
      const here = mine.filter((comment) => pair.some((row) => row && isAt(comment, path, row)));
      const bubbles = here.map(({ text, ...place }) =>
        button(split && !place.removed ? "comment.right" : "comment", text, () => edit(session, place)),
      );
      return [split ? h(".halves", null, cell(pair[0], true), cell(pair[1])) : cell(pair[0]), bubbles];
    });
    fill(chunk, made).style.height = "";
  };
  const near = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) if (isIntersecting && !target.firstChild) draw(target);
    },
    { root: scroller, rootMargin: "1200px" },
  );
  const chunks = Array.from({ length: Math.ceil(all.length / CHUNK) }, (_, at) => {
    const chunk = Object.assign(h(".chunk"), { first: at * CHUNK });
    chunk.style.height = `${Math.min(CHUNK, all.length - chunk.first) * LINE_PX}px`;
    chunk.style.containIntrinsicHeight = `auto ${chunk.style.height}`;
    near.observe(chunk);
    return chunk;
  });
  on("comments", () => chunks.filter((chunk) => chunk.firstChild).map(draw), signal);
  signal.addEventListener("abort", () => near.disconnect());
  return h(".code", null, chunks);
}

// The bar that gathers the comments into one message.
export function gathered(signal, card) {
  const { id, name } = card();
  const bar = h(".composer.gathered");
  const review = () => {
    const one = (comment) => {
      const drop = iconButton("close", `Delete the comment on ${placeOf(comment)}`, () => {
        save(id, comment, "");
        dialog.close();
        if (commentsOf(id).length) review();
      });
      return h(".item", null, item(h("span.place", null, placeOf(comment)), h("span.whole", null, comment.text), drop));
    };
    const general = draft("textarea", `review.${id}`, { name: "text", placeholder: "Anything else (optional)" });
    const body = [h(".group", null, commentsOf(id).map(one)), h(".group", null, h(".field", null, general))];
    const dialog = formSheet(`Review for ${name}`, body, "Send as one message", ({ text }, control, drafts) =>
      send({ kind: "review", session: id, comments: commentsOf(id), text }, control, [...drafts, commentsKey(id)]),
    );
  };
  const open = () => follow(id).then(() => signal.aborted || document.querySelector("dialog[open]") || review());
  const draw = () => {
    const number = commentsOf(id).length;
    const hint = `${matchMedia("(pointer: fine)").matches ? "Click" : "Tap"} a line to comment on it.`;
    fill(
      bar,
      number ? button("primary", [icon("send"), `Send ${count(number, "comment")}`], open) : h("p.hint", null, hint),
    );
  };
  on("comments", draw, signal);
  on("job", (job) => job.kind === "review" && !job.running && emit("comments"), signal);
  onWork(signal, card, () => follow(id));
  follow(id);
  draw();
  return bar;
}
