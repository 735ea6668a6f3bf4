"""Every job of the service. To add one, add a line to `JOBS`."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from ...sessions.fleet import orders, watch
from ...sessions.fleet.coven import messages as coven
from ...sessions.guards import budgets
from ...sessions.launch import overspending
from ...sessions.panes import delivery
from ...sessions.pull_requests import standing
from ...sessions.row import Row
from ...sessions.shipping.ship import shipments
from ...sessions.system import warm
from ...sessions.worktrees import trash
from ...sessions.worktrees.kept_work import schedule
from ...sessions.worktrees.setup import install_state


@dataclass(frozen=True)
class Job:
    """It runs for a key, such as a session's id, when a command calls `service.wake(name, key)` or the key is due.

    The functions here are called in the service at every tick, so they only read the store, and read no setting.
    """

    name: str
    run: str
    """`module:function`, called with the key in a process of its own. One key never runs twice at once."""
    due: Callable[[Sequence[Row]], Collection[str]] = lambda rows: ()
    """The keys that should run now, given the fleet."""
    stays: Callable[[Sequence[Row]], object] = lambda rows: False
    """Whether it keeps the service alive, and the fleet looked at. The fleet is empty until the first look."""
    hears: Callable[[], Collection[str]] | None = None
    """The keys that get the fleet's events now. Each stays, and is due while its `inbox` holds any."""
    pace: Callable[[], float] = lambda: 0.5
    """The seconds between two looks at the fleet that it needs."""
    rest: float = 0
    """The least seconds between a key's runs, unless it is woken. A key that fails rests longer each time."""
    limit: int = 600
    """The seconds after which a run is ended."""
    needs_user: bool = False
    """It runs only in an environment from the user, and so an agent cannot wake it."""
    takes_callers: bool = False
    """Each of its callers brings an environment, so it never lacks one."""


JOBS = (
    Job("messages", "tess.sessions.panes.delivery:send_queued", due=delivery.due, stays=delivery.awaited, rest=0.3),
    Job(
        budgets.JOB,
        "tess.sessions.launch.overspending:watch",
        due=overspending.due,
        limit=overspending.STAY_SECONDS + 60,
    ),
    Job(coven.JOB, "tess.sessions.fleet.coven.messages:send_queued", due=lambda rows: coven.counts(), rest=1),
    Job("changes", "tess.sessions.worktrees.changes:refresh_all"),
    Job(
        "install",
        "tess.sessions.worktrees.setup.installs:run_queued",
        due=lambda rows: install_state.stranded(),
        rest=install_state.WAKING_SECONDS,
        limit=6 * 3600,
        needs_user=True,
    ),
    Job(
        schedule.JOB,
        "tess.sessions.worktrees.prune:tidy_kept",
        due=lambda rows: [""] * bool(schedule.due()),
        limit=3600,
    ),
    Job(trash.JOB, "tess.sessions.worktrees.trash:empty", due=lambda rows: [""] * bool(trash.waiting()), limit=3600),
    Job(
        "pull-requests",
        "tess.sessions.pull_requests.polling:poll",
        due=standing.due_repositories,
        stays=standing.any_open,
        pace=lambda: 5,
        needs_user=True,
    ),
    Job(
        "new-pull-requests",
        "tess.sessions.pull_requests.discovery:seek",
        due=standing.unsought,
        rest=5,
        needs_user=True,
    ),
    Job(
        shipments.JOB,
        "tess.sessions.shipping.ship.follow:advance",
        due=shipments.due,
        stays=shipments.active,
        pace=lambda: 1,
        rest=1,
        limit=12 * 3600,
        needs_user=True,
    ),
    Job(
        orders.JOB,
        "tess.intents.dispatch.orders:attend",
        due=orders.due,
        stays=orders.unfinished,
        rest=0.5,
        limit=12 * 3600,
        needs_user=True,
    ),
    Job(warm.JOB, "tess.shell.service.warm:serve", takes_callers=True),
    Job("index", "tess.sessions.history.index.backlog:fill", limit=6 * 3600),
    Job(
        watch.JOB,
        "tess.sessions.fleet.watch:send",
        stays=lambda rows: watch.is_on(),
        hears=lambda: given.channels if (given := watch.standing()) else (),
        pace=lambda: (watch.standing() or watch.Orders()).interval,
    ),
)
