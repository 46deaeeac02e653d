"""A local page for trying cutoffs and reading what they drop."""
