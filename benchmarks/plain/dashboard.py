"""What `panel serve` runs for each visitor of the plain page."""

from benchmarks.plain.page import plain_page

plain_page().servable()
