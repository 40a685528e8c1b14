"""Fills a call's arguments from inputs, with a look-up wherever a name can stand in for an id."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from toolchef.draft.arguments import SEARCH
from toolchef.draft.feeds import Feeds, Lookup
from toolchef.draft.guesses import Call
from toolchef.draft.resources import ID_FIELDS, Resource
from toolchef.draft.tool import Tool
from toolchef.draft.view import items_of
from toolchef.draft.words import gist, many, sentence, spoken, words


@dataclass(frozen=True)
class Filler:
    """Without `feeds`, it drafts the plainest tool there can be: no look-ups, no optional inputs, no further steps."""

    tool: Tool
    feeds: Feeds | None

    def fill(self, call: Call, optional: Sequence[str] = ()) -> dict[str, str]:
        resource = self.tool.resource
        keys = resource.key_arguments(call)
        given = {name: self._key(call, name, keys) for name in dict.fromkeys([*call.path, *keys])}
        reads = call.view.endpoint.effect == "read"
        given |= own_type(resource, call)
        for name in [
            *sorted(call.required, key=lambda name: name not in ("title", "name")),
            *(optional if self.feeds else ()),
        ]:
            if name in given:
                continue
            slot, required = call.arguments[name], name in call.required
            if self.feeds and (lookup := self.feeds.lookup(name, slot.schema, call)):
                several = items_of(slot.schema) is not None
                given[name] = self._look_up(lookup, given, name, required=required, several=several)
            else:
                given[name] = self.tool.ask(
                    name, slot.schema, _fallback(name, resource, reads=reads), required=required
                )
        return given

    def _key(self, call: Call, name: str, keys: list[str]) -> str:
        """An argument that says which member, or whose, is meant."""
        resource, slot = self.tool.resource, call.arguments[name]
        owner: Resource | None = resource if name in keys else _owner(resource, call, name)
        field = owner.key_field(name, owner.schema) if owner else None
        if owner and (field in (*ID_FIELDS, "number") or name in ID_FIELDS):
            wanted = f"{owner.noun}_{field or name}"
            described = f"The {field or name} of the {spoken(owner.noun)}."
            first = sentence(slot.description)
            # The spec's words are kept only where they add something: a second kind of key, or a special value.
            special = gist(slot.description).removeprefix(first)
            return self.tool.input(wanted, (first if " or " in first else described) + special)
        return self.tool.ask(name, slot.schema, f"The {spoken(name)}.", required=True)

    def _look_up(self, lookup: Lookup, given: dict[str, str], name: str, *, required: bool, several: bool) -> str:
        tool, noun, field = self.tool, lookup.resource.noun, lookup.field
        optional = {} if required else {"optional": True}
        if several:
            description = f"The {many(field)} of the {spoken(many(noun))}."
            asked = tool.input(
                f"{noun}_{many(field)}", description, type="array", items={"type": "string"}, maxItems=10, **optional
            )
            value = tool.names.claim("wanted")
        else:
            value = asked = tool.input(f"{noun}_{field}", f"The {field} of the {spoken(noun)}.", **optional)
        arguments = {each: given[each] for each in lookup.call.required}
        if lookup.filter:
            arguments[lookup.filter] = value
        step = tool.step(
            many(noun) if several else noun,
            lookup.call,
            arguments,
            f"Guess: `{name}` takes the `{lookup.key}` of {'these rows' if several else 'this row'}.",
            if_=None if required else f"{asked} is not null",
            each=f"{value} in {asked}" if several else None,
            # A filter may match loosely, or be ignored.
            where=None if lookup.filter == "email" else f"item.{field}.lower() == {value}.lower()",
            pick="one",
            if_none=f"No {spoken(noun)} has the {field} {{{value}}}. Check the spelling.",
        )
        if not several:
            return f"{step}.{lookup.key}"
        ids = f"list(each.{lookup.key} for each in {step})"
        return ids if required else f"{ids} if {asked} is not null else omit"


def own_type(resource: Resource, call: Call) -> dict[str, str]:
    """The argument that keeps other things, such as pull requests among issues, out of a listing."""
    slot, own = call.arguments.get("type"), resource.collection[-1]
    return {"type": json.dumps(own)} if call.lists and slot and own in (slot.schema.enum or ()) else {}


def _owner(resource: Resource, call: Call, name: str) -> Resource | None:
    """The ancestor whose key a path argument is."""
    for ancestor in _ancestors(resource):
        get = ancestor.doing("get")
        if get and get.path and len(get.path) == call.path.index(name) + 1:
            return ancestor
    return None


def _ancestors(resource: Resource) -> list[Resource]:
    return [resource.parent, *_ancestors(resource.parent)] if resource.parent else []


def _fallback(name: str, resource: Resource, *, reads: bool) -> str:
    if not reads:
        return f"The {spoken(name)} of the {spoken(resource.noun)}."
    if SEARCH.fullmatch(name):
        return "The words to look for."
    if words(name)[0] in ("sort", "order"):
        return "The order of the results."
    return f"Only {spoken(many(resource.noun))} with this {spoken(name)}."
