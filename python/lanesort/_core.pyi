from collections.abc import Sequence
from typing import overload

class View: ...
class Place: ...

class SortOptions:
    def __init__(
        self,
        axis: int | Sequence[int] | None,
        descending: bool,
        nans: str,
        bits: Sequence[int] | None,
        algorithm: str,
        lengths: View | None,
        /,
    ) -> None: ...

class TopKOptions:
    def __init__(
        self,
        axis: int | Sequence[int] | None,
        largest: bool,
        sorted: bool,
        nans: str,
        lengths: View | None,
        valid: View | None,
        /,
    ) -> None: ...

class GatherOptions:
    def __init__(self, axis: int, fill_zeros: bool, /) -> None: ...

class CumsumOptions:
    def __init__(self, axis: int, exclusive: bool, /) -> None: ...

class SearchsortedOptions:
    def __init__(self, side: str, descending: bool, nans: str, lengths: View | None, /) -> None: ...

class MergeOptions:
    def __init__(self, axis: int, descending: bool, nans: str, /) -> None: ...

class SampleOptions:
    def __init__(
        self,
        axis: int,
        temperature: float | View,
        top_k: int | View,
        top_p: float | View,
        min_p: float | View,
        order: str,
        raw_logprobs: bool,
        /,
    ) -> None: ...

class BinaryOptions:
    def __init__(self, tile: bool, /) -> None: ...

class SumOptions:
    def __init__(self, axis: int | Sequence[int] | None, /) -> None: ...

class KthValueOptions:
    def __init__(self, k: int | View, axes: Sequence[int], descending: bool, nans: str, /) -> None: ...

class QuantileOptions:
    def __init__(
        self, quantiles: Sequence[float], axes: Sequence[int], method: str, skip_nans: bool, /
    ) -> None: ...

class GroupNormOptions:
    def __init__(self, groups: int, epsilon: float, channel_axis: int, silu: bool, /) -> None: ...

def devices() -> dict[str, str]: ...
def default_device() -> str: ...
def open_device(id: str, /) -> Place: ...
def borrow_stream(stream: int, device: int, /) -> Place: ...
def allocate_like(at: Place, x: object, /) -> View: ...
def upload(at: Place, x: object, /) -> View: ...
def download(at: Place, source: View, destination: object, /) -> None: ...
def borrow(capsule: object, /) -> View: ...
def sorted_shape(call: str, keys: Sequence[int], options: SortOptions, /) -> list[int]: ...
def top_k_shape(call: str, keys: Sequence[int], k: int, axis: int | Sequence[int] | None, /) -> list[int]: ...
def reduced_shape(
    call: str, x: Sequence[int], axis: int | Sequence[int] | None, keep_axes: bool, /
) -> list[int]: ...
def gathered_shape(call: str, source: Sequence[int], indices: Sequence[int], axis: int, /) -> list[int]: ...
def searched_shape(call: str, sorted: Sequence[int], queries: Sequence[int], /) -> list[int]: ...
def merged_shape(call: str, a: Sequence[int], b: Sequence[int], axis: int, /) -> list[int]: ...
def broadcast_shape(call: str, a: Sequence[int], b: Sequence[int], /) -> list[int]: ...
def sort(at: Place, scratch: View | None, keys: View, out: View, options: SortOptions, /) -> int: ...
def argsort(
    at: Place, scratch: View | None, keys: View, indices: View, options: SortOptions, own: View = ..., /
) -> int: ...
def sort_with_indices(
    at: Place,
    scratch: View | None,
    keys: View,
    out: View,
    indices: View,
    options: SortOptions,
    own: View = ...,
    /,
) -> int: ...
def sort_by_key(
    at: Place,
    scratch: View | None,
    keys: View,
    values: View,
    keys_out: View,
    values_out: View,
    options: SortOptions,
    /,
) -> int: ...
def segmented_sort(
    at: Place, scratch: View | None, keys: View, offsets: View, out: View, options: SortOptions, /
) -> int: ...
def segmented_sort_by_key(
    at: Place,
    scratch: View | None,
    keys: View,
    values: View,
    offsets: View,
    keys_out: View,
    values_out: View,
    options: SortOptions,
    /,
) -> int: ...
def top_k(
    at: Place, scratch: View | None, keys: View, out: View, indices: View, options: TopKOptions, /
) -> int: ...
def arg_top_k(at: Place, scratch: View | None, keys: View, indices: View, options: TopKOptions, /) -> int: ...
def top_k_by_key(
    at: Place,
    scratch: View | None,
    keys: View,
    values: View,
    keys_out: View,
    values_out: View,
    options: TopKOptions,
    /,
) -> int: ...
def order_by(at: Place, scratch: View | None, /, *arguments: object) -> int: ...
def unique(at: Place, scratch: View | None, /, *arguments: object) -> int: ...
def segmented_reduce(
    at: Place, scratch: View | None, x: View, offsets: View, out: View, op: str, /
) -> int: ...
def segmented_top_k(
    at: Place,
    scratch: View | None,
    keys: View,
    offsets: View,
    out: View,
    indices: View,
    options: TopKOptions,
    /,
) -> int: ...
def compact(
    at: Place, scratch: View | None, x: View, keep: View, out: View, count: View, padding: View = ..., /
) -> int: ...
def gather(
    at: Place, scratch: View | None, source: View, indices: View, out: View, options: GatherOptions, /
) -> int: ...
def cumsum(at: Place, scratch: View | None, x: View, out: View, options: CumsumOptions, /) -> int: ...
def searchsorted(
    at: Place,
    scratch: View | None,
    sorted: View,
    queries: View,
    indices: View,
    options: SearchsortedOptions,
    /,
) -> int: ...
def merge(at: Place, scratch: View | None, a: View, b: View, out: View, options: MergeOptions, /) -> int: ...
def merge_by_key(
    at: Place,
    scratch: View | None,
    a: View,
    a_values: View,
    b: View,
    b_values: View,
    out: View,
    values_out: View,
    options: MergeOptions,
    /,
) -> int: ...
@overload
def sample(
    at: Place,
    scratch: View | None,
    logits: View,
    tokens: View,
    uniforms: float | View,
    options: SampleOptions,
    /,
) -> int: ...
@overload
def sample(
    at: Place,
    scratch: View | None,
    logits: View,
    tokens: View,
    logprobs: View,
    uniforms: float | View,
    options: SampleOptions,
    /,
) -> int: ...
def sample_probabilities(
    at: Place, scratch: View | None, logits: View, out: View, options: SampleOptions, /
) -> int: ...
@overload
def uniform(at: Place, scratch: View | None, seeds: View, steps: View, out: View, /) -> int: ...
@overload
def uniform(at: Place, scratch: View | None, seeds: View, out: View, step: int, /) -> int: ...
def add(at: Place, scratch: View | None, a: View, b: View, out: View, options: BinaryOptions, /) -> int: ...
def subtract(
    at: Place, scratch: View | None, a: View, b: View, out: View, options: BinaryOptions, /
) -> int: ...
def multiply(
    at: Place, scratch: View | None, a: View, b: View, out: View, options: BinaryOptions, /
) -> int: ...
def divide(
    at: Place, scratch: View | None, a: View, b: View, out: View, options: BinaryOptions, /
) -> int: ...
def kth_value(
    at: Place, scratch: View | None, keys: View, out: View, indices: View, options: KthValueOptions, /
) -> int: ...
def quantile(at: Place, scratch: View | None, keys: View, out: View, options: QuantileOptions, /) -> int: ...
def median(at: Place, scratch: View | None, keys: View, out: View, options: QuantileOptions, /) -> int: ...
def sigmoid(at: Place, scratch: View | None, x: View, out: View, /) -> int: ...
def sum(at: Place, scratch: View | None, x: View, out: View, options: SumOptions, /) -> int: ...
@overload
def group_norm(at: Place, scratch: View | None, x: View, out: View, options: GroupNormOptions, /) -> int: ...
@overload
def group_norm(
    at: Place, scratch: View | None, x: View, scale: View, bias: View, out: View, options: GroupNormOptions, /
) -> int: ...
