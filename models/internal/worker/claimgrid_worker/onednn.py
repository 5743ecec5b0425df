"""Has oneDNN compute linear layers. PyTorch's usual library, MKL, runs its fastest code only on Intel's processors."""

import torch


class Linear(torch.nn.Linear):  # type: ignore[misc]  # PyTorch is not installed for the type check
    """A linear layer in float32 that gives no gradients."""

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        if states.numel() == 0:  # as when no token goes to an expert
            return super().forward(states)
        return torch.ops.mkldnn._linear_pointwise(states, self.weight, self.bias, "none", [], "")


def is_usable() -> bool:
    has_kernel = torch.backends.mkldnn.is_available() and hasattr(torch.ops.mkldnn, "_linear_pointwise")
    return has_kernel and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


def replace_linear_layers(model: torch.nn.Module) -> None:
    """Replaces those that are plain, on the CPU and in float32. The model cannot be trained afterwards."""
    if not is_usable():
        return
    for layer in model.modules():
        if type(layer) is torch.nn.Linear and layer.weight.is_cpu and layer.weight.dtype == torch.float32:
            layer.__class__ = Linear
