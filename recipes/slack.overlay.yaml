overlay: 1.0.0
info: {title: Corrections to Slack's spec, version: 1.0.0}
actions:
  - description: A message's timestamp is its id. As a number it would lose its trailing zeros and match nothing.
    target: $.paths['/conversations.replies'].get.parameters[?@.name == 'ts']
    update: {type: string}
  - description: A channel's history sends the token for its next page, but does not declare it.
    target: $.paths['/conversations.history'].get.responses['200'].schema.properties
    update:
      response_metadata: {type: object, properties: {next_cursor: {type: string}}}
  - description: So do the replies in a thread.
    target: $.paths['/conversations.replies'].get.responses['200'].schema.properties
    update:
      response_metadata: {type: object, properties: {next_cursor: {type: string}}}
