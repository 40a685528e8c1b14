"""The queries and bodies that the shop accepts."""

from typing import Literal

from pydantic import BaseModel, Field


class OrderQuery(BaseModel, extra="forbid"):
    customer_id: int | None = None
    status: Literal["pending", "shipped", "delivered", "cancelled"] | None = None
    sort: Literal["created_at", "-created_at"] = "created_at"
    limit: int = Field(default=10, ge=1, le=20)
    cursor: int | None = None


class NewTicket(BaseModel, extra="forbid"):
    customer_id: int
    order_id: int | None = None
    title: str = Field(min_length=1, max_length=120)
    body: str
    priority: Literal["low", "normal", "urgent"]


class NewBasket(BaseModel, extra="forbid"):
    customer_id: int


class NewItem(BaseModel, extra="forbid"):
    sku: str
    quantity: int = Field(ge=1, le=99)
