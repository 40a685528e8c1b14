# Each hook takes the recipe's path in `args`. They always run: a spec can refer to any file, or be a URL.
- id: toolchef-check
  name: toolchef check
  description: Fail if the committed MCP server is not what its recipe generates.
  entry: toolchef check
  language: python
  pass_filenames: false
  always_run: true
- id: toolchef-generate
  name: toolchef generate
  description: Regenerate the committed MCP server from its recipe.
  entry: toolchef generate
  language: python
  pass_filenames: false
  always_run: true
- id: toolchef-lint
  name: toolchef lint
  description: Check the design of the recipe's tools.
  entry: toolchef lint
  language: python
  pass_filenames: false
  always_run: true
