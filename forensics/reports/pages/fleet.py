"""The fleet's page."""

from typing import Any

from gpu_forensics.reports import fleet
from gpu_forensics.reports.pages.templating import fill


def render_fleet_page(report: dict[str, Any]) -> str:
    tables = [
        (key, title, fleet.filled(columns, report[key]), report[key])
        for key, (title, columns) in fleet.TABLES.items()
        if report[key]
    ]
    return fill("fleet.html.j2", str, report=report, fleet=fleet, tables=tables)
