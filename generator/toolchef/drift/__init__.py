"""Keeps a committed server in step with its recipe and spec: writes it, checks it, and says what changed."""
