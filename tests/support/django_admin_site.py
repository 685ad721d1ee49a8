"""Django's admin with its stock users and groups, as a script: FOLDER ADMIN PASSWORD USER...

It prints its port and serves until its standard input closes. FOLDER holds the database, and
``faults.json``, which says for each request what is to go wrong.
"""

import json
import random
import sys
import threading
import time
from pathlib import Path

import django
from django.conf import settings

FOLDER = Path(sys.argv[1])
APPS = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
urlpatterns = []


def with_faults(get_response):
    from django.db import transaction
    from django.http import HttpResponse

    def respond(request):
        faults = json.loads((FOLDER / "faults.json").read_text())
        time.sleep(random.uniform(0, faults["delay"]))
        saving = request.method == "POST" and "/auth/" in request.path
        if saving and faults["saves"] == "crash":
            return HttpResponse("<h1>Server Error (500)</h1>", status=500)
        if saving and faults["saves"] == "lost":
            with transaction.atomic():
                response = get_response(request)
                transaction.set_rollback(True)
        else:
            response = get_response(request)
        for old, new in faults["renamed"].items():
            for form in ('value="{}"', ">{}<"):
                spelled = (form.format(words).encode() for words in (old, new))
                response.content = response.content.replace(*spelled)
        return response

    return respond


def mend_old_releases():
    """Before 5.2, Django copies a template's context in a way that Python no longer allows."""
    from django.template.context import BaseContext

    def copied(context):
        copy = object.__new__(type(context))
        vars(copy).update(vars(context), dicts=context.dicts[:])
        return copy

    if django.VERSION < (5, 2):
        BaseContext.__copy__ = copied


def configure():
    settings.configure(
        SECRET_KEY="only for tests",
        ALLOWED_HOSTS=["127.0.0.1", "localhost"],
        ROOT_URLCONF=__name__,
        STATIC_URL="/static/",
        USE_TZ=True,
        TIME_ZONE="UTC",
        INSTALLED_APPS=[f"django.contrib.{app}" for app in APPS],
        DATABASES={
            "default": {
                "ENGINE": "django.db.backends.sqlite3",
                "NAME": str(FOLDER / "db.sqlite3"),
            }
        },
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
        LOGGING={"version": 1, "loggers": {"django.server": {"level": "ERROR"}}},
        MIDDLEWARE=[
            f"{__name__}.with_faults",
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "OPTIONS": {
                    "loaders": [
                        (
                            "django.template.loaders.cached.Loader",
                            ["django.template.loaders.app_directories.Loader"],
                        )
                    ],
                    "context_processors": [
                        "django.template.context_processors.request",
                        "django.contrib.auth.context_processors.auth",
                        "django.contrib.messages.context_processors.messages",
                    ],
                },
            }
        ],
    )
    django.setup()


def populate(admin, password, *others):
    from django.contrib.auth.models import User
    from django.core.management import call_command

    call_command("migrate", verbosity=0)
    User.objects.create_superuser(admin, f"{admin}@example.test", password)
    for name in others:
        User.objects.create_user(name, f"{name}@example.test")


def serve():
    from django.contrib import admin
    from django.contrib.staticfiles.handlers import StaticFilesHandler
    from django.core.handlers.wsgi import WSGIHandler
    from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
    from django.db.backends.signals import connection_created
    from django.urls import path

    class Handler(WSGIRequestHandler):
        # Otherwise each answer on a kept connection waits 40 ms for an acknowledgement.
        disable_nagle_algorithm = True

    def without_fsync(connection, **_):
        connection.cursor().execute("PRAGMA synchronous = OFF")

    def app(environ, start_response):
        def start(status, headers):
            static = environ["PATH_INFO"].startswith(settings.STATIC_URL)
            return start_response(status, headers + [("Cache-Control", "max-age=3600")] * static)

        return handler(environ, start)

    connection_created.connect(without_fsync, weak=False)
    populate(*sys.argv[2:])
    urlpatterns.append(path("admin/", admin.site.urls))
    handler = StaticFilesHandler(WSGIHandler())
    server = ThreadedWSGIServer(("127.0.0.1", 0), Handler)
    server.set_app(app)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, django.__version__, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    mend_old_releases()
    configure()
    serve()
