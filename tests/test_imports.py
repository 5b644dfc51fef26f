"""Any module can be the first to be imported.

Each command imports only what it needs, so it can meet a circle of imports from another side than the tests do, which
have imported everything. To start Python for each module would take minutes, so the imports are followed in the source.
"""

import ast
from pathlib import Path

ROOT = Path(__file__).parent.parent


def imports_by_module():
    """For each module, what it imports at its top level, as pairs of a module and a name in it."""
    found = {}
    for path in [*ROOT.glob("ingest/**/*.py"), *ROOT.glob("scrydon/**/*.py")]:
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        statements = [each for each in ast.parse(path.read_bytes()).body if isinstance(each, ast.ImportFrom)]
        found[module] = [(each.module, alias.name) for each in statements for alias in each.names]
    return found


def circles_from(first, imports):
    """Yields each chain of imports that asks a module for a name while that module is still at its own imports."""
    begun = set()

    def enter(module, chain):
        if module in imports and module not in begun:
            yield from enter(module.rpartition(".")[0], chain)
        if module in imports and module not in begun:  # Its package may have imported it.
            begun.add(module)
            chain = [*chain, module]
            for source, name in imports[module]:
                yield from enter(source, chain)
                if f"{source}.{name}" in imports:
                    yield from enter(f"{source}.{name}", chain)
                elif source in chain:
                    yield " → ".join([*chain[chain.index(source) :], source])

    return enter(first, [])


def test_no_module_fails_when_it_is_imported_first():
    imports = imports_by_module()
    assert {circle for module in imports for circle in circles_from(module, imports)} == set()
