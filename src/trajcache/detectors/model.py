"""Judging an action by showing both screenshots to a model."""

from attrs import evolve

from trajcache.core.calls import drive
from trajcache.core.comparison import Comparison, Verdict
from trajcache.core.errors import ModelError, UsageError
from trajcache.core.model import Model, Reply, Request
from trajcache.detectors.detector import CacheDetector, Means
from trajcache.detectors.question import Question, read_answer


class ModelDetector(CacheDetector):
    """Asks a model whether the action would work on the screen as it is now.

    With no ``model`` it uses the agent's. Either way the call counts towards the step's budget and
    cost, and an agent asks about identical comparisons once. A model that fails, is cut off or
    gives no clear answer leaves it unsure.
    """

    needs_screenshot = True

    def __init__(self, model: Model | None = None) -> None:
        if model is not None and not callable(getattr(model, "complete", None)):
            raise UsageError(
                f"ModelDetector takes an object with a complete() method, not {model!r}. "
                "Give it one from trajcache.models, or nothing to use the agent's model."
            )
        self.model = model
        self._memory: dict[object, Verdict] = {}

    def detect(self, comparison: Comparison) -> Verdict:
        return drive(self._consult(comparison, Means(memory=self._memory)))

    async def _detect_with(self, comparison: Comparison, means: Means) -> Verdict:
        if type(self).detect is not ModelDetector.detect:
            return await super()._detect_with(comparison, means)
        return await self._consult(comparison, means)

    async def _consult(self, comparison: Comparison, means: Means) -> Verdict:
        question = Question.about(comparison)
        if isinstance(question, str):
            return _unanswered(comparison, question)
        key = (id(self.model), question)
        if key not in means.memory:
            try:
                reply = await self._ask(await means.call(question.request), means)
            except UsageError as error:
                return _unanswered(comparison, str(error))
            except ModelError as error:
                return Verdict.unsure(f"the model could not be asked: {error}")
            if (verdict := read_answer(reply)) is None:
                return Verdict.unsure("the model gave no clear verdict")
            means.memory[key] = evolve(verdict, point=question.point_now)
        return means.memory[key]

    async def _ask(self, request: Request, means: Means) -> Reply:
        if means.ask and self.model:
            return await means.ask(request, self.model)
        if means.ask:
            return await means.ask(request)
        if self.model:
            return await means.call(self.model.complete, request)
        raise UsageError("there is no model to ask: give the agent or the ModelDetector a model")


def _unanswered(comparison: Comparison, why: str) -> Verdict:
    if comparison.action.custom_prompt or comparison.recorded.custom_cache_detection_instructions:
        return Verdict.miss(f"the action has a custom prompt, which needs a model, but {why}")
    return Verdict.unsure(why)
