"""The prepared models in the data folder: finding one, and preparing it on first use."""

import hashlib
import json
import logging
import shutil
import uuid
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from dejadit import paths, progress
from dejadit.errors import Damaged
from dejadit.models.runtime.interface import Precision
from dejadit.models.runtime.model import LstmModel, Model, TransformerModel
from dejadit.models.runtime.phrases import PhraseModel
from dejadit.models.runtime.sessions import check_gpu

_PREPARATION = 9  # Raise it when prepared files change, and models are prepared again.
_KINDS: dict[str, Callable[[Path], Model]] = {
    "transformer": TransformerModel,
    "lstm": LstmModel,
    "phrases": PhraseModel,
}
_log = logging.getLogger(__name__)
_loaded: weakref.WeakValueDictionary[str, Model] = weakref.WeakValueDictionary()


@dataclass(frozen=True)
class PreparedModel:
    name: str
    licence: str
    megabytes: int


def load_model(name: str | Path, precision: Precision = "int8") -> Model:
    """Load a hub id or a folder. A hub model needs the network only the first time."""
    if precision == "half":
        check_gpu()
    local = Path(name).expanduser()
    name = str(local.resolve() if local.is_dir() else name)
    folder = _root() / _digest(name, precision == "int8" or precision)
    origin = _digest(_PREPARATION, _listing(local) if local.is_dir() else None)
    if not _is_whole(folder, origin):
        with FileLock(f"{folder}.lock"):
            if not _is_whole(folder, origin):
                _prepare(name, folder, precision, origin)
    key = str(folder) + json.loads((folder / "model.json").read_bytes())["fingerprint"]
    return _loaded.get(key) or _loaded.setdefault(key, _open(folder))


def load_once(checkpoint: Path, scratch: Path) -> Model:
    """A model that is prepared in a new folder of the caller's, and not kept in the data folder."""
    _convert(checkpoint, scratch, "int8", {"name": str(checkpoint), "licence": ""})
    return _open(scratch)


def load_in_float(model: Model, scratch: Path) -> Model | None:
    """Its twin without rounding, in a new folder, if its checkpoint is still there."""
    from dejadit.models.preparation import prepare

    if not (checkpoint := Path(model.settings["checkpoint"])).is_dir():
        return None
    prepare(checkpoint, scratch, "float32", {"name": model.name, "fingerprint": ""})
    return _open(scratch)


def choice_file(candidates: object) -> Path:
    """Where the choice among these defaults is remembered."""
    return _root() / f"default-{_digest(candidates)}"


def prepared_models() -> list[PreparedModel]:
    models = []
    for path in _root().glob("[!.]*/model.json"):
        settings = json.loads(path.read_bytes())
        size = sum(file.stat().st_size for file in path.parent.iterdir())
        models.append(PreparedModel(settings["name"], settings["licence"], round(size / 1e6)))
    return sorted(models, key=lambda model: model.name)


def _root() -> Path:
    root = paths.home() / "models"
    root.mkdir(exist_ok=True)
    return root


def _digest(*parts: object) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=8).hexdigest()


def _listing(folder: Path) -> list[tuple[str, int, int]]:
    files = ((path.name, path.stat()) for path in sorted(folder.iterdir()) if path.is_file())
    return [(name, status.st_size, status.st_mtime_ns) for name, status in files]


def _is_whole(folder: Path, origin: str) -> bool:
    """Whether it was prepared from these very files, and none of its own has been cut off."""
    with suppress(OSError, ValueError, KeyError):
        record = json.loads((folder / "contents.json").read_bytes())
        sizes = record["sizes"].items()
        return record["origin"] == origin and all(
            (folder / n).stat().st_size == s for n, s in sizes
        )
    return False


def _open(folder: Path) -> Model:
    kind = json.loads((folder / "model.json").read_bytes())["kind"]
    return _KINDS[kind](folder)


def _prepare(name: str, folder: Path, precision: Precision, origin: str) -> None:
    from dejadit.models.hub import fetching  # Slow to load, and needed only once.

    found = fetching.locate(name)
    with paths.staged(folder, exclusive=True) as scratch:
        about = {"name": name, "licence": found.licence}
        try:
            _convert(found.folder, scratch, precision, about)
        except Damaged:
            if Path(name).is_dir():
                raise
            _log.warning("The download of %s is damaged, and is fetched again.", name)
            shutil.rmtree(scratch, ignore_errors=True)
            _convert(fetching.download(name, again=True).folder, scratch, precision, about)
        sizes = {file: size for file, size, _ in _listing(scratch)}
        (scratch / "contents.json").write_text(json.dumps({"origin": origin, "sizes": sizes}))
        shutil.rmtree(folder, ignore_errors=True)


def _convert(checkpoint: Path, folder: Path, precision: Precision, about: dict[str, str]) -> None:
    from dejadit.models.preparation import prepare
    from dejadit.models.prepare import calibration

    about = about | {"fingerprint": uuid.uuid4().hex, "checkpoint": str(checkpoint)}
    prepare(checkpoint, folder, precision, about)
    if (folder / "calibration.npz").exists():
        with progress.task(f"Calibrating {about['name']}"):
            calibration.calibrate(TransformerModel(folder))
