"""Block rules for what documentation sites add to CommonMark.

They only find where the text is. Each kind of site then renders its own markers, which stay.
"""

import re

import regex
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

TITLE, ATTRIBUTE = "title", "attribute"  # The tags of text that shares its line with a marker.

# What follows each of these is indented: admonitions, tabs, footnotes and definitions.
_CONTAINER = re.compile(
    r"""(?:(?:!!!|\?\?\?\+?) +[\w-][\w -]*?|===[!+]{0,2}(?= +"))(?: +"(?P<title>.*)")?[ \t]*$"""
    r"|\[\^[^\]\s]+\]:[ \t]*|(?P<definition>:)[ \t]+(?=\S)"
)
_MARKER = re.compile(
    r":{3,} ?[a-z]+(?:\[(?P<label>.+)\](?:\{.*\})?| +(?P<title>[^{\s].*?))|:{3,}.*"
    r"|/{3,} \w+ \| (?P<heading>.+?)|/{3,}.*"
    r"|\[![A-Za-z]+\][+-]?(?: +(?P<alert>.+?))?|\[\[?_?TOC_?\]\]?|\[\[toc\]\]"
    r"|\*\[[^\]]+\]:(?P<meaning>.*?)"
    r"|-*8<-+.*|\{:.*\}|(?:(?:\{\{[<%].*?[>%]\}\}|\{%.*?%\}) *)+|import .* from ['\"].*"
)
_CODE = r"(?:code|highlight|mermaid|math|katex|comment)[\w-]*"
# From its first line on, each of these holds no text.
_OPAQUE = regex.compile(
    r"\$\$.{0,20000}?\$\$|\\\[\s*\n.{0,20000}?\\\]|\\begin\{(\w+\*?)\}.{0,20000}?\\end\{\1\}"
    rf"|\{{\{{[<%] *({_CODE})\b(?:(?!\{{\{{[<%] *\2).){{0,20000}}?\{{\{{[<%] */\2 *[>%]\}}\}}"
    rf"|\{{%-? *({_CODE})\b.{{0,20000}}?\{{%-? *end\3 *-?%\}}"
    rf"|\{{\{{[<%](?:(?![>%]\}}\}}).){{0,2000}}[>%]\}}\}}",
    regex.DOTALL,
)
BRACES = r"(?P<braces>\{(?:[^{}]++|(?&braces))*+\})"
JSX_TAG = rf"""<(?:/?[A-Za-z][\w.:-]*+(?:[^<>{{}}"']++|"[^"]*+"|'[^']*+'|{BRACES})*+|/?)>"""
_TAGS = regex.compile(rf"(?:(?:{JSX_TAG}|(?&braces))[ \t]*)+")
_CLOSERS = re.compile(r"(?:</[\w.:-]*>[ \t]*)+$")
_SCRIPT = regex.compile(
    rf"(?:import|export)\b(?:[^{{}}\n]++|{BRACES}|\n(?![ \t]*\n))*+"
    r"|<(style|script|pre|svg|math)\b.*?</\2>",
    regex.DOTALL,
)
_SHOWN = re.compile(r'''\s(?:label|title|alt)="([^"\n]+)"''')
_ENDS = ["paragraph", "reference", "blockquote", "list"]


def parser(is_mdx: bool) -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"store_labels": True, "maxNesting": 50})
    markdown.enable(["table", "strikethrough"]).disable("text_join")
    markdown.normalizeLink = markdown.normalizeLinkText = str  # type: ignore[assignment,method-assign]
    markdown.validateLink = lambda url: True  # type: ignore[method-assign]
    if is_mdx:
        markdown.disable(["code", "html_block"])
    for rule in (_opaque, _marker, _container, *[_jsx] * is_mdx):
        markdown.block.ruler.before("table", rule.__name__, rule, {"alt": _ENDS})
    return markdown


def _start(state: StateBlock, line: int) -> int | None:
    """Where its text starts, unless it is indented code."""
    return None if state.is_code_block(line) else state.bMarks[line] + state.tShift[line]


def _add_text(state: StateBlock, line: int, span: tuple[int, int], tag: str) -> None:
    if state.src[slice(*span)].strip():
        token = state.push("inline", tag, 0)
        token.content, token.map = state.src[slice(*span)].strip(), [line, line + 1]
        token.meta["rest"] = state.src[span[0] : state.eMarks[line]].strip()


def _last_line(state: StateBlock, first: int, end: int, offset: int) -> int | None:
    """The line that the offset ends, if it ends one."""
    line = next((n for n in range(first, end) if state.eMarks[n] >= offset), None)
    return None if line is None or state.src[offset : state.eMarks[line]].strip() else line


def _opaque(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    start = _start(state, line)
    found = None if start is None else _OPAQUE.match(state.src, start)
    if not found or (last := _last_line(state, line, end, found.end())) is None:
        return False
    state.line = state.line if silent else last + 1
    return True


def _marker(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    start = _start(state, line)
    if start is None:
        return False
    stop = start + len(state.src[start : state.eMarks[line]].rstrip())
    if not (found := _MARKER.fullmatch(state.src, start, stop)):
        return False
    if not silent:
        if found.lastgroup:
            _add_text(state, line, found.span(found.lastgroup), TITLE)
        state.line = line + 1
    return True


def _container(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    start = _start(state, line)
    if start is None or not (found := _CONTAINER.match(state.src, start, state.eMarks[line])):
        return False
    if not silent:
        if found["title"]:
            _add_text(state, line, found.span("title"), TITLE)
        saved = state.bMarks[line], state.tShift[line], state.sCount[line], state.blkIndent
        state.blkIndent += min(len(found[0]), 4) if found["definition"] else 4
        state.bMarks[line], state.tShift[line], state.sCount[line] = found.end(), 0, state.blkIndent
        state.level += 1
        state.md.block.tokenize(state, line, end)
        state.level -= 1
        state.bMarks[line], state.tShift[line], state.sCount[line], state.blkIndent = saved
        state.line = max(state.line, line + 1)
    return True


def _jsx(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Code, or tags alone on their lines, or tags around one line of text."""
    start = state.bMarks[line] + state.tShift[line]
    script = None if silent else _SCRIPT.match(state.src, start)
    if not (found := script or _TAGS.match(state.src, start)):
        return False
    last, closers = _last_line(state, line, end, found.end()), None
    if last is None and found.end() <= state.eMarks[line] and not script:
        closers = _CLOSERS.search(state.src, found.end(), state.eMarks[line])
        is_plain = closers and "<" not in state.src[found.end() : closers.start()]
        last = line if is_plain and found[0][1:2].isupper() else None
    if last is not None and not silent:
        for number in range(line, last + 1) if not script else ():
            shown = _SHOWN.finditer(
                state.src, max(start, state.bMarks[number]), min(found.end(), state.eMarks[number])
            )
            for value in shown:
                _add_text(state, number, value.span(1), ATTRIBUTE)
        if closers:
            _add_text(state, line, (found.end(), closers.start()), TITLE)
        state.line = last + 1
    return last is not None
