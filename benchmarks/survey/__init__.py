"""Every recipe, export format and command, ranked by its distance from a floor."""
