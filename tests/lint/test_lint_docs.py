"""docs/lint.md has every rule, and each of its examples does what the page says."""

import re

import pytest
from lint_examples import linted

from support.recipes import ROOT
from toolchef.lint import RULES

PAGE = (ROOT / "docs" / "lint.md").read_text()
SECTIONS = re.findall(r"^### `([a-z-]+)`\n(.*?)(?=^#{2,3} |\Z)", PAGE, re.MULTILINE | re.DOTALL)


def example(section, verdict):
    [text] = re.findall(rf"```yaml\n# {verdict}\n(.*?)```", section, re.DOTALL)

    def copies(found):
        return "".join(f"  get_order_{number}: {{operation: get_order}}\n" for number in range(int(found[1])))

    return re.sub(r"  # and (\d+) more\n", copies, text)


def test_the_page_has_each_rule_once_and_no_other():
    assert [code for code, _ in SECTIONS] == list(RULES)


@pytest.mark.parametrize("code", RULES)
def test_a_rule_finds_its_bad_example_and_passes_its_good_one(code, tmp_path):
    section = dict(SECTIONS)[code]
    found = [each for each in linted(tmp_path, example(section, "Bad")) if each.code == code]
    assert found
    for each in found:
        assert each.span.file.endswith("recipe.yaml")
        assert each.span.source_line
        assert "\n" not in each.message
        assert each.help
        assert each.severity == "warning" or "an error" in " ".join(section.split())
    assert code not in [each.code for each in linted(tmp_path, example(section, "Good"))]
