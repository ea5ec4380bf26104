"""Tensors that claim to be on another device, and are as strict about it as CUDA's.

A device cannot be unregistered, so this is for a process of its own.
"""

import torch
from torch.utils import backend_registration
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map

aten = torch.ops.aten
COPIES = {aten.copy_, aten._to_copy, aten.to}
INDEXING = {aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_}


class Backend(backend_registration._DummyBackendModule):
    def get_amp_supported_dtype(self):
        return [torch.bfloat16]


backend_registration._setup_privateuseone_for_python_backend("elsewhere", Backend())
torch._C._set_only_lift_cpu_tensors(True)  # `torch.tensor` then makes one here, and sends it
DEVICE, HOST = torch.device("elsewhere", 0), torch.device("cpu")


class StrayTensor(Exception):
    pass


class Elsewhere(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, values):
        layout = {"strides": values.stride(), "storage_offset": values.storage_offset()}
        with torch.inference_mode(False):
            self = cls._make_wrapper_subclass(
                cls, values.shape, dtype=values.dtype, device=DEVICE, **layout
            )
        self.on_host = values
        return self

    @classmethod
    def __torch_dispatch__(cls, operator, types, args=(), kwargs=None):
        return dispatch(operator, args, kwargs or {})

    def tolist(self):
        return self.on_host.tolist()


class Factories(TorchDispatchMode):
    """Within it, tensors can be made on the device and sent to it."""

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        return dispatch(operator, args, kwargs or {})


def dispatch(operator, args, kwargs):
    given = tree_leaves((args, kwargs))
    claimed = {id(each.on_host): each for each in given if isinstance(each, Elsewhere)}
    asked = [each.type for each in given if isinstance(each, torch.device)]
    if not claimed and DEVICE.type not in asked:
        return operator(*args, **kwargs)

    kind, checked = operator.overloadpacket, given
    if kind in INDEXING and isinstance(args[0], Elsewhere):
        checked = args[2:]  # the indices may be on the host
    for each in checked if claimed and kind not in COPIES else ():
        if isinstance(each, torch.Tensor) and not isinstance(each, Elsewhere) and each.dim():
            raise StrayTensor(f"{operator} was given a CPU tensor of shape {list(each.shape)}")

    def unwrap(each):
        if isinstance(each, torch.device):
            return HOST
        return each.on_host if isinstance(each, Elsewhere) else each

    def wrap(each):
        if not isinstance(each, torch.Tensor):
            return each
        return claimed[id(each)] if id(each) in claimed else Elsewhere(each)

    result = operator(*tree_map(unwrap, args), **tree_map(unwrap, kwargs))
    if kind is aten.copy_:
        return args[0]
    if asked and kind is aten.to and (asked[0] == DEVICE.type) != bool(claimed):
        result = result.clone()  # on one device, `to` would not have copied
    return result if asked == [HOST.type] else tree_map(wrap, result)


@torch.library.impl("aten::_thnn_fused_lstm_cell", "AutogradPrivateUse1")
def lstm_cell(from_input, from_state, cell, input_bias, state_bias):
    """What torch's LSTM calls on an accelerator. The CPU has no such operator."""
    gates = from_input + from_state + input_bias + state_bias
    write, forget, value, read = gates.chunk(4, dim=1)
    cell = forget.sigmoid() * cell + write.sigmoid() * value.tanh()
    return read.sigmoid() * cell.tanh(), cell, gates
