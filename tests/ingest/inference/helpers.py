from ingest.schema import Learned
from ingest.types import Reading, Spelling


def kinds(result):
    return [(question.key, question.kind) for question in result.findings.questions]


def saved(kind, may_widen=True, **spelling):
    return {"x": Learned(Reading(kind, Spelling(**spelling)), may_widen)}


def notices(result):
    return [(notice.problem.code, notice.problem.column) for notice in result.findings.notices]
