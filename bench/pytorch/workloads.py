"""The suite's cases in PyTorch, with random inputs and a sampled float64 reference."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

Case = dict[str, Any]

SAMPLES = 256
DTYPES = {"f32": torch.float32, "f16": torch.float16}


@dataclass
class Workload:
    layout: str
    weights: list[torch.Tensor]
    run: Callable[[torch.Tensor], torch.Tensor]
    # For some weights and a list of indices on each output axis, the products that each sums.
    terms: Callable[[torch.Tensor, list[torch.Tensor]], torch.Tensor]
    # The size of a typical output, unless both factors of each term are uniform from -1 to 1.
    typical: float | None = None

    def error(self) -> float:
        """The largest error among sampled outputs, over the size of a typical output."""
        out = self.run(self.weights[0])
        indices = [torch.randint(size, (SAMPLES,)) for size in out.shape]
        terms = self.terms(self.weights[0], indices).flatten(1)
        largest = (out[tuple(indices)].double() - terms.sum(1)).abs().max()
        return float(largest / (self.typical or terms.shape[1] ** 0.5 / 3))


def uniform(case: Case, *shape: int) -> torch.Tensor:
    return torch.empty(shape, dtype=DTYPES[case["dtype"]]).uniform_(-1, 1)


def is_integer(case: Case) -> bool:
    return case.get("format") == "i8"


def matmul(case: Case, copies: int, layout: str) -> Workload:
    m, n, k = case["m"], case["n"], case["k"]
    batch = [case["batch"]] if "batch" in case else []
    a = uniform(case, *batch, m, k)
    weights = [
        uniform(case, *batch, k, n) if layout == "kn" else uniform(case, *batch, n, k).mT
        for _ in range(copies)
    ]

    def terms(b: torch.Tensor, indices: list[torch.Tensor]) -> torch.Tensor:
        *batches, rows, columns = indices
        return a[(*batches, rows)].double() * b.mT[(*batches, columns)].double()

    return Workload(layout, weights, lambda b: torch.matmul(a, b), terms)


def integer_matmul(case: Case, copies: int, layout: str) -> Workload:
    """cuBLASLt's product of i8 into i32. It needs M above 16, and N and K in multiples of 8."""
    m, n, k = case["m"], case["n"], case["k"]

    def random_bytes(*shape: int) -> torch.Tensor:
        return torch.randint(-128, 128, shape, dtype=torch.int8)

    a = random_bytes(m, k)
    weights = [
        random_bytes(k, n) if layout == "kn" else random_bytes(n, k).mT for _ in range(copies)
    ]

    def terms(b: torch.Tensor, indices: list[torch.Tensor]) -> torch.Tensor:
        rows, columns = indices
        return a[rows].double() * b.mT[columns].double()

    return Workload(layout, weights, lambda b: torch._int_mm(a, b), terms, 128**2 * k**0.5 / 3)


def conv2d(case: Case, copies: int, layout: str) -> Workload:
    size, side, stride = case["size"], case["filter"], case.get("stride", 1)
    groups = case["inputs"] if case.get("depthwise") else 1
    order = torch.channels_last if layout == "nhwc" else torch.contiguous_format
    images = uniform(case, case["batch"], case["inputs"], size, size).to(memory_format=order)
    weights = [
        uniform(case, case["outputs"], case["inputs"] // groups, side, side).to(memory_format=order)
        for _ in range(copies)
    ]

    def run(filters: torch.Tensor) -> torch.Tensor:
        return functional.conv2d(images, filters, stride=stride, padding=side // 2, groups=groups)

    def terms(filters: torch.Tensor, indices: list[torch.Tensor]) -> torch.Tensor:
        image, channel, row, column = indices
        padded = functional.pad(images, [side // 2] * 4)
        windows = padded.unfold(2, side, stride).unfold(3, side, stride).permute(0, 2, 3, 1, 4, 5)
        patches = windows[image, row, column].unflatten(1, (groups, -1))
        group = channel // (case["outputs"] // groups)
        return patches[torch.arange(SAMPLES), group].double() * filters[channel].double()

    return Workload(layout, weights, run, terms)


def conv_transpose(case: Case, copies: int, layout: str) -> Workload:
    size, side, stride = case["size"], case["filter"], case["stride"]
    pad = (side - 1) // 2
    order = torch.channels_last if layout == "nhwc" else torch.contiguous_format
    images = uniform(case, case["batch"], case["inputs"], size, size).to(memory_format=order)
    weights = [
        uniform(case, case["inputs"], case["outputs"], side, side).to(memory_format=order)
        for _ in range(copies)
    ]

    def run(filters: torch.Tensor) -> torch.Tensor:
        return functional.conv_transpose2d(images, filters, stride=stride, padding=pad)

    def taps_and_inputs(outputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Along one axis, for each output. The inputs are those of an image padded by `side`."""
        taps = (outputs[:, None] + pad) % stride + torch.arange(0, side, stride)
        return taps, (outputs[:, None] + pad - taps) // stride + side

    def terms(filters: torch.Tensor, indices: list[torch.Tensor]) -> torch.Tensor:
        image, channel = (index[:, None, None] for index in indices[:2])
        (tap_y, y), (tap_x, x) = (taps_and_inputs(index) for index in indices[2:])
        pixels = functional.pad(images, [side] * 4)[image, :, y[:, :, None], x[:, None]]
        met = filters.transpose(0, 1)[channel, :, tap_y[:, :, None], tap_x[:, None]]
        return pixels.double() * met.double()

    return Workload(layout, weights, run, terms)


def attention(case: Case) -> Workload:
    """Its one `weights` are the keys. The backend is forced, so none stands in unseen."""
    heads, queries, keys, size = (case[name] for name in ("heads", "queries", "keys", "headSize"))
    kv_heads, causal = case.get("kvHeads", heads), case.get("causal", False)
    if causal and queries != keys:
        # PyTorch puts the first query on the first key, and wgemm the last on the last.
        raise ValueError(f"a causal case has {queries} queries; expected {keys}, as its keys")
    q = uniform(case, 1, heads, queries, size)
    v = uniform(case, 1, kv_heads, keys, size)
    seen = [query + 1 if causal else keys for query in range(queries)]
    # On a GPU, FlashAttention has no f32. On the CPU it is the only fused kernel.
    is_flash = case["dtype"] == "f16" or not q.is_cuda
    backend = SDPBackend.FLASH_ATTENTION if is_flash else SDPBackend.EFFICIENT_ATTENTION

    def run(k: torch.Tensor) -> torch.Tensor:
        with sdpa_kernel(backend):
            return functional.scaled_dot_product_attention(
                q, k, v, is_causal=causal, enable_gqa=kv_heads != heads
            )

    def terms(k: torch.Tensor, indices: list[torch.Tensor]) -> torch.Tensor:
        _, head, query, column = indices
        kv_head = head // (heads // kv_heads)
        scores = torch.zeros(SAMPLES, keys, dtype=torch.float64)
        for shared in range(kv_heads):
            chosen = kv_head == shared
            scores[chosen] = q[0, head[chosen], query[chosen]].double() @ k[0, shared].double().T
        hidden = torch.arange(keys) >= torch.tensor(seen)[query, None]
        shares = (scores / size**0.5).masked_fill(hidden, -torch.inf).softmax(1)
        return shares * v[0].mT[kv_head, column].double()

    typical = (sum(1 / (3 * count) for count in seen) / queries) ** 0.5
    return Workload(backend.name, [uniform(case, 1, kv_heads, keys, size)], run, terms, typical)


def workloads(case: Case, copies: int) -> Iterator[Workload]:
    """The case in each layout. cuBLAS has no 4-bit weights, so those are f16 here."""
    if case["op"] == "attention":
        return iter([attention(case)])
    if case["op"] == "matmul":
        product = integer_matmul if is_integer(case) else matmul
        return (product(case, copies, layout) for layout in ("kn", "nk"))
    convolution = conv_transpose if case.get("transposed") else conv2d
    return (convolution(case, copies, layout) for layout in ("nhwc", "nchw"))
