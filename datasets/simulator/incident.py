"""One simulated incident: its files and the answer."""

from dataclasses import dataclass
from pathlib import Path

from gpu_forensics.datasets.labels import Label


@dataclass(frozen=True)
class Incident:
    files: dict[str, bytes]
    label: Label
    layout: str
    launcher: str
    ranks: int
    is_subtle: bool = False  # signs of the cause survive, but each is weak or contested

    def write(self, folder: Path) -> None:
        """Write a case folder: the files under input/, and label.json beside it."""
        (folder / "input").mkdir(parents=True, exist_ok=True)
        for name, content in self.files.items():
            path = folder / "input" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        (folder / "label.json").write_text(self.label.model_dump_json(indent=1) + "\n", "utf-8")
