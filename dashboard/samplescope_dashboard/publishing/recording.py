"""Every state of a page, packed as the script that a published copy reads."""

import asyncio
import base64
import gzip
import itertools
import json
from collections.abc import Hashable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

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

Values = dict[str, str]


class Recording:
    """Decides which states a page has, and then computes them."""

    def __init__(self, build: Build, wishes: Wishes) -> None:
        self._build, self._wishes = build, wishes
        first = Rehearsal(build, {})
        first.check()
        self._query = first.link.query()
        main = [] if wishes.only else first.main
        if len(main) > FEW_CONTROLS:
            spoken_of = wishes.stops or any(is_named(each, wishes.task) for each in main)
            main = [] if spoken_of else main[:2]
        self._main = {each.key for each in main}
        self._dials: dict[str, Dial] = {}
        self._keys: set[str] = set()
        self._branches = list(self._branch({}))
        for key in wishes.stops.keys() - self._keys:
            raise unknown_setting(key, sorted(self._keys))
        if (count := len(self._combinations())) > MAX_STATES:
            raise SettingError(
                f"Its controls make {count:,} combinations, and the limit is {MAX_STATES:,}. "
                "Offer fewer controls, or fewer values of each."
            )
        self._added = list(self._add_spare_stops())
        self.problems: list[str] = []
        """Why some states have no answer. They show that, as the live page does."""

    def script(self, name: str, progress: bool | None = None) -> str:
        """Compute every state, and return the script that holds them."""
        with ThreadPoolExecutor(1) as thread:  # a notebook's own event loop is running
            loop = asyncio.new_event_loop()
            task = loop.create_task(self._record(name, progress))
            try:
                states = thread.submit(loop.run_until_complete, task).result()
            finally:
                loop.call_soon_threadsafe(task.cancel)
        loop.close()
        while len(packed := _packed(self._dials, states)) > MAX_BYTES and self._added:
            key, text = self._added.pop()
            del self._dials[key].options[text]
            states = [state for state in states if state.values.get(key) != text]
        self.problems = list(dict.fromkeys(state.problem for state in states if state.problem))
        return f'showRecording("{packed}")\n'

    def _branch(self, chosen: Values) -> Iterator[tuple[Values, list[str]]]:
        """Yield each set of choices with its sliders: an option may bring a slider of its own."""
        controls = Rehearsal(self._build, self._query | chosen).controls()
        self._keys.update(each.key for each in controls)
        for each in (each for each in controls if each.key not in self._dials):
            wanted = each.key in self._main or each.key in self._wishes.stops
            wanted = wanted or is_named(each, self._wishes.task)
            if wanted and (dial := dial_for(each, self._wishes, controls)):
                self._dials[each.key] = dial
        keys = [each.key for each in controls if each.key in self._dials.keys() - chosen.keys()]
        if key := next((key for key in keys if self._dials[key].kind != "slider"), None):
            for text in self._dials[key].values:
                yield from self._branch(chosen | {key: text})
        else:
            yield chosen, keys

    def _combinations(self) -> list[Values]:
        return [
            chosen | dict(zip(keys, texts, strict=True))
            for chosen, sliders in self._branches
            # Neighbours that differ in n alone share nearly all of their trials.
            for keys in [sorted(sliders, key=lambda key: key == "n")]
            for texts in itertools.product(*(self._dials[key].values for key in keys))
        ]

    def _add_spare_stops(self) -> Iterator[tuple[str, str]]:
        """Give the slider with the fewest stops one more, for as long as there is room."""
        while waiting := [key for key, dial in self._dials.items() if dial.spare]:
            dial = self._dials[key := min(waiting, key=lambda k: len(self._dials[k].options))]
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
                state = await Rehearsal(self._build, self._query | values).record(values, trials)
            bar.update()
            return state

        with progress_bar(progress, len(combinations), "state") as bar:
            bar.set_description(name, refresh=False)
            states = await asyncio.gather(*map(record, combinations))
        for state in states:
            if state.problem and all(self._dials[k].start == v for k, v in state.values.items()):
                raise SettingError(state.problem)
        return states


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
