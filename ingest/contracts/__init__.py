"""Writing a schema for other systems, as SQL or as a data contract."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from ingest.contracts import standards
from ingest.contracts.engines import ENGINES
from ingest.documents import describe_schema, to_yaml
from ingest.problems import Problem, Refusal, refuse
from ingest.schema import LEVELS, Schema
from ingest.steps import Step

__all__ = ["TARGETS", "render"]


@dataclass(frozen=True)
class SchemaTarget:
    """A system or standard that a schema can be written for."""

    label: str
    extension: str


TARGETS = {
    **{name: SchemaTarget(engine.label, "sql") for name, engine in ENGINES.items()},
    "yaml": SchemaTarget("Scrydon YAML", "yaml"),
    "frictionless": SchemaTarget("Frictionless Table Schema", "json"),
    "odcs": SchemaTarget("Open Data Contract Standard", "odcs.yaml"),
}


def render(
    schema: Schema,
    table_name: str,
    target: str,
    *,
    description: str = "",
    classification: str = LEVELS[0],
    steps: Sequence[Step] = (),
    keys: Collection[str] = (),
) -> str:
    """Return a schema as text for one of the `TARGETS`. No column gets a level below the table's `classification`.

    Only a schema document has a place for the `steps`. `keys` are those of the referenced columns, such as
    `plans.code`, that are their table's whole primary key. SQL can refer to no others.
    """
    if target not in TARGETS:
        raise Refusal(
            Problem(
                "unknown-schema-target",
                f"{target!r} is not a format that a schema can be exported in.",
                f"Use {', '.join(TARGETS)}.",
            )
        )
    refuse(schema.problems())
    if target in ENGINES:
        from ingest.contracts.sql import script

        return script(schema, table_name, target, description, keys)
    schema = Schema(
        tuple(
            replace(c, classification=max(c.classification, classification, key=LEVELS.index)) for c in schema.columns
        )
    )
    if target == "frictionless":
        return standards.table_schema(schema)
    return to_yaml(
        describe_schema(schema, steps) if target == "yaml" else standards.data_contract(schema, table_name, description)
    )
