// The comments that have yet to be sent. Each stays with its line while the agent goes on editing.
import { call, emit } from "../link.js";
import { keep, recall } from "../store.js";

export const commentsKey = (session) => `comments.${session}`;
export const commentsOf = (session) => recall(commentsKey(session), []);
export const fileCall = (session, path) => `sessions/${session}/file?path=${encodeURIComponent(path)}`;
export const placeOf = ({ path, line, removed, outdated }) =>
  `${path}:${line}${removed ? " (removed)" : outdated ? " (changed since)" : ""}`;
export const samePlace = (one, other) => placeOf(one) === placeOf(other) && one.code === other.code;
const codeOf = (row) => row?.[3].map(([, text]) => text).join("");

const spot = (path, row) => ({ path, line: row[2] || row[1], removed: row[0] === "-", code: codeOf(row) });
export const isAt = (comment, path, row) => samePlace(comment, spot(path, row));

// Its neighbours tell a line from others with the same text.
export function placeAt(path, rows, row) {
  const around = [row[2] - 1, row[2] + 1].map((line) => codeOf(rows.find((other) => line && other[2] === line)));
  return { ...spot(path, row), around };
}

export function save(session, place, text) {
  const others = commentsOf(session).filter((other) => !samePlace(other, place));
  keep(commentsKey(session), text ? [...others, { ...place, text }] : others);
  emit("comments");
}

function moved(comment, { rows, note }) {
  if (note && comment.line > rows.length) return comment; // beyond the part of the file that is shown
  const likeness = ([, , line]) =>
    [rows[line - 2], rows[line]].filter((row, side) => row && codeOf(row) === comment.around?.[side]).length;
  const distance = ([, , line]) => Math.abs(line - comment.line);
  const [best] = rows
    .filter((row) => codeOf(row) === comment.code)
    .sort((a, b) => likeness(b) - likeness(a) || distance(a) - distance(b));
  return { ...comment, line: best?.[2] ?? comment.line, outdated: !best };
}

// Give each comment the number that its line has now. A removed line's is the base's, which does not move.
export async function follow(session) {
  const paths = [...new Set(commentsOf(session).map((comment) => comment.path))];
  const read = (path) => call(fileCall(session, path)).catch((error) => error.refused && { rows: [] });
  const files = new Map(await Promise.all(paths.map(async (path) => [path, await read(path)])));
  const before = commentsOf(session);
  const after = before.map((one) => (one.removed || !files.get(one.path) ? one : moved(one, files.get(one.path))));
  if (after.every((one, at) => samePlace(one, before[at]))) return;
  keep(commentsKey(session), after);
  emit("comments");
}
