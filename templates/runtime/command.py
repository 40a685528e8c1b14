"""The two ways in: the command line, and the ASGI app. HTTP serving is imported only when it is asked for."""

import argparse
import asyncio
import gc
import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from mcp.server import Server
from starlette.applications import Starlette

from .environment import setting
from .errors import ToolError
from .logs import configure_logging
from .options import listed, offered
from .serving import ServiceServer
from .stdio import serve_stdio
from .validation import nearest

logger = logging.getLogger(__name__)
SHORTEST_SAFE_SECRET = 32


def main(create_server: Callable[[], Server[Any]]) -> None:
    parser = argparse.ArgumentParser(description="An MCP server, over stdio by default. Settings are in its README.")
    parser.add_argument("--http", action="store_true", help="serve Streamable HTTP at /mcp")
    parser.add_argument("--host", help="the address to listen on (127.0.0.1)")
    parser.add_argument("--port", type=int, help="the port to listen on (8000)")
    parser.add_argument("--workers", type=int, help="how many processes serve (1)")
    parser.add_argument("--no-auth", action="store_true", default=None, help="allow a public address with no auth")
    given = {name: value for name, value in vars(parser.parse_args()).items() if value is not None}
    over_http = given.pop("http")
    if given and not over_http:
        parser.error("--host, --port, --workers and --no-auth need --http")
    if not 0 <= given.get("port", 0) <= 65535 or given.get("workers", 1) < 1:
        parser.error("--port must be from 0 to 65535, and --workers at least 1")
    try:
        server = _prepared(create_server)
        with suppress(KeyboardInterrupt):
            if over_http:
                from .http_server import serve

                serve(server, create_server, **given)
            else:
                # What is loaded by now lasts as long as the process, so the collector can skip it.
                gc.freeze()
                asyncio.run(serve_stdio(server))
    except ToolError as error:
        sys.exit(f"error: {error.message}")


def build_app(create_server: Callable[[], Server[Any]]) -> Starlette:
    """The server as an ASGI app, with MCP at /mcp. Its host must run the lifespan."""
    from .http_app import http_app

    try:
        return http_app(_prepared(create_server))
    except ToolError as error:
        sys.exit(f"error: {error.message}")


def _prepared(create_server: Callable[[], Server[Any]]) -> ServiceServer:
    """The server, with logging set up and the settings that shape its tool list checked."""
    server = create_server()
    if not isinstance(server, ServiceServer):
        raise TypeError("The server must come from the generated create_server().")
    prefix = server.service.prefix
    configure_logging(server.service)
    setting(f"{prefix}_OPEN_SCHEMAS", bool, False)
    if not offered(prefix, server.tools.values()) and server.tools:
        logger.warning(f"{prefix}_READ_ONLY and {prefix}_TOOLS leave no tool on.")
    for name in listed(f"{prefix}_TOOLS"):
        if name not in server.tools:
            logger.warning(f"{prefix}_TOOLS names `{name}`, which is no tool.{nearest(name, server.tools)}")
    if 0 < len(setting(f"{prefix}_SECRET", str, "")) < SHORTEST_SAFE_SECRET:
        logger.warning(f"{prefix}_SECRET is short enough to guess. Use {SHORTEST_SAFE_SECRET} random characters.")
    return server
