"""The progress line under a live chart."""

from dataclasses import dataclass
from html import escape


@dataclass(frozen=True)
class Progress:
    """How far a run has come."""

    done: int
    total: int
    seconds_left: float | None = None
    afterwards: str = ""
    """What is still going on once all the trials are done."""

    unit: str = "trials"
    stopped: bool = False

    @property
    def running(self) -> bool:
        """Whether work is under way."""
        return not self.stopped and (self.done < self.total or bool(self.afterwards))

    @property
    def text(self) -> str:
        """The state in words."""
        count = f"{self.done:,} of {self.total:,} {self.unit}"
        if self.stopped:
            return f"Stopped at {count}." if self.total else "Stopped."
        if self.done < self.total:
            left = self.seconds_left or 0
            return f"{count}, about {duration(left)} left…" if left >= 2 else f"{count}…"
        if self.afterwards:
            return f"{self.afterwards}…"
        return f"Done: {self.total:,} {self.unit}." if self.total else "Done."

    @property
    def unfinished(self) -> str:
        """What a file made now must say. Empty once all is done."""
        state = "was stopped" if self.stopped else "was still going"
        if self.done < self.total:
            return f"The run {state} at {self.done:,} of {self.total:,} {self.unit}."
        return f"The run {state} before its end." if self.stopped or self.afterwards else ""

    def markup(self) -> str:
        """Return the bar and its text."""
        bar = f'<progress aria-label="Progress" value="{self.done}" max="{self.total}"></progress>'
        return f'<div class="progress">{bar}<span>{escape(self.text)}</span></div>'


def duration(seconds: float) -> str:
    """Say a length of time as roughly as an estimate deserves."""
    if seconds < 90:
        return f"{round(seconds) if seconds < 20 else 5 * round(seconds / 5)} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
