"""Voidspace's part of the balance report."""

from analysis.games.voidspace.report import findings
from analysis.games.voidspace.report.chapters import chapters, runs
from analysis.games.voidspace.report.rulebook import rulebook
from analysis.reporting.desk import Part

REPORT = Part(
    runs,
    chapters,
    findings=[
        ("challenges", findings.odd_checks),
        ("pushing", findings.helpers),
        ("void", findings.void_table),
    ],
    rulebook=rulebook,
)
