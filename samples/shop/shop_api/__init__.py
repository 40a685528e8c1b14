"""A small shop API, described by ../openapi.yaml. Its data lives in memory and is seeded at each start."""
