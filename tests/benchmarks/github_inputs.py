"""GitHub's spec and recipe, as they are and multiplied."""

import json
import re

from contenders import real_spec, spec_text, written

from support.recipes import ROOT

RECIPE = ROOT / "recipes/github.yaml"
TOOLS_IN_RECIPE = 10


def recipe_with(tool_count):
    """The recipe with its tools repeated under new names."""
    head, tools, tail = re.split(r"(?m)^(?:tools|resources):\n", RECIPE.read_text())
    names = re.compile(r"(?m)^  (\w+):$")
    assert len(names.findall(tools)) == TOOLS_IN_RECIPE
    copies = "".join(names.sub(rf"  \1_{copy}:", tools) for copy in range(1, tool_count // TOOLS_IN_RECIPE))
    return written("github.yaml", f"{head}tools:\n{tools}{copies}resources:\n{tail}")


def spec_times(factor):
    """The spec with copies of every path and component, which refer to each other as the originals do."""
    text = spec_text(real_spec("github"))
    spec = json.loads(text)
    for number in range(1, factor):
        copy = json.loads(re.sub(r'("#/components/\w+/|"operationId": ")', rf"\1copy{number}-", text))
        spec["paths"] |= {f"/copy{number}{path}": item for path, item in copy["paths"].items()}
        for kind, members in copy["components"].items():
            spec["components"][kind] |= {f"copy{number}-{name}": member for name, member in members.items()}
        for section in ("webhooks", "x-webhooks"):
            for name, hook in copy.get(section, {}).items():
                spec[section][f"copy{number}-{name}"] = hook
    return written("github.json", json.dumps(spec, indent=2, ensure_ascii=False))
