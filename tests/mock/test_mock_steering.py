"""The made-up data must lead into every step, whatever stands in the way."""

import re

import pytest

from specs import BOOL, INT, STR, array, enum, obj, op, param, ref, spec
from support.commands import write_recipe
from toolchef.compiler import compile_recipe
from toolchef.mock.suite import run_mocked

WHEN = {"type": "string", "format": "date-time"}
THING = obj(
    id=INT,
    code=STR,
    name=STR,
    state=enum("new", "busy", "done"),
    size=INT,
    used=INT,
    flag=BOOL,
    made=WHEN,
    tags=array(STR),
    owner={"anyOf": [STR, obj(email=STR)]},
    extra={"type": "object"},
    parent=ref("Thing"),
)
ID = param("id", INT, "path")
DOCUMENT = spec(
    {
        "GET /things": op("things", param("page", INT), param("per_page", INT), returns=array(ref("Thing"))),
        "GET /things/{id}": op("thing", ID, returns=ref("Thing")),
        "DELETE /things/{id}": op("remove", ID, status="204"),
        "POST /things": op("add", body=obj(name=STR), returns=ref("Thing")),
        "GET /codes/{code}": op("coded", param("code", STR | {"pattern": "^AC[0-9]{4}$"}, "path"), returns=obj(id=INT)),
    },
    {"Thing": THING},
)
CONDITIONS = [
    'it.state == "done"',
    'it.state not in ["new", "busy"]',
    "not it.flag",
    "it.name is null",
    "it.size - it.used >= 10",
    "it.size * 2 > count + 100",
    "len(it.tags) == 0",
    "len(it.tags) > 2",
    "not it.tags",
    '"red" in it.tags',
    'any(tag.startswith("team/") for tag in it.tags)',
    'it.name.startswith("v") and it.name.endswith(".md")',
    'it.name.upper() == "MAIN"',
    'it.name == f"{word}-x"',
    "it.name != word",
    'word == "deep" and count > 5',
    "it.made > now() - days(7)",
    "it.made < now() - days(9000)",
    'it.owner.email == "a@example.com"',
    'it.parent.parent.state == "busy"',
    'it.extra["level"] == 3',
    "int(it.code) > 41",
    'b64decode(it.code) == "yes"',
]
SHAPES = {
    "branches": """
        it: thing(id=1)
        a: {if: 'it.state == "new"', call: thing(id=2)}
        b: {if: 'it.state == "busy"', call: thing(id=3)}
        c: {if: 'it.state != "new" and it.state != "busy"', call: thing(id=4)}
    """,
    "add_if_missing": """
        it: {call: thing(id=1), allow: [404]}
        made: {if: it is null, call: add(name="a")}
    """,
    "add_if_not_listed": """
        it: {call: things(), where: item.name == "a", pick: first, if_none: null}
        made: {if: it is null, call: add(name="a")}
        other: {if: it is not null, call: remove(id=it.id)}
    """,
    "refuse_a_twin": """
        twins: {call: things(), where: item.name == "a", take: 5}
        none: {check: len(twins) == 0, message: Taken.}
        made: add(name="a")
    """,
    "wait": """
        it: {call: thing(id=1), until: 'it.state == "done"', every: 20, timeout: 50}
        next: thing(id=it.id)
    """,
    "undo": """
        made: {call: add(name="a"), undo: remove(id=made.id)}
        more: add(name="b")
    """,
    "stricter_parameter": """
        it: thing(id=1)
        next: coded(code=it.code)
    """,
    "contradiction": """
        it: thing(id=1)
        never: {if: it.size > 1 and it.size < 1, call: thing(id=2)}
    """,
}


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    tools = [
        f"""
when_{index}:
  description: Do it.
  inputs: {{word: A word., count: {{description: A count., type: integer}}}}
  steps:
    it: thing(id=count)
    next:
      if: |-
        {condition}
      call: thing(id=2)
"""
        for index, condition in enumerate(CONDITIONS)
    ]
    tools += [f"{name}:\n  description: Do it.\n  steps:{steps}\n" for name, steps in SHAPES.items()]
    recipe = write_recipe(tmp_path_factory.mktemp("steering"), "".join(tools), DOCUMENT)
    return {tool.name: tool for tool in run_mocked(compile_recipe(recipe).sound_plan(), None).tools}


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_condition_is_met(reports, condition):
    report = reports[f"when_{CONDITIONS.index(condition)}"]
    assert (report.reached, report.findings) == (["it", "next"], [])


@pytest.mark.parametrize("name", [name for name in SHAPES if name != "contradiction"])
def test_every_step_is_reached(reports, name):
    assert reports[name].findings == []
    assert reports[name].reached == reports[name].steps
    assert len(reports[name].steps) == len(re.findall(r"\b(things?|add|remove|coded)\(", SHAPES[name]))


def test_a_step_that_cannot_run_is_named(reports):
    assert [(each.kind, each.step) for each in reports["contradiction"].findings] == [("unreached", "never")]
