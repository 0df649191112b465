import os

import pytest
from hypothesis import settings

from samplescope.settings import registry

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _forget_the_classes_that_a_test_defines():
    with registry.temporary():
        yield


@pytest.fixture(autouse=True, scope="session")
def _keep_classes_out_of_the_user_s_folder(tmp_path_factory):
    os.environ["SAMPLESCOPE_CLASSES"] = str(tmp_path_factory.mktemp("classes"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"No test may be skipped in CI: {report.longrepr[-1]}"
    return report
