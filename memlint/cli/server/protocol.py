"""Answers an editor's messages. Checks run elsewhere, so that they are read while one does."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidRequest
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from memlint import __version__
from memlint.cli.server.documents import CheckResult, Document, Setup
from memlint.cli.server.messages import Messages
from memlint.cli.server.worker import Worker
from memlint.errors import MemlintError

Answer = TypeVar("Answer")

# Not every editor can watch files for a server, so it looks at its few settings files itself.
POLL_SECONDS = 0.5


@dataclass
class _Open:
    document: Document
    messages: Messages
    verdict: CheckResult | None = None
    check: asyncio.Task[None] | None = None


class _Protocol(LanguageServerProtocol):
    def handle_message(self, message: Any) -> None:
        """After `shutdown`, pygls would leave a request unanswered."""
        if self._shutdown and hasattr(message, "id") and hasattr(message, "method"):
            error = JsonRpcInvalidRequest("the server was shut down")
            self._send_response(message.id, error=error.to_response_error())
        else:
            super().handle_message(message)


class Server(LanguageServer):
    def __init__(self, setup: Setup) -> None:
        # Whole texts, since pygls would count a form feed as a line break when it applies a change.
        super().__init__("memlint", __version__, lsp.TextDocumentSyncKind.Full, protocol_cls=_Protocol)
        self.was_shut_down = False
        self._setup = setup
        self._worker, self._one_at_a_time = Worker(), ThreadPoolExecutor(1)
        self._serials = count()
        self._open: dict[str, _Open] = {}
        self._poller: asyncio.Task[None] | None = None
        # pygls marks what it is given, which a bound method does not allow.
        self.feature(lsp.INITIALIZED)(lambda _: self._start_polling())
        self.feature(lsp.SHUTDOWN)(lambda _: self._shut_down())
        for event in (lsp.TEXT_DOCUMENT_DID_OPEN, lsp.TEXT_DOCUMENT_DID_CHANGE):
            self.feature(event)(lambda params: self._refresh(params.text_document.uri))
        self.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)(lambda params: self._close(params.text_document.uri))
        self.feature(lsp.TEXT_DOCUMENT_HOVER)(partial(Server._hover, self))
        kinds = lsp.CodeActionOptions(code_action_kinds=[lsp.CodeActionKind.QuickFix])
        self.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, kinds)(partial(Server._code_actions, self))

    def _refresh(self, uri: str) -> None:
        text = self.workspace.get_text_document(uri)
        document = Document(text.path or uri, text.source, next(self._serials), self._setup)
        file = self._open[uri] = _Open(
            document, Messages(uri, text.version, document.source, text.position_codec)
        )
        file.check = asyncio.create_task(self._publish(file))

    async def _publish(self, file: _Open) -> None:
        try:
            file.verdict = await self._ask(file, file.document.check)
        except MemlintError as error:
            file.verdict = CheckResult([], str(error), {})
        if file.verdict:
            messages = file.messages
            diagnostics = messages.diagnostics(file.verdict.findings, file.verdict.failure)
            self.text_document_publish_diagnostics(
                lsp.PublishDiagnosticsParams(messages.uri, diagnostics, messages.version)
            )

    def _close(self, uri: str) -> None:
        self._open.pop(uri, None)
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))

    def _shut_down(self) -> None:
        self.was_shut_down = True
        self._open.clear()

    def _start_polling(self) -> None:
        self._poller = self._poller or asyncio.create_task(self._poll())

    async def _poll(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            for uri in [uri for uri, it in self._open.items() if it.verdict and it.verdict.has_new_settings]:
                self._refresh(uri)

    async def _hover(self, params: lsp.HoverParams) -> lsp.Hover | None:
        if not (file := await self._checked(params.text_document.uri)):
            return None
        offset = file.messages.offset(params.position)
        return file.messages.hover(await self._ask(file, partial(file.document.describe, offset)))

    async def _code_actions(self, params: lsp.CodeActionParams) -> list[lsp.CodeAction] | None:
        only = params.context.only
        # The empty kind is the one above all others.
        if only and not {lsp.CodeActionKind.QuickFix, lsp.CodeActionKind.Empty}.intersection(only):
            return []
        if not (file := await self._checked(params.text_document.uri)) or not file.verdict:
            return None
        lines = range(params.range.start.line + 1, params.range.end.line + 2)
        if not any(finding.place.line in lines for finding in file.verdict.findings):
            return []
        findings = await self._ask(file, file.document.findings_with_fixes)
        return file.messages.actions([it for it in findings or () if it.place.line in lines])

    async def _checked(self, uri: str) -> _Open | None:
        if (file := self._open.get(uri)) and file.check:
            await asyncio.wait([file.check])
        return file

    async def _ask(self, file: _Open, job: Callable[[], Answer]) -> Answer | None:
        """There is no answer about a text that has changed since the question."""

        def is_current() -> bool:
            return self._open.get(file.messages.uri) is file

        loop = asyncio.get_running_loop()
        answer = await loop.run_in_executor(self._one_at_a_time, self._worker.run, job, is_current)
        return answer if is_current() else None
