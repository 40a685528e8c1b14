"""The shop's database."""

import sqlite3
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException

Row = dict[str, Any]


class Store:
    def __init__(self) -> None:
        self._db = sqlite3.connect(":memory:", isolation_level=None)
        self._db.row_factory = sqlite3.Row
        self._db.executescript(Path(__file__).with_name("shop.sql").read_text())

    def rows(self, sql: str, **values: object) -> list[Row]:
        try:
            return [dict(row) for row in self._db.execute(sql, values)]
        except sqlite3.IntegrityError:
            raise HTTPException(422, "The request names a customer, order or product that does not exist.") from None
        except OverflowError:
            raise HTTPException(422, "A number in the request is too large.") from None

    def one(self, noun: str, sql: str, **values: object) -> Row:
        if rows := self.rows(sql, **values):
            return rows[0]
        raise HTTPException(404, f"There is no such {noun}.")

    def close(self) -> None:
        self._db.close()
