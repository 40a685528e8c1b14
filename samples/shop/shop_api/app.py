"""The application: its login, its errors, and a way to run it beside other code."""

import secrets
import socket
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager

import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from .routes import ROUTES
from .store import Store

TOKEN = "shop-demo-token"


def create_app() -> Starlette:
    return Starlette(
        routes=ROUTES,
        middleware=[Middleware(BaseHTTPMiddleware, dispatch=_require_token)],
        exception_handlers={HTTPException: _refusal, ValidationError: _bad_input},
        lifespan=_open_store,
    )


@contextmanager
def running_shop() -> Iterator[str]:
    """Serves a freshly seeded shop on a free loopback port, and gives its URL."""
    server = uvicorn.Server(uvicorn.Config(create_app(), log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@asynccontextmanager
async def _open_store(app: Starlette) -> AsyncIterator[dict[str, Store]]:
    with closing(Store()) as store:
        yield {"store": store}


async def _require_token(request: Request, proceed: RequestResponseEndpoint) -> Response:
    if secrets.compare_digest(request.headers.get("authorization", "").encode(), f"Bearer {TOKEN}".encode()):
        return await proceed(request)
    return JSONResponse({"message": "The bearer token is missing or wrong."}, 401, {"WWW-Authenticate": "Bearer"})


async def _refusal(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return JSONResponse({"message": error.detail}, error.status_code, error.headers)


async def _bad_input(request: Request, error: Exception) -> Response:
    assert isinstance(error, ValidationError)
    problems = (f"{'.'.join(map(str, problem['loc'])) or 'body'}: {problem['msg']}" for problem in error.errors())
    return JSONResponse({"message": "; ".join(problems)}, 422)
