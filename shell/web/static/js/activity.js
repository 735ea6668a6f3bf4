// What this device did lately. tess holds that only while it runs, so the browser keeps what has ended.
import { keep, recall } from "./store.js";

const JOBS_KEPT = 30;
const CHARACTERS_KEPT = 20000; // of each, so that there is always room for drafts

const isListed = (job) => job.kind !== "key";

export function remember({ id, title, at, kind, lines, read = 0 }) {
  if (!isListed({ kind })) return;
  let cut = lines.length;
  for (let room = CHARACTERS_KEPT; cut > 0; cut--) {
    room -= JSON.stringify(lines[cut - 1]).length;
    if (room < 0) break;
  }
  const kept = cut ? [[["dim", "the earlier lines were not kept"]], ...lines.slice(cut)] : lines;
  const job = { id, title, at, lines: kept, read: read > cut ? read - (lines.length - kept.length) : 0 };
  keep("activity", lately([job]).slice(0, JOBS_KEPT));
}

// The newest first. Those that are given stand in place of what was kept of them.
export function lately(jobs) {
  const byId = new Map([...recall("activity", []), ...jobs].map((job) => [job.id, job]));
  return [...byId.values()].filter(isListed).sort((a, b) => b.at - a.at);
}
