"""A report as a Python object."""
from __future__ import annotations

from ._native import Error, Report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

EXPLAIN, BRIEF = 1, 4  # roof_render_flag
# The theme of JupyterLab or VS Code need not be the system's.
_NOTEBOOK_THEMES = (":is([data-jp-theme-light=true], .vscode-light) & { color-scheme: light; }"
                    ":is([data-jp-theme-light=false], .vscode-dark) & { color-scheme: dark; }")


class Answer:
    """The answer to a command.

    `results` and `warnings` are as in the JSON, and the keys of a single result are attributes. The answer is also
    a sequence of its results, so `pandas.DataFrame(answer)` is their table. `str()` gives the text, and a notebook
    shows the page with its charts.
    """

    __module__ = "roofcalc"

    def __init__(self, report: Report | None, remarks: list[str], flags: int) -> None:
        self._report, self._flags = report, flags
        self._rendered: dict[str, str] = {}
        self._parsed: dict[str, Any] | None = None
        self.remarks = remarks
        """What the command line would say beside the answer, such as the seed that it drew."""

    @property
    def _data(self) -> dict[str, Any]:
        if self._parsed is None:
            import json  # here, as it takes as long to load as all the rest

            text = self._report.render("json", self._flags & EXPLAIN) if self._report else "{}"
            self._parsed = json.loads(text)
        return self._parsed

    @property
    def results(self) -> list[dict[str, Any]]:
        """A record for each result, in the order of the input. Unknown values are None."""
        return self._data.setdefault("results", [])  # type: ignore[no-any-return]

    @property
    def warnings(self) -> list[str]:
        return self._data.setdefault("warnings", [])  # type: ignore[no-any-return]

    @property
    def summary(self) -> dict[str, Any]:
        """What concerns all the results together. It may be empty."""
        return self._data.setdefault("summary", {})  # type: ignore[no-any-return]

    @property
    def headline(self) -> str | None:
        """The answer in a sentence or two."""
        return self._data.get("headline")

    @property
    def advice(self) -> str | None:
        """What to do first."""
        return self._data.get("advice")

    def render(self, format: str) -> str:
        """The answer as "text", "json", "csv", "markdown", "html" or "svg"."""
        if format not in self._rendered:
            if not self._report:
                raise Error(f"this answer cannot be rendered as {format}: it was written to files, or pickled")
            self._rendered[format] = self._report.render(format, self._flags)
        return self._rendered[format]

    def __getattr__(self, key: str) -> Any:
        if key.startswith("_"):
            raise AttributeError(key)
        if len(self) == 1 and key in self[0]:
            return self[0][key]
        if any(key in result for result in self):
            raise AttributeError(f"there are {len(self)} results, so choose one: answer[0][{key!r}]")
        raise AttributeError(f"this answer has no {key!r}", name=key, obj=self)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(self[0] if len(self) == 1 else ())]

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, index: int | str) -> Any:
        """A result by its place, or a key of the only result."""
        if not isinstance(index, str):
            return self.results[index]
        if len(self) != 1:
            raise KeyError(f"there are {len(self)} results, so choose one: answer[0][{index!r}]")
        return self.results[0][index]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.results)

    def __str__(self) -> str:
        return self.render("text") if self._report or self._rendered else "\n".join(self.remarks)

    __repr__ = __str__

    def _repr_html_(self) -> str | None:
        """The page's body, with its style nested so that it does not reach the rest of the notebook."""
        if not self._report and not self._rendered:
            return None
        head, _, body = self.render("html").partition("</style>")
        style = head.partition("<style>")[2].replace(":root", "&") + _NOTEBOOK_THEMES
        body = body.partition("<body>")[2].rpartition("</body>")[0]
        return f'<div class="roofcalc"><style>.roofcalc {{ display: flow-root; {style} }}</style>{body}</div>'

    def __getstate__(self) -> dict[str, Any]:
        """A copy keeps the results, the text and the page. The report itself belongs to this process."""
        for format in ("text", "html") if self._report else ():
            self.render(format)
        return {**vars(self), "_parsed": self._data, "_report": None}


class RequirementError(AssertionError):
    """A test of `require` failed. `answer` is the whole answer."""

    __module__ = "roofcalc"

    def __init__(self, message: str, answer: Answer | None = None) -> None:
        super().__init__(message)
        self.answer = answer
