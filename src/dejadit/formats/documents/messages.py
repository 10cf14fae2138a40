"""What JSON and YAML message files share."""

import re
from collections.abc import Sequence

_TECHNICAL = re.compile(
    r"\w+(?:Id|_id)|(?i:id|key|type|kind|slug|url|uri|href|src|path|link|to|icon|image|class(name)?|layout"
    "|template|color|format|lang|locale|version|target|variant|position)"
)
_IDENTIFIER = re.compile(r"[a-z\d][\w./:#-]*")
_ALWAYS = re.compile(
    r"(?:\.{0,2}/|#)[\w./?=#-]+|[\w./-]+\.(?:png|jpe?g|svg|gif|webp|ico|css|js|html|mdx?)"
)


def key_of(path: Sequence[str]) -> str:
    return "/".join(part.replace("~", "~0").replace("/", "~1") for part in path)


def is_identifier(path: Sequence[str], text: str) -> bool:
    """A path, or one lower-case word under a name such as "type"."""
    name = path[-1] if path else ""
    is_named = _TECHNICAL.fullmatch(name) and text.lower() != name.lower()
    return bool(_ALWAYS.fullmatch(text) or (is_named and _IDENTIFIER.fullmatch(text)))
