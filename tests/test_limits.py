"""Input that is large in one way gets the right verdict, or a refusal that says which limit it met."""

import signal
import threading
from pathlib import Path

import pytest
from checking import check

from memlint.checking.catalog import built_in_rules
from memlint.checking.checker import Checker
from memlint.checks.ownership.logic import Logic
from memlint.checks.ownership.stack import on_deep_stack, stop_if_interrupted
from memlint.checks.ownership.summary import Rung
from memlint.dialects.tables import load_tables
from memlint.driver.module import _Driver
from memlint.errors import BudgetError
from memlint.lower import groups
from memlint.lower.calls import Calls
from memlint.lower.memory.roots import Owner
from memlint.report.summary import summary
from memlint.syntax.source import Source

M = "memref<f32>"
ALLOC = f"memref.alloc() : {M}"
LEAKING = f"func.func @other() {{\n%lost = {ALLOC}\nreturn\n}}\n"


def function(*lines):
    constants = ("%t = arith.constant true", "%f = arith.constant false")
    return "\n".join([f"func.func @f(%n: index, %in: {M}) {{", *constants, *lines, "return", "}\n"])


def coin(name):
    return f"{name} = func.call @coin() : () -> i1"


def verdicts(text):
    return [(finding.rule, finding.function) for finding in check(text)]


def test_loops_nested_twelve_deep():
    depth, pair = 12, f"{M}, i1"
    starts = ["%b0 = %in, %o0 = %f", *(f"%b{i} = %b{i - 1}, %o{i} = %o{i - 1}" for i in range(1, depth))]
    text = function(
        *(
            f"%r{i}:2 = affine.for %i{i} = 0 to %n iter_args({starts[i]}) -> ({pair}) {{"
            for i in range(depth)
        ),
        f"%new = {ALLOC}",
        f"bufferization.dealloc (%b{depth - 1} : {M}) if (%o{depth - 1})",
        f"affine.yield %new, %t : {pair} }}",
        *(f"affine.yield %r{i}#0, %r{i}#1 : {pair} }}" for i in range(depth - 1, 0, -1)),
        f"bufferization.dealloc (%r0#0 : {M}) if (%r0#1)",
    )
    assert verdicts(text) == []
    assert verdicts(text.replace("%new, %t", "%new, %f")) == [("leak", "@f")]


def test_twenty_carried_buffers_in_one_deallocation():
    def each(pattern):
        return ", ".join(pattern.format(i=i) for i in range(20))

    memrefs, flags = each(M), each("i1")
    replace = (
        "%y{i} = scf.if %p{i} -> {M} {{ %a = {ALLOC} scf.yield %a : {M} }} else {{ scf.yield %b{i} : {M} }}"
    )
    text = function(
        f"%r:20, %owns:20 = affine.for %i = 0 to %n iter_args({each('%b{i} = %in')}, {each('%o{i} = %f')})",
        f"-> ({memrefs}, {flags}) {{",
        *(f"{coin(f'%p{i}')}\n{replace.format(i=i, M=M, ALLOC=ALLOC)}" for i in range(20)),
        f"%k:20 = bufferization.dealloc ({each('%b{i}')} : {memrefs}) if ({each('%o{i}')})",
        f"retain ({each('%y{i}')} : {memrefs})",
        *(f"%w{i} = arith.ori %k#{i}, %p{i} : i1" for i in range(20)),
        f"affine.yield {each('%y{i}')}, {each('%w{i}')} : {memrefs}, {flags} }}",
        f"bufferization.dealloc ({each('%r#{i}')} : {memrefs}) if ({each('%owns#{i}')})",
    )
    assert verdicts(text) == []
    assert verdicts(text.replace("%k#7, %p7", "%k#7, %f")) == [("leak", "@f")]


def test_a_wide_switch_whose_cases_are_in_no_order():
    cases = [number * 7919 % 1009 for number in range(300)]
    regions = (f"case {case} {{ {f'memref.dealloc %a : {M}' * (case != 855)} }}" for case in [*cases, 855])
    text = function(
        f"%a = {ALLOC}",
        "scf.index_switch %n",
        *dict.fromkeys(regions),
        f"default {{ memref.dealloc %a : {M} }}",
    )
    [leak] = check(text)
    assert leak.condition == "when %n is 855"


def test_a_value_that_may_be_any_of_too_many_buffers_in_turn_is_refused(monkeypatch):
    def replaced(times):
        step = "{coin} %m{i} = scf.if %p{i} -> {M} {{ %a = {ALLOC} memref.dealloc %m{last} : {M}"
        step += " scf.yield %a : {M} }} else {{ scf.yield %m{last} : {M} }}"
        steps = (step.format(coin=coin(f"%p{i}"), i=i, last=i - 1, M=M, ALLOC=ALLOC) for i in range(1, times))
        return function(f"%m0 = {ALLOC}", *steps, f"memref.dealloc %m{times - 1} : {M}")

    monkeypatch.setattr("memlint.checks.ownership.aliases.MAX_PAIRS", 3_000)
    assert verdicts(replaced(80)) == []
    refusal, leak = check(replaced(120) + LEAKING)
    assert (refusal.rule, leak.rule) == ("incomplete-analysis", "leak")
    assert "over 3,000 pairs" in refusal.message


@pytest.mark.parametrize("opener", ["memref<1x", "tuple<"])
def test_a_type_nested_far_past_the_limit_is_refused_for_its_depth(opener):
    [refusal] = check(function(f"%a = acme.op : {opener * 2_000}f32{'>' * 2_000}"))
    assert "120 deep" in refusal.message


def returning(whole, member, count, kept):
    """Allocates that many buffers, and returns all but the last few in one value."""
    lines = ["%n = llvm.mlir.constant(8 : i64) : i64", f"%s0 = llvm.mlir.poison : {whole}"]
    for i in range(count):
        lines += [f"%p{i} = llvm.call @malloc(%n) : (i64) -> !llvm.ptr"]
        lines += [f"%s{i + 1} = llvm.insertvalue %p{i}, %s{i}[{i}{member}] : {whole}"]
    return "\n".join([f"llvm.func @f() -> {whole} {{", *lines, f"llvm.return %s{kept} : {whole}", "}"])


def test_a_struct_of_many_descriptors_returns_them_all():
    whole = f"!llvm.struct<({', '.join(['struct<(ptr, ptr, i64, array<4 x i64>, array<4 x i64>)>'] * 40)})>"
    assert verdicts(returning(whole, ", 1", 40, 40)) == []
    assert verdicts(returning(whole, ", 1", 40, 39)) == [("leak", "@f")]


def test_a_long_row_of_loops_whose_counters_are_members():
    loop = """
    %s{i} = llvm.alloca %one x !llvm.array<2 x i64> : (i64) -> !llvm.ptr
    %c{i} = llvm.getelementptr %s{i}[1] : (!llvm.ptr) -> !llvm.ptr, i64
    llvm.store %one, %c{i} : i64, !llvm.ptr
    llvm.br ^test{i}
    ^test{i}:
    %v{i} = llvm.load %c{i} : !llvm.ptr -> i64
    %w{i} = llvm.add %v{i}, %one : i64
    llvm.store %w{i}, %c{i} : i64, !llvm.ptr
    %more{i} = llvm.icmp "slt" %v{i}, %n : i64
    llvm.cond_br %more{i}, ^test{i}, ^after{i}
    ^after{i}:"""
    text = function(
        f"%a = {ALLOC}",
        "%one = llvm.mlir.constant(1 : i64) : i64 %nine = llvm.mlir.constant(9 : i64) : i64",
        *(loop.format(i=i).replace("%n", "%nine") for i in range(50)),
    )
    assert verdicts(text) == [("leak", "@f")]


def test_a_pointer_far_into_an_array_value_is_refused():
    assert verdicts(returning("!llvm.array<300 x ptr>", "", 256, 256)) == []
    [refusal] = check(returning("!llvm.array<300 x ptr>", "", 257, 257))
    assert "past the first 256 members" in refusal.message


def start_on(monkeypatch, rung):
    """As if the budget were too small for the rungs above."""
    run_on = _Driver.run_on

    def refusing(driver, function, wanted, *rest):
        if wanted < rung:
            raise BudgetError
        run_on(driver, function, wanted, *rest)

    monkeypatch.setattr(_Driver, "run_on", refusing)
    monkeypatch.setattr("memlint.checks.ownership.run._FEW", 0)


def outcome(text):
    rules = built_in_rules()
    chosen = (rules[name] for name in ("leak", "double-free", "use-after-free", "invalid-free"))
    return Checker((*chosen,), load_tables(())).check(Source("input.mlir", text))


def errors(found):
    return {(it.place.line, it.rule) for it in found.findings if it.level == "error"}


def cases(folder):
    return [path.read_text() for path in sorted((Path(__file__).parent / "cases" / folder).glob("*.mlir"))]


@pytest.mark.parametrize("rung", [*Rung][1:], ids=lambda rung: rung.name)
@pytest.mark.parametrize("folder", ["ownership", "conditions", "fortran"])
def test_a_lower_rung_invents_no_error_and_proves_no_more(monkeypatch, folder, rung):
    texts = cases(folder)
    exact = [*map(outcome, texts)]
    start_on(monkeypatch, rung)
    coarse = [*map(outcome, texts)]
    assert any(it.coarse for it in coarse)
    for before, after in zip(exact, coarse, strict=True):
        assert errors(after) <= errors(before)
        assert after.buffers.proved <= before.buffers.proved


@pytest.mark.parametrize("unseen", [[], [Owner.CALLER], [*Owner]], ids=["summarised", "own memory", "blind"])
@pytest.mark.parametrize("folder", ["memory", "llvm"])
def test_a_lowering_that_is_cut_short_invents_no_error(monkeypatch, folder, unseen):
    texts, build_flow = cases(folder), groups.build_flow
    exact = [*map(outcome, texts)]
    monkeypatch.setattr(Calls, "_has_room", lambda *_: False)
    monkeypatch.setattr(groups, "build_flow", lambda *args: build_flow(*args[:-1], unseen))
    coarse = [*map(outcome, texts)]
    assert any(it.coarse for it in coarse)
    for before, after in zip(exact, coarse, strict=True):
        assert errors(after) <= errors(before)
        assert after.buffers.proved <= before.buffers.proved


@pytest.fixture
def lowered(monkeypatch):
    """The interface of each flow that is built."""
    interfaces, build_flow = [], groups.build_flow

    def noting(*args):
        interfaces.append((flow := build_flow(*args)).interface)
        return flow

    monkeypatch.setattr(groups, "build_flow", noting)
    return interfaces


P = "!llvm.ptr"


def on_state(name, *lines):
    head = [f"llvm.func @{name}(%s: {P}, %n: i64) {{"]
    return "\n".join([*head, *lines, "llvm.return", "}\n"])


def call(name):
    return f"llvm.call @{name}(%s, %n) : ({P}, i64) -> ()"


def renewing(fields):
    """Frees the buffer in each field of the state, and puts a new one there."""
    return "\n".join(
        f"""%f{i} = llvm.getelementptr %s[{i}] : ({P}) -> {P}, {P}
        %old{i} = llvm.load %f{i} : {P} -> {P}
        llvm.call @free(%old{i}) : ({P}) -> ()
        %new{i} = llvm.call @malloc(%n) : (i64) -> {P}
        llvm.store %new{i}, %f{i} : {P}, {P}"""
        for i in range(fields)
    )


def perhaps(name, callee):
    return f"{coin(f'%{name}')}\nscf.if %{name} {{ {call(callee)} }}"


LOSING = f"%lost = llvm.call @malloc(%n) : (i64) -> {P}"


def test_layers_of_helpers_that_share_a_state_are_not_all_inlined(lowered):
    layers = (
        on_state(f"layer{depth}", *(perhaps(f"c{i}", f"layer{depth - 1}") for i in range(8)))
        for depth in range(1, 5)
    )
    text = on_state("layer0", renewing(8)) + "".join(layers) + on_state("top", call("layer4"), LOSING)
    assert [(it.rule, it.level, it.function) for it in outcome(text).findings] == [("leak", "error", "@top")]
    assert max(it.size for it in lowered) < 8_000


def test_a_recursion_that_shares_a_state_settles_without_it(lowered):
    rules = (
        on_state(f"rule{i}", renewing(i + 5), *(perhaps(f"c{it}", f"rule{(i + it) % 6}") for it in (1, 2)))
        for i in range(6)
    )
    found = outcome("".join(rules) + on_state("top", call("rule0"), LOSING))
    assert [(it.rule, it.level, it.function) for it in found.findings] == [("leak", "error", "@top")]
    assert found.coarse and len(lowered) < 30


def test_a_function_that_no_rung_can_finish_is_checked_without_its_memory(monkeypatch):
    run_on = _Driver.run_on

    def refusing(driver, function, *rest):
        if driver.flows[function].interface.ports > 4:
            raise BudgetError
        run_on(driver, function, *rest)

    monkeypatch.setattr(_Driver, "run_on", refusing)
    found = outcome(on_state("renew", renewing(4), LOSING) + on_state("top", call("renew")))
    assert [(it.rule, it.level) for it in found.findings] == [("leak", "error")]
    assert (found.buffers.proved, len(found.buffers.gaps)) == (0, 4)


def test_what_a_coarse_callee_leaves_open_is_no_warning_in_its_caller(monkeypatch):
    start_on(monkeypatch, Rung.BARE)
    monkeypatch.setattr("memlint.checks.ownership.run._FEW", 2)
    text = f"""
    func.func private @make(%in: {M}) -> ({M}, i1) {{
      {coin("%c")}
      %r = scf.if %c -> {M} {{ %a = {ALLOC} scf.yield %a : {M} }} else {{ scf.yield %in : {M} }}
      return %r, %c : {M}, i1
    }}"""
    text += function(
        f"%r, %owns = call @make(%in) : ({M}) -> ({M}, i1)", f"scf.if %owns {{ memref.dealloc %r : {M} }}"
    )
    assert outcome(text).findings == []


def test_an_unconfirmed_leak_of_the_buffers_that_one_variable_holds_is_warned_of_twice_at_most():
    step = f"%k{{i}} = scf.if %p{{i}} -> {M} {{{{ memref.dealloc %k{{last}} : {M} %a = {ALLOC}"
    step += f" scf.yield %a : {M} }}}} else {{{{ scf.yield %k{{last}} : {M} }}}}"
    text = function(
        f"%first = {ALLOC}",
        f"%last = affine.for %i = 0 to %n iter_args(%k0 = %first) -> {M} {{",
        *(f"{coin(f'%p{i}')}\n{step.format(i=i, last=i - 1)}" for i in range(1, 5)),
        f"affine.yield %k4 : {M} }}",
        "%x = memref.load %in[] : memref<f32> %root = math.sqrt %x : f32",
        "%whole = arith.fptosi %root : f32 to i32 %same = math.ctpop %whole : i32",
        "%done = arith.cmpi eq, %whole, %same : i32",
        f"scf.if %done {{ memref.dealloc %last : {M} }}",
    )
    found = outcome(text)
    assert [(it.rule, it.level) for it in found.findings] == [("leak", "warning")] * 2
    assert (found.buffers.proved, len(found.buffers.gaps)) == (0, 5)


def test_loops_that_cannot_be_unrolled_do_not_each_cost_a_round(monkeypatch):
    loop = f"""llvm.br ^loop{{i}}(%zero : i64)
    ^loop{{i}}(%i{{i}}: i64):
    %at{{i}} = llvm.getelementptr %s[%i{{i}}] : ({P}, i64) -> {P}, {P}
    llvm.store %s, %at{{i}} : {P}, {P}
    %next{{i}} = llvm.add %i{{i}}, %one : i64
    %more{{i}} = llvm.icmp "slt" %next{{i}}, %many : i64
    llvm.cond_br %more{{i}}, ^loop{{i}}(%next{{i}} : i64), ^after{{i}}
    ^after{{i}}:"""
    numbers = (
        f"%{name} = llvm.mlir.constant({n} : i64) : i64"
        for name, n in (("zero", 0), ("one", 1), ("many", 99))
    )
    found = outcome(on_state("fill", *numbers, *(loop.format(i=i) for i in range(30)), LOSING))
    assert ([it.rule for it in found.findings], found.coarse) == (["leak"], 0)


def test_a_nest_is_unrolled_only_in_proportion_to_its_function(lowered):
    text = function(
        f"%slots = memref.alloca() : memref<180x{M}>",
        *(f"affine.for %{name} = 0 to 60 {{" for name in "ijk"),
        f"affine.store %in, %slots[%i + %j + %k] : memref<180x{M}>",
        "}}}",
        f"%lost = {ALLOC}",
    )
    assert verdicts(text) == [("leak", "@f")]
    assert max(it.size for it in lowered) < 20_000


def entangled(*last):
    """%s40 is a function of eighty flags, which are first met in the worst order."""
    flags = [f"%{letter}{i}" for letter in "xy" for i in range(40)]
    scratch = f"%b = {ALLOC} memref.dealloc %b : {M}"
    return function(
        f"%a = {ALLOC}",
        *(f"{coin(flag)}\nscf.if {flag} {{ {scratch} }}" for flag in flags),
        "%s0 = arith.constant false",
        *(
            f"%m{i} = arith.andi %x{i}, %y{i} : i1\n%s{i + 1} = arith.ori %s{i}, %m{i} : i1"
            for i in range(40)
        ),
        *last,
    )


def test_a_fault_in_a_function_that_blows_up_the_diagrams_is_an_error_once_it_is_replayed():
    text = entangled(f"bufferization.dealloc (%a : {M}) if (%s40)", f"memref.dealloc %a : {M}")
    found = outcome(text + LEAKING)
    assert [(it.rule, it.level) for it in found.findings] == [("double-free", "error"), ("leak", "error")]
    assert "Checked 1 function more coarsely" in summary(found)


def test_what_a_coarse_run_neither_proves_nor_replays_is_counted():
    text = entangled(
        f"bufferization.dealloc (%a : {M}) if (%s40)",
        "%other = arith.addi %s40, %t : i1",
        f"scf.if %other {{ memref.dealloc %a : {M} }}",
    )
    found = outcome(text)
    assert (found.findings, found.buffers.proved) == ([], 80)
    assert [gap.text for gap in found.buffers.gaps] == ["in a function that was checked coarsely"]


def test_the_work_on_a_function_does_not_depend_on_those_before_it(monkeypatch):
    left, finish = [], Logic.finish

    def noting(logic):
        left.append(logic._limit - logic._nodes())
        finish(logic)

    monkeypatch.setattr(Logic, "finish", noting)
    text = lazily_allocated(10)
    for before in ("", text.replace("@f", "@g"), entangled().replace("@f", "@g")):
        outcome(before + text)
        left[:] = [*left[:1], left[-1]]
        assert left[0] == left[-1]


def lazily_allocated(count):
    def each(pattern, separator="\n"):
        return separator.join(pattern.format(i=i, M=M, ALLOC=ALLOC) for i in range(count))

    types = each("{M}, i1", ", ")
    return function(
        f"{each('%r{i}, %has{i}', ', ')} = affine.for %i = 0 to %n",
        f"iter_args({each('%b{i} = %in, %o{i} = %f', ', ')}) -> ({types}) {{",
        each("%c{i} = func.call @coin() : () -> i1"),
        each("%w{i} = arith.ori %o{i}, %c{i} : i1\n%make{i} = arith.xori %w{i}, %o{i} : i1"),
        each(
            "%y{i} = scf.if %make{i} -> {M} {{ %a = {ALLOC}"
            " scf.yield %a : {M} }} else {{ scf.yield %b{i} : {M} }}"
        ),
        f"affine.yield {each('%y{i}, %w{i}', ', ')} : {types} }}",
        each("scf.if %has{i} {{ memref.dealloc %r{i} : {M} }}"),
    )


def test_buffers_that_cannot_meet_are_separate_problems():
    text = lazily_allocated(40)
    found = outcome(text)
    assert (found.findings, found.buffers.proved, found.coarse) == ([], 40, 0)
    [leak] = outcome(text.replace(f"memref.dealloc %r7 : {M}", "")).findings
    assert (leak.rule, leak.level) == ("leak", "error")


def test_regions_nested_past_the_limit_are_refused_and_the_next_chunk_is_checked():
    text = function("scf.execute_region {\n" * 100_000, "}\n" * 100_000)
    refusal, leak = check(f"{text}// -----\n{LEAKING}")
    assert (refusal.rule, leak.rule) == ("syntax-error", "leak")
    assert "regions nest more than 500 deep" in refusal.message


def test_a_location_may_nest_a_hundred_calls():
    location = "callsite(" * 100 + '"inner.py":1:1' + ' at "outer.py":2:2)' * 100
    [leak] = check(function(f"%a = {ALLOC} loc({location})"))
    assert (leak.rule, leak.origin) == ("leak", "inner.py:1:1")


@pytest.mark.parametrize("brackets", ["()", ["[", ""]], ids=str)
def test_brackets_nested_past_the_limit_are_refused_and_the_rest_is_checked(brackets):
    opener, closer = brackets
    text = function(f"acme.op {opener * 100_000}{closer * 100_000}")
    assert verdicts(text + LEAKING) == [("syntax-error", ""), ("leak", "@other")]


def test_an_interrupt_ends_the_analysis_before_it_is_passed_on():
    ended = []

    def spin():
        try:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            while True:
                stop_if_interrupted()
        finally:
            ended.append(True)

    with pytest.raises(KeyboardInterrupt):
        on_deep_stack(spin)
    assert ended
    assert verdicts(LEAKING) == [("leak", "@other")]
