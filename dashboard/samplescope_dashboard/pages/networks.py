"""The Networks page."""

from functools import partial
from typing import Any

from samplescope.networks.bif import MAX_BYTES, read_bif
from samplescope.networks.study import NetworkStudy
from samplescope_dashboard.compute.jobs import Errand
from samplescope_dashboard.explorer.networks import NetworkExplorer, NetworkView
from samplescope_dashboard.link import Link
from samplescope_dashboard.pages.tree_scaling import TreeScaling
from samplescope_dashboard.ui.latest import Latest
from samplescope_dashboard.ui.layout import Fold
from samplescope_dashboard.ui.screen import Screen
from samplescope_dashboard.ui.upload import Upload


def build(screen: Screen, link: Link) -> Any:
    """Return the page."""
    study = NetworkStudy()
    explorer = link.explorer(screen, NetworkExplorer, study, NetworkView())
    if "network" not in explorer.hidden:
        explorer.controls.insert(0 if explorer.hidden else 1, _bif_upload(screen, study))
        explorer.trial.view.append(
            Fold("How n grows with the number of nodes", partial(_scaling, screen))
        )
    return explorer.layout


def _bif_upload(screen: Screen, study: NetworkStudy) -> Upload:
    async def read(data: bytes) -> None:
        network = await screen.client.submit(Errand(partial(read_bif, data)))
        study.replace(network=network).check()
        await screen.draw(lambda: setattr(study, "network", network))
        await screen.draw(partial(upload.done, *network.notes))

    upload = Upload(
        "Upload a BIF file", lambda _, data: reading.start(partial(read, data)), MAX_BYTES
    )
    reading = Latest(screen, upload.fail)
    return upload


def _scaling(screen: Screen) -> Any:
    scaling = TreeScaling(screen)
    scaling.start()
    return scaling.layout
