"""Small recipes on disk, for the tests in this folder."""

from textwrap import dedent, indent

from toolchef.recipe import load_recipe

HEAD = "recipe: 1\nname: demo\napi:\n  spec: openapi.yaml\n"
EVERY_KEY = """\
recipe: 1
name: shop
version: 1.10
instructions: Money is in cents.  # for the model
output: build
python: helpers.py
limits: {requests: 5, seconds: 1.5, concurrency: 2, result_chars: 900, response_bytes: 1000}
lint: {ignore: [verb-first], tokens: 900}
settings:
  owner: {description: The owner., default: no, type: string, secret: true}
handles:
  basket: {lifetime: 24h}
apis:
  store:
    spec: store.yaml
    overlays: [fix.yaml]
    remote_references: true
    base_url: https://store.invalid/v1
    auth: {header: Authorization, prefix: "token "}
    headers: {X-Version: 2024-01-01, X-Level: 2}
    fixed: {owner: settings.owner, token: omit, page: 1}
    idempotency_header: Idempotency-Key
    failure: {when: response.ok == false, message: "{response.error}", code: response.error}
    open_world: false
    paging: {style: page, param: page, start: 0, size: limit, page_size: 20, total: n, has_more: more, items: rows}
    operations:
      search: {at: POST /search, effect: read, idempotent: true, content_type: text/plain, response: json}
      feed: {paging: {style: cursor, param: after, next: item.id}}
  mail: {spec: mail.yaml, auth: {oauth2: {token_url: "https://mail.invalid/token", scopes: [send]}}}
  open: {spec: open.yaml, auth: none}
tools:
  get_order:
    operation: GET /orders/{id}
    fields: [id, address.city, parcels: len(item.shipments)]
    hide: [expand]
    fixed: {locale: '"en"'}
  find_orders:
    description: Find orders.
    not_for: One order.
    title: Orders
    hidden: true
    limits: {requests: 3}
    lint: {ignore: [bare-number]}
    examples: [{email: a@b.invalid, since: 2024-01-01}]
    describe: {orders.total: In cents.}
    inputs: &shared
      email: An address.
      items: What to buy.
      limit: {default: 5, minimum: 1, maximum: 20.5, examples: [3]}
      tags: {type: array, items: string, minItems: 1, maxItems: 3, optional: true}
      note: {default: null, nullable: true, pattern: ^a, minLength: 1, maxLength: 9, format: email, enum: [a, on]}
      where: {type: object, properties: {city: The city.}}
      basket: {handle: basket}
    steps:
      count: 3
      sane: {check: limit > 0, message: "Not {limit}, {{sorry}}."}
      asked: {confirm: Go on?, if: count > 1}
      customer: {call: store.search(), pick: one, if_none: null, if_many: Several., show: "{item.name}"}
      orders: {call: store.feed(), where: item.open, sort: item.id, order: desc, take: all, cursor: true}
      each_one:
        each: order in orders
        steps:
          ready: {call: store.get(id=order.id), until: ready.done, every: 0.5, timeout: 9, on_error: skip}
        returns: ready.id
      sent:
        call: mail.send()
        errors: {404: Gone., "409": Busy., 5xx: Later., bounced: No such address.}
        allow: [410, "412", 4xx, muted]
        done: Sent {sent.id}.
        undo: mail.recall(id=sent.id)
      total: {value: sum(each_one)}
    returns:
      mail: {from: sent.sender, to: sent.recipient}
      orders:
        from: orders
        fields:
          - id
          - lines: {from: item.lines, fields: [sku]}
resources:
  log:
    description: A log.
    title: Log
    uri: shop://logs/{id}
    mime_type: text/plain
    limits: {seconds: 5}
    inputs: {id: The build.}
    steps: {log: store.log(id=id)}
    returns: log.text
prompts:
  triage:
    description: Triage.
    title: Triage
    inputs:
      <<: *shared
      email: Their address.
    text: |
      Look up {email}.
"""


def load(folder, text):
    path = folder / "recipe.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_recipe(path)


def with_steps(steps):
    """A recipe whose first step is on line 9, at column 7."""
    return f"{HEAD}tools:\n  run:\n    description: Run.\n    steps:\n{indent(dedent(steps), ' ' * 6)}\n"


def load_steps(folder, steps):
    recipe, problems = load(folder, with_steps(steps))
    return recipe.tools["run"].steps, problems


def marked(span):
    return span.source_line[span.column - 1 :][: span.length]


def found(problems):
    return [(problem.code, marked(problem.span)) for problem in problems]
