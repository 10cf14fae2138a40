"""`dejadit database`."""

from typing import Annotated

import typer

from dejadit.cli import console

app = typer.Typer(no_args_is_help=True, help="Look after the store.")


@app.command()
def move(
    url: Annotated[str, typer.Argument(help="postgresql://user@host/name, still empty.")],
) -> None:
    """Copy all memories, glossaries, keys and jobs from the SQLite file to PostgreSQL."""
    from dejadit.storage.moving import move_to_postgres

    print(*(f"{name}: {count:,}" for name, count in move_to_postgres(url).items()), sep="\n")
    console.say("Now set DEJADIT_DATABASE to that address. The SQLite file is left as it was.")
