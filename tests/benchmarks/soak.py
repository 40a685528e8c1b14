"""Many calls to one shop server, to show errors under load and memory that grows. Run `make soak`, on Linux."""

import argparse
import asyncio
import os
import platform
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import httpx2

from shop_api.app import TOKEN, running_shop
from support.http_servers import generated, served
from support.raw_http import result_of, rpc
from support.recipes import ROOT

KEY = "access-key-of-the-soak"
MOST_GROWTH = 0.10
SAMPLES = 50
WARM_UP_SAMPLES = 5


def resident_mb(process):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


async def shopper(client):
    """Makes calls without end, and yields for each whether its answer was the right one."""

    async def call(name, **arguments):
        result = result_of(await rpc(client, name=name, arguments=arguments, token=KEY))
        assert not result.get("isError"), result["content"][0]["text"]
        return result["structuredContent"]

    while True:
        first = await call("find_customer_orders", email="ana@example.com")
        yield first["orders"][0]["id"] == 1045
        second = await call("find_customer_orders", email="ana@example.com", cursor=first["nextCursor"])
        yield second["orders"][0]["id"] == 1040
        yield len((await call("get_order_status", order_id=1045))["parcels"]) == 2
        basket = await call("create_basket", email="ben@example.com")
        yield basket["customer"] == "Ben Okafor"
        yield (await call("add_item", basket=basket["basket"], product="mug"))["total_cents"] == 1200


async def soak(server, calls, at_once):
    numbers, errors, memory = iter(range(1, calls + 1)), Counter(), []

    async def work():
        async with httpx2.AsyncClient(base_url=server.client.base_url, timeout=90, trust_env=False) as client:
            answers = shopper(client)
            for number in numbers:
                try:
                    assert await anext(answers), "a wrong answer"
                except (AssertionError, httpx2.HTTPError) as error:
                    errors[repr(error)] += 1
                    answers = shopper(client)
                if number % (calls // SAMPLES) == 0:
                    memory.append(resident_mb(server.process))
                    print(f"{number:>7} calls {memory[-1]:6.1f} MiB {errors.total()} errors", flush=True)

    await asyncio.gather(*(work() for _ in range(at_once)))
    return errors, memory[WARM_UP_SAMPLES - 1 :]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=50_000)
    parser.add_argument("--at-once", type=int, default=50)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, running_shop() as url:
        project = generated(ROOT / "recipes/shop.yaml", Path(folder))
        with served(project, BASE_URL=url, TOKEN=TOKEN, SECRET="k" * 32, ACCESS_KEY=KEY, RATE_LIMIT=0) as server:
            started = time.monotonic()
            errors, memory = asyncio.run(soak(server, options.calls, options.at_once))
            seconds = time.monotonic() - started
    growth = max(memory) / memory[0] - 1
    print(f"{options.calls} calls, {options.at_once} at a time, in {seconds:.0f} s; errors: {dict(errors) or 'none'}")
    print(f"Memory after warm-up {memory[0]:.1f} MiB, highest {max(memory):.1f} ({growth:+.1%}), last {memory[-1]:.1f}")
    print(f"On {os.cpu_count()} cores ({platform.machine()}), with Python {platform.python_version()}")
    sys.exit(bool(errors) or growth > MOST_GROWTH)


if __name__ == "__main__":
    main()
