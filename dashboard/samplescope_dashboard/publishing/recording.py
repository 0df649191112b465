"""Every state of a page, packed as the script that a published copy reads."""

import asyncio
import base64
import contextlib
import gzip
import itertools
import json
from collections.abc import Coroutine, Hashable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from samplescope.engine.execution.executors import progress_bar
from samplescope.errors import SettingError
from samplescope.settings.validation import unknown_setting
from samplescope_dashboard.publishing.dials import Dial, Wishes, dial_for, is_named
from samplescope_dashboard.publishing.states import Build, Node, Rehearsal, State

USUAL_STATES = 120  # sliders get further stops while there are no more states than this
MAX_STATES = 2000
MAX_BYTES = 2_800_000
FEW_CONTROLS = 4
AT_ONCE = 6  # enough pages to keep the workers busy while one of them is being drawn

T = TypeVar("T")
Values = dict[str, str]


class Recording:
    """Decides which states a page has, and then computes them."""

    def __init__(self, build: Build, wishes: Wishes) -> None:
        self._build, self._wishes = build, wishes
        self._query: Values = {}
        self._main: set[str] = set()
        self._keys: set[str] = set()
        self._branches: list[tuple[Values, list[str]]] = []
        self.dials: dict[str, Dial] = {}
        self.problems: list[str] = []
        """Why some states have no answer. They show that, as the live page does."""

    def script(self, name: str, progress: bool | None = None) -> str:
        """Compute every state, and return the script that holds them."""
        _run(self._find_dials())
        added = list(self._add_spare_stops())
        states = _run(self._record(name, progress))
        while len(packed := _packed(self.dials, states)) > MAX_BYTES and added:
            key, text = added.pop()
            del self.dials[key].options[text]
            states = [state for state in states if state.values.get(key) != text]
        self.problems = list(dict.fromkeys(state.problem for state in states if state.problem))
        return f'showRecording("{packed}")\n'

    async def _find_dials(self) -> None:
        wishes, first = self._wishes, await Rehearsal.open(self._build, {})
        first.check()
        self._query = first.link.query()
        main = [] if wishes.only else first.main
        if len(main) > FEW_CONTROLS:
            spoken_of = wishes.stops or any(is_named(each, wishes.task) for each in main)
            main = [] if spoken_of else main[:2]
        self._main = {each.key for each in main}
        await self._branch({})
        for key in wishes.stops.keys() - self._keys:
            raise unknown_setting(key, sorted(self._keys))
        if (count := len(self._combinations())) > MAX_STATES:
            raise SettingError(
                f"Its controls make {count:,} combinations, and the limit is {MAX_STATES:,}. "
                "Offer fewer controls, or fewer values of each."
            )

    async def _branch(self, chosen: Values) -> None:
        """Note each set of choices with its sliders: an option may bring a slider of its own."""
        controls = (await Rehearsal.open(self._build, self._query | chosen)).controls()
        self._keys.update(each.key for each in controls)
        for each in (each for each in controls if each.key not in self.dials):
            wanted = each.key in self._main or each.key in self._wishes.stops
            wanted = wanted or is_named(each, self._wishes.task)
            if wanted and (dial := dial_for(each, self._wishes, controls)):
                self.dials[each.key] = dial
        keys = [each.key for each in controls if each.key in self.dials.keys() - chosen.keys()]
        if len(self._branches) > MAX_STATES:
            return
        if key := next((key for key in keys if self.dials[key].kind != "slider"), None):
            for text in self.dials[key].values:
                await self._branch(chosen | {key: text})
        else:
            self._branches.append((chosen, keys))

    def _combinations(self) -> list[Values]:
        return [
            chosen | dict(zip(keys, texts, strict=True))
            for chosen, sliders in self._branches
            # Neighbours that differ in n alone share nearly all of their trials.
            for keys in [sorted(sliders, key=lambda key: key == "n")]
            for texts in itertools.product(*(self.dials[key].values for key in keys))
        ]

    def _add_spare_stops(self) -> Iterator[tuple[str, str]]:
        """Give the slider with the fewest stops one more, for as long as there is room."""
        while waiting := [key for key, dial in self.dials.items() if dial.spare]:
            dial = self.dials[key := min(waiting, key=lambda k: len(self.dials[k].options))]
            dial.options[text := dial.spare.pop(0)] = ""
            if len(self._combinations()) <= USUAL_STATES or len(dial.options) <= 3:
                yield key, text
            else:
                del dial.options[text]
                dial.spare.clear()

    async def _record(self, name: str, progress: bool | None) -> list[State]:
        combinations, turn = self._combinations(), asyncio.Semaphore(AT_ONCE)
        trials: dict[Hashable, list[Node]] = {}

        async def record(values: Values) -> State:
            async with turn:
                page = await Rehearsal.open(self._build, self._query | values)
                state = await page.record(values, trials)
            bar.update()
            return state

        with progress_bar(progress, len(combinations), "state") as bar:
            bar.set_description(name, refresh=False)
            states = await asyncio.gather(*map(record, combinations))
        for state in states:
            if state.problem and all(self.dials[k].start == v for k, v in state.values.items()):
                raise SettingError(state.problem)
        return states


def _run(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine on a thread of its own, since a notebook's event loop is running already."""
    with contextlib.closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as thread:
        task = loop.create_task(work)
        try:
            return thread.submit(loop.run_until_complete, task).result()
        finally:
            loop.call_soon_threadsafe(task.cancel)  # after Ctrl-C


def _packed(dials: Mapping[str, Dial], states: Sequence[State]) -> str:
    """Write each distinct value once, and refer to it by its number."""
    numbers: dict[str, int] = {}

    def number(value: Any) -> int:
        return numbers.setdefault(json.dumps(value, separators=(",", ":")), len(numbers))

    def node(state: Node) -> int:
        if "children" in state:
            state = state | {"children": list(map(node, state["children"]))}
        return number({name: number(value) for name, value in state.items()})

    content = {
        "dials": {
            key: {"kind": dial.kind, "start": dial.start, "options": _ordered(dial)}
            for key, dial in dials.items()
        },
        "states": [
            [each.values, node(each.page), list(map(node, each.trials)), number(each.curve)]
            for each in states
        ],
    }
    text = f"[{json.dumps(content)},[{','.join(numbers)}]]"
    return base64.b64encode(gzip.compress(text.encode(), mtime=0)).decode()


def _ordered(dial: Dial) -> list[tuple[str, str]]:
    return (
        [(text, "") for text in dial.values] if dial.kind == "slider" else [*dial.options.items()]
    )
