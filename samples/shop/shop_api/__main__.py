"""`python -m shop_api`, from samples/shop, serves the shop at the address that its spec names."""

import uvicorn

from .app import TOKEN, create_app

print(f"SHOP_TOKEN={TOKEN}")
uvicorn.run(create_app(), host="127.0.0.1", port=8400)
