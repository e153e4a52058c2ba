"""Choose where a network runs."""

import torch

from iris_widgets.errors import InputError, listed

_HOST_ROOM = 2**28


def resolve_device(name: str, *, sparse: bool = False) -> torch.device:
    """Return the named device; `"auto"` is a CUDA or Apple GPU where there is one, else the CPU.

    For `sparse` work, `"auto"` passes over an Apple GPU, on which older releases of PyTorch cannot do it.
    """
    available = [f"cuda:{index}" for index in range(torch.cuda.device_count())] if torch.cuda.is_available() else []
    available += ["mps"] if torch.backends.mps.is_available() else []
    available += ["cpu"]
    chosen = {"auto": "cpu" if sparse and available[0] == "mps" else available[0], "cuda": "cuda:0"}.get(
        str(name), str(name)
    )
    if chosen not in available:
        raise InputError(f"PyTorch finds no device {str(name)!r} here. Choose from {listed(['auto', *available])}.")
    return torch.device(chosen)


def describe_device(device: torch.device) -> str:
    """Name a device for users."""
    if device.type == "cuda":
        return f"CUDA GPU ({torch.cuda.get_device_name(device)})"
    return "Apple GPU" if device.type == "mps" else "CPU"


def room_for_data(device: torch.device) -> int:
    """Return how many bytes of training data may stay on a device."""
    return torch.cuda.mem_get_info(device)[0] // 2 if device.type == "cuda" else _HOST_ROOM
