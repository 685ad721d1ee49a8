"""A task on a page that is only an outline, for testing the agent and models with no browser."""

from attrs import define, evolve, field

from trajcache.agent import run_agent
from trajcache.core.browser import Observation
from trajcache.core.calls import drive
from trajcache.core.errors import StepFailed
from trajcache.core.task import MoveResult


@define
class PaperTask:
    """``react(move)`` may change ``page``, raise, or give the move's result."""

    instruction: str = "Save the form"
    page: Observation = Observation("http://app.test/", "App", '[e1] button "Save"')
    kind: str = "do"
    values: dict = field(factory=dict)
    optional: bool = False
    verify_outcome: bool = True
    rules: str = ""
    earlier_steps: tuple = ()
    replayed: tuple = ()
    remaining: tuple = ()
    miss: object = None
    tools: tuple = ()
    react: object = None
    moves: list = field(factory=list)
    searches: list = field(factory=list)
    waits: list = field(factory=list)
    events: list = field(factory=list)

    async def observe(self, *, picture=False, find=None):
        self.searches += [find] if find else []
        return self.page if picture else evolve(self.page, picture=None)

    async def act(self, move):
        result = self.react(move) if self.react else None
        self.moves.append(move)
        return result or MoveResult()

    async def wait(self, seconds):
        self.waits.append(seconds)

    async def fail(self, reason):
        raise StepFailed(reason)

    def done_by(self, model):
        """The moves that the built-in agent makes with ``model``."""
        drive(run_agent(self, asking(model), self.events.append))
        return self.moves


def asking(model):
    async def ask(request):
        return model.complete(request)

    return ask
