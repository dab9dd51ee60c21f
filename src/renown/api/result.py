"""What the toolkit's calls return."""

from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from renown.result import Analysis
from renown.sources.files.reading import File
from renown.views.analysis import FORMATS, render_analysis, write_analysis
from renown.views.output import check_output


@dataclass(frozen=True, repr=False)
class Result:
    """Sentences and named tables. In a notebook it shows as a page, with its pictures."""

    analysis: Analysis
    inputs: list[Path] = field(default_factory=list)

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        """Return the tables by name."""
        return self.analysis.tables

    def save(self, output: File) -> None:
        """Write all as .html, .xlsx or .json, or the first table as .csv, .parquet or .jsonl."""
        check_output(Path(output), FORMATS, self.inputs)
        write_analysis(self.analysis, Path(output))

    def __repr__(self) -> str:
        """Return the sentences, and the names of the tables."""
        return "\n".join([*self.analysis.sentences, f"Tables: {', '.join(self.tables)}"])

    def _repr_html_(self) -> str:
        from renown.views.html import in_frame

        return in_frame(render_analysis(self.analysis))
