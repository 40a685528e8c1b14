"""The templates of a generated project, and the runtime that is copied into it."""
