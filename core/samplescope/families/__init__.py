"""One folder for each kind of study. A line here enters it, and its view, in the registry."""

# isort: off
import samplescope.families.generative.view
import samplescope.families.networks.view
import samplescope.families.regression.view
import samplescope.families.discrete.view
import samplescope.families.functions.study  # noqa: F401
