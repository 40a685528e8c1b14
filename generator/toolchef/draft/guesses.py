"""What a spec leaves open about an operation: what a POST does, where the rows are, and how to get the next page."""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from toolchef import recipe
from toolchef.check.model import Api, Effect, Slot
from toolchef.check.paging_advice import likeliest_paging, likeliest_rows
from toolchef.check.paging_paths import lists_in
from toolchef.check.paging_signs import Signs
from toolchef.draft.routes import Route, route_of, shape_of
from toolchef.draft.view import View, fields_of, items_of, see
from toolchef.draft.words import one, vocabulary, words
from toolchef.spec import ANY, Operation, Schema

_ROWS = vocabulary("data items results entries records rows values value hits result")
_WRAPPERS = vocabulary("data result item record")
_READING = vocabulary("search query find list scroll count")
_WRITING = vocabulary(
    "create delete remove update set add send reset revoke login logout share cancel start stop trigger enable disable"
)
# Adding one of these moves money or replaces what was there, so it stays marked as destructive.
_WEIGHTY = vocabulary("charge refund payout transfer payment topup subscription purchase buy replace upsert merge")


@dataclass(frozen=True, eq=False)
class Call:
    """An operation, seen with the guesses made about it."""

    view: View
    route: Route
    effect: Effect | None
    # Whether its response is a list, or a page of one.
    lists: bool
    # Paging that the checker could not work out alone.
    paging: dict[str, Any]
    # The arguments that the recipe gives every operation.
    fixed: Container[str]

    @property
    def name(self) -> str:
        return self.view.operation.name

    @cached_property
    def arguments(self) -> dict[str, Slot]:
        return {name: slot for name, slot in self.view.arguments.items() if name not in self.fixed}

    @cached_property
    def required(self) -> list[str]:
        return [name for name, slot in self.arguments.items() if slot.required and not self.pages_by(slot)]

    def pages_by(self, slot: Slot) -> bool:
        return self.lists and self.view.pages_by(slot)

    @cached_property
    def path(self) -> list[str]:
        return [name for name, slot in self.arguments.items() if slot.place == "path"]

    @cached_property
    def wrapper(self) -> str | None:
        """The field that holds the thing itself, in a response such as `{"ok": true, "user": {...}}`."""
        fields = fields_of(self.view.operation.response.schema)
        if self.lists or len(fields) > 6 or fields.keys() & {"id", "name", "sid", "title"}:
            return None
        objects = [name for name, each in fields.items() if each.fields or each.kind == "object"]
        own = [one(part) for part in self.route.collection[-1:]]
        known = [name for name in objects if name in (*_WRAPPERS, *own)]
        identified = [name for name in objects if "id" in fields[name].fields]
        return next(iter(known or identified), None)

    @cached_property
    def thing(self) -> Schema:
        """One row, or the response without its wrapper."""
        response = self.view.operation.response.schema
        if self.lists and self.view.row:
            return self.view.row
        return fields_of(response)[self.wrapper] if self.wrapper else response


def guess(api: Api, operation: Operation, fixed: Container[str]) -> Call:
    route = route_of(operation)
    effect = guess_effect(operation, route)
    view = see(api, operation, _options(effect, {}))
    if view.endpoint.effect != "read" or route.role == "get" or not is_listing(operation):
        return Call(view, route, effect, False, {}, fixed)
    page = operation.response.schema
    lists = lists_in(page)
    items = likeliest_rows(view.endpoint, lists) if lists else None
    paging: dict[str, Any] = {"items": items} if view.refusal and len(lists) > 1 else {}
    if paging:
        view = see(api, operation, _options(effect, paging))
    if view.refusal:
        paging |= likeliest_paging(Signs(view.endpoint), lists[items] if items else items_of(page) or ANY)
        # An API that can centre a page on a row lists the newest first, so it is walked backwards.
        if paging.get("param") == "after" and {"around", "before"} <= view.arguments.keys():
            paging["param"] = "before"
        view = see(api, operation, _options(effect, paging))
    return Call(view, route, effect, view.paging is not None, paging, fixed)


def _options(effect: Effect | None, paging: dict[str, Any]) -> recipe.OperationOptions:
    stated = recipe.Paging.model_construct(**paging) if paging else None
    return recipe.OperationOptions.model_construct(effect=effect, paging=stated)


def guess_effect(operation: Operation, route: Route) -> Effect | None:
    """None where the method says it all."""
    name = {one(word) for word in words(operation.name)}
    if operation.method == "GET":
        said = words(operation.name)
        return "update" if {said[0], said[-1]} & set(_WRITING) and not name & {"get", "list"} else None
    if operation.method != "POST":
        return None
    if route.role == "delete":
        return "delete"
    last = shape_of(operation.path)[-1:]
    if set(last) & set(_READING) and not name & {*_WRITING, "save", "run", "execute", "sql"}:
        return "read"
    adds = route.role == "create" or route.verb == "copy" or "".join(last).startswith(("post_", "create_"))
    return "create" if adds and not name & set(_WEIGHTY) else "update"


def is_listing(operation: Operation) -> bool:
    """As opposed to one thing that happens to hold a list."""
    page = operation.response.schema
    if items_of(page):
        return True
    if fields_of(page).keys() & {"id", "sid", "name", "title"}:
        return False
    expected = (*_ROWS, *shape_of(operation.path)[-2:])
    return any(
        path.rpartition(".")[2] in expected or (row.fields and "." not in path) for path, row in lists_in(page).items()
    )
