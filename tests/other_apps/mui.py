"""The order desk of ``orders.jsx``, and a flow on it. What its server received is the judge."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from tests.other_apps.installing import from_npm
from tests.other_apps.teacher import Teacher
from tests.support.site import serve

OLD, NEW = "5", "9"
_SHARED = ("esbuild", "dayjs@1", "@emotion/react@11", "@emotion/styled@11")
_REACT_AND_MUI_X = {OLD: (18, 6), NEW: (19, 9)}
CUSTOMERS = ("Mary Ann Lee", "Ann Lee", "Ann Leeds", "Bob Stone", "Zoë O'Neil", "Bob Stone Jr")
PRODUCTS = ("Desk", "Desk lamp", "Chair", "Armchair", "Shelf")


def _bundle(release):
    react, x = _REACT_AND_MUI_X[release]
    modules = from_npm(
        f"mui-{release}",
        *_SHARED,
        *(f"react@{react}", f"react-dom@{react}", f"@mui/material@{release}"),
        *(f"@mui/x-data-grid@{x}", f"@mui/x-date-pickers@{x}"),
    )
    source = Path(__file__).with_name("orders.jsx")
    return subprocess.run(
        [modules / ".bin/esbuild", source, "--bundle", "--minify", "--jsx=automatic"],
        env=os.environ | {"NODE_PATH": str(modules)},
        stdout=subprocess.PIPE,
        check=True,
    ).stdout


def _as_json(data):
    return 200, {"Content-Type": "application/json"}, json.dumps(data)


@contextmanager
def running(release):
    orders = {}

    def add(fields):
        order = {"id": f"SO-{1001 + len(orders)}", "status": "Open", **fields}
        orders[order["id"]] = order
        return order

    def list_or_add(request):
        is_read = request.method == "GET"
        return _as_json(list(orders.values())[::-1] if is_read else add(json.loads(request.body)))

    def change_to(status):
        def change(request):
            orders[json.loads(request.body)["id"]]["status"] = status
            return _as_json({})

        return change

    for n in range(60):
        customer, product = CUSTOMERS[n % 6], PRODUCTS[n % 5]
        add({"customer": customer, "product": product, "quantity": 1 + n % 4, "due": "2031-02-14"})
    bundle = _bundle(release)
    with serve() as site:
        site.pages = {
            "/": '<div id="root"></div><script src="/orders.js"></script>',
            "/orders.js": (200, {"Content-Type": "text/javascript"}, bundle),
            "/api/customers": lambda request: _as_json(
                [each for each in CUSTOMERS if request.query.get("q", "").lower() in each.lower()]
            ),
            "/api/orders": list_or_add,
            "/api/orders/ship": change_to("Shipped"),
            "/api/orders/cancel": change_to("Cancelled"),
        }
        yield SimpleNamespace(url=site.url, orders=orders, posts=site.posts)


teacher = Teacher()


def _named(within, role, name):
    return within.get_by_role(role, name=name, exact=True)


def _row(page, order):
    return page.locator(f"[role=row][data-id='{order}']")


def _open_the_menu(page, order):
    yield "scroll_to", _row(page, order), page.locator(".MuiDataGrid-virtualScroller")
    yield "click", _named(_row(page, order), "button", "Actions")


@teacher.knows("Start a new order for the customer {customer}")
def start_order(page, customer):
    yield "click", _named(page, "tab", "New order")
    yield "fill", _named(page, "combobox", "Customer"), customer
    yield "click", _named(page, "option", customer)


@teacher.knows("Order {quantity} of the product {product}, gift wrapped")
def choose_product(page, quantity, product):
    yield "click", page.get_by_role("combobox", name="Product")
    yield "click", _named(page, "option", product)
    yield "fill", page.get_by_label("Quantity"), quantity
    yield "set_checked", page.get_by_label("Gift wrap")


@teacher.knows("Have it delivered on day {day} of next month")
def choose_day(page, day):
    yield "click", page.get_by_role("button", name="Choose date")
    yield "click", _named(page, "button", "Next month")
    yield "click", _named(page, "gridcell", day).last


@teacher.knows("Place the order")
def place_order(page):
    yield "click", _named(page, "button", "Place order")


@teacher.knows("The order number in the confirmation")
def order_number(page):
    toast = page.get_by_role("alert")
    yield "read", toast, toast.inner_text().split()[1]


@teacher.knows("The customer of order {order} is {customer}")
def customer_is(page, order, customer):
    yield "expect", _row(page, order).locator("[data-field=customer]"), customer


@teacher.knows("Ship order {order}")
def ship(page, order):
    yield from _open_the_menu(page, order)
    yield "click", _named(page, "menuitem", "Ship")


@teacher.knows("Cancel order {order} with the reason {reason}")
def cancel(page, order, reason):
    yield from _open_the_menu(page, order)
    yield "click", _named(page, "menuitem", "Cancel")
    yield "fill", page.get_by_label("Reason"), reason
    yield "click", _named(page, "button", "Cancel order")


@teacher.knows("A message says that order {order} was cancelled")
def told_of_cancelling(page, order):
    yield "expect", page.get_by_role("alert"), f"Order {order} cancelled"


@teacher.knows("The status of order {order}")
def status_of(page, order):
    yield "read", _row(page, order).locator("[data-field=status]")


def flow(agent, app, number):
    """Place an order and ship it, then cancel an old one that is far down the grid."""
    customer, product = CUSTOMERS[number % 6], PRODUCTS[number % 5]
    quantity, day = str(31 + number), str(1 + number * 7 % 30)
    old, reason = f"SO-{1001 + number * 17 % 47}", f"Ordered twice ({number})"
    app.posts.clear()

    agent.open("/")
    agent.do(start_order, customer=customer)
    agent.do(choose_product, quantity=quantity, product=product)
    agent.do(choose_day, day=day)
    agent.do(place_order)
    new = agent.capture(order_number)
    agent.check(customer_is, order=new, customer=customer)
    agent.do(ship, order=new)
    agent.do(cancel, order=old, reason=reason)
    agent.check(told_of_cancelling, order=old)
    assert agent.capture(status_of, order=old) == "Cancelled"

    placed = {"customer": customer, "product": product, "quantity": quantity, "gift": True}
    assert new == list(app.orders)[-1]
    assert [(path, json.loads(body)) for path, body in app.posts] == [
        ("/api/orders", placed | {"due": f"2031-04-{day:0>2}"}),
        ("/api/orders/ship", {"id": new}),
        ("/api/orders/cancel", {"id": old, "reason": reason}),
    ]
