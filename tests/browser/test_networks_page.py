import pytest

import samplescope as ss
from browser.driver import upload
from networks.test_bif import SMALL
from support import sweep

pytestmark = pytest.mark.slow

QUICK = "page=networks&trials=2&f1=0.3&success_rate=0.5"


def test_a_curve_for_each_method_a_threshold_to_drag_and_an_adversary(visit):
    app = visit(f"{QUICK}&axis=noise_level&noise=huber&n=200&estimators=hc,kl").done()
    study = ss.NetworkStudy(noise="huber", estimators=["kl"])
    levels = [0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5]
    app.shows_curve(
        sweep(study, 200, trials=2, noise_level=levels).summary(), "KL robust", "noise_level"
    )
    assert {"Hill climbing", "Floor: draw every edge"} <= app.lines().keys()
    app.sees("weights it up").sees("structural conditions fail here")
    app.slider("Try a threshold").press("End")
    app.until(lambda: "Missed (8)" in app.lines("graph"))


def test_an_uploaded_network_is_used_and_a_broken_one_changes_nothing(visit):
    app = visit(f"{QUICK}&estimators=hc").done()
    upload(app, "rain.bif", SMALL.replace("wet", "<b>wet</b>").encode())
    app.until(lambda: app.texts("graph") == ["rain", "<b>wet</b>"])
    assert "rain" not in app.page.url
    upload(app, "cut.bif", SMALL[:-20].encode())
    app.sees("Line 7: the file ends in the middle")
    upload(app, "big.bif", b" " * 20_000_001)
    app.sees("at most 20 MB")
    assert app.texts("graph") == ["rain", "<b>wet</b>"]
