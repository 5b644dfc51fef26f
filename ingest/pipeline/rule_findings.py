"""What a finished check says of its columns' rules: which of them warned, and what each asks of a value."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ingest import parts, rules
from ingest.blocks import Notice
from ingest.column_rules import RuleWarning
from ingest.findings import Cause, Findings
from ingest.problems import Problem
from ingest.recipe import Recipe
from ingest.rules import ColumnRule, Lookups
from ingest.storage import StoragePath

WARNING = Problem("rule-warning", "Warning: ", "These rows are still loaded, because the rule only warns.")
UNCHECKED = Problem("rule-not-checked", "")


def with_rule_findings(
    findings: Findings,
    recipe: Recipe,
    folder: StoragePath,
    lookups: Callable[[], Lookups],
    *,
    quotable: Callable[[ColumnRule], bool] = lambda _: True,
    unchecked: Callable[[ColumnRule], str] = lambda _: "",
) -> Findings:
    """Return the findings with the warnings about their good rows, and with each broken rule put into words.

    Only the rules that are `quotable` are quoted. `unchecked` says why a rule could not be applied in full, if so.
    """
    if not rules.any_in(recipe.columns) or any(findings.schema.problems()):
        return findings
    found = rules.column_rules(rules.columns_of_check(recipe.by_key, findings.schema))
    columns = {column.name: column for column in findings.schema.included}
    warning = [rule for rule in found if rule.only_warns]
    breaches = list(rules.breaches(warning, parts.read_rows(folder, findings), lookups())) if warning else []

    def words(rule: ColumnRule) -> str:
        is_telling = quotable(rule) and rule.name != "unique"
        return f"The rule: {rule.column.rules.in_words(rule.name)}." if is_telling else ""

    notices = [notice for notice in findings.notices if notice.problem.code not in (WARNING.code, UNCHECKED.code)]
    for breach in breaches:
        header, message = columns[breach.rule.columns[0]].label, WARNING.message + _lowered(breach.problem.message)
        fix = f"{words(breach.rule)} {WARNING.fix}".strip()
        problem = replace(WARNING, message=message, fix=fix, column=header, value=breach.examples[0][1])
        notices.append(Notice(problem, breach.count, needs_attention=True))
    for rule in found:
        if reason := unchecked(rule):
            notices.append(Notice(replace(UNCHECKED, message=reason, column=columns[rule.columns[0]].label)))
    explained = {(rule.problem.code, columns[rule.columns[0]].key): (words(rule), rule.problem.fix) for rule in found}
    return replace(
        findings,
        notices=tuple(notices),
        warnings=tuple(RuleWarning(each.rule.column.name, each.rule.name, each.count) for each in breaches),
        causes=tuple(_with_fix(each, explained.get((each.first.code, each.key), ())) for each in findings.causes),
    )


def _with_fix(cause: Cause, sentences: Sequence[str]) -> Cause:
    return replace(cause, first=replace(cause.first, fix=" ".join(sentences).strip())) if sentences else cause


def _lowered(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]
