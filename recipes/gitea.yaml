recipe: 1
name: gitea
output: ../samples/gitea-mcp
instructions: >-
  Works on one Gitea repository, which the operator chose. Look for an issue with find_issues before you file a new
  one. Issues and pull requests share one run of numbers. Labels are given by name.

settings:
  owner: {description: The user or organisation that owns the repository.}
  repo: {description: The repository's name.}

api:
  # Every Gitea serves its own spec at this path. The committed server was generated from that of 1.25.5.
  spec: https://gitea.com/swagger.v1.json
  # The spec offers seven schemes, and some of them are not logins.
  auth: bearer
  fixed: {owner: settings.owner, repo: settings.repo}
  # No `total`: a combined status counts only the page that it is on.
  paging: {style: page, param: page, size: limit}
  operations:
    issue_list_issues:
      paging: {style: page, param: page, size: limit, total: header.X-Total-Count}
    issue_get_comments:
      paging: {style: none}
    repo_get_combined_status_by_ref:
      paging: {style: page, param: page, size: limit, items: statuses}
    get_tree:
      paging: {style: page, param: page, size: per_page, page_size: 1000, items: tree, total: total_count}
    repo_get_raw_file: {response: text}
    issue_create_issue: {effect: create}
    issue_create_comment: {effect: create}
    issue_edit_issue: {effect: update, idempotent: true}

tools:
  # Gitea ignores a label that it does not know, both as a filter and on a new issue, and lets two labels share a name.
  resolve_labels:
    hidden: true
    description: Turn label names into the repository's labels, refusing a name that is unknown or shared.
    not_for: Finding the issues that carry a label; use find_issues.
    inputs:
      names: {description: The names to look up., type: array, items: {type: string}, maxItems: 10}
    steps:
      known:
        if: len(names) > 0
        call: issue_list_labels()
        take: all
      matches:
        each: name in names
        value: known
        where: item.name.lower() == name.lower()
        pick: one
        if_none: >-
          No label is named "{name}". Use one of these: {truncate(", ".join(label.name for label in known), 1000)}
        if_many: Several labels are named "{name}". Leave it out, or ask a maintainer to rename one.
    returns:
      labels:
        from: matches
        fields: [id, name]
    examples:
      - {names: [bug]}

  find_issues:
    description: Find issues by words in their text, by label or by state. Pull requests are left out.
    not_for: Reading one issue's discussion; use get_issue_thread.
    inputs:
      query: {description: Words to look for. An issue filed this very second may be missed., optional: true}
      # A comma would make Gitea read two unknown labels, and so drop the filter.
      label: {description: The name of a label that the issues must carry., optional: true, pattern: "^[^,]+$"}
      state: {description: Which issues to look at., default: open}
      limit: {description: How many issues to return., default: 20, maximum: 100}
    steps:
      wanted:
        if: label is not null
        call: tools.resolve_labels(names=[label])
      issues:
        call: >-
          issue_list_issues(type="issues", state=state, q=query,
          labels=wanted.labels[0].name if label is not null else omit)
        take: limit
        cursor: true
    returns:
      issues:
        from: issues
        fields:
          - number
          - title
          - state: item.state if state == "all" else null
          - labels: list(tag.name for tag in item.labels)
          - author: item.user.login
          - comment_count: item.comments
          - updated_on: date(item.updated_at)
    describe:
      issues.state: Given only when both states were asked for.
    examples:
      - {query: crash}
      - {label: bug, state: all, limit: 5}

  find_open_bugs:
    description: List the open issues labelled bug, newest first, each with its last comment, to see what is waiting.
    not_for: Other labels, closed issues or a text search; use find_issues.
    inputs:
      limit: {description: How many bugs to return., default: 10, maximum: 50}
    steps:
      wanted: tools.resolve_labels(names=["bug"])
      bugs:
        call: issue_list_issues(type="issues", state="open", labels=wanted.labels[0].name)
        take: limit
        cursor: true
      threads:
        each: bug in bugs
        steps:
          latest:
            if: bug.comments > 0
            call: issue_get_comments(index=bug.number)
            pick: last
            if_none: null
            on_error: skip
        returns:
          number: bug.number
          title: bug.title
          updated_at: bug.updated_at
          last_comment: truncate(latest.body, 300)
          last_comment_by: latest.user.login
    returns:
      bugs: threads
    examples:
      - {limit: 5}

  get_issue_thread:
    description: Read one issue in full, with its comments from oldest to newest.
    not_for: The reviews and checks of a pull request; use get_pull_request_status.
    inputs:
      number: {description: The issue's number., minimum: 1}
      limit: {description: How many comments to return., default: 20, maximum: 100}
    steps:
      issue:
        call: issue_get_issue(index=number)
        errors:
          404: Issue {number} was not found. Look for it with find_issues.
      comments:
        call: issue_get_comments(index=number)
        take: limit
        cursor: true
    returns:
      number: issue.number
      title: issue.title
      state: issue.state
      author: issue.user.login
      labels: list(label.name for label in issue.labels)
      body: issue.body
      comment_count: issue.comments
      comments:
        from: comments
        fields:
          - author: item.user.login
          - created_at
          - body
    examples:
      - {number: 1}

  file_bug_report:
    description: Open a new issue that reports a bug, with labels given by name.
    not_for: A bug that may be known already; look with find_issues first.
    inputs:
      title: {description: The problem in one line., minLength: 1, maxLength: 255}
      body: The steps that show the bug, what should happen and what does, in Markdown.
      labels:
        description: Names of labels that the repository already has.
        type: array
        items: {type: string}
        default: [bug]
        maxItems: 10
    steps:
      chosen: tools.resolve_labels(names=labels)
      issue: issue_create_issue(title=title, body=body, labels=list(label.id for label in chosen.labels))
    returns:
      number: issue.number
      labels: list(label.name for label in issue.labels)
    examples:
      - {title: Export drops the last row, body: Export three rows as CSV. The file has two.}

  close_issue:
    description: Close an open issue, leaving a comment that says why.
    not_for: Pull requests, which it refuses; see one with get_pull_request_status.
    inputs:
      number: {description: The issue's number., minimum: 1}
      comment: {description: The reason for closing it. Markdown works., minLength: 1}
    steps:
      issue:
        call: issue_get_issue(index=number)
        errors:
          404: Issue {number} was not found. Look for it with find_issues.
      is_an_issue:
        check: issue.pull_request is null
        message: Number {number} is a pull request, not an issue. Nothing was changed.
      still_open:
        check: issue.state == "open"
        message: Issue {number} is already closed, so the comment was not posted.
      posted:
        call: issue_create_comment(index=number, body=comment)
        done: The comment was posted on issue {number}.
      closed: issue_edit_issue(index=number, state="closed")
    returns:
      number: closed.number
      state: closed.state
    examples:
      - {number: 1, comment: Fixed in version 1.4.}

  get_pull_request_status:
    description: Tell whether a pull request is ready to merge, from its reviews, its checks and the files it changes.
    not_for: The discussion under a pull request; use get_issue_thread.
    inputs:
      number: {description: The pull request's number., minimum: 1}
      file_limit: {description: How many of the changed files to list., default: 20, maximum: 100}
    steps:
      pull:
        call: repo_get_pull_request(index=number)
        errors:
          404: Pull request {number} was not found. If it is an issue, use get_issue_thread.
      verdicts:
        call: repo_list_pull_reviews(index=number)
        where: item.state in ["APPROVED", "REQUEST_CHANGES"] and not item.dismissed
        take: 50
      files:
        call: repo_get_pull_request_files(index=number)
        take: file_limit
      # Gitea's own overall state judges one page, so every page is read and judged here.
      checks:
        call: repo_get_combined_status_by_ref(ref=pull.head.sha)
        take: all
      not_passing:
        value: checks
        where: item.status not in ["success", "skipped"]
        take: 20
    returns:
      title: pull.title
      state: pull.state
      draft: pull.draft
      merged: pull.merged
      mergeable: pull.mergeable
      reviews:
        from: verdicts
        fields:
          - reviewer: item.user.login
          - verdict: item.state
          - stale
      check_count: len(checks)
      checks_not_passing:
        from: not_passing
        fields:
          - name: item.context
          - status
          - description
      file_count: pull.changed_files
      files:
        from: files
        fields:
          - filename
          - status
          - lines_added: item.additions
          - lines_removed: item.deletions
    describe:
      mergeable: Whether it merges without conflicts. Reviews and checks play no part in this.
      reviews.stale: True when commits were pushed after the review.
    examples:
      - {number: 2}

  search_docs:
    description: Search the Markdown files on the default branch for a phrase, and show the text around each match.
    not_for: Searching issues; use find_issues.
    inputs:
      query: {description: The exact phrase to look for. Case is ignored., minLength: 2}
      folder: {description: Look only under this folder. Use it in a large repository., optional: true}
      limit: {description: How many files to return., default: 5, maximum: 20}
    # Gitea's API has no search over files, so each is read: one request a file.
    limits: {requests: 300}
    steps:
      pages:
        call: get_tree(sha="HEAD", recursive=true)
        where: >-
          item.type == "blob" and item.path.lower().endswith(".md")
          and (folder is null or item.path.startswith(f"{folder.strip('/')}/"))
        take: all
      hits:
        each: page in pages
        steps:
          text: repo_get_raw_file(filepath=page.path)
        returns:
          path: page.path
          text: text
        where: query.lower() in item.text.lower()
        take: limit
    returns:
      matches:
        from: hits
        fields:
          - path
          - excerpt: excerpt(item.text, query, 300)
    examples:
      - {query: install}

  delete_branch:
    description: Delete a branch that is no longer needed. It is safe to repeat, and it refuses the default branch.
    not_for: A branch whose pull request may still be open; check with get_pull_request_status first.
    inputs:
      branch: The branch's full name, such as fix/login.
    steps:
      # Without this, a mistyped repository would look like a branch that is already gone.
      repository:
        call: repo_get()
        errors:
          404: The repository was not found. Ask the operator to check GITEA_OWNER and GITEA_REPO.
      # Gitea answers 204 whether or not the branch was there.
      found:
        call: repo_get_branch(branch=branch)
        allow: [404]
      not_default:
        check: branch != repository.default_branch
        message: The branch {branch} is the default one, and cannot be deleted.
      removal:
        call: repo_delete_branch(branch=branch)
        allow: [404]
    returns:
      branch: branch
      existed: found is not null
      last_commit: found.commit.id
    describe:
      last_commit: The commit that the branch pointed to. The branch can be made again from it.
    examples:
      - {branch: fix/login}
