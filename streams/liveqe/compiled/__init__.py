"""Numeric kernels: Python functions that numba compiles, on their first use on a machine.

A segment takes dozens of short calls, so numba's own way into a function would cost more than the work. A
kernel has a lean one, and these rules:

- It takes arrays, bytes, numbers and tuples of them, by position. It has no defaults, no `:=`, no
  comprehensions and no closures.
- Its arrays come from scratch memory, which is given back when it returns to Python, or returns no array to
  another kernel. So the body of a long loop that makes arrays should be a kernel of its own.
- An array that it returns to Python is a copy, even if it is a view of an argument.
- There is no `fastmath`. With it, a loop's vector and scalar forms round differently, and which of them
  runs depends on where the arrays happen to lie in memory.
"""

from collections.abc import Callable
from functools import partial, update_wrapper
from threading import RLock
from typing import Any

from numpy.typing import NDArray

lazy from liveqe.compiled.functions import intrinsic_type, kernel_type
lazy from liveqe.compiled.loading import machine_code

Array = NDArray[Any]

_LOADING = RLock()


class _Kernel(partial[Any]):
    """Calls a chain of machine code. Each link takes one set of types, and hands any other to the next."""

    def __new__(cls, function: Callable[..., Any]) -> _Kernel:
        def learn_types(*arguments: Any) -> Any:
            with _LOADING:
                code = machine_code(function, arguments, self.func)
                self.__setstate__((code, (), {}, vars(self)))  # type: ignore[attr-defined]
            return code(*arguments)

        self = super().__new__(cls, learn_types)
        return update_wrapper(self, function)  # type: ignore[return-value]

    @property
    def _numba_type_(self) -> Any:
        return kernel_type(self.__wrapped__, False)  # type: ignore[attr-defined]


class _Inner(partial[Any]):
    @property
    def _numba_type_(self) -> Any:
        return kernel_type(self.func, True)


class _Intrinsic(partial[Any]):
    @property
    def _numba_type_(self) -> Any:
        return intrinsic_type(self.func)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Python and other kernels may call it."""
    return _Kernel(function)  # type: ignore[return-value]


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """A small function that is inlined into kernels. Called from Python, it runs as Python."""
    return update_wrapper(_Inner(function), function)  # type: ignore[return-value]


def intrinsic(definition: Callable[..., Any]) -> Any:
    """As `numba.extending.intrinsic`, but it imports numba only if something must be compiled."""
    return _Intrinsic(definition)
