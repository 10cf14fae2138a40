"""`dejadit serve` and `dejadit keys`."""

from typing import TYPE_CHECKING, Annotated

import typer

from dejadit.cli import arguments, console
from dejadit.errors import needs_extra
from dejadit.options import Options
from dejadit.server.settings import Settings

if TYPE_CHECKING:
    from dejadit.storage.keys import Keys

keys = typer.Typer(no_args_is_help=True, help="Give tenants keys to the server.")
MemoryNames = Annotated[
    list[str] | None, typer.Option("--memory", metavar="NAME", help="Used where none is named.")
]
GlossaryNames = Annotated[
    list[str] | None, typer.Option("--glossary", metavar="NAME", help="Used where none is named.")
]


def serve(
    host: Annotated[str, typer.Option(help="Any but loopback needs keys.")] = Settings.host,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="0 takes a free one.")
    ] = Settings.port,
    model: arguments.ModelName = None,
    llm: arguments.Llm = None,
    llm_url: arguments.LlmUrl = None,
    llm_below: arguments.LlmBelow = None,
    memory: MemoryNames = None,
    glossary: GlossaryNames = None,
    beam: arguments.BeamWidth = 1,
    index_mb: Annotated[int, typer.Option(min=1, help="For loaded indexes.")] = Settings.index_mb,
    upload_mb: Annotated[
        int, typer.Option(min=1, max=900, help="The largest file.")
    ] = Settings.upload_mb,
    quota_mb: Annotated[
        int, typer.Option(min=1, help="What one tenant may store.")
    ] = Settings.quota_mb,
    opus_cat: Annotated[
        str | None, typer.Option(metavar="MEMORY", help="Answer OPUS-CAT's plug-ins, with no key.")
    ] = None,
    opus_cat_port: Annotated[
        int, typer.Option(min=0, max=65535, help="Their port.")
    ] = Settings.opus_cat_port,
    device: arguments.DeviceOption = "cpu",
) -> None:
    """Serve the workbench, the REST API, and the protocols of other engines."""
    with needs_extra("server", "The server"):
        from dejadit.server.running import run

    options = Options(beam=beam, device=device, llm=llm, llm_url=llm_url, llm_below=llm_below)
    named = (model or [], memory or [], glossary or [])
    run(
        Settings(
            host, port, *named, options, index_mb, upload_mb, opus_cat, opus_cat_port, quota_mb
        )
    )


def _keys() -> "Keys":
    from dejadit.storage.database import home_database
    from dejadit.storage.keys import Keys

    return Keys(home_database())


@keys.command()
def create(
    tenant: Annotated[str, typer.Argument(help="Any name. A tenant's keys share its data.")],
    memory: MemoryNames = None,
    glossary: GlossaryNames = None,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="It may only translate and read.")
    ] = False,
) -> None:
    """Print a new key. It is not stored, and cannot be shown again."""
    print(_keys().create(tenant, memory or [], glossary or [], read_only))


@keys.command("list")
def list_keys(as_json: arguments.Json = False) -> None:
    """List the keys, by id."""
    console.print_records(_keys().all(), as_json, "There are no keys.")


@keys.command()
def revoke(key: Annotated[str, typer.Argument(metavar="ID|KEY")]) -> None:
    """Refuse a key from the next request on."""
    _keys().revoke(key)
