"""Where the dumps for `blame` come from: a log, a folder of numbered files, or a compiler that it runs."""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast

from memlint.errors import MemlintError, file_errors
from memlint.run.reading import SIZE_LIMIT, STDIN, STDIN_NAME, SUFFIXES, read_blocks
from memlint.run.writing import replacing
from memlint.syntax.dumps import Dump, read_dumps
from memlint.syntax.headers import Header, read_file_name

PRINTING_FLAGS = ("--mlir-print-ir-before-all", "--mlir-print-ir-after-all", "--mlir-print-ir-after-change")
_ASKS_FOR_DUMPS = re.compile(r"-print-ir-(?:before|after)(?:-all\b|=|$)")
_NUMBERED_FOLDER = re.compile(r"(\d+)[_.-]")
_COMPLAINTS = ("error: ", "LLVM ERROR: ", "Assertion `", "Assertion failed", "UNREACHABLE")
_LONGEST_COMPLAINT = 400
_BLOCK = 1 << 20
_INTERRUPTS = [it for it in signal.Signals if it.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT")]


class Log:
    """One file, or standard input."""

    files = 1
    # A pass that has no dump after it changed nothing.
    omits_only_unchanged = False
    # The signal that ended the run.
    interrupt = 0

    def __init__(self, path: str) -> None:
        self.path = path
        self.name = STDIN_NAME if path == STDIN else path
        self._cuts: list[str] = []

    def dumps(self) -> Generator[Dump, None, None]:
        """Those that are whole."""
        for dump in self._read():
            if dump.cut:
                whose = f"the dump {dump.when.name.lower()} {dump.flag}" if dump.flag else "the final module"
                self._cuts.append(f"{dump.cut}: {whose} is cut off, so it is not checked")
            else:
                yield dump

    def _read(self) -> Iterator[Dump]:
        if self.path == STDIN:
            return read_dumps(self.name, read_blocks(self.name, sys.stdin.buffer))
        return _dumps_in(self.path)

    def failure(self, running: str) -> str:
        """Why the dumps ended early, once they are read. `running` is the pass that had not ended."""
        return "".join(self._cuts[:1])

    def lacks_dumps(self) -> str:
        return (
            f"{self.name}: there is no IR dump in it; let `memlint blame -- COMMAND` run the compiler, or "
            "run it with -mlir-print-ir-after-all and 2>&1"
        )


class Folder(Log):
    def _read(self) -> Iterator[Dump]:
        with file_errors(self.name, "read"):
            files = [
                path for path in Path(self.path).rglob("*") if path.suffix in SUFFIXES and path.is_file()
            ]
        numbered = {path: name for path in files if (name := read_file_name(path.stem))}
        self.files = len(numbered)
        for path in sorted(numbered, key=lambda path: (self._stages(path) + numbered[path].counters, path)):
            for dump in _dumps_in(str(path), numbered[path].header):
                if not dump.is_printed:
                    raise MemlintError(f"{path}: this is not IR as MLIR prints it; pass it through mlir-opt")
                yield dump

    def _stages(self, path: Path) -> tuple[int, ...]:
        """Folder N holds the passes that lead from file N - 1 to file N."""
        folders = map(_NUMBERED_FOLDER.match, path.relative_to(self.path).parts[:-1])
        return tuple(int(folder[1]) - 1 for folder in folders if folder)

    def lacks_dumps(self) -> str:
        return f"{self.name}: there is no numbered .mlir file in it, such as 1_cse.mlir or model.1.input.mlir"


class Compiler(Log):
    """Its two outputs are read as one, while it runs."""

    def __init__(self, command: list[str], saved: Path | None) -> None:
        self.program = Path(command[0]).name
        super().__init__(str(saved) if saved else f"<{self.program}>")
        self.omits_only_unchanged = not any(map(_ASKS_FOR_DUMPS.search, command[1:]))
        self.command = [*command, *(PRINTING_FLAGS if self.omits_only_unchanged else ())]
        self.saved = saved
        self._status = 0
        self._complaint = self._last_words = ""

    def _read(self) -> Iterator[Dump]:
        interruption = None
        with ExitStack() as stack:
            copy = stack.enter_context(replacing(self.saved)) if self.saved else None
            with file_errors(self.command[0], "run"):
                # In a session of its own, so that a driver can be ended with the programs that it starts.
                process = subprocess.Popen(
                    self.command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True
                )
            stack.enter_context(process)
            stack.callback(_end, process)
            stack.enter_context(_on_interrupt(partial(self._stop, process)))
            try:
                yield from read_dumps(self.name, self._listen(cast(BinaryIO, process.stdout), copy))
                self._status = process.wait()
            except (GeneratorExit, KeyboardInterrupt) as error:
                interruption = error  # The log so far is still worth keeping.
        if interruption:
            raise interruption

    def _stop(self, process: "subprocess.Popen[bytes]", number: int) -> None:
        """What the compiler has printed is still read, unless the user insists."""
        if self.interrupt:
            raise KeyboardInterrupt
        self.interrupt = number
        _end(process)

    def _listen(self, output: BinaryIO, copy: BinaryIO | None) -> Iterator[str]:
        """Unlike a log, the output may be empty, or end in bytecode."""
        while data := output.read(_BLOCK) + output.readline(SIZE_LIMIT):
            if copy:
                copy.write(data)
            block = data.decode("utf-8", "surrogateescape")
            self._complaint = self._complaint or _first_complaint(block)
            self._last_words = block[-_LONGEST_COMPLAINT:]
            yield block

    def failure(self, running: str) -> str:
        if self.interrupt:
            return f"{self.program} was interrupted" + (f" in {running}" if running else "")
        if not self._status:
            return super().failure(running)
        how = f"exited with status {self._status}"
        if self._status < 0:
            how = f"was ended by signal {-self._status} ({signal.strsignal(-self._status)})"
        words = self._complaint or ("" if running else self._last_words.strip().rpartition("\n\n")[2])
        return (
            f"{self.program} {how}"
            + (f" in {running}" if running else "")
            + (words and ": " + " ".join(words.split()))
        )

    def lacks_dumps(self) -> str:
        return f"{self.program} printed no IR dump; does it run a pass, and take -mlir-print-ir-after-all?"


def open_log(inputs: list[str], command: list[str] | None, saved: Path | None) -> Log:
    """`command` is what followed `--`, and is among the inputs too."""
    # The log may be named after `--` as well, which is how to give one whose name begins with a dash.
    if command and len(inputs) <= len(command) and not _is_log(command):
        return Compiler(command, saved)
    if len(inputs) > 1:
        raise MemlintError("give one log or folder, or a compiler's command after --")
    if saved:
        raise MemlintError("--save-log needs a command to run, after --")
    return Folder(inputs[0]) if inputs[0] != STDIN and Path(inputs[0]).is_dir() else Log(inputs[0])


def _is_log(command: list[str]) -> bool:
    name = command[0]
    return len(command) == 1 and (name == STDIN or (Path(name).exists() and not shutil.which(name)))


def _dumps_in(path: str, implied: Header | None = None) -> Iterator[Dump]:
    with file_errors(path, "read"), Path(path).open("rb") as stream:
        yield from read_dumps(path, read_blocks(path, stream), implied)


def _end(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        process.kill()
    elif process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def _on_interrupt(handle: Callable[[int], None]) -> Iterator[None]:
    with ExitStack() as stack:
        for number in _INTERRUPTS:
            if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
                stack.callback(signal.signal, number, signal.signal(number, lambda got, _: handle(got)))
        yield


def _first_complaint(block: str) -> str:
    """IR is indented and a diagnostic is not, so a message in an op's string does not count."""
    for word in _COMPLAINTS:
        start = 0
        while (at := block.find(word, start)) >= 0:
            line = block[block.rfind("\n", 0, at) + 1 : (start := block.find("\n", at) + 1 or len(block))]
            if not line.startswith(" "):
                return line[:_LONGEST_COMPLAINT]
    return ""
