# The same tool as open_bugs_server.py, for comparing their lengths.
recipe: 1
name: bugs
settings: {owner: {}, repo: {}}
api:
  spec: swagger.v1.json
  auth: bearer
  fixed: {owner: settings.owner, repo: settings.repo}
tools:
  find_open_bugs:
    description: List the open issues labelled bug, newest first, each with its last comment.
    inputs:
      limit: {description: How many bugs to return., default: 10, maximum: 50}
    steps:
      issues: {call: 'issue_list_issues(type="issues", state="open", labels="bug")', take: limit}
      bugs:
        each: bug in issues
        steps:
          latest: {if: bug.comments > 0, call: issue_get_comments(index=bug.number), pick: last, if_none: null}
        returns:
          number: bug.number
          title: bug.title
          updated_at: bug.updated_at
          last_comment: latest.body[:300]
          last_comment_by: latest.user.login
    returns: {bugs: bugs}
