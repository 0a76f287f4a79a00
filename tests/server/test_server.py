import asyncio
import re

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidRequest

pytestmark = pytest.mark.asyncio

M = "memref<4xf32>"
ALLOC, FREE = f"%a = memref.alloc() : {M}", f"memref.dealloc %a : {M}"


def function(*lines, signature="@f()"):
    return "".join(
        f"{line}\n" for line in (f"func.func {signature} {{", *(f"  {it}" for it in lines), "  return", "}")
    )


def codes(diagnostics):
    return [diagnostic.code for diagnostic in diagnostics]


def applied(action, text):
    """As an editor that counts in UTF-16 would make the edit."""
    lines = [line.encode("utf-16-le") for line in re.findall(r".*\n|.+", text)]
    units = b"".join(lines)
    [edits] = action.edit.changes.values()
    for edit in reversed(edits):
        start, end = (
            sum(map(len, lines[: at.line])) + 2 * at.character for at in (edit.range.start, edit.range.end)
        )
        units = units[:start] + edit.new_text.encode("utf-16-le") + units[end:]
    return units.decode("utf-16-le")


async def test_diagnostics_follow_the_text(editor):
    [twice] = await editor.diagnostics(function(ALLOC, FREE, FREE))
    assert (twice.code, twice.severity, twice.source) == (
        "double-free",
        lsp.DiagnosticSeverity.Error,
        "memlint",
    )
    assert twice.range == lsp.Range(lsp.Position(3, 2), lsp.Position(3, 2 + len(FREE)))
    assert [step.location.range.start.line for step in twice.related_information] == [1, 2, 3]
    assert await editor.diagnostics(function(ALLOC, FREE)) == []
    assert codes(await editor.diagnostics(function(ALLOC), "untitled:Untitled-1")) == ["leak"]


@pytest.mark.parametrize(("encoding", "width"), [("utf-16", 2), ("utf-8", 4), ("utf-32", 1)])
async def test_positions_after_a_character_outside_the_basic_plane(start, encoding, width):
    editor = await start(encoding=encoding)
    before = '%k = arith.constant {note = "😀"} 0 : i8  '
    [leak] = await editor.diagnostics("// \f and \u2028 end no line\n" + function(before + ALLOC))
    column = 2 + len(before) - 1 + width
    assert leak.range.start == lsp.Position(2, column)
    assert (await editor.hover(2, column + 1)).range == lsp.Range(
        lsp.Position(2, column), lsp.Position(2, column + 2)
    )
    assert await editor.hover(2, column - 1) is None


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
async def test_a_quick_fix_and_a_suppression_each_clear_the_finding(editor, ending):
    text = function(f'%a = memref.alloc() {{note = "😀"}} : {M}').replace("\n", ending)
    assert codes(await editor.diagnostics(text)) == ["leak"]
    assert await editor.actions(0) == {}
    fix, ignore = (await editor.actions(1)).values()
    assert fix.is_preferred and not ignore.is_preferred
    assert f"{M}{ending}  {FREE}{ending}" in applied(fix, text)
    assert f"{ending}  // memlint: ignore[leak]{ending}  %a" in applied(ignore, text)
    for action in (fix, ignore):
        assert await editor.diagnostics(applied(action, text)) == []


async def test_an_unsafe_fix_says_so(editor):
    await editor.diagnostics(function(ALLOC, FREE, FREE))
    [unsafe] = [action for title, action in (await editor.actions(3)).items() if title.endswith("(unsafe)")]
    assert not unsafe.is_preferred


HOVERED = f"""\
func.func private @drop(%kept: {M}, %m: {M}) {{
  memref.dealloc %m : {M}
  return
}}
func.func @f(%c: i1, %in: {M}) -> {M} {{
  %a = memref.alloc() : {M}
  %b = memref.alloc() : {M}
  %s = memref.alloca() : {M}
  %view = memref.cast %a : {M} to memref<?xf32>
  %either = arith.select %c, %a, %s : {M}
  memref.copy %in, %either : {M} to {M}
  func.call @drop(%b, %a) : ({M}, {M}) -> ()
  return %b : {M}
}}
"""


async def test_hover_tells_who_allocates_owns_and_frees(editor):
    async def over(line, name):
        hover = await editor.hover(line - 1, HOVERED.splitlines()[line - 1].index(name) + 1)
        return hover and hover.contents.value.split("\n")

    await editor.diagnostics(HOVERED)
    assert await over(9, "%view") == [
        "Allocated at line 6, by memref.alloc",
        "Owned by @f",
        "Freed at line 12",
    ]
    assert (await over(7, "%b"))[1:] == [
        "Owned by @f, and by its caller once returned at line 13",
        "Not freed in @f",
    ]
    assert await over(5, "%in") == ["Allocated by the caller of @f", "Owned by the caller", "Not freed in @f"]
    assert [(await over(1, name))[-1] for name in ("%kept", "%m")] == [
        "Not freed in @drop",
        "Freed at line 2",
    ]
    assert {"%either may be any of 2 buffers.", "Allocated on the stack at line 8"} <= set(
        await over(11, "%either")
    )
    assert await over(10, "%c") is await over(10, "arith") is await editor.hover(99, 0) is None


async def test_hover_over_poison(editor):
    await editor.diagnostics(
        f"func.func @f() {{\n  %p = ub.poison : {M}\n  memref.dealloc %p : {M}\n  return\n}}"
    )
    assert (await editor.hover(1, 3)).contents.value.startswith("Poison")


async def test_hover_says_where_a_buffer_goes_out_of_sight(editor):
    await editor.diagnostics(function(ALLOC, f'"acme.send"(%a) : ({M}) -> ()'))
    assert (await editor.hover(1, 3)).contents.value.endswith("past line 3: given to an unknown op")


async def test_settings_and_tables_are_noticed_when_they_change(editor, tmp_path):
    settings, table = tmp_path / "memlint.toml", tmp_path / "ops.toml"
    assert codes(await editor.diagnostics(function(ALLOC, f'"acme.drop"(%a) : ({M}) -> ()', FREE))) == []
    settings.write_text('op-tables = ["ops.toml"]\n')
    [failure] = await editor.diagnostics()
    assert failure.message.startswith("not checked: ") and "ops.toml" in failure.message
    (tmp_path / "new").write_text(
        'version = 1\n[[op]]\nname = "acme.drop"\nfrees = 0\nfrees-like = "memref.dealloc"\n'
    )
    (tmp_path / "new").replace(table)
    assert codes(await editor.diagnostics()) == ["double-free"]
    settings.write_text('op-tables = ["ops.toml"]\nexclude = ["a.mlir"]\n')
    assert await editor.diagnostics() == []


async def test_half_typed_text_and_a_closed_file_do_not_end_it(editor):
    text = function(ALLOC, FREE, FREE)
    for end in range(0, len(text), 7):
        assert not any(it.message.startswith("not checked") for it in await editor.diagnostics(text[:end]))
        await editor.hover(1, 3)
        await editor.actions(1)
    editor.close()
    assert await editor.diagnostics() == []
    assert await editor.hover(1, 3) is None and await editor.actions(3) == {}
    assert codes(await editor.diagnostics(text)) == ["double-free"]


RULE = """
import os, pathlib
from memlint.findings import Level
from memlint.rule import Rule

def check(unit):
    here, word = pathlib.Path({folder!r}), unit.source.text.split()[1]
    print("a rule may print")
    with (here / "checked").open("a") as log:
        log.write(word + " ")
    while word == "slow":
        pass
    if word == "killed":
        os._exit(1)
    assert word != "crash"
    return []

RULE = Rule("probe", Level.NOTE, "Probes the server.", check)
"""


@pytest.fixture
def probe(tmp_path):
    (tmp_path / "probe.py").write_text(RULE.format(folder=str(tmp_path)))
    return "--rule-file", tmp_path / "probe.py"


async def test_an_internal_error_is_shown_and_survived(start, probe):
    editor = await start(*probe)
    [failure] = await editor.diagnostics("// crash\n")
    assert "AssertionError" in failure.message
    assert codes(await editor.diagnostics("// fine\n" + function(ALLOC))) == ["leak"]


async def test_stale_work_is_dropped(start, probe, tmp_path):
    editor, checked = await start(*probe), tmp_path / "checked"
    editor.type("// slow\n// -----\n")
    while not checked.exists():
        await asyncio.sleep(0.01)
    for word in ("second", "third", "last"):
        editor.type(f"// {word}\n")
    assert (await editor.next_published()).version == 4
    assert checked.read_text().split() == ["slow", "last"]


async def test_a_worker_that_dies_costs_one_check(start, probe):
    editor = await start(*probe)
    [failure] = await editor.diagnostics("// killed\n")
    assert "its worker was killed" in failure.message
    assert codes(await editor.diagnostics("// fine\n" + function(ALLOC))) == ["leak"]


async def test_hover_works_in_a_file_that_was_checked_long_ago(editor):
    await editor.diagnostics(function(ALLOC))
    for number in range(6):
        await editor.diagnostics(function(), f"{number}.mlir")
    assert "Allocated at line 2" in (await editor.hover(1, 3)).contents.value


async def test_an_edit_names_the_version_that_it_is_for(editor):
    for _ in range(3):
        await editor.diagnostics(function(ALLOC))
    changes = [action.edit.document_changes for action in (await editor.actions(1)).values()]
    assert [(it.text_document.uri, it.text_document.version) for [it] in changes] == [
        (editor.file().uri, 3)
    ] * 2


async def test_only_the_kinds_of_action_that_are_asked_for(editor):
    await editor.diagnostics(function(ALLOC))
    assert await editor.actions(1, only=["source.fixAll", "refactor"]) == {}
    assert len(await editor.actions(1, only=["refactor", "quickfix"])) == 2


async def test_a_request_after_shutdown_gets_an_error(editor):
    await editor.client.shutdown_async(None)
    with pytest.raises(JsonRpcInvalidRequest):
        await asyncio.wait_for(editor.hover(1, 3), 20)


async def test_only_the_worst_of_very_many_findings_are_shown(editor):
    leaks = (ALLOC.replace("%a", f"%a{number}") for number in range(150))
    *shown, rest = await editor.diagnostics(function(*leaks, ALLOC, FREE, FREE))
    assert len(shown) == 100 and shown[-1].code == "double-free"
    assert rest.message.startswith("51 more findings")
