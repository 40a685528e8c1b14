"""Compile an OpenAPI spec and a recipe into a typed MCP server."""
