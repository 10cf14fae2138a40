"""The method that the options name, or the best that the model allows."""

from collections.abc import Sequence

from dejadit.decoding.codec import Codec
from dejadit.errors import DejaditError
from dejadit.memory.memory import Memory
from dejadit.methods.base import Method, Plain
from dejadit.methods.rat import Rat
from dejadit.methods.recall.method import Recall
from dejadit.models.runtime.model import Model
from dejadit.options import MethodName, Options


def method_name(model: Model, asked: MethodName, is_pivot: bool = False) -> MethodName:
    if asked == "auto":
        reads_matches = model.matches and not is_pivot
        return "rat" if reads_matches else "recall" if model.takes_matches else "plain"
    if is_pivot and asked not in ("plain", "recall"):
        raise DejaditError(
            f"Two models in a row cannot use the method {asked}. Leave --method out."
        )
    if asked == "rat" and not model.matches:
        raise DejaditError(
            f"The method rat needs a model that was trained to read matches, and {model.name} was "
            "not. Train one with `dejadit train --arch rat-si`, or leave --method out."
        )
    if asked != "plain" and not model.takes_matches:
        raise DejaditError(
            f"The model {model.name} works on whole words, and cannot use the method {asked}. "
            "Leave --method out: exact matches are still reused."
        )
    return asked


def choose_method(codec: Codec, memories: Sequence[Memory], options: Options) -> Method:
    name = method_name(codec.model, options.method)
    if name == "plain" or not memories:
        return Plain(codec)
    if name in ("prompt", "fragments"):
        from dejadit.methods.prompting.method import Prompting

        return Prompting(codec, memories, options)
    return Rat(codec, memories, options) if name == "rat" else Recall(codec, memories, options)
