"""Which table the page shows: an example, or the visitor's upload, read as they say."""

import asyncio
import contextlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from samplescope.tables.errors import OptionError, TableError
from samplescope_dashboard.compute.jobs import Errand
from samplescope_dashboard.compute.shared import once
from samplescope_dashboard.ui import html
from samplescope_dashboard.ui.inputs.upload import Upload
from samplescope_dashboard.ui.inputs.widgets import select
from samplescope_dashboard.ui.latest import Latest
from samplescope_dashboard.ui.parts import Box, Markup, Part, Slot
from samplescope_dashboard.ui.screen import Screen
from samplescope_dashboard.your_data.examples import EXAMPLES
from samplescope_dashboard.your_data.reading import Reading, as_control, keywords
from samplescope_dashboard.your_data.shelf import KEPT_SECONDS, SHELF, File, TabKey
from samplescope_dashboard.your_data.source import Source, open_example, open_upload

UPLOAD = "upload"
FIRST_EXAMPLE = "spending"
NOT_KEPT = "A link does not carry an uploaded table. Upload it again."


class Tables(Box):
    """The upload button and the Table box. `on_source` is called with each table that opens.

    With no `origin`, that is the tab's own upload if it has one, and otherwise the first example.
    """

    def __init__(
        self,
        screen: Screen,
        origin: str | None,
        on_source: Callable[[Source], None],
        on_lost: Callable[[], None],
        on_unread: Callable[[], None],
        replaces: Sequence[Part],
    ) -> None:
        self._screen, self._on_source, self._on_lost = screen, on_source, on_lost
        self._on_unread, self._is_named = on_unread, origin is not None
        self.origin = origin = origin or FIRST_EXAMPLE
        """An example's name, or `UPLOAD`."""

        self.file: File | None = None
        """The latest upload that could be read."""

        self._edited: File | None = None  # that one, or a later one that other options may open
        self._key = TabKey(lambda: screen.call_soon(self._come_back))
        self._upload = Upload("Upload a table", self._receive, replaces=replaces)
        example = origin if origin in EXAMPLES else FIRST_EXAMPLE
        self._menu = select("Table", self._options(), example)
        self._menu.param.watch(lambda _: self._choose(), "value")
        self._about = Markup()
        self._opening = Latest(screen, self._fail)
        self.reading = Reading(self._read_again)
        row = Box(Slot(self._menu), self.reading.sheet, self._upload, css="table-row")
        super().__init__(self._key, row, self._about, css="field wide widest")
        if origin in EXAMPLES:
            self._opening.start(partial(self._open_example, origin))

    def _options(self) -> dict[str, str]:
        mine = {f"Yours: {self.file.name}": UPLOAD} if self.file else {}
        return mine | {example.title: name for name, example in EXAMPLES.items()}

    def _come_back(self) -> None:
        """Take up this tab's upload from an earlier page, if it had one."""
        self._screen.spawn(self._keep_on_shelf())
        self.file = SHELF.get(self._key.key)
        if self.origin != UPLOAD and (self._is_named or self.file is None):
            self._screen.spawn(self._screen.draw(self._name_the_table))
        elif self.file is not None:
            self._opening.start(partial(self._open, self.file))
        else:
            self.origin = FIRST_EXAMPLE
            self._on_lost()
            self._opening.start(partial(self._open_example, FIRST_EXAMPLE))

    async def _keep_on_shelf(self) -> None:
        while self._screen.watched:
            if self.file is not None:
                SHELF.put(self._key.key, self.file)
            await asyncio.sleep(KEPT_SECONDS / 60)

    def _choose(self) -> None:
        if (chosen := self._menu.value) == self.origin:
            return
        if chosen == UPLOAD and self.file is not None:
            self._opening.start(partial(self._open, self.file))
        else:
            self._opening.start(partial(self._open_example, chosen))

    def _receive(self, name: str, data: bytes) -> None:
        self._opening.start(partial(self._open_next, File(name, data)))

    def _read_again(self) -> None:
        if self._edited is not None:
            self._upload.wait(self._edited.name)
            file = replace(self._edited, reading=self.reading.values())
            self._opening.start(partial(self._open, file))

    async def _open_example(self, name: str) -> None:
        source = await once(self._screen.client, name, partial(open_example, name))
        await self._screen.draw(partial(self._use_example, name, source))

    async def _open_next(self, file: File) -> None:
        """Read a correction of the last upload as that was read, and another table afresh."""
        if (last := self.file) is not None and last.reading:
            alike = replace(file, reading=last.reading)
            with contextlib.suppress(TableError):
                source = await self._read(alike)
                if last.is_corrected_by(source.table.columns):
                    await self._take(alike, source)
                    return
        await self._open(file)

    async def _open(self, file: File) -> None:
        try:
            source = await self._read(file)
        except OptionError as error:
            await self._screen.draw(partial(self._edit, file, error.sheets))
            await self._screen.draw(self._on_unread)
            raise
        await self._take(file, source)

    async def _read(self, file: File) -> Source:
        read = partial(open_upload, file.data, keywords(file.reading))
        source: Source = await self._screen.client.submit(Errand(read))
        return source

    async def _take(self, file: File, source: Source) -> None:
        last, columns = self.file, source.table.columns
        if last and last.is_corrected_by(columns):
            file.choices, file.typed = last.choices, last.typed
        elif last is not file:
            file.choices, file.typed = {}, {}
        file.columns = columns
        await self._screen.draw(partial(self._use_upload, file, source))
        SHELF.put(self._key.key, file)

    def _edit(self, file: File, sheets: Sequence[str]) -> None:
        self._edited = file
        self.reading.show(file.name, file.reading, sheets)

    def _use_example(self, name: str, source: Source) -> None:
        self.origin = name
        self.reading.hide()
        self._use(source, EXAMPLES[name].credit)

    def _use_upload(self, file: File, source: Source) -> None:
        self.origin, self.file = UPLOAD, file
        self._edit(file, source.table.sheets)
        options = ", ".join(as_control(name, text) for name, text in file.reading.items())
        self._use(source, options and f"Read with {options}.")

    def _use(self, source: Source, about: str) -> None:
        self._upload.done()
        self._name_the_table()
        size = f"{len(source.table):,} rows and {len(source.table.columns):,} columns."
        self._about.markup = html.tag("p", f"{about} {size}", "hint")
        self._on_source(source)

    def _fail(self, message: str) -> None:
        self._upload.fail(message)
        self._name_the_table()

    def _name_the_table(self) -> None:
        self._menu.param.update(options=self._options(), value=self.origin)
        self._upload.name_in_use(self.file.name if self.file and self.origin == UPLOAD else "")
