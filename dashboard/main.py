"""The entry point of `panel serve dashboard`, which runs it once for each visitor."""

from samplescope_dashboard.app import create_guarded_app

create_guarded_app().servable(title="SampleScope", location=False)
