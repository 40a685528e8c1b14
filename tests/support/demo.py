"""Compiles a small recipe and, where a test needs it, serves it in process against scripted answers."""

import json
import textwrap
from contextlib import contextmanager

import httpx2

from support.generated import serving, write_project
from toolchef.compiler import compile_recipe
from toolchef.emit import emit_project


def compiled(folder, document, tools, api="", top=""):
    """`tools` and `api` are the text under those keys. With None for `document`, `top` declares the APIs."""

    def block(text, indent):
        return textwrap.indent(textwrap.dedent(text).strip("\n"), " " * indent) + "\n"

    apis = f"api:\n  spec: openapi.json\n{block(api, 2)}" if document else ""
    (folder / "openapi.json").write_text(json.dumps(document))
    (folder / "recipe.yaml").write_text(f"recipe: 1\nname: demo\n{block(top, 0)}{apis}tools:\n{block(tools, 2)}")
    return compile_recipe(folder / "recipe.yaml")


def only_problem(*arguments, **options):
    (found,) = compiled(*arguments, **options).diagnostics
    return found


class Demo:
    """A client, with the requests that its last call made."""

    def __init__(self):
        self.client, self.requests, self.answers = None, [], []

    def answer(self, request):
        self.requests.append(request)
        answer = self.answers.pop(0) if self.answers else {}
        return answer if isinstance(answer, httpx2.Response) else httpx2.Response(200, json=answer)

    def ok(self, tool, /, *answers, **arguments):
        """Each answer is JSON or a Response; after them, the API answers `{}`."""
        self.requests, self.answers = [], list(answers)
        return self.client.ok(tool, **arguments)

    def error(self, tool, /, *answers, **arguments):
        self.requests, self.answers = [], list(answers)
        return self.client.error(tool, **arguments)

    def sent(self, tool, /, **arguments):
        self.ok(tool, **arguments)
        (request,) = self.requests
        return request

    def inputs(self, tool):
        return next(each.input_schema for each in self.client.request("list_tools").tools if each.name == tool)


@contextmanager
def demo(folder, document, tools, api="", top="", **settings):
    """Settings are given without their prefix. The project is written to `folder / "out"`."""
    write_project(emit_project(compiled(folder, document, tools, api, top).sound_plan()), folder / "out")
    made = Demo()
    with serving(folder / "out", made.answer, {f"DEMO_{name}": value for name, value in settings.items()}) as client:
        made.client = client
        yield made


def body_of(request):
    return json.loads(request.content)


def target_of(request):
    return request.url.raw_path.decode()
