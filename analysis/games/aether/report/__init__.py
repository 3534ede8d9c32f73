"""Aether's part of the balance report."""

from analysis.games.aether.report import findings
from analysis.games.aether.report.calculators import calculators
from analysis.games.aether.report.chapters import chapters
from analysis.games.aether.report.rulebook import rulebook
from analysis.games.aether.report.runs import runs
from analysis.reporting.desk import Part

REPORT = Part(
    runs,
    chapters,
    findings=[
        ("chases", findings.escape),
        ("rulings", findings.as_written),
        ("fatigue", findings.crossing),
        ("navigation", findings.off_lane),
        ("fuel", findings.fuel),
        ("navigation", findings.via_core),
    ],
    cautions={"fatigue": findings.best_rest},
    calculators=calculators,
    rulebook=rulebook,
)
