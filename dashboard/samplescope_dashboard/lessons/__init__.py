"""Short lessons, each a Markdown file around a preset of a page."""
