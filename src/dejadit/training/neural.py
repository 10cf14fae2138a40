"""Setting up a neural run: the device, the network and its examples."""

import logging

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs

from dejadit.decoding.codec import TextCodec
from dejadit.decoding.workers import core_count
from dejadit.errors import DejaditError
from dejadit.models.families import lstm
from dejadit.training import examples
from dejadit.training.loop import Loop
from dejadit.training.lstm import LstmNetwork
from dejadit.training.network import TrainedNetwork
from dejadit.training.options import TrainingDevice
from dejadit.training.session import Session
from dejadit.training.transformer import TransformerNetwork

_log = logging.getLogger(__name__)


def accelerator_for(device: TrainingDevice) -> Accelerator:
    """With bfloat16 wherever the hardware has it. T5 overflows in float16."""
    if device == "cuda" and not torch.cuda.is_available():
        raise DejaditError(
            "--device cuda needs an NVIDIA GPU and a CUDA build of torch, and torch finds no GPU."
        )
    on_cpu = device == "cpu" or not torch.cuda.is_available()
    if on_cpu:
        able = any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
    else:
        torch.backends.cuda.enable_cudnn_sdp(False)  # It plans anew for each shape of batch.
        able = torch.cuda.is_bf16_supported(including_emulation=False)
    # A step without matches leaves rat-sep's second encoder unused.
    handlers = [DistributedDataParallelKwargs(find_unused_parameters=True)]
    accelerator = Accelerator(
        cpu=on_cpu, mixed_precision="bf16" if able else "no", kwargs_handlers=handlers
    )
    torch.set_num_threads(min(torch.get_num_threads(), core_count()))
    return accelerator


def train_neural(session: Session, accelerator: Accelerator) -> None:
    torch.manual_seed(session.options.seed)
    network, codec = _network(session)
    session.history.parameters = sum(p.numel() for p in network.parameters() if p.requires_grad)
    training, held = examples.tokenise(session.corpus, codec, session.record.matches)
    if not session.base:
        training += examples.with_stand_ins(session.corpus, codec)
    precision = "bfloat16" if accelerator.mixed_precision == "bf16" else "float32"
    shared = f" and in {accelerator.num_processes} processes" * (accelerator.num_processes > 1)
    where = f"{accelerator.device}, in {precision}{shared}"
    _log.info(f"Training {session.history.parameters:,} parameters on {where}.")
    try:
        Loop(session, accelerator, network, training, held).run()
    except torch.OutOfMemoryError as error:
        raise DejaditError("The GPU's memory is full. Lower --batch-tokens or --size.") from error


def _network(session: Session) -> tuple[TrainedNetwork, TextCodec]:
    architecture = session.options.architecture
    if architecture == "lstm":
        codec = session.codec(lstm.MAX_TOKENS)
        sizes = (len(side.ids) for side in (codec.tokenizer.source, codec.tokenizer.target))
        return LstmNetwork(session.recipe, *sizes), codec
    network = TransformerNetwork(
        architecture, session.base or session.folder.candidate, bool(session.base)
    )
    config = network.model.config
    limit = getattr(config, "max_position_embeddings", None) or getattr(config, "n_positions", 512)
    return network, session.codec(limit)
