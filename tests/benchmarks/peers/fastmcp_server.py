"""FastMCP's server for the spec that is named on the command line. It runs in an environment of its own."""

import json
import os
import sys
from pathlib import Path

import httpx2
from fastmcp import FastMCP

client = httpx2.AsyncClient(base_url=os.environ["BASE_URL"], headers={"Authorization": f"Bearer {os.environ['TOKEN']}"})
server = FastMCP.from_openapi(
    json.loads(Path(sys.argv[1]).read_bytes()),
    client,
    validate_output="--no-output-schemas" not in sys.argv,
    allow_path_slashes=True,
)
server.run(show_banner=False)
