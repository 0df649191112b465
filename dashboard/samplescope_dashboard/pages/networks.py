"""The Networks page."""

from dataclasses import replace
from functools import cache, partial
from typing import Any

from samplescope.families.networks.bif.reader import MAX_BYTES, read_bif
from samplescope.families.networks.study import NetworkStudy
from samplescope_dashboard.compute.jobs import Errand
from samplescope_dashboard.link import Link
from samplescope_dashboard.pages.tree_scaling import TreeScaling
from samplescope_dashboard.ui.inputs.upload import Upload
from samplescope_dashboard.ui.latest import Latest
from samplescope_dashboard.ui.layout import Fold
from samplescope_dashboard.ui.screen import Screen


def build(screen: Screen, link: Link) -> Any:
    """Return the page."""
    study = NetworkStudy()
    scaling_open = link.choose("scaling", ["false", "true"]) == "true"
    explorer = link.explorer(screen, study)
    if "network" not in explorer.hidden:
        explorer.controls.insert(0 if explorer.hidden else 1, _bif_upload(screen, study))
    if "network" not in explorer.hidden or scaling_open:
        explorer.trial.view.append(_scaling(screen, link, scaling_open))
    return explorer.layout


def _bif_upload(screen: Screen, study: NetworkStudy) -> Upload:
    async def read(name: str, data: bytes) -> None:
        network = replace(await screen.client.submit(Errand(partial(read_bif, data))), name=name)
        study.replace(network=network).check()
        await screen.draw(lambda: setattr(study, "network", network))
        await screen.draw(partial(upload.done, *network.notes))

    upload = Upload(
        "Upload a BIF file", lambda name, data: reading.start(partial(read, name, data)), MAX_BYTES
    )
    reading = Latest(screen, upload.fail)
    return upload


def _scaling(screen: Screen, link: Link, is_open: bool) -> Fold:
    """Return the tree scaling, which runs, and is linked to and exported, while it is open."""
    scaling = cache(partial(TreeScaling, screen))
    fold = Fold("How n grows with the number of nodes", lambda: scaling().layout)

    def follow() -> None:
        if fold.is_open:
            scaling().start()
        else:
            scaling().suspend()
        link.changed()

    fold.on_toggle = follow
    link.write(lambda: {"scaling": "true"} if fold.is_open else {})
    if is_open:
        fold.toggle()
    return fold
