"""The few steps that SQL does badly. A model names one in `config(step=…)`, and its query is the step's input.

A step is a module with `SCHEMA` and `run(connection, query, scratch, **arguments)`, which yields tables.
"""

VERSIONS = {"cluster": "1", "repeated_spans": "1"}
