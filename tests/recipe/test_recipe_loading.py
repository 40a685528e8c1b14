"""Files become models, and their structural problems come in one run."""

import pytest
from recipe_files import EVERY_KEY, HEAD, found, load, load_steps, marked

from toolchef.diagnostics import ToolchefError
from toolchef.recipe import Projection, Shape, load_recipe


@pytest.mark.parametrize(
    "content",
    [EVERY_KEY, EVERY_KEY.replace("\n", "\r\n"), EVERY_KEY.encode("utf-8-sig"), EVERY_KEY.encode("utf-16")],
    ids=["plain", "crlf", "bom", "utf-16"],
)
def test_every_key_is_read(tmp_path, content):
    recipe, problems = load(tmp_path, content)
    assert problems == []
    assert (recipe.version, recipe.instructions) == ("1.10", "Money is in cents.")
    assert (recipe.settings["owner"].default, recipe.handles["basket"].lifetime) == ("no", 86400)
    store = recipe.apis["store"]
    assert store.headers == {"X-Version": "2024-01-01", "X-Level": "2"}
    assert (store.auth.prefix, recipe.apis["open"].auth) == ("token ", "none")
    assert (store.operations["search"].at_, store.paging.start) == ("POST /search", 0)
    assert [field.name for field in recipe.tools["get_order"].fields] == [None, None, "parcels"]
    tool = recipe.tools["find_orders"]
    assert tool.examples == ({"email": "a@b.invalid", "since": "2024-01-01"},)
    assert (tool.limits.requests, tool.limits.seconds) == (3, None)
    assert (tool.inputs["items"].description, tool.inputs["tags"].items.type) == ("What to buy.", "string")
    assert (tool.inputs["note"].has("default"), tool.inputs["email"].has("default")) == (True, False)
    assert list(tool.steps["sent"].errors) == [404, 409, "5XX", "bounced"]
    assert tool.steps["sent"].allow == (410, 412, "4XX", "muted")
    assert (tool.steps["customer"].if_none, tool.steps["customer"].has("if_none")) == (None, True)
    each = tool.steps["each_one"].each
    assert (each.variable, marked(each.variable_span), marked(each.source.span)) == ("order", "order", "orders")
    assert [type(entry) for entry in tool.returns.entries.values()] == [Shape, Projection]
    prompt = recipe.prompts["triage"]
    assert (prompt.inputs["email"].description, prompt.inputs["limit"].default) == ("Their address.", 5)
    assert prompt.text.parts[::2] == ("Look up ", ".")
    places = [tool.span, tool.key_at("title"), tool.at("title"), store.key_at("fixed", "token"), tool.at("hide")]
    assert list(map(marked, places)) == ["find_orders", "title", "Orders", "token", "find_orders"]


@pytest.mark.parametrize(
    ("step", "code", "at", "broken"),
    [
        ("a: {cal: f(), take: 1}", "unknown-key", "cal", True),
        ("a: {call: f(), pik: one, if_none: No.}", "unknown-key", "pik", True),
        ("a: {call: f(), pick: one, if_non: No.}", "unknown-key", "if_non", False),
        ("a: {call: f(), pick: once, if_none: No.}", "wrong-type", "once", True),
        ("a: {call: f(), call: g()}", "duplicate-key", "call", False),
        ("a: {call: f(), errors: {4xx: A., 4XX: B.}}", "duplicate-key", "4XX", False),
        ("a: {take: 1}", "missing-key", "a", True),
        ("a: {call: f(), value: 1}", "conflicting-keys", "value", True),
        ("a: {value: x, message: No.}", "conflicting-keys", "message", False),
        ("a: {value: x, order: asc}", "conflicting-keys", "order", False),
        ("a: {call: f(), take: 1, cursor: true, pick: one}", "conflicting-keys", "pick", True),
        ("a: {value: x, pick: first, show: X}", "conflicting-keys", "show", False),
        ("a: {call: f(), cursor: true}", "conflicting-keys", "cursor", False),
        ("a: {call: f(), each: x in y, take: 1, cursor: true}", "conflicting-keys", "cursor", False),
        ("a: {steps: {b: {call: f(), take: 1, cursor: true}}}", "conflicting-keys", "cursor", False),
        ("a: {call: f(), every: 2}", "conflicting-keys", "every", False),
        ("a: {value: x, allow: [404]}", "conflicting-keys", "allow", False),
        ("a: {call: f(), returns: x}", "conflicting-keys", "returns", True),
        ("a: {confirm: Sure?, take: 1}", "conflicting-keys", "take", True),
        ("a: {call: f(), allow: 404}", "wrong-type", "404", False),
        ("a: {call: f(), take: 0}", "invalid-value", "0", True),
        ("a: {call: f(), each: orders}", "wrong-type", "orders", True),
        ("a: {call: f(), each: for in y}", "invalid-name", "for", True),
        ("class: f()", "invalid-name", "class", False),
        ("a: x.from", "syntax", "f", True),
    ],
)
def test_a_wrong_step_is_reported_once_and_kept(tmp_path, step, code, at, broken):
    steps, problems = load_steps(tmp_path, step)
    assert found(problems) == [(code, at)]
    assert problems[0].tool == "run"
    assert [step.broken for step in steps.values()] == [broken]


@pytest.mark.parametrize(
    ("lines", "code", "at"),
    [
        ("  paging: {style: link, start: 1}", "conflicting-keys", "start"),
        ("  auth: {header: A, query: b}", "conflicting-keys", "query"),
        ("  auth: beare", "wrong-type", "beare"),
        ("  headers: {Bad Name: x}", "invalid-value", "Bad Name"),
        ("  failure: {message: No.}", "missing-key", "failure"),
        ("  open_world: no", "wrong-type", "no"),
        ("apis: {b: {spec: b.yaml}}", "conflicting-keys", "apis"),
        ("version: spring release", "invalid-value", "spring release"),
        ("version: [1]", "wrong-type", "[1]"),
        ("limits: {requests: 0}", "wrong-type", "0"),
        ("handles: {a: {lifetime: 24}}", "wrong-type", "24"),
        ("settings: {my-owner: {}}", "invalid-name", "my-owner"),
        ("tools: {get.it: {operation: x}}", "invalid-name", "get.it"),
        ("tools: {t: {steps: {a: 1}}}", "missing-key", "t"),
        ("tools: {t: {descripton: D., steps: {a: 1}}}", "unknown-key", "descripton"),
        ("tools: {t: {operation: x, steps: {a: 1}}}", "conflicting-keys", "steps"),
        ("tools: {t: {description: D., steps: {a: 1}, hide: [b]}}", "conflicting-keys", "hide"),
        ("tools: {t: get_order}", "wrong-type", "get_order"),
        ("tools: {t: {operation: x, inputs: {a: {minimum: 2, maximum: 1}}}}", "conflicting-keys", "2"),
        ("tools: {t: {operation: x, inputs: {a: {items: strin}}}}", "wrong-type", "strin"),
        ("tools: {t: {description: D., returns: {from: x, feilds: [id]}}}", "unknown-key", "feilds"),
        ("resources: {r: {steps: {a: 1}}}", "missing-key", "r"),
    ],
)
def test_other_mistakes_are_reported_once(tmp_path, lines, code, at):
    assert found(load(tmp_path, HEAD + lines)[1]) == [(code, at)]


def test_an_unknown_key_gets_the_nearest_spelling(tmp_path):
    [problem] = load(tmp_path, HEAD + "instruction: Hello.")[1]
    assert problem.help.startswith("did you mean `instructions`?")


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
UNUSABLE = [
    ("# nothing\n", "empty-recipe"),
    ("- a", "not-a-recipe"),
    ("openapi: 3.1.0", "not-a-recipe"),
    (b"name: caf\xe9", "unreadable-recipe"),
    ("name: a\x01", "invalid-yaml"),
    ("api:\n\tspec: a", "invalid-yaml"),
    ("api: &a {fixed: *a}", "invalid-yaml"),
    ("recipe: 2\nnovelty: 1", "newer-format"),
    ("recipe: 1\nname: demo", "missing-key"),
    ("recipe: 1\napi: {spec: a}", "missing-key"),
    ("#" * 5_000_001, "recipe-too-large"),
    ("a: " + "[" * 201 + "]" * 201, "recipe-too-large"),
    (ALIASES, "recipe-too-large"),
]


@pytest.mark.parametrize(("content", "code"), UNUSABLE, ids=[code for _, code in UNUSABLE])
def test_what_leaves_nothing_to_check_raises(tmp_path, content, code):
    with pytest.raises(ToolchefError) as raised:
        load(tmp_path, content)
    assert [problem.code for problem in raised.value.diagnostics] == [code]


@pytest.mark.parametrize(
    ("good", "pasted", "line", "words"),
    [
        ("recipe", "```yaml\nrecipe", 1, "Markdown fence"),
        ("recipe: ", "recipe:\xa0", 1, "U+00A0"),
        ("name: ", "name:\xa0", 2, "U+00A0"),
        ("spec: ", "spec:\xa0", 4, "U+00A0"),
        ("  spec", "\xa0\xa0spec", 4, "U+00A0"),
    ],
)
def test_what_pasting_brings_along_is_named(tmp_path, good, pasted, line, words):
    try:
        _, problems = load(tmp_path, "recipe: 1\nname: a\napi:\n  spec: a\n".replace(good, pasted))
    except ToolchefError as error:
        problems = error.diagnostics
    assert [problem.span.line for problem in problems if words in problem.help] == [line]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ToolchefError, match=r"gone\.yaml: error\[unreadable-recipe\]"):
        load_recipe(tmp_path / "gone.yaml")


def test_the_deepest_nesting_allowed_is_read(tmp_path):
    items = "{items: " * 195 + "string" + "}" * 195
    recipe, problems = load(tmp_path, f"{HEAD}tools: {{t: {{operation: x, inputs: {{a: {items}}}}}}}")
    assert problems == []
    innermost = recipe.tools["t"].inputs["a"]
    for _ in range(195):
        innermost = innermost.items
    assert innermost.type == "string"
