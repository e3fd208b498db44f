"""Tries `cspc lsp` with a real client. CSPC names the binary."""

import os

import pytest
import pytest_lsp
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pytest_lsp import ClientServerConfig, LanguageClient

pytestmark = pytest.mark.asyncio

MODEL = """enum Équipe = {zoé, bob};
var âge[Équipe]: 1..99;  # in years
output mot = "😀 é {âge[zoé]}";
def twice(x) = 2 * x;
for p in Équipe { constraint "😀" != "" and twice(âge[p]) > âge["zoé"]; }
"""
UNIT_BYTES = {"utf-8": 1, "utf-16": 2, "utf-32": 4}


class Editor:
    def __init__(self, client, encoding, folder):
        self.client, self.encoding, self.folder = client, encoding, folder
        self.document = types.TextDocumentIdentifier((folder / "my modèle.csp").as_uri())

    async def open(self, text):
        self.text = text
        item = types.TextDocumentItem(self.document.uri, "csp", 1, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return await self.diagnostics()

    async def type(self, text):
        self.text, versioned = text, types.VersionedTextDocumentIdentifier(version=2, uri=self.document.uri)
        whole = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(versioned, [whole]))
        return await self.diagnostics()

    async def diagnostics(self):
        return (await self.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)).diagnostics

    def units(self, text):
        return (
            len(text.encode(self.encoding + ("" if self.encoding == "utf-8" else "-le")))
            // UNIT_BYTES[self.encoding]
        )

    def at(self, start):
        """Where this text first stands."""
        *above, line = self.text[: self.text.index(start)].split("\n")
        return {"text_document": self.document, "position": types.Position(len(above), self.units(line))}

    def offset(self, position):
        lines = [*self.text.splitlines(keepends=True), ""]
        line = lines[position.line]
        column = next(at for at in range(len(line) + 1) if self.units(line[:at]) == position.character)
        return len("".join(lines[: position.line])) + column

    def read(self, where):
        return self.text[self.offset(where.start) : self.offset(where.end)]

    def edited(self, edits):
        text = self.text
        for edit in sorted(edits, key=lambda it: self.offset(it.range.start), reverse=True):
            text = text[: self.offset(edit.range.start)] + edit.new_text + text[self.offset(edit.range.end) :]
        return text

    async def rename(self, start, name):
        edit = await self.client.text_document_rename_async(
            types.RenameParams(**self.at(start), new_name=name)
        )
        return edit.changes

    async def complete(self, start):
        return [
            it.label
            for it in await self.client.text_document_completion_async(
                types.CompletionParams(**self.at(start))
            )
        ]


@pytest_lsp.fixture(
    config=ClientServerConfig(server_command=[os.environ["CSPC"], "lsp"]), params=list(UNIT_BYTES)
)
async def client(lsp_client: LanguageClient, request):
    general = types.GeneralClientCapabilities(position_encodings=[request.param])
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    capabilities.general = general
    result = await lsp_client.initialize_session(types.InitializeParams(capabilities))
    assert result.capabilities.position_encoding == request.param
    lsp_client.encoding = request.param
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def editor(client, tmp_path):
    return Editor(client, client.encoding, tmp_path)


@pytest.mark.parametrize(
    ("right", "wrong", "marked"), [("twice(âge[p])", "twice(âgee[p])", "âgee"), ("2 * x;", "2 * x", "x")]
)
async def test_a_mistake_is_marked_and_its_fix_mends_it(editor, right, wrong, marked):
    assert not await editor.open(MODEL)
    [mistake] = await editor.type(MODEL.replace(right, wrong))
    assert editor.read(mistake.range) == marked
    asked = types.CodeActionParams(editor.document, mistake.range, types.CodeActionContext([mistake]))
    [action] = await editor.client.text_document_code_action_async(asked)
    assert editor.edited(action.edit.changes[editor.document.uri]) == MODEL


async def test_a_mistake_that_shows_only_in_compiling_arrives_too(editor):
    found = await editor.open("var x[1..3]: 1..3;\r\nconstraint x[4] > 1;\r\n") or await editor.diagnostics()
    assert [(it.code, editor.read(it.range)) for it in found] == [("index-out-of-range", "4")]


async def test_hover_definition_and_references_survive_a_syntax_error(editor):
    await editor.open("constraint (;\n" + MODEL)
    hover = await editor.client.text_document_hover_async(types.HoverParams(**editor.at("âge[p]")))
    for part in ("1..99", "an array of integers", "in years"):
        assert part in hover.contents.value
    assert editor.read(hover.range) == "âge"
    found = await editor.client.text_document_definition_async(types.DefinitionParams(**editor.at("twice(â")))
    assert found.range.start == editor.at("twice(x)")["position"]
    asked = types.ReferenceParams(
        **editor.at("zoé]}"), context=types.ReferenceContext(include_declaration=False)
    )
    assert [editor.read(it.range) for it in await editor.client.text_document_references_async(asked)] == [
        "zoé"
    ] * 2
    symbols = await editor.client.text_document_document_symbol_async(
        types.DocumentSymbolParams(editor.document)
    )
    assert [it.name for it in symbols] == ["Équipe", "âge", "mot", "twice"]


async def test_rename_changes_every_use_and_refuses_a_clash(editor):
    await editor.open(MODEL)
    for old, new in (("âge", "years"), ("zoé", "chloé"), ("twice", "double")):
        assert editor.edited((await editor.rename(old, new))[editor.document.uri]) == MODEL.replace(old, new)
    for clash in ("p", "bob", "for", "a b"):
        with pytest.raises(JsonRpcException):
            await editor.rename("âge", clash)


async def test_rename_reaches_an_included_file(editor):
    (editor.folder / "rules.csp").write_text("var x: 1..3;")
    await editor.open('include "rules.csp";\nconstraint x > 1;')
    assert set(await editor.rename("x >", "y")) == {
        editor.document.uri,
        (editor.folder / "rules.csp").as_uri(),
    }


async def test_completion_in_an_unfinished_statement(editor):
    await editor.open(MODEL + "for q in 1..2 {\n  constraint Équipe. + tw\n}")
    assert await editor.complete(" + tw") == ["zoé", "bob"]
    offered = await editor.complete("\n}")
    assert {"twice", "âge", "q", "all_different", "implies"} <= set(offered)
    assert "p" not in offered


async def test_formatting(editor):
    asked = types.DocumentFormattingParams(editor.document, types.FormattingOptions(4, True))
    await editor.open('var  é:1 .. 3;output o="😀{é}" ;#😀')
    edits = await editor.client.text_document_formatting_async(asked)
    assert editor.edited(edits) == 'var é: 1..3;\noutput o = "😀{é}";    #😀\n'
    await editor.type("var  x: 1..;")
    assert not await editor.client.text_document_formatting_async(asked)
