"""The suite's cases in PyTorch, with random inputs and a sampled float64 reference."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch.nn import functional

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

    def error(self) -> float:
        """The largest error among sampled outputs, over the size of a typical output."""
        out = self.run(self.weights[0])
        indices = [torch.randint(size, (SAMPLES,)) for size in out.shape]
        terms = self.terms(self.weights[0], indices).flatten(1)
        largest = (out[tuple(indices)].double() - terms.sum(1)).abs().max()
        return float(largest / (terms.shape[1] ** 0.5 / 3))


def uniform(case: Case, *shape: int) -> torch.Tensor:
    return torch.empty(shape, dtype=DTYPES[case["dtype"]]).uniform_(-1, 1)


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


def workloads(case: Case, copies: int) -> Iterator[Workload]:
    """The case in each layout. cuBLAS has no 4-bit weights, so those are f16 here."""
    if case["op"] == "matmul":
        return (matmul(case, copies, layout) for layout in ("kn", "nk"))
    return (conv2d(case, copies, layout) for layout in ("nhwc", "nchw"))
