"""What a model makes of targets that are given."""

from collections.abc import Sequence

from dejadit.arrays import Floats, joined, starts_of
from dejadit.decoding.batch import most_attended, next_tokens
from dejadit.decoding.codec import Codec
from dejadit.decoding.request import NextToken, Output, Request
from dejadit.models.runtime.interface import Tokens
from dejadit.models.runtime.model import NeuralModel
from dejadit.models.runtime.output_layer import logits_of


def along(codec: Codec, requests: Sequence[Request], targets: Sequence[Tokens]) -> NextToken:
    """The model's view before each token of each target, as if it were decoding that."""
    model, pairs = codec.model, list(zip(requests, targets, strict=True))
    assert isinstance(model, NeuralModel)
    fed = [(request.source, [*request.prefix, *target]) for request, target in pairs]
    ends = starts_of([len(target) for _, target in fed])[1:].tolist()
    lines = joined(range(end - len(target), end) for end, target in zip(ends, targets, strict=True))
    owners = [request for request, target in pairs for _ in target]
    with model.forcing(fed) as (runner, advance):
        attention = advance.attention[0, lines]
        foci, outputs = tuple(most_attended(attention, owners)), list[Output]()
        for target in targets:
            own = foci[len(outputs) :]
            outputs += [Output(tuple(target[:n]), alignment=own[:n]) for n in range(len(target))]
        return next_tokens(model, runner, advance, lines, owners, outputs, attention)


def scores_of(view: NextToken, tokens: Tokens) -> Floats:
    """The log-probability of one token for each line."""
    return (logits_of(view.logits, joined([tokens])) - view.totals).clip(None, 0)
