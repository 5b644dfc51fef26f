"""Names and text in an engine's SQL. sqlglot quotes them all."""

import re

from sqlglot import exp


def identifier(name: str, engine: str) -> str:
    """Return a name in the engine's quotes."""
    return exp.to_identifier(name, quoted=True).sql(engine)


def literal(text: str, engine: str) -> str:
    """Return text as a constant of the engine, with `without_controls` applied."""
    return exp.Literal.string(without_controls(text, engine)).sql(engine)


def without_controls(text: str, engine: str) -> str:
    """Return text without what an engine or its client would act on, even inside quotes."""
    # No engine takes NUL, and on one line text cannot pass for a command in a client that reads by line.
    text = re.sub(r"[\x00-\x1f\x7f]+", " ", text)
    return text.replace("${", "$ {") if engine == "databricks" else text  # It substitutes variables.
