recipe: 1
name: github
api: {auth: bearer}
tools:
  list_projects:
    description: An organisation's projects.
    inputs: {org: The organisation.}
    steps:
      projects: projects_list_for_org(org=org)
    returns:
      numbers: list(project.number for project in projects)
  get_column:
    operation: projects_get_column
    fields: [name]
  get_app_secret:
    operation: apps_get_by_slug
    fields: [client_secret]
  list_security_teams:
    operation: orgs_list_security_manager_teams
    fields: [slug]
  list_members:
    operation: orgs_list_members
    fields: [login]
  list_events:
    description: The latest public events.
    steps:
      events: activity_list_public_events()
    returns:
      ids: list(event.id for event in events)
  list_properties:
    operation: orgs_get_all_custom_properties
    fields: [property_name]
  get_licence:
    operation: licenses_get
    fields: [name]
