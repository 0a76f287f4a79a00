"""A function with a body or, with no `op`, the ops that stand directly in a module."""

from collections.abc import Callable
from dataclasses import dataclass

from memlint.ir import Operation, Region
from memlint.ir.types import FunctionType


@dataclass(eq=False, repr=False)
class Function:
    body: Region
    op: Operation | None
    name: str
    is_public: bool
    # Part of it is missing or invalid, so that nothing can be said of what it fails to do.
    is_damaged: bool
    # Most functions' types are never needed.
    read_type: Callable[[], FunctionType]
    is_recursive: bool = False

    @property
    def type(self) -> FunctionType:
        return self.read_type()

    @property
    def starts_process(self) -> bool:
        return self.name in ("@main", "@_QQmain") and not self.is_recursive
