"""Results go to standard output. Progress and messages go to standard error."""

import dataclasses
import functools
import io
import json
import logging
import os
import re
import sys
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from dejadit import progress

if TYPE_CHECKING:
    from rich.progress import Progress

    from dejadit.formats.entry import Skipped

_QUIET_SECONDS = 0.5  # Work that is over sooner shows no bar.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_lock = threading.Lock()


def install() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    logger = logging.getLogger("dejadit")
    logger.addHandler(_Messages())
    logger.setLevel(logging.INFO)
    if sys.stderr.isatty():
        progress.display.set(_bar)
    else:
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")


def say(message: str) -> None:
    print("\n".join(map(visible, message.split("\n"))), file=sys.stderr)


def say_skipped(skipped: Sequence["Skipped"]) -> None:
    first = {(item.file, item.reason): item.line for item in reversed(skipped)}
    for (file, reason), count in Counter((item.file, item.reason) for item in skipped).items():
        say(f"{file}: {count:,} skipped because {reason}; first on line {first[file, reason]}")


def visible(text: str) -> str:
    """Users' text on one line, and unable to steer the terminal."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def to_json(value: Any) -> str:
    line = json.dumps(value, ensure_ascii=False, default=_fields)
    return re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", line)


def _fields(value: Any) -> Any:
    if not dataclasses.is_dataclass(value):
        return str(value)
    return {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.repr}


def print_table(rows: Sequence[Sequence[str]]) -> None:
    cells = [list(map(visible, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def print_records(records: Sequence[Any], as_json: bool, if_empty: str) -> None:
    """Dataclasses, as JSON lines or as a table."""
    if as_json:
        for record in records:
            print(to_json(record))
    elif records:
        rows = [list(map(str, _fields(record).values())) for record in records]
        print_table([[name.upper() for name in _fields(records[0])], *rows])
    else:
        say(if_empty)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@functools.cache
def _bars() -> "Progress":
    from rich import console, progress

    label = progress.TextColumn("{task.description}", markup=False)
    columns = (progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn())
    output = console.Console(stderr=True)
    return progress.Progress(label, *columns, console=output, transient=True, redirect_stdout=False)


@contextmanager
def _bar(label: str, total: float | None) -> Iterator[progress.Advance]:
    bars = _bars()
    task = bars.add_task(visible(label), total=total)
    delay = threading.Timer(_QUIET_SECONDS, bars.start)
    delay.daemon = True
    delay.start()
    try:
        yield functools.partial(bars.advance, task)
    finally:
        delay.cancel()
        delay.join()
        with _lock:
            bars.remove_task(task)
            if not bars.tasks and bars.live.is_started:
                bars.stop()
