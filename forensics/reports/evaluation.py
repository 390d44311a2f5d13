"""An evaluation, for the terminal."""

from typing import Any

from gpu_forensics.reports.plain import printable

_PLOT_WIDTH = 40
_LISTED = 20
_TABLES = (
    {"right": "right", "useful": "useful", "harmful": "harmful"},
    {"top_1": "top-1", "top_3": "top-3", "false_accusations": "false accusations"},
)


def render_evaluation(result: dict[str, Any]) -> str:
    basis = ", ".join(f"{count} {name}" for name, count in result["basis"].items())
    lines = [f"{result['cases']} cases ({basis}). Intervals are 95%.", ""]
    for columns in _TABLES:
        lines.append(_row("", list(columns.values())))
        for method, own in result["methods"].items():
            if any(own[key]["of"] for key in columns):
                lines.append(_row(method, [_share(own[key]) for key in columns]))
        lines.append("")
    if "recall" in result:  # another tool's answers come with no hypotheses
        lines.append(f"A right answer was among the hypotheses: {_share(result['recall'])}")
    if result["calibration"]:
        lines += [
            f"Confidence of 0.8 or more: {_share(result['confident'])}; wrong among those: "
            f"{_share(result['confident_and_wrong'])}",
            "",
        ]
    lines.append(_row("By labelled fault", ["right", "taken for"]))
    for fault, share in result["by_fault"].items():
        said = ", ".join(f"{name} {count}" for name, count in result["confusion"][fault].items())
        lines.append(_row(fault, [_share(share), said]))
    if result["calibration"]:
        lines += [
            "",
            f"Calibration (error {result['calibration_error']}): | confidence, o share right, - "
            "its interval",
        ]
    lines += [
        f"  {b['confidence']:.2f}  0[{_plot(b)}]1  {b['count']}/{b['of']}"
        for b in result["calibration"]
    ]
    harmful = [f"{case}: {harm}" for case, harm in result["harmful"].items()]
    lists = {"harmful": harmful, "wrong": result["wrong"], "problems": result["problems"]}
    for title, whole in lists.items():
        items, rest = whole[:_LISTED], len(whole) - _LISTED
        more = [f"and {rest} more, listed by --format json"] if rest > 0 else []
        lines += ["", title.capitalize(), *(f"  {item}" for item in items + more)] if items else []
    return "\n".join(map(printable, lines)) + "\n"


def _row(name: str, cells: list[str]) -> str:
    return (f"{name:23}" + "".join(f"{cell:21}" for cell in cells)).rstrip()


def _share(share: dict[str, Any]) -> str:
    low, high = share["interval"]
    return f"{share['count']}/{share['of']} ({100 * low:.0f}-{high:.0%})" if share["of"] else "-"


def _plot(point: dict[str, Any]) -> str:
    low, high, said, right = (
        round(x * _PLOT_WIDTH)
        for x in (*point["interval"], point["confidence"], point["count"] / point["of"])
    )
    return "".join(
        "o" if n == right else "|" if n == said else "-" if low <= n <= high else " "
        for n in range(_PLOT_WIDTH + 1)
    )
