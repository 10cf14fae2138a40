"""The method that the options name."""

from collections.abc import Sequence

from dejadit.memory.memory import Memory
from dejadit.methods.base import Method, Plain
from dejadit.methods.codec import Codec
from dejadit.methods.recall.method import Recall
from dejadit.options import Options


def choose_method(codec: Codec, memories: Sequence[Memory], options: Options) -> Method:
    if options.method == "plain" or not memories:
        return Plain(codec)
    if options.method in ("prompt", "fragments"):
        from dejadit.methods.prompting.method import Prompting

        return Prompting(codec, memories, options)
    return Recall(codec, memories, options)
