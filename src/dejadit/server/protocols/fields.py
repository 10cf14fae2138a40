"""A request's fields, wherever its client has put them: query, form or JSON."""

from typing import Annotated, Any

from fastapi import Depends, Request
from pydantic import BeforeValidator
from starlette.datastructures import UploadFile

from dejadit.errors import DejaditError
from dejadit.server.settings import MAX_BODY_BYTES, MAX_TEXTS


async def _read(request: Request) -> dict[str, Any]:
    """A field that comes several times is a list. A JSON body that is no object is `body`."""
    pairs: list[tuple[str, Any]] = list(request.query_params.multi_items())
    body: Any = {}
    if "json" in request.headers.get("content-type", ""):
        try:
            body = await request.json() if await request.body() else {}
        except (ValueError, RecursionError) as error:
            raise DejaditError("The request's body is not valid JSON.") from error
    else:
        form = await request.form(
            max_files=1, max_fields=2 * MAX_TEXTS, max_part_size=MAX_BODY_BYTES
        )
        for name, value in form.multi_items():
            is_file = isinstance(value, UploadFile)
            pairs.append((name, (value.filename, await value.read()) if is_file else value))  # type: ignore[union-attr]
        await form.close()
    lists: dict[str, list[Any]] = {}
    for name, value in pairs:
        lists.setdefault(name.removesuffix("[]"), []).append(value)
    fields = {name: values[0] if len(values) == 1 else values for name, values in lists.items()}
    return fields | (body if isinstance(body, dict) else {"body": body})


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _comma_listed(value: Any) -> Any:
    return value.split(",") if isinstance(value, str) else value


Fields = Annotated[dict[str, Any], Depends(_read)]
Texts = Annotated[list[str], BeforeValidator(_listed)]
Names = Annotated[list[str], BeforeValidator(_comma_listed)]
Upload = tuple[str | None, bytes]


def key_in(fields: dict[str, Any], name: str) -> str | None:
    key = fields.get(name)
    return key if isinstance(key, str) else None
