"""Asking a model on a step's behalf: masked, counted and within the budget."""

import time
from collections.abc import Callable

from attrs import evolve

from trajcache.core.calls import Caller
from trajcache.core.errors import BudgetExceeded, ModelError, TrajcacheError, UsageError
from trajcache.core.events import Event, ModelCalled
from trajcache.core.model import Message, Model, Reply, Request
from trajcache.core.secrets import Redactor
from trajcache.engine.settings import Settings


class Meter:
    """One step's model calls. ``cost`` is None once a call had no known price."""

    def __init__(
        self,
        step: str,
        settings: Settings,
        redactor: Redactor,
        call: Caller,
        emit: Callable[[Event], None],
    ) -> None:
        self.calls = 0
        self.input_tokens = 0
        self.output_tokens = 0
        self.cost: float | None = 0.0
        self._known_cost = 0.0
        self._step = step
        self._settings = settings
        self._redactor = redactor
        self._call = call
        self._emit = emit

    async def ask(self, request: Request, model: Model | None = None, /) -> Reply:
        model = model or self._settings.model
        if model is None:
            raise UsageError("there is no model to ask: give the agent a model")
        self._check_budget()
        request = evolve(request, messages=tuple(map(self._masked, request.messages)))
        began = time.perf_counter()
        try:
            reply = await self._call(model.complete, request)
        except TrajcacheError:
            raise
        except Exception as error:
            raise ModelError(f"The model failed with {type(error).__name__}: {error}") from error
        if not isinstance(reply, Reply):
            raise ModelError(
                f"A model's complete() must return a Reply, not {type(reply).__name__}."
            )
        self.calls += 1
        self.input_tokens += reply.usage.input_tokens
        self.output_tokens += reply.usage.output_tokens
        self._known_cost += reply.cost or 0
        self.cost = None if reply.cost is None or self.cost is None else self._known_cost
        self._emit(
            ModelCalled(
                request.purpose, reply.model, reply.usage, reply.cost, time.perf_counter() - began
            )
        )
        return reply

    def _masked(self, message: Message) -> Message:
        """A model's own turns go back as they came: it wrote them, and providers sign them."""
        return message if isinstance(message, Reply) else self._redactor.data(message)

    def _check_budget(self) -> None:
        budget = self._settings.budget
        if self.calls >= budget.turns:
            spent, limit = f"{self.calls} model turns", "turns"
        elif budget.cost is not None and self._known_cost >= budget.cost:
            spent, limit = f"${self._known_cost:.2f}", "cost"
        else:
            return
        raise BudgetExceeded(
            f'The step "{self._step}" used its budget of {spent} and is not done. '
            f"Split it into smaller steps, or raise budget=Budget({limit}=...)."
        )
