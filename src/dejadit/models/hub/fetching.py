"""Fetching a checkpoint from the Hugging Face hub."""

import logging
from dataclasses import dataclass
from pathlib import Path

import httpx2
import huggingface_hub as hub
from huggingface_hub import errors

from dejadit.errors import DejaditError, Refused
from dejadit.models.families import family_of
from dejadit.models.prepare.checkpoint import read_json, weight_files

_log = logging.getLogger(__name__)
_REFUSALS = (401, 403, 404)  # The hub answers 401 for a repository that does not exist.


@dataclass(frozen=True)
class Download:
    folder: Path
    licence: str


def locate(name: str) -> Download:
    """A folder as it is, or else a hub id."""
    folder = Path(name).expanduser()
    return Download(folder, "see its folder") if folder.is_dir() else download(name)


def download(name: str, again: bool = False) -> Download:
    try:
        return _download(name, again)
    except errors.HFValidationError as error:
        raise DejaditError(f"The model {name!r} is neither a folder nor a hub id.") from error
    except (httpx2.HTTPError, OSError) as error:
        # A refused file comes wrapped in an error about the local cache.
        answer = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
        if answer is not None and answer.status_code in _REFUSALS:
            raise Refused(
                f"The model {name} is not a folder, and the hub does not offer it (HTTP "
                f"{answer.status_code}). Check the name, or set HF_TOKEN if it is private."
            ) from error
        if folder := _already_downloaded(name):
            return Download(folder, "unknown")
        raise DejaditError(
            f"Cannot download the model {name}: {type(error).__name__}: {error}. "
            "Check the network, or give --model a folder that holds the model."
        ) from error


def _download(name: str, again: bool) -> Download:
    info = hub.model_info(name, timeout=30)
    names = [file.rfilename for file in info.siblings or []]
    if "config.json" not in names:
        raise DejaditError(f"The hub's {name} is no model: it has no config.json.")
    config = Path(hub.hf_hub_download(name, "config.json", force_download=True))
    needed = _needed(config, name, names)
    licence = str((info.card_data and info.card_data.license) or "not stated")
    if again or not all((config.parent / file).exists() for file in needed):
        _log.info("Downloading %s (licence: %s).", name, licence)
    for file in needed:
        hub.hf_hub_download(name, file, revision=config.parent.name, force_download=again)
    return Download(config.parent, licence)


def _needed(config: Path, name: str, names: list[str]) -> list[str]:
    return [*family_of(read_json(config), name).tokenizer_files(names), *weight_files(names)]


def _already_downloaded(name: str) -> Path | None:
    config = hub.try_to_load_from_cache(name, "config.json")
    if not isinstance(config, str):
        return None
    names = [path.name for path in Path(config).parent.iterdir()]
    whole = weight_files(names) and set(_needed(Path(config), name, names)) <= set(names)
    return Path(config).parent if whole else None
