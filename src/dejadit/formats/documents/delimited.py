"""CSV and TSV sheets. Only the cells that are filled are written again."""

import re

from dejadit.formats import headers, table
from dejadit.formats.documents import sheet
from dejadit.formats.documents.base import Document, ReadOptions
from dejadit.formats.documents.source_text import SourceText, Span


def read(options: ReadOptions) -> Document:
    source, rows = SourceText.read(options.path), list(table.read_rows(options.path))
    separator, quoted = table.dialect(options.path)
    bare = f"[^{re.escape(separator)}\r\n]*"
    cell = re.compile(f' *"(?:[^"]|"")*+"|{bare}' if quoted else bare)

    def put(line: int, column: int, text: str) -> None:
        (text,) = table.guard([text])
        text = table.quote(text, separator) if quoted else re.sub(r"[\t\r\n]+", " ", text)
        end = source.line_starts[line - 1] - 1
        for passed in range(column + 1):
            span = Span(*cell.match(source.text, end + 1).span())  # type: ignore[union-attr]
            end = span.end
            if passed < column and source.text[end : end + 1] != separator:
                source.replace(Span(end, end), separator * (column - passed), text)
                return
        source.replace(span, text)

    slots = list(sheet.slots("", rows, options, put))
    return Document(slots, source.save, headers.declared(rows), bilingual=True)
