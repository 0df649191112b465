"""The entry point of `panel serve dashboard`, which runs it once for each visitor."""

from samplescope_dashboard.app import create_app

create_app().servable(title="SampleScope", location=False)
