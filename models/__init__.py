"""Recipes: one folder of SQL models and a `recipe.toml` each."""
