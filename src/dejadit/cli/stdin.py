"""Standard input in batches of whatever has arrived, so that a pipe is answered line by line."""

import io
import queue
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress

from dejadit.formats.entry import MAX_SEGMENT_CHARACTERS
from dejadit.formats.reading import decode, reading

_BATCH = 2000
_PAUSE_SECONDS = 0.002


def line_batches() -> Iterator[list[str]]:
    """Lines with their endings."""
    arrived: queue.Queue[str | Exception | None] = queue.Queue(2 * _BATCH)

    def read() -> None:
        try:
            with reading("Standard input"):
                text = decode(io.FileIO(sys.stdin.fileno(), closefd=False))
                while line := text.readline(MAX_SEGMENT_CHARACTERS + 3):
                    arrived.put(line)
            arrived.put(None)
        except Exception as error:
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        items = [arrived.get()]
        with suppress(queue.Empty):
            while isinstance(items[-1], str) and len(items) < _BATCH:
                items.append(arrived.get(timeout=_PAUSE_SECONDS))
        if isinstance(items[-1], Exception):
            raise items[-1]
        if lines := [item for item in items if isinstance(item, str)]:
            yield lines
        if items[-1] is None:
            return
