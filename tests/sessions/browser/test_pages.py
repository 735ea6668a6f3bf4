import base64
import re

from tests.support.world import until

SHOP = """<title>Shop</title><h1>Basket</h1>
<form method=post action=/order><label>Name <input name=who></label>
<select name=size aria-label=Size><option>small<option>large</select>
<label><input type=checkbox name=gift> Gift</label><button>Order</button></form>
<label>Password <input type=password value=hunter2></label>
<button onclick="if (confirm('Sure?')) this.innerText = 'Emptied'">Empty</button>
<a href=/help target=_blank>Help</a><iframe src=/frame></iframe><img src=/gone.png>
<script>console.error('no \\x1b[31mprices'); throw new Error('broken basket')</script>"""


def test_an_agent_looks_at_its_app_and_uses_it(world, visiting):
    visit = visiting()
    assert "navigate" in visit.call("inspect", "refused")["summary"]
    visit.own.pages |= {
        "/order": "<h1>Thanks</h1>",
        "/help": "<title>Help</title>",
        "/frame": "<button onclick=\"this.innerText = 'Liked'\">Like</button>",
    }
    assert visit.open(SHOP)["result"].items() >= {"title": "Shop", "value": {"status": 200}}.items()
    tree = visit.tree()
    assert 'heading "Basket" [level=1]' in tree
    assert 'textbox "Password" [secret]' in tree and "hunter2" not in tree

    logs = visit.call("logs")["result"]
    assert "error: no prices" in logs["console"][0] and "broken basket" in logs["console"][1]
    assert f"GET {visit.own.url}/gone.png: status 404" in logs["failed_requests"]
    assert visit.call("logs")["result"]["console"] == []
    _, image = visit.connection.portal.call(visit.connection.client.call_tool, "browser_screenshot", {}).content
    assert base64.b64decode(image.data).startswith(b"\x89PNG")

    visit.act("click", "Like")
    assert "dismissed" in visit.act("click", "Empty")["result"]["notes"][0]
    visit.act("click", "Empty", confirm=True)
    assert '"Liked"' in visit.tree() and '"Emptied"' in visit.tree()
    visit.act("click", "Help")
    until(lambda: visit.call("inspect")["result"].get("title") == "Help")
    assert visit.act("close")["result"].items() >= {"title": "Shop", "tabs": 1}.items()

    visit.act("type", "Name", text="Zoë")
    visit.act("select", "Size", text="large")
    visit.act("click", "Gift")
    visit.act("scroll", text="bottom")
    stale = visit.ref("Order")
    visit.act("submit", "Name")
    assert until(lambda: visit.own.got("POST")) == [("/order", "who=Zo%C3%AB&size=large&gift=on")]
    until(lambda: "Thanks" in visit.tree())
    assert "browser_inspect again" in visit.call("action", "refused", action="click", ref=stale)["summary"]
    assert visit.act("back")["result"]["title"] == "Shop"
    assert "Zoë" not in str(world.json("receipts", "-n", "100"))
    assert world.json("rights")[0]["requests"] == []

    for bad, said in (
        ({"action": "fly"}, "takes navigate"),
        ({"action": "click"}, "needs a ref"),
        ({"action": "click", "ref": "e1 >> css=a"}, "such as e7"),
        ({"action": "press", "text": "Control+V"}, "Enter"),
        ({"action": "type", "text": 5}, "a string"),
        ({}, "needs action"),
    ):
        assert said in visit.call("action", "refused", **bad)["summary"]

    visit.open("<ul aria-label=Short><li>one</ul>" + "<p>line</p>" * 2500)
    assert "cut short" in visit.call("inspect")["summary"]
    assert visit.call("inspect", ref=visit.ref("Short"))["result"]["tree"].count("\n") == 1


def test_a_secret_field_shows_its_value_nowhere_in_the_tree(visiting):
    visit = visiting()
    visit.open("""<table><tr><td>Key<td><input type=password value=first-one></table>
        <label><input type=checkbox> Keep <input name=api_key value=second-one></label>
        <input type=password placeholder=Word value=third-one>
        <h2>Token <textarea name=token>fourth\n  one</textarea></h2>
        <p id=pin><input name=pin value=fifth-one></p><button aria-labelledby=pin></button>
        <input aria-label=Town value=Oslo>""")
    tree = visit.tree()
    assert tree.count("[secret]") == 5 and "Oslo" in tree
    assert not re.findall("first|second|third|fourth|fifth", tree), tree
    assert "fifth" not in visit.call("inspect", ref=re.findall(r"button.*\[ref=(\w+)", tree)[0])["result"]["tree"]


def test_a_page_may_use_the_names_of_the_browser_for_things_of_its_own(visiting):
    visit = visiting()
    visit.grant()
    visit.open(f"""<script>var origin = {{x: 0}}, URL = '/api'; class Element {{}}; const performance = 'good'</script>
        <form id=away action={visit.other.url}/find><input aria-label=Town name=town><button>Find</button></form>
        <button onclick="away.requestSubmit()">Scripted</button>""")
    visit.act("type", "Town", text="Oslo")
    assert "needs the user's yes" in str(visit.act("click", "Scripted")["result"])
    asked = visit.act("click", "Find", "pending")
    assert visit.other.requests == []
    visit.approve(asked)
    assert visit.other.got("GET")[0] == ("/find?town=Oslo", "")


def test_an_action_that_times_out_says_what_held_it_up(visiting):
    visit = visiting()
    visit.open("<button>Pay</button><div id=cookie-banner style='position: fixed; inset: 0'></div>")
    assert re.search("cookie-banner.* intercepts", visit.act("click", "Pay", "failed")["summary"])
