"""MDX: Markdown with JSX, expressions and imports in the place of HTML."""

from dejadit.formats.documents import markdown
from dejadit.formats.documents.base import Document, ReadOptions


def read(options: ReadOptions) -> Document:
    return markdown.read(options, is_mdx=True)
