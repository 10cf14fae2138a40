"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from dejadit.options import DeviceName, Formality

Source = Annotated[str | None, typer.Option("--from", metavar="LANG", help="The source language.")]
Target = Annotated[str | None, typer.Option("--to", metavar="LANG", help="The target language.")]
Json = Annotated[bool, typer.Option("--json", help="Write one JSON object a line.")]
BeamWidth = Annotated[int, typer.Option(help="The beam's width. Wider is slower.")]
DeviceOption = Annotated[DeviceName, typer.Option(help="cuda is an NVIDIA GPU.")]
FormalityOption = Annotated[
    Formality, typer.Option(help="The form of address. auto follows the memory.")
]
Threshold = Annotated[
    float | None, typer.Option(metavar="SCORE", help="The lowest fuzzy score to use, from 0 to 1.")
]
ModelName = Annotated[
    list[str] | None,
    typer.Option(
        "--model",
        metavar="HUB_ID|FOLDER",
        help="By default, the pair's best. Of several, the first that serves, or two in a row.",
    ),
]
Llm = Annotated[str | None, typer.Option(metavar="NAME", help="A language model at --llm-url.")]
LlmUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="An OpenAI-compatible server. It gets your text.")
]
LlmBelow = Annotated[
    float | None, typer.Option(metavar="CONFIDENCE", help="Send it only the less sure sentences.")
]
Memories = Annotated[
    list[str] | None,
    typer.Option("--memory", metavar="NAME|FILE", help="Repeat it for several, the first on top."),
]
Glossaries = Annotated[
    list[str] | None,
    typer.Option(
        "--glossary", metavar="NAME|FILE", help="Repeat it for several, the first on top."
    ),
]
Sensitive = Annotated[Path | None, typer.Option(help="Words that must, or must not, appear.")]
SourceColumn = Annotated[str | None, typer.Option(help="A sheet's heading, letter or number.")]
TargetColumn = Annotated[str | None, typer.Option(help="The same; a new heading adds a column.")]


RedoDrafts = Annotated[
    bool, typer.Option("--redo-drafts", help="Replace what no person has written or approved.")
]
Keep = Annotated[
    list[str] | None, typer.Option(metavar="REGEX", help="Never translate this. Repeat it.")
]
