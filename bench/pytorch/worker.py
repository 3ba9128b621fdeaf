"""cuBLAS, cuDNN and attention through PyTorch, as an engine of the suite: see src/engine.ts.

Usage: python worker.py DEVICE
"""

import json
import math
import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

DEVICE = sys.argv[1]
ON_CUDA = DEVICE.startswith("cuda")
BATCH_SECONDS = 2e-3
MAX_BATCH = 256
MIN_SAMPLES = 3
WRONG_ABOVE = {"f32": 3e-4, "f16": 5e-2}  # Room for Winograd's rounding, but not for TF32's.
REPLIES = os.fdopen(3, "w", buffering=1)

try:
    import torch

    from workloads import Case, Workload, is_integer, workloads
except ImportError as missing:
    sys.stdin.readline()
    print(json.dumps({"error": str(missing)}), file=REPLIES)
    sys.stdin.readline()
    sys.exit(1)


def open_device() -> dict[str, str]:
    version = f"PyTorch {torch.__version__}"
    if not ON_CUDA:
        return {"version": version, "adapter": "the CPU, without cuBLAS or cuDNN"}
    if not torch.cuda.is_available():
        raise RuntimeError("PyTorch finds no CUDA device")
    torch.set_default_device(DEVICE)
    # The default stream cannot be captured in a graph.
    torch.cuda.set_stream(torch.cuda.Stream())
    torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    version += f", CUDA {torch.version.cuda}, cuDNN {torch.backends.cudnn.version()}"
    return {"version": version, "adapter": torch.cuda.get_device_name()}


def seconds_of(work: Callable[[], object]) -> float:
    if not ON_CUDA:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    # The GPU is still busy with this when the timed work is launched, which hides the launch.
    work()
    start.record()
    work()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / 1000


def sampler(workload: Workload) -> Callable[[], float]:
    """Times a batch. On CUDA that is a graph, so that Python's cost is left out."""
    copies = len(workload.weights)
    once = seconds_of(lambda: workload.run(workload.weights[0]))
    count = copies * math.ceil(min(BATCH_SECONDS / once, MAX_BATCH) / copies)

    def batch() -> None:
        for turn in range(count):
            workload.run(workload.weights[turn % copies])

    if not ON_CUDA:
        return lambda: seconds_of(batch) / count
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=torch.cuda.current_stream()):
        batch()
    return lambda: seconds_of(graph.replay) / count


def median_of(sample: Callable[[], float], seconds: float) -> float:
    samples: list[float] = []
    end = time.perf_counter() + seconds
    while len(samples) < MIN_SAMPLES or time.perf_counter() < end:
        samples.append(sample())
    return statistics.median(samples)


def checked(case: Case, workload: Workload) -> float | str:
    """The workload's error, or why it cannot be timed."""
    try:
        error = workload.error()
    except RuntimeError as refusal:
        # On some GPUs, cuBLASLt takes i8 in only one layout.
        if not is_integer(case):
            raise
        return str(refusal)
    limit = 0 if is_integer(case) else WRONG_ABOVE[case["dtype"]]
    return error if error <= limit else f"wrong, with an error of {error}"


def prepare(case: Case) -> None:
    """Loads the libraries' kernels.

    cuDNN picks among them by timing, once for each shape. That must wait for a quiet GPU, so here
    it gets another batch size.
    """
    nearby = {**case, "batch": case["batch"] + 1} if case["op"] == "conv2d" else case
    for workload in workloads(nearby, 1):
        checked(case, workload)


def time_case(case: Case, copies: int, seconds: float) -> dict[str, Any]:
    trials = []
    failures = []
    for workload in workloads(case, copies):
        verdict = checked(case, workload)
        if isinstance(verdict, str):
            failures.append(f"{workload.layout}: {verdict}")
            print(case["id"], failures[-1], file=sys.stderr)
        else:
            sample = sampler(workload)
            # A graph does not keep its inputs alive, so the workload stays in the list.
            trials.append((median_of(sample, seconds / 4), sample, verdict, workload))
    if not trials:
        return {"failed": "; ".join(failures)}
    _, sample, error, workload = min(trials, key=lambda trial: trial[0])
    is_widened = "bits" in case or case.get("format", "f16") not in ("f16", "i8")
    return {
        "seconds": median_of(sample, seconds),
        "error": error,
        "variant": workload.layout + (", f16 weights" if is_widened else ""),
        "clock": "timestamps" if ON_CUDA else "wall",
    }


def answer(request: dict[str, Any]) -> object:
    if request["verb"] == "open":
        return open_device()
    if request["verb"] == "time":
        return time_case(request["case"], request["copies"], request["seconds"])
    prepare(request["case"])
    return None


for line in sys.stdin:
    try:
        reply = {"value": answer(json.loads(line))}
    except Exception as error:  # Whatever it is, it costs one case.
        reply = {"error": f"{type(error).__name__}: {error}"}
    print(json.dumps(reply), file=REPLIES)
