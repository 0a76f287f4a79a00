import asyncio
import sys
from collections import defaultdict
from contextlib import suppress

import pytest_asyncio
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidRequest
from pytest_lsp import ClientServerConfig, client_capabilities, make_test_lsp_client

# Seconds. It only keeps a broken server from hanging the tests.
PATIENCE = 20


class Editor:
    """A real client of `memlint server`, with one file open unless another is named."""

    def __init__(self, client, folder):
        self.client, self.folder = client, folder
        self.versions = {}
        self.published = defaultdict(asyncio.Queue)
        client.protocol.fm.features[lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = self._receive

    def _receive(self, params):
        self.published[params.uri].put_nowait(params)

    def file(self, name="a.mlir"):
        return lsp.TextDocumentIdentifier(name if ":" in name else (self.folder / name).as_uri())

    def type(self, text, name="a.mlir"):
        uri = self.file(name).uri
        version = self.versions[uri] = self.versions.get(uri, 0) + 1
        if version == 1:
            item = lsp.TextDocumentItem(uri, "mlir", version, text)
            self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        else:
            which, whole = (
                lsp.VersionedTextDocumentIdentifier(version, uri),
                lsp.TextDocumentContentChangeWholeDocument(text),
            )
            self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(which, [whole]))

    def close(self):
        del self.versions[self.file().uri]
        self.client.text_document_did_close(lsp.DidCloseTextDocumentParams(self.file()))

    async def next_published(self, name="a.mlir"):
        return await asyncio.wait_for(self.published[self.file(name).uri].get(), PATIENCE)

    async def diagnostics(self, text=None, name="a.mlir"):
        if text is not None:
            self.type(text, name)
        return list((await self.next_published(name)).diagnostics)

    async def hover(self, line, character):
        return await self.client.text_document_hover_async(
            lsp.HoverParams(self.file(), lsp.Position(line, character))
        )

    async def actions(self, line, only=None):
        at = lsp.Position(line, 0)
        params = lsp.CodeActionParams(self.file(), lsp.Range(at, at), lsp.CodeActionContext([], only))
        return {
            action.title: action for action in await self.client.text_document_code_action_async(params) or ()
        }


@pytest_asyncio.fixture
async def start(tmp_path):
    clients = []

    async def start(*options, encoding="utf-16"):
        command = [sys.executable, "-m", "memlint", "server", *map(str, options)]
        clients.append(client := await ClientServerConfig(command, make_test_lsp_client).start())
        capabilities = client_capabilities("visual-studio-code")
        capabilities.general = lsp.GeneralClientCapabilities(position_encodings=[encoding])
        await client.initialize_session(lsp.InitializeParams(capabilities))
        return Editor(client, tmp_path)

    yield start
    for client in clients:
        with suppress(JsonRpcInvalidRequest):  # A test may have shut it down.
            await client.shutdown_async(None)
        client.exit(None)
        await client.stop()


@pytest_asyncio.fixture
async def editor(start):
    return await start()
