"""The customer desk: sign in, list, add, open and delete customers."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from http.cookies import SimpleCookie
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

import jinja2
from attrs import frozen

from trajcache.testing.loopback import HttpRequest, HttpResponse, serving

_PAGES = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "pages"), autoescape=True)
_SHORTEST_PASSWORD = 6


@frozen
class Customer:
    number: str
    name: str
    email: str = ""
    plan: str = "Starter"
    active: bool = True


class DemoApp:
    """The running app. Any name signs in, with any password of six characters or more.

    ``customers`` is its data, by number. Set ``release`` to 2 for a redesign, in which the columns
    have moved and the Save button is called "Create customer".
    """

    def __init__(self, release: int = 1) -> None:
        self.url = ""
        self.release = release
        self.customers = {
            customer.number: customer
            for customer in (
                Customer("C-1001", "Northwind Traders", "orders@northwind.example", "Team"),
                Customer("C-1002", "Globex", "office@globex.example", "Enterprise"),
                Customer("C-1003", "Initech", "billing@initech.example", active=False),
            )
        }
        self._numbers = itertools.count(1004)

    def _answer(self, request: HttpRequest) -> HttpResponse:
        url = urlsplit(request.path)
        form = dict(parse_qsl(request.body))
        cookie = SimpleCookie(request.headers.get("cookie", "")).get("demo_user")
        user = unquote(cookie.value) if cookie else ""
        match request.method, url.path.strip("/").split("/"):
            case "GET", [""]:
                return self._page("sign_in")
            case "POST", [""]:
                return self._sign_in(form)
            case "POST", ["sign-out"]:
                return _redirect("/", user="")
            case _, ["customers", *_] if not user:
                return _redirect("/")
            case "GET", ["customers"]:
                notice = dict(parse_qsl(url.query)).get("done")
                return self._page("customers", user=user, notice=notice)
            case "GET", ["customers", "new"]:
                return self._page("new_customer", user=user)
            case "POST", ["customers", "new"]:
                return self._add(form, user)
            case "GET", ["customers", number] if number in self.customers:
                return self._page("customer", user=user, customer=self.customers[number])
            case "POST", ["customers", number, "delete"] if number in self.customers:
                del self.customers[number]
                return _redirect("/customers?done=deleted")
        return HttpResponse("<h1>Not found</h1>", 404)

    def _sign_in(self, form: dict[str, str]) -> HttpResponse:
        if form.get("user") and len(form.get("password", "")) >= _SHORTEST_PASSWORD:
            return _redirect("/customers", user=form["user"])
        return self._page("sign_in", error="Wrong username or password.")

    def _add(self, form: dict[str, str], user: str) -> HttpResponse:
        if not (name := form.get("name", "").strip()):
            return self._page("new_customer", user=user, error="A customer needs a name.")
        number = f"C-{next(self._numbers)}"
        email, plan = form.get("email", ""), form.get("plan", "Starter")
        self.customers[number] = Customer(number, name, email, plan, "active" in form)
        return _redirect("/customers?done=added")

    def _page(self, name: str, **shown: Any) -> HttpResponse:
        page = _PAGES.get_template(f"{name}.html")
        customers = list(self.customers.values())
        return HttpResponse(page.render(release=self.release, customers=customers, **shown))


def _redirect(path: str, user: str | None = None) -> HttpResponse:
    cookie = {} if user is None else {"set-cookie": f"demo_user={quote(user)}; Path=/; HttpOnly"}
    return HttpResponse(status=303, headers={"location": path, **cookie})


@contextmanager
def serve(*, release: int = 1, port: int = 0) -> Iterator[DemoApp]:
    """Run the app on 127.0.0.1 until the block ends. Its ``url`` shows the sign-in page."""
    app = DemoApp(release)
    with serving(app._answer, port) as app.url:
        yield app
