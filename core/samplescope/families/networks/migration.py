"""Restate the lines of an older file in today's format. The file itself is never rewritten."""

from collections.abc import Sequence

from samplescope.engine.journal import Entry


def migrate(header: Entry, entries: Sequence[Entry]) -> None:
    """Change a file's lines in place. Later runs may have added lines that need no change."""
    if header["version"] < 2 and header["family"] == "network":
        _rename_the_auto_rule(header, entries)


def _rename_the_auto_rule(header: Entry, entries: Sequence[Entry]) -> None:
    """Give the edge rule that format 1 calls "auto" its present name."""
    study, points = header["study"], header["points"]
    methods = [each for point in points for each in (study | point["settings"])["estimators"]]
    if all(method in ("mmpc", "hc", "grasp") for method in methods):
        return  # these use no edge rule, so the command that began the file still continues it
    places = [study, *(point[part] for point in points for part in ("at", "settings"))]
    for place in places + [row for entry in entries for row in entry.get("rows", ())]:
        if place.get("edge_rule") == "auto":
            place["edge_rule"] = "unpruned"
