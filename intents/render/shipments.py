"""What came of a `ship`, or would."""

from typing import TYPE_CHECKING

from ...base.display import Line, Span
from ...base.text import listed
from ..table.result import Result
from .teardowns import torn_down

if TYPE_CHECKING:
    from ...sessions.shipping.ship.command import Shipment
    from ...sessions.shipping.ship.shipments import Wishes


def planned(shipment: "Shipment", wishes: "Wishes") -> list[Line]:
    lines: list[Line] = []
    for parcel in shipment.repos:
        tests = f"run {parcel.tests}" if parcel.tests else "run no tests (no test command was found)"
        pull = f"update {parcel.url}" if parcel.url else f"open a pull request into {parcel.base}"
        steps = ["offer to commit any leftovers", tests, f"push {parcel.branch} to {parcel.remote}"]
        steps += [*[pull] * parcel.on_github, *["merge it"] * wishes.merge]
        lines.append(f"in {parcel.repo}, would {listed(steps)}")
    return [*lines, *[f"would then tear down {shipment.name}"] * wishes.tear_down]


def shipped(shipment: "Shipment") -> "Result[Shipment]":
    name, parcels = shipment.name, shipment.repos
    untested = " No tests were run." * any(not (parcel.tests or parcel.merged) for parcel in parcels)
    if shipment.waiting:
        said = f"{name} is {'not merged yet' if parcels else 'not pushed yet'}; {shipment.waiting}"
        lines: list[Line] = [
            [Span("● ", "accent"), said],
            Span(f"  tess carries on by itself; tess pr {name} shows how far", "dim"),
        ]
        return Result(shipment, lines, f"{said}.{untested}", about=name)
    opened = all("/pull/" in parcel.url and parcel.url[-1].isdigit() for parcel in parcels if not parcel.merged)
    numbers = listed("#" + parcel.url.rpartition("/")[2] for parcel in parcels if not parcel.merged)
    state = (
        "is merged"
        if all(parcel.merged for parcel in parcels)
        else f"has its pull request open, {numbers}"
        if opened
        else "is pushed"
    )
    spoken = f"{name} {state}{' and is torn down' * bool(shipment.torn_down)}.{untested}"
    return Result(shipment, torn_down(shipment.torn_down) if shipment.torn_down else [], spoken, about=name)
