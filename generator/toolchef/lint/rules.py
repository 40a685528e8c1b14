"""Every rule, by its code."""

from collections.abc import Callable, Iterator

from toolchef.lint import effects, inputs, listings, menu, names, prose, results, siblings, specs, switches
from toolchef.lint.finding import Finding
from toolchef.plan.model import Plan

RULES: dict[str, Callable[[Plan], Iterator[Finding]]] = {
    "verb-first": names.verb_first,
    "name-style": names.name_style,
    "abbreviation": names.abbreviation,
    "misleading-name": names.misleading_name,
    "vague-description": prose.vague_description,
    "missing-not-for": prose.missing_not_for,
    "unknown-sibling": siblings.unknown_sibling,
    "missing-instructions": prose.missing_instructions,
    "undescribed-input": inputs.undescribed_input,
    "unused-input": inputs.unused_input,
    "ambiguous-boolean": inputs.ambiguous_boolean,
    "deep-input": inputs.deep_input,
    "secret-input": inputs.secret_input,
    "too-many-tools": menu.too_many_tools,
    "crud-mirror": menu.crud_mirror,
    "mode-switch": switches.mode_switch,
    "token-budget": menu.token_budget,
    "first-page-only": listings.first_page_only,
    "unbounded-result": listings.unbounded_result,
    "whole-object": results.whole_object,
    "bare-number": results.bare_number,
    "unstated-effect": effects.unstated_effect,
    "delete-not-idempotent": effects.delete_not_idempotent,
    "unconfirmed-destruction": effects.unconfirmed_destruction,
    "deprecated": specs.deprecated,
    "invalid-spec": specs.invalid_spec,
}
