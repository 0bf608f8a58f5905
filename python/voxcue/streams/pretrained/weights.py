"""Finding a pretrained model's files, and choosing where and how precisely it runs."""

from pathlib import Path

import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache

from voxcue.arrays import device
from voxcue.errors import VoxcueError


def model_file(model: str, name: str) -> Path:
    """A file of a folder, or of a model on Hugging Face, which is downloaded only once."""
    if Path(model).is_dir():
        if not Path(model, name).is_file():
            raise VoxcueError(f"{model} has no {name}: save the model in Hugging Face's layout")
        return Path(model, name)
    try:
        cached = try_to_load_from_cache(model, name)
        return Path(cached if isinstance(cached, str) else hf_hub_download(model, name))
    except (OSError, ValueError) as error:
        raise VoxcueError(
            f"cannot get {name} of '{model}' ({str(error).splitlines()[0]}): "
            "name a model on Hugging Face, or give a folder's absolute path"
        ) from error


def placement() -> tuple[str, torch.dtype]:
    """The device, and 16-bit numbers where it has instructions for them."""
    if device() == "cuda":
        return "cuda", torch.float16
    has_bfloat16 = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return "cpu", torch.bfloat16 if has_bfloat16 else torch.float32
