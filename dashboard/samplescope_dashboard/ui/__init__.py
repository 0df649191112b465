"""Parts of pages that know no model family."""
