"""The steps that the demo's scripted model knows."""

from trajcache.testing.script import click, expect, fill, read, select
from trajcache.testing.scripted import ScriptedModel


def scripted_model() -> ScriptedModel:
    """A scripted model for the demo app. Its ``scripts`` list the steps that it can do."""
    start_adding = [click("Add customer"), fill("Name", "{name}")]
    save = click(("Save", "Create customer"))
    return ScriptedModel(
        {
            "Sign in as {user} with {password}": [
                fill("Username", "{user}"),
                fill("Password", "{password}"),
                click("Sign in"),
            ],
            "Sign out": [click("Sign out")],
            "Add a customer called {name}": [*start_adding, save],
            "Add a customer called {name} with the email {email}": [
                *start_adding,
                fill("Email", "{email}"),
                save,
            ],
            "Add a customer called {name} on the {plan} plan": [
                *start_adding,
                select("Plan", "{plan}"),
                save,
            ],
            "Open the customer {name}": [click("{name}")],
            "Go back to the list": [click("Customers")],
            "Delete the customer {name}": [
                click("{name}", optional=True),
                click("Delete"),
                click("Delete customer", within="dialog"),
            ],
            "The number of the customer {name}": [read(row="{name}", column="Number")],
            "Customer {number} is shown as {status}": [
                expect(text="{status|title}", row="{number}", column="Status")
            ],
            "The list shows {name}": [expect(text="{name}", kind="table")],
            "The list does not show {name}": [expect(text="{name}", kind="table", absent=True)],
            "The page says {text}": [expect(text="{text}", kind="message")],
        }
    )
