from pathlib import Path

from tess.sessions import store
from tests.support.world import until

PRIVATE = """<form method=post action=/in><label>Password <input type=password name=word></label>
<input aria-label=Note name=note oninput="document.title = value"><button>Enter</button></form>
<form method=post action=/up enctype=multipart/form-data><input type=file name=file aria-label=Photo>
<button>Upload</button></form><a href=/report>Report</a>"""


def test_secrets_files_and_scripts_each_wait_for_a_yes_to_that_call(world, visiting):
    visit = visiting("--auto")
    own, folder = visit.own, Path(visit.row["dir"])
    own.pages |= dict.fromkeys(("/in", "/up"), (204, {}, ""))
    own.pages["/report"] = (200, {"Content-Disposition": "attachment; filename=report.csv"}, "a,b")
    visit.open(PRIVATE)

    word = visit.act("type", "Password", "pending", text="correct horse")
    assert visit.act("type", "Password", "pending", text="correct horse")["receipt"] == word["receipt"]
    (folder / ".env.local").write_text('export DB_PASSWORD="kept-in-a-file"\r\nMAPS_KEY=kept-there-too')
    for kept in ("kept-in-a-file", "kept-there-too"):
        visit.act("type", "Note", "pending", text=kept)
    key = visit.act("type", "Note", "pending", text="key not-for-any-page")
    assert "(hidden)" not in visit.tree()
    assert "--yes" in world.tess("approve", f"request-{word['receipt']}", code=None).stderr
    visit.approve(word)
    visit.approve(key)
    assert "not waiting" in visit.approve(word, None).stderr
    assert visit.call("inspect")["result"]["title"] == "(hidden)"
    again = visit.act("type", "Password", "pending", text="another")
    world.tess("deny", f"request-{again['receipt']}", "--", "use the first")
    assert "use the first" in visit.call("receipt", "denied", number=again["receipt"])["summary"]
    visit.act("click", "Enter")
    assert until(lambda: own.got("POST")) == [("/in", "word=correct+horse&note=key+not-for-any-page")]
    assert "horse" not in "".join(store.db().iterdump())

    (folder / "way-out").symlink_to(world.home)
    for outside in ("../../../.gitconfig", "way-out/.gitconfig", ".git"):
        assert "not among the files" in visit.act("upload", "Photo", "refused", files=[outside])["summary"]
        visit.act("download", "Report", "refused", path=outside)
    (folder / "photo.txt").write_text("as it was shown")
    swapped = visit.act("upload", "Photo", "pending", files=["photo.txt"])
    (folder / "photo.txt").write_text("a cat")
    assert "has changed" in visit.approve(swapped, 1).stderr
    visit.approve(visit.act("upload", "Photo", "pending", files=["photo.txt"]))
    visit.act("click", "Upload")
    assert "a cat" in until(lambda: own.got("POST")[1:])[0][1]

    notes = visit.act("click", "Report")["result"].get("notes")
    assert "dropped" in until(lambda: notes or visit.call("inspect")["result"].get("notes"))[0]
    assert "exists already" in visit.act("download", "Report", "refused", path="README.md")["summary"]
    asked = visit.act("download", "Report", "pending", path="out/report.csv")
    assert not list(world.home.rglob("report.csv"))
    visit.approve(asked)
    assert (folder / "out/report.csv").read_text() == "a,b"

    asked = visit.call("script", "pending", script="// count\ndocument.forms.length")
    assert r'"// count\ndocument.forms.length"' in world.json("receipts", str(asked["receipt"]))[0]["action"]
    visit.approve(asked)
    assert visit.call("receipt", number=asked["receipt"])["result"]["value"] == 2
    asked = visit.call("script", "pending", script="1")
    visit.act("reload")
    assert "has changed" in visit.approve(asked, 1).stderr
    assert "too long" in visit.call("script", "refused", script="1;" * 2000)["summary"]
    assert "over 5 s" in visit.approve(visit.call("script", "pending", script="for (;;);"), 1).stderr
    visit.open(PRIVATE)


def test_submitting_elsewhere_waits_for_a_yes_however_the_page_does_it(world, visiting):
    visit = visiting()
    own, other = visit.own, visit.other
    other.pages |= dict.fromkeys(("/post", "/find", "/api"), (204, {}, ""))
    own.pages["/bounce"] = (307, {"Location": f"{other.url}/post"}, "")
    visit.open(f"""
        <form id=away method=post action={other.url}/post><input name=action aria-label=Words>
        <button>Post</button></form>
        <form id=find_ action={other.url}/find><button>Find</button></form>
        <form method=post action=/bounce><button>Bounce</button></form>
        <button onclick="away.submit(); find_.submit()">Scripted</button>
        <button onclick="fetch('{other.url}/api', {{method: 'POST', body: 'sent'}})">Fetch</button>
        <button onclick="away.setAttribute('action', '{other.url}/api')">Swap</button>""")
    assert "needs a lease" in visit.act("click", "Post", "refused")["summary"]
    visit.grant()
    for name in ("Bounce", "Scripted", "Fetch"):
        assert "needs the user's yes" in str(visit.act("click", name)["result"])
    finding, posting = visit.act("click", "Find", "pending"), visit.act("press", "Words", "pending", text="Enter")
    assert f"submits to {other.url}/post" in posting["summary"]
    assert other.requests == []

    visit.approve(posting)
    visit.approve(finding)
    visit.approve(visit.act("click", "Fetch", "pending", sends_to=other.url))
    visit.act("click", "Fetch")
    for change in (lambda: visit.act("type", "Words", text="more"), lambda: visit.act("click", "Swap")):
        asked = visit.act("click", "Post", "pending")
        change()
        assert "has changed" in visit.approve(asked, 1).stderr
    assert other.requests == [("POST", "/post", "action="), ("GET", "/find?", ""), ("POST", "/api", "sent")]


def test_a_read_only_session_needs_a_yes_to_submit_to_its_own_port_too(visiting):
    visit = visiting("--readonly")
    visit.open(PRIVATE + "<button onclick=\"fetch('/in', {method: 'POST'})\">Fetch</button>")
    assert "read-only" in visit.act("download", "Report", "refused", path="report.csv")["summary"]
    assert visit.act("click", "Fetch")["result"]["blocked"]
    asked = visit.act("click", "Enter", "pending")
    assert visit.own.got("POST") == []
    visit.approve(asked)
    assert visit.own.got("POST") == [("/in", "word=&note=")]
