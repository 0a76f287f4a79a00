"""Answers an editor's messages. Analysis runs on one other thread, so that they are read while it does."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple, TypeVar

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from memlint import __version__
from memlint.cli.server.documents import Document, Setup
from memlint.cli.server.hover import describe
from memlint.cli.server.messages import Messages
from memlint.errors import internal_error

Answer = TypeVar("Answer")

# Not every editor can watch files for a server, so it looks at its few settings files itself.
POLL_SECONDS = 0.5


class _Open(NamedTuple):
    document: Document
    messages: Messages
    check: asyncio.Task[None]


class Server(LanguageServer):
    def __init__(self, setup: Setup) -> None:
        # Whole texts, since pygls would count a form feed as a line break when it applies a change.
        super().__init__("memlint", __version__, lsp.TextDocumentSyncKind.Full)
        self.was_shut_down = False
        self._setup = setup
        self._worker = ThreadPoolExecutor(1)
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
        self._forget(uri)
        text = self.workspace.get_text_document(uri)
        document = Document(text.path or uri, text.source, self._setup)
        messages = Messages(uri, document.source, text.position_codec)
        self._open[uri] = _Open(
            document, messages, asyncio.create_task(self._publish(document, messages, text.version))
        )

    async def _publish(self, document: Document, messages: Messages, version: int | None) -> None:
        try:
            await self._work(document.check)
            diagnostics = messages.diagnostics(document.findings, document.failure)
        except Exception as error:
            diagnostics = messages.diagnostics([], internal_error(error))
        self.text_document_publish_diagnostics(
            lsp.PublishDiagnosticsParams(messages.uri, diagnostics, version)
        )

    def _forget(self, uri: str) -> None:
        if stale := self._open.pop(uri, None):
            stale.document.cancel()
            stale.check.cancel()

    def _close(self, uri: str) -> None:
        self._forget(uri)
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))

    def _shut_down(self) -> None:
        self.was_shut_down = True
        for uri in list(self._open):
            self._forget(uri)

    def _start_polling(self) -> None:
        self._poller = self._poller or asyncio.create_task(self._poll())

    async def _poll(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            for uri in [uri for uri, it in self._open.items() if it.document.has_new_settings]:
                self._refresh(uri)

    async def _hover(self, params: lsp.HoverParams) -> lsp.Hover | None:
        def answer(document: Document, messages: Messages) -> lsp.Hover | None:
            return messages.hover(describe(document.units, messages.offset(params.position)))

        return await self._ask(params.text_document.uri, answer)

    async def _code_actions(self, params: lsp.CodeActionParams) -> list[lsp.CodeAction] | None:
        def answer(document: Document, messages: Messages) -> list[lsp.CodeAction]:
            lines = range(params.range.start.line + 1, params.range.end.line + 2)
            if not any(finding.place.line in lines for finding in document.findings):
                return []
            return messages.actions([it for it in document.findings_with_fixes if it.place.line in lines])

        return await self._ask(params.text_document.uri, answer)

    async def _ask(self, uri: str, answer: Callable[[Document, Messages], Answer]) -> Answer | None:
        """There is no answer about a text that has changed since the question."""
        if not (asked := self._open.get(uri)):
            return None

        def is_current() -> bool:
            return self._open.get(uri) is asked

        await asyncio.wait([asked.check])
        result = await self._work(lambda: answer(asked.document, asked.messages) if is_current() else None)
        return result if is_current() else None

    async def _work(self, job: Callable[[], Answer]) -> Answer:
        return await asyncio.get_running_loop().run_in_executor(self._worker, job)
