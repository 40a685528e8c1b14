"""One handler per operation of the spec."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from .inputs import NewBasket, NewItem, NewTicket, OrderQuery
from .store import Row, Store


async def list_customers(request: Request) -> Response:
    sql = "SELECT * FROM customers WHERE :email IS NULL OR email = :email"
    return JSONResponse(_store(request).rows(sql, email=request.query_params.get("email")))


async def get_customer(request: Request) -> Response:
    return JSONResponse(_addressed(request, "customer"))


async def list_products(request: Request) -> Response:
    sql = "SELECT * FROM products WHERE instr(lower(name), lower(:q))"
    return JSONResponse(_store(request).rows(sql, q=request.query_params.get("q", "")))


async def list_orders(request: Request) -> Response:
    query = OrderQuery.model_validate(dict(request.query_params))
    sql = """
        SELECT * FROM orders
        WHERE (:customer_id IS NULL OR customer_id = :customer_id)
          AND (:status IS NULL OR status = :status)
          AND (:cursor IS NULL OR id * :direction > :cursor * :direction)
        ORDER BY id * :direction LIMIT :limit + 1
    """
    rows = _store(request).rows(sql, direction=-1 if query.sort == "-created_at" else 1, **query.model_dump())
    page = rows[: query.limit]
    return JSONResponse({"data": page, "next_cursor": str(page[-1]["id"]) if len(rows) > len(page) else None})


async def get_order(request: Request) -> Response:
    return JSONResponse(_addressed(request, "order"))


async def list_shipments(request: Request) -> Response:
    order = _addressed(request, "order")
    return JSONResponse(_store(request).rows("SELECT * FROM shipments WHERE order_id = :id", id=order["id"]))


async def cancel_order(request: Request) -> Response:
    order = _addressed(request, "order")
    if order["status"] != "pending":
        raise HTTPException(409, f"The order is {order['status']}, and only a pending one can be cancelled.")
    sql = "UPDATE orders SET status = 'cancelled' WHERE id = :id RETURNING *"
    return JSONResponse(_store(request).one("order", sql, id=order["id"]))


async def get_invoice(request: Request) -> Response:
    order = _addressed(request, "order")
    customer = _store(request).one("customer", "SELECT * FROM customers WHERE id = :id", id=order["customer_id"])
    return PlainTextResponse(
        f"Invoice {order['id']}\n"
        f"Date: {order['created_at'][:10]}\n"
        f"Billed to: {customer['name']}\n"
        f"Total: EUR {order['total_cents'] / 100:.2f}\n"
    )


async def create_ticket(request: Request) -> Response:
    ticket = NewTicket.model_validate_json(await request.body())
    sql = "INSERT INTO tickets VALUES (NULL, :customer_id, :order_id, :title, :body, :priority) RETURNING *"
    return JSONResponse(_store(request).one("ticket", sql, **ticket.model_dump()), 201)


async def get_ticket(request: Request) -> Response:
    return JSONResponse(_addressed(request, "ticket"))


async def delete_ticket(request: Request) -> Response:
    _store(request).one("ticket", "DELETE FROM tickets WHERE id = :id RETURNING id", **request.path_params)
    return Response(status_code=204)


async def create_basket(request: Request) -> Response:
    wanted = NewBasket.model_validate_json(await request.body())
    sql = "INSERT INTO baskets VALUES (NULL, :customer_id) RETURNING *"
    return _with_items(request, _store(request).one("basket", sql, customer_id=wanted.customer_id))


async def add_basket_item(request: Request) -> Response:
    basket = _addressed(request, "basket")
    item = NewItem.model_validate_json(await request.body())
    sql = """
        INSERT INTO basket_items VALUES (:id, :sku, :quantity)
        ON CONFLICT DO UPDATE SET quantity = quantity + :quantity
    """
    _store(request).rows(sql, id=basket["id"], **item.model_dump())
    return _with_items(request, basket)


def _store(request: Request) -> Store:
    store: Store = request.state.store
    return store


def _addressed(request: Request, noun: str) -> Row:
    """The row whose id is in the request's path."""
    return _store(request).one(noun, f"SELECT * FROM {noun}s WHERE id = :id", **request.path_params)


def _with_items(request: Request, basket: Row) -> Response:
    sql = "SELECT products.*, quantity FROM basket_items JOIN products USING (sku) WHERE basket_id = :id ORDER BY sku"
    items = _store(request).rows(sql, id=basket["id"])
    total = sum(item["price_cents"] * item["quantity"] for item in items)
    return JSONResponse({**basket, "items": items, "total_cents": total}, 201)


ROUTES = [
    Route("/customers", list_customers),
    Route("/customers/{id:int}", get_customer),
    Route("/products", list_products),
    Route("/orders", list_orders),
    Route("/orders/{id:int}", get_order),
    Route("/orders/{id:int}/shipments", list_shipments),
    Route("/orders/{id:int}/cancel", cancel_order, methods=["POST"]),
    Route("/orders/{id:int}/invoice", get_invoice),
    Route("/tickets", create_ticket, methods=["POST"]),
    Route("/tickets/{id:int}", get_ticket),
    Route("/tickets/{id:int}", delete_ticket, methods=["DELETE"]),
    Route("/baskets", create_basket, methods=["POST"]),
    Route("/baskets/{id:int}/items", add_basket_item, methods=["POST"]),
]
