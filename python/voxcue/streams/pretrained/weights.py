"""Finding a pretrained model's files, and choosing where and how precisely it runs."""

from pathlib import Path

import torch
from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

from voxcue.arrays import device, wants_exact
from voxcue.errors import VoxcueError

REVISIONS = {
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
}
"""A pack only names its model, so the name must go on meaning the same weights."""

# Behind a mirror this is often set to decades, which overflows the system's wait for a socket.
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 24 * 3600)


def model_file(model: str, name: str) -> Path:
    """A file of a folder, or of `OWNER/NAME[@REVISION]` on Hugging Face, downloaded only once."""
    if Path(model).is_dir():
        if not Path(model, name).is_file():
            raise VoxcueError(f"{model} has no {name}: save the model in Hugging Face's layout")
        return Path(model, name)
    repository, _, own = model.partition("@")
    revision = own or REVISIONS.get(repository)
    try:
        if isinstance(cached := try_to_load_from_cache(repository, name, revision=revision), str):
            return Path(cached)
        return Path(hf_hub_download(repository, name, revision=revision))
    except Exception as error:  # a broken connection raises its HTTP library's own
        reason = (str(error) or repr(error)).splitlines()[0]
        raise VoxcueError(
            f"cannot get {name} of '{model}' ({reason}): try again, "
            "name a model on Hugging Face, or give a folder's absolute path"
        ) from error


def placement() -> tuple[str, torch.dtype]:
    """The device, and 16-bit numbers where it has instructions for them."""
    if device() == "cuda":
        return "cuda", torch.float16
    has_bfloat16 = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return "cpu", torch.bfloat16 if has_bfloat16 and not wants_exact() else torch.float32
