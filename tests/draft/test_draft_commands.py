"""`ops` and `init` as a user runs them."""

import json
import shutil

import pytest
from draft_specs import NUMBER, SHOP, TEXT, operation, rows, thing, write_spec
from typer.testing import CliRunner

from toolchef.cli import app
from toolchef.compiler import compile_recipe
from toolchef.diagnostics import ToolchefError


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def report(*arguments):
    return json.loads(run(*arguments, "--format", "json"))


def refusal(*arguments):
    with pytest.raises(ToolchefError) as raised:
        run(*arguments)
    return raised.value.diagnostics[0]


@pytest.mark.parametrize(
    ("words", "best"),
    [
        ("cancel order", "cancel_order"),
        ("remove a ticket", "delete_ticket"),
        ("parcels", "list_shipments"),
        ("find custmers", "list_customers"),
        ("orders", "list_orders"),
        ("prod", "list_products"),
    ],
)
def test_words_find_the_operation_that_is_meant(words, best):
    assert report("ops", SHOP, *words.split())["operations"][0]["name"] == best


def test_no_words_list_everything_and_unknown_words_are_an_error():
    assert len(report("ops", SHOP)["operations"]) == 13
    assert run("ops", SHOP, "--limit", 2).splitlines()[-1].startswith("2 of 13 operations")
    assert refusal("ops", SHOP, "zebra").code == "no-match"


@pytest.mark.parametrize("name", ["list_orders", "listOrders", "get /orders"])
def test_one_operation_is_shown_with_its_paging_and_rows(name):
    shown = run("ops", SHOP, *name.split())
    assert "Paging: {style: cursor, param: cursor, next: next_cursor, size: limit, items: data}" in shown
    assert '"pending" | "shipped"' in shown
    assert "total_cents" in shown.partition("Each row")[2]


@pytest.mark.parametrize(
    ("asked", "names"),
    [
        ("GET /orders/1045", ["get_order"]),
        ("post /orders/{id}/cancel/", ["cancel_order"]),
        ("http://127.0.0.1/orders?status=pending", ["list_orders"]),
        ("/tickets/7", ["delete_ticket", "get_ticket"]),
    ],
)
def test_a_path_or_a_url_finds_the_operations_at_it(asked, names):
    assert [each["name"] for each in report("ops", SHOP, *asked.split())["operations"]] == names


def test_an_object_parameter_is_shown_with_its_fields(tmp_path):
    body = thing("note", note=thing(title=TEXT, dueOn=TEXT))
    spec = write_spec(tmp_path, {"/notes": {"post": operation("addNote", None, body)}})
    assert "  note  body, required  object  {due_on, title}" in run("ops", spec, "add_note").splitlines()


def test_the_call_that_is_shown_compiles_when_pasted(tmp_path):
    body = thing("from", "id", **{"from": TEXT, "id": NUMBER, "seen": {"type": "string", "readOnly": True}})
    spec = write_spec(tmp_path, {"/notes/{id}": {"post": operation("notes/send-one", None, body)}})
    found = report("ops", spec, "notes_send_one")["operation"]
    assert found["call"] == "notes_send_one(path_id=path_id, from_=from_, body_id=body_id)"
    assert (found["effect"], found["idempotent"]) == ("update", False)
    tool = {"description": "Send.", "inputs": {each["name"]: "It." for each in found["parameters"]}}
    tools = {"send": tool | {"steps": {"sent": {"call": found["call"]}}}}
    (tmp_path / "r.yaml").write_text(json.dumps({"recipe": 1, "name": "r", "api": {"spec": spec.name}, "tools": tools}))
    assert compile_recipe("r.yaml").diagnostics == ()


def test_unclear_paging_is_shown_with_the_yaml_to_add(tmp_path):
    listing = operation("listNotes", rows(thing(id=TEXT)), query={"after": TEXT, "limit": NUMBER})
    shown = run("ops", write_spec(tmp_path, {"/notes": {"get": listing}}), "list_notes")
    assert "looks paged" in shown
    assert "paging: {style: cursor, param: after, next: item.id}" in shown


def test_a_draft_starts_with_the_editor_line_and_names_its_spec_from_where_it_is(tmp_path):
    shutil.copy(SHOP, "openapi.yaml")
    assert "toolchef generate deep/er/r.yaml" in run("init", "openapi.yaml", "--out", "deep/er/r.yaml")
    lines = (tmp_path / "deep/er/r.yaml").read_text().splitlines()
    assert lines[0] == "# yaml-language-server: $schema=toolchef.schema.json"
    assert "toolchef schema" in lines[1]
    assert "  spec: ../../openapi.yaml" in lines
    assert max(map(len, lines)) <= 120


def test_init_overwrites_nothing_not_even_through_a_link(tmp_path):
    shutil.copy(SHOP, "shop.yaml")
    assert report("init", "shop.yaml")["recipe"] == "shop.recipe.yaml"
    (tmp_path / "link.yaml").symlink_to("nowhere.yaml")
    for taken in ("shop.yaml", "shop.recipe.yaml", "link.yaml"):
        assert refusal("init", "shop.yaml", "--out", taken).code == "file-exists"
    assert (tmp_path / "shop.yaml").read_bytes() == SHOP.read_bytes()
    assert not (tmp_path / "nowhere.yaml").exists()


def test_a_tag_narrows_the_draft_and_the_others_are_listed(tmp_path):
    paths = {
        f"/{name}": {"get": operation(f"list_{name}", rows(thing(id=TEXT)), tags=[f"My {name}"])}
        for name in ("cats", "dogs", "hens")
    }
    spec = write_spec(tmp_path, paths)
    drafted = report("init", spec, "--tag", "my-cats", "--tag", "My hens", "--name", "farm")
    assert (drafted["recipe"], drafted["other_tags"]) == ("farm.yaml", ["My dogs"])
    assert drafted["tools"] == {"list_cats": ["list_cats"], "list_hens": ["list_hens"]}
    assert "did you mean `My dogs`?" in refusal("init", spec, "--tag", "my dog").help


def test_bad_input_is_refused_and_nothing_is_written(tmp_path):
    assert refusal("init", write_spec(tmp_path, {})).code == "nothing-to-draft"
    assert refusal("init", SHOP, "--name", "My Shop").code == "invalid-name"
    assert refusal("init", SHOP, "--out", "spec.json/r.yaml").code == "unwritable"
    assert [path.name for path in tmp_path.iterdir()] == ["spec.json"]
