"""Which tools `init` drafts, and what is in them."""

import pytest
from draft_specs import NUMBER, SHOP, TEXT, calls, drafted, operation, rows, thing, tools_of, write_spec

from toolchef.lint import lint_recipe

NOTE = thing(id=TEXT, title=TEXT, body=TEXT)


@pytest.fixture(scope="module")
def shop_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("shop")


@pytest.fixture(scope="module")
def shop(shop_folder):
    return drafted(SHOP, shop_folder)[1]


def test_a_search_has_filters_a_cursor_and_an_email_in_place_of_an_id(shop):
    tool = shop["tools"]["find_orders"]
    assert list(tool["inputs"]) == ["status", "customer_email", "sort", "limit"]
    assert calls(tool) == [
        "list_customers(email=customer_email)",
        "list_orders(status=status, customer_id=customer.id, sort=sort)",
    ]
    assert (tool["steps"]["orders"]["take"], tool["steps"]["orders"]["cursor"]) == ("limit", True)
    assert tool["not_for"].endswith("use get_order.")


def test_one_thing_comes_with_what_is_nested_in_it_and_what_it_refers_to(shop):
    assert calls(shop["tools"]["get_order"]) == [
        "get_order(order_id=order_id)",
        "get_customer(customer_id=order.customer_id)",
        "list_shipments(order_id=order_id)",
    ]
    assert calls(shop["tools"]["get_customer"])[1:] == ["list_orders(customer_id=customer_id)"]


def test_a_create_has_its_follow_up_and_a_plain_write_has_one_step(shop):
    assert calls(shop["tools"]["create_basket"])[1:] == [
        "create_basket(customer_id=coalesce(customer_id, customer.id))",
        "add_basket_item(basket_id=basket.id, quantity=quantity, sku=sku)",
    ]
    assert calls(shop["tools"]["cancel_order"]) == ["cancel_order(order_id=order_id)"]
    assert shop["tools"]["delete_ticket"]["steps"]["deletion"]["allow"] == [404]


def test_effects_and_paging_are_written_down_each_under_a_comment(shop, shop_folder):
    options = shop["api"]["operations"]
    assert (options["create_ticket"], options["cancel_order"]) == ({"effect": "create"}, {"effect": "update"})
    assert options["list_orders"]["paging"]["next"] == "next_cursor"
    lines = (shop_folder / "recipe.yaml").read_text().splitlines()
    for name in options:
        at = next(number for number, line in enumerate(lines) if line.startswith(f"    {name}:"))
        assert lines[at - 1].startswith("    # Guess: ")


def test_the_shop_draft_has_no_lint_findings(shop, shop_folder):
    assert list(lint_recipe(shop_folder / "recipe.yaml", None).diagnostics) == []


def test_a_link_feeds_a_parameter_that_no_name_gives_away(tmp_path):
    links = {"writer": {"operationId": "getPerson", "parameters": {"handle": "$response.body#/madeBy"}}}
    paths = {
        "/notes/{id}": {"get": operation("getNote", thing(id=TEXT, madeBy=TEXT), links=links)},
        "/people/{handle}": {"get": operation("getPerson", thing(handle=TEXT, name=TEXT))},
    }
    assert calls(tools_of(tmp_path, paths)["get_note"]) == ["get_note(id=note_id)", "get_person(handle=note.made_by)"]


def test_a_name_of_another_type_feeds_nothing(tmp_path):
    paths = {
        "/notes": {"get": operation("listNotes", rows(NOTE), query={"user_id": NUMBER})},
        "/users": {"get": operation("listUsers", rows(thing(id=TEXT, email=TEXT)), query={"email": TEXT})},
    }
    assert calls(tools_of(tmp_path, paths)["find_notes"]) == ["list_notes(user_id=user_id)"]


def test_a_write_that_queues_a_job_waits_for_it(tmp_path):
    job = thing(id=TEXT, status={"type": "string", "enum": ["queued", "running", "failed", "done"]})
    paths = {
        "/notes": {"post": operation("addNote", thing(job_id=TEXT), thing("title", title=TEXT))},
        "/jobs/{id}": {"get": operation("getJob", job)},
    }
    step = tools_of(tmp_path, paths)["create_note"]["steps"]["job"]
    assert step == {"call": "get_job(id=note.job_id)", "until": 'job.status not in ["queued", "running"]'}


def test_a_projection_keeps_what_tells_and_drops_links_and_secrets(tmp_path):
    noise = dict.fromkeys(("avatar_url", "node_id", "api_token", "etag", *(f"extra{n}" for n in range(20))), TEXT)
    note = thing(id=TEXT, title=TEXT, state=TEXT, author=thing(login=TEXT, id=TEXT), **noise)
    tool = tools_of(tmp_path, {"/notes": {"get": operation("listNotes", rows(note))}})["list_notes"]
    assert tool["returns"]["note_list"]["fields"] == ["id", "title", "state", {"author": "item.author.login"}]


def test_what_would_be_unsafe_or_useless_is_not_drafted(tmp_path):
    note = {"$ref": "#/components/schemas/Note"}
    paths = {
        "/notes": {"get": operation("listNotes", rows(note))},
        "/notes/{id}": {"put": operation("replaceNote", note, note), "get": operation("old", note, deprecated=True)},
        "/users": {"post": operation("addUser", NOTE, thing("name", "password", name=TEXT, password=TEXT))},
        "/logout": {"get": operation("logout", NOTE)},
        "/tags": {"get": operation("listTags", {"$ref": "#/components/schemas/Missing"})},
    }
    assert list(tools_of(tmp_path, paths, components={"schemas": {"Note": NOTE}})) == ["list_notes"]


def test_a_tool_that_would_not_compile_is_drafted_plainly(tmp_path):
    links = {"wrong": {"operationId": "getPerson", "parameters": {"handle": "$response.body#/missing"}}}
    paths = {
        "/notes/{id}": {"get": operation("getNote", NOTE, links=links)},
        "/people/{handle}": {"get": operation("getPerson", thing(name=TEXT))},
    }
    assert calls(tools_of(tmp_path, paths)["get_note"]) == ["get_note(id=note_id)"]


def test_unclear_rows_and_paging_get_a_guess_that_compiles(tmp_path):
    page = thing(entries=rows(NOTE), facets=rows(thing(name=TEXT)))
    spec = write_spec(
        tmp_path, {"/notes": {"get": operation("listNotes", page, query={"after": TEXT, "limit": NUMBER})}}
    )
    paging = drafted(spec, tmp_path)[1]["api"]["operations"]["list_notes"]["paging"]
    assert paging == {"style": "cursor", "param": "after", "next": "item.id", "size": "limit", "items": "entries"}


def test_a_tenant_in_every_path_becomes_a_setting(tmp_path):
    paths = {f"/accounts/{{account_id}}/{name}": {"get": operation(name, rows(NOTE))} for name in ("as", "bs", "cs")}
    paths |= {f"{path}/{{id}}": {"get": operation(f"one{path[-2]}", NOTE)} for path in paths}
    recipe = drafted(write_spec(tmp_path, paths), tmp_path)[1]
    assert recipe["api"]["fixed"] == {"account_id": "settings.account_id"}
    assert not any("account_id" in tool["inputs"] for tool in recipe["tools"].values())


@pytest.mark.parametrize(
    "text", ["A: b #c {d}", '"Quoted" [x], y', "Two\nlines\x1b[31m", "- *a &b !c", "Né 日本語 " * 40]
)
def test_odd_text_and_names_in_a_spec_stay_text(tmp_path, text):
    described = {"type": "string", "description": text}
    note = thing(**{"@id": TEXT, "from": TEXT, "notes": TEXT, "null": TEXT, "a b": TEXT})
    query = {"q": described, "item": TEXT, "class": TEXT}
    paths = {"/notes": {"get": operation("listNotes", rows(note), query=query, summary=text, tags=[text])}}
    paths["/x"] = {"head": operation("x", tags=[f"{text}\ntools: 1"])}
    written, recipe = drafted(write_spec(tmp_path, paths, title=text), tmp_path)
    assert calls(recipe["tools"]["find_notes"])[0].startswith("list_notes(q=query, ")
    assert recipe["tools"]["find_notes"]["inputs"]["query"]["description"][:3] == text[:3]
    assert "\x1b" not in written
