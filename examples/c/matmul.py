"""One product through the C API, with ctypes. Usage: python matmul.py PATH/TO/libwgemm.so"""

import ctypes as c
import sys
from collections.abc import Sequence

OPERATION_MATMUL = SLOT_A = DTYPE_F32 = 1
SLOT_B = 2
MAX_RANK = 32


class Shape(c.Structure):
    _fields_ = (("count", c.c_size_t), ("values", c.c_int64 * MAX_RANK))


class Problem(c.Structure):
    _fields_ = (("structSize", c.c_size_t), ("operation", c.c_uint32))


class Matmul(c.Structure):
    """Every field after the first has the default 0."""

    _fields_ = (
        ("problem", Problem),
        ("a", c.c_void_p),
        ("b", c.c_void_p),
        ("transA", c.c_uint32),
        ("transB", c.c_uint32),
        ("constantB", c.c_uint32),
        ("blockFormat", c.c_uint32),
        ("gated", c.c_uint32),
        ("quantization", c.c_void_p),
        ("integer", c.c_void_p),
        ("rowsPerBuffer", c.c_int64),
        ("epilogue", c.c_void_p),
        ("out", c.c_void_p),
        ("precision", c.c_uint64),
    )


class HostOperand(c.Structure):
    _fields_ = (
        ("structSize", c.c_size_t),
        ("slot", c.c_uint32),
        ("dtype", c.c_uint32),
        ("data", c.POINTER(c.c_float)),
        ("byteCount", c.c_size_t),
        ("shape", Shape),
    )


def operand(slot: int, values: Sequence[float], shape: Sequence[int]) -> HostOperand:
    data = (c.c_float * len(values))(*values)
    sizes = Shape(len(shape), tuple(shape))
    return HostOperand(c.sizeof(HostOperand), slot, DTYPE_F32, data, c.sizeof(data), sizes)


def main() -> None:
    library = c.CDLL(sys.argv[1])
    library.wgemmErrorGetMessage.restype = c.c_char_p

    def call(name: str, *arguments: object) -> None:
        function = library[name]
        function.restype = c.c_void_p
        error = c.c_void_p(function(*arguments))
        if error:
            message = library.wgemmErrorGetMessage(error).decode()
            library.wgemmErrorRelease(error)
            raise RuntimeError(message)

    context, result = c.c_void_p(), c.c_void_p()
    call("wgemmOpenContext", None, c.byref(context))
    matmul = Matmul(Problem(c.sizeof(Matmul), OPERATION_MATMUL))
    a = operand(SLOT_A, [1, 2, 3, 4, 5, 6], [2, 3])
    b = operand(SLOT_B, [1, 0, 0, 1, 1, 1], [3, 2])
    operands = (HostOperand * 2)(a, b)
    count = c.c_size_t(len(operands))
    call("wgemmContextRun", context, c.byref(matmul), None, count, operands, c.byref(result))

    data, size = c.POINTER(c.c_float)(), c.c_size_t()
    call("wgemmHostResultGetData", result, c.byref(data), c.byref(size))
    print(data[: size.value // c.sizeof(c.c_float)])
    library.wgemmHostResultRelease(result)
    library.wgemmContextRelease(context)


if __name__ == "__main__":
    main()
