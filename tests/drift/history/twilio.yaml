recipe: 1
name: twilio
api: {auth: basic}
tools:
  get_call_feedback:
    operation: fetch_call_feedback
    fields: [quality_score]
  get_connect_app:
    operation: fetch_authorized_connect_app
    fields: [date_created]
  get_usage:
    description: What one category of usage cost.
    inputs: {account: The account., category: The kind of usage.}
    steps:
      usage: list_usage_record(account_sid=account, category=category)
    returns:
      prices: list(record.price for record in usage.usage_records)
  get_balance:
    operation: fetch_balance
    fields: [balance]
