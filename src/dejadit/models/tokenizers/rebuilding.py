"""A SentencePiece model from tokenizer.json, which is all that recent transformers saves."""

import base64
from typing import Any

from sentencepiece import sentencepiece_model_pb2 as proto

_CONTROLS = ("<pad>", "<s>", "</s>")


def sentencepiece_from(description: dict[str, Any]) -> bytes:
    model, pieces = proto.ModelProto(), description["model"]["vocab"]
    if isinstance(pieces, dict):  # BPE. A piece's id is its rank among the merges.
        model.trainer_spec.model_type = proto.TrainerSpec.BPE
        pieces = [(piece, -rank) for piece, rank in sorted(pieces.items(), key=lambda p: p[1])]
    added = {token["content"] for token in description.get("added_tokens", ())}
    for piece, score in pieces:
        if piece.startswith("<extra_id_"):
            break
        kind = "CONTROL" if piece in _CONTROLS else "USER_DEFINED" if piece in added else "NORMAL"
        model.pieces.add(piece=piece, score=score, type="UNKNOWN" if piece == "<unk>" else kind)
    normaliser = description.get("normalizer") or {}
    for step in normaliser.get("normalizers", [normaliser]):
        if table := step.get("precompiled_charsmap"):
            model.normalizer_spec.precompiled_charsmap = base64.b64decode(table)
    return bytes(model.SerializeToString())
