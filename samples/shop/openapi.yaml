openapi: 3.1.0
info:
  title: Shop
  version: 1.0.0
  description: The back office of a small tea shop. Amounts are in euro cents.
servers:
  - url: http://127.0.0.1:8400
security:
  - token: []

paths:
  /customers:
    get:
      operationId: listCustomers
      summary: List customers.
      parameters:
        - {name: email, in: query, description: Only the customer with this address., schema: {type: string}}
      responses:
        "200":
          description: The customers that match.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Customer"}}
        4XX: {$ref: "#/components/responses/Problem"}

  /customers/{customer_id}:
    get:
      operationId: getCustomer
      summary: Get one customer.
      parameters:
        - {name: customer_id, in: path, required: true, schema: {type: integer}}
      responses:
        "200":
          description: The customer.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Customer"}
        4XX: {$ref: "#/components/responses/Problem"}

  /products:
    get:
      operationId: listProducts
      summary: List the products on sale.
      parameters:
        - {name: q, in: query, description: Only products with this text in their name., schema: {type: string}}
      responses:
        "200":
          description: The products that match.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Product"}}
        4XX: {$ref: "#/components/responses/Problem"}

  /orders:
    get:
      operationId: listOrders
      summary: List orders, a page at a time.
      parameters:
        - {name: customer_id, in: query, schema: {type: integer}}
        - {name: status, in: query, schema: {$ref: "#/components/schemas/OrderStatus"}}
        - {name: sort, in: query, schema: {type: string, enum: [created_at, -created_at], default: created_at}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 20, default: 10}}
        - {name: cursor, in: query, description: The next_cursor of the page before., schema: {type: string}}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [data, next_cursor]
                properties:
                  data: {type: array, items: {$ref: "#/components/schemas/Order"}}
                  next_cursor: {type: [string, "null"]}
        4XX: {$ref: "#/components/responses/Problem"}

  /orders/{order_id}:
    parameters:
      - $ref: "#/components/parameters/OrderId"
    get:
      operationId: getOrder
      summary: Get one order.
      responses:
        "200": {$ref: "#/components/responses/Order"}
        4XX: {$ref: "#/components/responses/Problem"}

  /orders/{order_id}/shipments:
    parameters:
      - $ref: "#/components/parameters/OrderId"
    get:
      operationId: listShipments
      summary: List the parcels of an order.
      responses:
        "200":
          description: Every parcel sent so far.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Shipment"}}
        4XX: {$ref: "#/components/responses/Problem"}

  /orders/{order_id}/cancel:
    parameters:
      - $ref: "#/components/parameters/OrderId"
    post:
      operationId: cancelOrder
      summary: Cancel an order. One that is not pending gives 409.
      responses:
        "200": {$ref: "#/components/responses/Order"}
        4XX: {$ref: "#/components/responses/Problem"}

  /orders/{order_id}/invoice:
    parameters:
      - $ref: "#/components/parameters/OrderId"
    get:
      operationId: getInvoice
      summary: Get the invoice of an order.
      responses:
        "200":
          description: The invoice, ready to print.
          content:
            text/plain:
              schema: {type: string}
        4XX: {$ref: "#/components/responses/Problem"}

  /tickets:
    post:
      operationId: createTicket
      summary: Open a support ticket.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Ticket"}
      responses:
        "201": {$ref: "#/components/responses/Ticket"}
        4XX: {$ref: "#/components/responses/Problem"}

  /tickets/{ticket_id}:
    parameters:
      - {name: ticket_id, in: path, required: true, schema: {type: integer}}
    get:
      operationId: getTicket
      summary: Get one ticket.
      responses:
        "200": {$ref: "#/components/responses/Ticket"}
        4XX: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteTicket
      summary: Delete a ticket. One that is already gone gives 404.
      responses:
        "204": {description: It is deleted.}
        4XX: {$ref: "#/components/responses/Problem"}

  /baskets:
    post:
      operationId: createBasket
      summary: Start an empty basket.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [customer_id]
              properties:
                customer_id: {type: integer}
      responses:
        "201": {$ref: "#/components/responses/Basket"}
        4XX: {$ref: "#/components/responses/Problem"}

  /baskets/{basket_id}/items:
    post:
      operationId: addBasketItem
      summary: Add to a basket, on top of what it holds.
      parameters:
        - {name: basket_id, in: path, required: true, schema: {type: integer}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [sku, quantity]
              properties:
                sku: {type: string}
                quantity: {type: integer, minimum: 1, maximum: 99}
      responses:
        "201": {$ref: "#/components/responses/Basket"}
        4XX: {$ref: "#/components/responses/Problem"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}

  parameters:
    OrderId: {name: order_id, in: path, required: true, schema: {type: integer}}

  responses:
    Order:
      description: The order.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Order"}
    Ticket:
      description: The ticket.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Ticket"}
    Basket:
      description: The basket as it is now.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Basket"}
    Problem:
      description: Why the request was refused.
      content:
        application/json:
          schema:
            type: object
            required: [message]
            properties:
              message: {type: string}

  schemas:
    Customer:
      type: object
      required: [id, name, email]
      properties:
        id: {type: integer}
        name: {type: string}
        email: {type: string, format: email}
    Product:
      type: object
      required: [sku, name, price_cents]
      properties:
        sku: {type: string}
        name: {type: string}
        price_cents: {type: integer}
    OrderStatus:
      type: string
      enum: [pending, shipped, delivered, cancelled]
    Order:
      type: object
      required: [id, customer_id, status, total_cents, created_at]
      properties:
        id: {type: integer}
        customer_id: {type: integer}
        status: {$ref: "#/components/schemas/OrderStatus"}
        total_cents: {type: integer}
        created_at: {type: string, format: date-time}
    Shipment:
      type: object
      required: [id, order_id, carrier, tracking_code, location, expected_on]
      properties:
        id: {type: integer}
        order_id: {type: integer}
        carrier: {type: string}
        tracking_code: {type: string}
        location: {type: string, description: Where the parcel was last scanned.}
        expected_on: {type: [string, "null"], format: date, description: Null once it has arrived.}
    Ticket:
      type: object
      required: [customer_id, title, body, priority]
      properties:
        id: {type: integer, readOnly: true}
        customer_id: {type: integer}
        order_id: {type: [integer, "null"]}
        title: {type: string, minLength: 1, maxLength: 120}
        body: {type: string}
        priority: {type: string, enum: [low, normal, urgent]}
    Basket:
      type: object
      required: [id, customer_id, items, total_cents]
      properties:
        id: {type: integer}
        customer_id: {type: integer}
        total_cents: {type: integer}
        items:
          type: array
          items:
            type: object
            required: [sku, name, price_cents, quantity]
            properties:
              sku: {type: string}
              name: {type: string}
              price_cents: {type: integer}
              quantity: {type: integer}
