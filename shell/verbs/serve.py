"""The web page, and the devices that are paired with it."""

from typing import Annotated, Any

from ...base.display import Span, columns, done
from ...base.text import age, count
from ...base.user import User
from ...intents.table import Reach, Risk, Trait, verb
from ...intents.table.result import Result
from ...intents.table.slots import Arg

_TRAITS = Trait.THIS_HOST | Trait.USER_ONLY


@verb(
    "serve",
    "serve the fleet as a web page for a phone or a browser, and print a link that pairs one",
    Risk.CHANGE,
    "fleet",
    traits=_TRAITS | Trait.NEEDS_TERMINAL,
    examples=(
        "start the web page",
        "serve the web app",
        "serve the web page on port {port}",
        "pair my phone",
        "give me a pairing link",
    ),
)
def serve(
    user: User,
    *,
    port: Annotated[int | None, Arg("the port to listen on (default: 8377); 0 takes a free one", label="N")] = None,
    url: Annotated[str, Arg("the https address that leads here, such as that of tailscale serve")] = "",
    address: Annotated[str, Arg("the address to listen on; any but loopback needs --cert", label="IP")] = "",
    cert: Annotated[str, Arg("serve over TLS, with this PEM certificate", "path", label="FILE")] = "",
    key: Annotated[str, Arg("the certificate's private key, unless it is in that file", "path", label="FILE")] = "",
) -> Result[Any]:
    from ...sessions.rights import callers

    callers.require_user("serve the web page, or pair a device")
    from ..web import command
    from ..web.access.place import Wanted

    return command.serve(user, Wanted(port, url, address, cert, key))


@verb(
    "serve_devices",
    "list the devices that are paired with the web page",
    Risk.READ,
    "fleet",
    traits=_TRAITS,
    reach=Reach.USER,
    examples=("which devices are paired",),
)
def serve_devices(user: User) -> Result[list[dict[str, Any]]]:
    import time

    from ...sessions.rights import devices

    found, now = devices.everything(), time.time()
    rows = (
        (
            Span(one.name, "bold"),
            f"connected {age(now - one.seen)} ago",
            Span(f"paired {age(now - one.paired)} ago", "dim"),
        )
        for one in found
    )
    data = [{"name": one.name, "paired": one.paired, "seen": one.seen} for one in found]
    return Result(
        data, columns(rows) or ["no device is paired; tess serve pairs one"], f"{count(len(found), 'device')}."
    )


@verb(
    "serve_revoke",
    "unpair a device, at once",
    Risk.HIGH,
    "fleet",
    traits=_TRAITS,
    reach=Reach.USER,
    examples=("unpair {device}",),
)
def serve_revoke(
    user: User, device: Annotated[str, Arg("a name from serve devices, or all", label="DEVICE|all")]
) -> Result[list[str]]:
    from ...sessions.reserved import ALL
    from ...sessions.rights import callers, devices

    callers.require_user("revoke a device")
    found = devices.everything() if device == ALL else [devices.get(device)]
    for one in found:
        devices.revoke(one)
    lines = [done(f"serve revoke {one.name}", "its token is void") for one in found]
    return Result(
        [one.name for one in found], lines or ["no device is paired"], f"Unpaired {count(len(found), 'device')}."
    )
