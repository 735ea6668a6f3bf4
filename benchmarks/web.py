"""The web page against its targets: how soon a change shows, the first load, a large fleet and diff, and idle cost.

It runs Debian's Chromium at a desktop's size, on loopback. The fleet is terminals, and one real Claude Code.

- A request is timed from the agent's hook, and a change of task from its write, until the page's DOM has it.
- The first load is every byte that an empty cache is sent, headers too, until the fleet shows.
- Smoothness is the time between frames while a list is scrolled from top to end, 120 pixels a frame.
- The idle share of a core counts `tess serve`, its children and the tmux server; and apart from them, all of Chromium.

    tests/sandbox python -m benchmarks.web [--sessions 100] [--lines 5000] [--runs 9] [--seconds 60]
"""

import argparse
import json
import statistics
import time
from pathlib import Path

import psutil

from benchmarks.timing import move_into, once_ms
from tess.sessions.store import records
from tests.support import agents, web
from tests.support.world import World

SHOWS = """text => { window.shown = new Promise(done => {
  const seen = new MutationObserver(() => {
    if (document.querySelector("main").textContent.includes(text)) { done(Date.now()); seen.disconnect(); }
  });
  seen.observe(document.body, {childList: true, subtree: true});
}); }"""
FRAMES = """async () => {
  const [list, gaps] = [document.querySelector("main .scroll"), []];
  for (let before = await new Promise(requestAnimationFrame), top = -1; list.scrollTop > top; ) {
    top = list.scrollTop;
    list.scrollTop += 120;
    const now = await new Promise(requestAnimationFrame);
    gaps.push(now - before);
    before = now;
  }
  return gaps;
}"""
REST_SECONDS = 2


def spread(times):
    return f"median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms"


def frames(page):
    gaps = sorted(page.evaluate(FRAMES))
    return f"{spread(gaps)}, 95th percentile {gaps[int(0.95 * len(gaps))]:.0f} ms"


def changes(world, page, runs):
    requests, writes = [], []
    for run in range(runs):
        page.evaluate(SHOWS, f"Wants to runtouch file-{run}")
        world.tess("tell", "asker", f"SLEEP: {REST_SECONDS} ;; RUN: touch file-{run} ;; SAY: over")
        requests.append(page.evaluate("shown") - records.get("asker").reported.event_at * 1000)
        world.tess("approve", "asker")
        world.await_state("asker", "idle")
        time.sleep(REST_SECONDS)
        page.evaluate(SHOWS, f"task {run}")
        began = time.time()
        records.update(records.get("asker"), task=f"task {run}")
        writes.append(page.evaluate("shown") - began * 1000)
    return [("a request shows", spread(requests)), ("a change in the store shows", spread(writes))]


def idle(world, server, seconds):
    ours = [server.process.pid, int(world.tmux("display", "-p", "#{pid}"))]
    browser = [each.pid for each in psutil.Process().children(recursive=True) if "chrom" in each.name()]

    def used(pids):
        return sum(sum(psutil.Process(pid).cpu_times()[:4]) for pid in pids if psutil.pid_exists(pid))

    time.sleep(seconds / 4)
    before = used(ours), used(browser)
    time.sleep(seconds)
    return f"tess {(used(ours) - before[0]) / seconds:.1%}, Chromium {(used(browser) - before[1]) / seconds:.1%}"


def measure(world, browser, wanted):
    asker = agents.spawn(world, "claude", "asker", "SAY: ready")
    for first in range(1, wanted.sessions, 25):
        team = [{"name": f"t{first}", "tool": "terminal", "count": min(25, wanted.sessions - first)}]
        world.json("team", "-", stdin=json.dumps({"agents": team}), timeout=600)
    move_into(world)
    server = web.Server(world)
    page = web.open_page(browser, server.link, "desktop")
    page.get_by_role("main").get_by_text("asker").wait_for()
    size = page.evaluate("performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0)")
    fleet = len(json.dumps(web.Device(server, server.new_link()).news()))
    yield "first load", f"{size / 1000:.0f} KB, and {fleet / 1000:.0f} KB for {wanted.sessions} sessions"
    yield from changes(world, page, wanted.runs)
    yield "frames of the fleet", frames(page)
    yield "idle, on the fleet", idle(world, server, wanted.seconds)

    def opened(tab, part):
        page.evaluate("hash => location.hash = hash", f"/s/{asker['id']}/{tab}")
        page.locator(part).first.wait_for()

    opened("terminal", ".terminal div")
    yield "idle, on a terminal", idle(world, server, wanted.seconds)
    code = "".join(f'total_{n} = add("order", {n}, taxed=True)  # line {n}\n' for n in range(wanted.lines))
    world.write(Path(asker["dir"]) / "large.py", code)
    yield f"a diff of {wanted.lines:,} lines opens", f"{once_ms(opened, 'review', '.cell'):.0f} ms"
    yield "frames of that diff", frames(page)
    assert not page.faults, page.faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    for flag, default in (("--sessions", 100), ("--lines", 5000), ("--runs", 9), ("--seconds", 60)):
        parser.add_argument(flag, type=int, default=default)
    with World() as world, web.chromium(world) as browser:
        for name, result in measure(world, browser, parser.parse_args()):
            print(f"{name}: {result}", flush=True)
