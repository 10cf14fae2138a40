"""The layers that Marian and M2M-100 share, under BART's names."""

from dejadit.models.prepare.checkpoint import Config, Weights
from dejadit.models.prepare.network import Attention, Block, FeedForward, Linear, Operation


def norm(weights: Weights, name: str) -> Operation:
    scale, shift = weights[f"{name}.weight"], weights[f"{name}.bias"]
    return lambda graph, x: graph.op("LayerNormalization", x, scale, shift, epsilon=1e-5)


def layers(side: str, weights: Weights, config: Config, norm_first: bool) -> list[list[Block]]:
    head_size = config["d_model"] // config[f"{side}_attention_heads"]

    def linear(name: str) -> Linear:
        return Linear(weights[f"{name}.weight"], weights[f"{name}.bias"])

    def block(body: Attention | FeedForward, name: str) -> Block:
        own = norm(weights, f"{name}_layer_norm")
        return Block(body, before=own) if norm_first else Block(body, after=own)

    def attention(name: str) -> Block:
        query, *others = (linear(f"{name}.{part}_proj") for part in ("q", "k", "v", "out"))
        return block(Attention(query.scaled(head_size**-0.5), *others), name)

    def layer(name: str) -> list[Block]:
        activation = config.get("activation_function", "gelu")
        body = FeedForward(linear(f"{name}.fc1"), activation, linear(f"{name}.fc2"))
        kinds = ["self_attn", "encoder_attn"] if side == "decoder" else ["self_attn"]
        return [*(attention(f"{name}.{kind}") for kind in kinds), block(body, f"{name}.final")]

    return [layer(f"model.{side}.layers.{i}") for i in range(config[f"{side}_layers"])]


def embedding_scale(config: Config) -> float:
    return float(config["d_model"] ** 0.5) if config.get("scale_embedding") else 1
