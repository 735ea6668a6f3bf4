"""The keys that steer the chosen session: answering it, interrupting it, and taking things back."""

from typing import get_args

from ...base.display import Line, Span
from ...base.errors import TessError
from ...base.text import shorten
from ...intents import dispatch
from ...intents.render.rows import asking
from ...intents.table.standing import Event
from ...intents.table.step import Step
from ...sessions.fleet import orders
from ...sessions.state import Need
from .cursor import At

SHOWN_WHOLE = 100  # characters of a dialog that even a sidebar's preview has room for
_OTHER = "other"


def accept(at: At) -> None:
    """Approve what is shown, or answer a question."""
    row = at.row
    if at.question:
        raise TessError("tess's own question is open; answer it in the line, or drop it with Esc")
    if row.dialog_kind in ("question", "menu") or (row.needs is Need.ANSWER and not row.dialog):
        answer(at)
        return
    _require_dialog(at)
    if len(row.detail) > SHOWN_WHOLE or "\n" in row.detail or not at.board.has_shown(row):
        at.desk.menu(f"approve {row.name}", {"yes": "approve"}, asking(row, hints=False))
    at.run("approve", dialog=row.dialog)


def answer(at: At) -> None:
    row = at.row
    if not row.dialog:
        at.run("tell", text=at.desk.ask(f"tell {row.name}", "", [row.detail]))
        return
    options: dict[str, Line] = {str(number): f"{number}. {label}" for number, label in enumerate(row.options, 1)}
    options |= {_OTHER: "several of them, or other words…"} if row.dialog_kind == "question" else {}
    chosen = at.desk.menu(f"answer {row.name}", options, [Span(row.detail, "warn")])
    if chosen == _OTHER:
        at.run("choose", text=at.desk.ask("the answer", "", asking(row, hints=False)), dialog=row.dialog)
    elif row.dialog_kind == "question":
        at.run("choose", text=f"option {chosen}", dialog=row.dialog)
    else:
        at.run("approve", option=int(chosen), dialog=row.dialog)


def deny(at: At) -> None:
    _require_dialog(at)
    reason = at.desk.ask(f"deny {at.row.name}: why, or just Enter", "", asking(at.row, hints=False))
    at.run("deny", text=reason, dialog=at.row.dialog)


def queued(at: At) -> None:
    listing = dispatch.run(at.desk, Step("queue", {"session": at.row.name}))
    items: dict[str, Line] = {"tell": "send a message…"}
    items |= {"unsend": "unsend the last one"} if listing.data else {}
    if at.desk.menu(f"messages for {at.row.name}", items, listing.screen) == "unsend":
        at.run("unsend")
    else:
        at.run("tell", text=at.desk.ask(f"tell {at.row.name}"))


def standing_orders(at: At) -> None:
    row, waiting = at.maybe_row, (order for order in orders.everything() if order.state == "waiting")
    items: dict[str, Line] = {e: f"when {orders.WORDING[e].format(row.name)}…" for e in get_args(Event)} if row else {}
    items |= {str(order.id): f"cancel order {order.id}: {shorten(order.wording, 80)}" for order in waiting}
    chosen = at.desk.menu("standing orders", items, dispatch.run(at.desk, Step("when", {})).screen)
    if chosen.isdigit():
        at.desk.command("when", cancel=int(chosen))
    elif command := at.desk.ask("the command", "", ['such as ship, done, or tell it "carry on"']):
        at.run("when", event=chosen, command=command)


def _require_dialog(at: At) -> None:
    if not at.row.dialog:
        raise TessError(f"{at.row.name} is not asking anything")
