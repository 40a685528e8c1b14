recipe: 1
name: gitea
api: {auth: bearer}
tools:
  list_users:
    operation: admin_get_all_users
    fields: [login]
  delete_hook:
    operation: admin_delete_hook
  get_actor:
    description: A user's ActivityPub actor.
    inputs: {name: The user.}
    steps:
      actor: activitypub_person(username=name)
  search_issues:
    description: Issues that hold some words.
    inputs: {words: What to look for.}
    steps:
      issues: issue_search_issues(q=words)
    returns:
      titles: list(issue.title for issue in issues)
  list_package_files:
    operation: list_package_files
    fields: [{bytes: item.Size}]
  list_pulls:
    description: A repository's pull requests.
    inputs: {owner: The owner., repo: The repository., sort: The order.}
    steps:
      pulls: repo_list_pull_requests(owner=owner, repo=repo, sort=sort)
    returns:
      titles: list(pull.title for pull in pulls)
  get_version:
    operation: get_version
    fields: [version]
