"""A rerun that goes on in the background while the viewer answers."""

import logging
import threading

from attrs import define, field

from trajcache.core.errors import TrajcacheError
from trajcache.flows import Progress, Runner, RunStarted
from trajcache.runs import Run

_log = logging.getLogger("trajcache.viewer")

_PATIENCE = 2.0


@define
class Rerun:
    """It has neither a ``run_id`` nor an ``error`` until its run has begun or been refused."""

    of: Run
    only_failed: bool = False
    test: str | None = None
    device: str | None = None
    run_id: str = ""
    error: str = ""
    ended: threading.Event = field(factory=threading.Event)

    def start(self, runner: Runner) -> None:
        """Begin, and wait a moment for the run to exist."""
        settled = threading.Event()

        def watch(progress: Progress) -> None:
            if isinstance(progress, RunStarted):
                self.run_id = progress.run.id
                settled.set()
            if runner.on_progress:
                runner.on_progress(progress)

        def rerun() -> None:
            try:
                runner.replace(on_progress=watch).rerun(
                    self.of, only_failed=self.only_failed, test=self.test, device=self.device
                )
            except TrajcacheError as error:
                self.error = str(error)
            except Exception as error:
                _log.exception("The rerun of %s stopped", self.of.id)
                self.error = f"{type(error).__name__}: {error}"
            finally:
                self.ended.set()
                settled.set()

        threading.Thread(target=rerun, name=f"rerun of {self.of.id}", daemon=True).start()
        settled.wait(_PATIENCE)
