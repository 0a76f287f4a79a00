import pytest
from sketches import DROP, function

SAFE = DROP + function("alloc a; clone b a; drop a; use b; free b")
BROKEN = DROP + function("alloc x; drop x; use x")


@pytest.fixture
def diff(report):
    def diff(before, after, *options):
        document = report("diff", "before", "after", *options, before=before, after=after)
        return [(f["rule"], f["path"], f["line"]) for f in document["findings"]], document["preexisting"]

    return diff


def test_a_vanished_clone_is_shown_with_the_fault_that_it_left(report):
    [finding] = report("diff", "before", "after", before=SAFE, after=BROKEN)["findings"]
    assert (finding["rule"], finding["level"]) == ("unsafe-clone-removal", "error")
    assert [(step["path"], step["line"]) for step in finding["trace"]] == [
        ("before", 7),
        *(("after", line) for line in (6, 7, 2, 8)),
    ]


def test_of_two_like_clones_the_one_that_mattered_is_named(diff):
    before = function("alloc a; clone b a; clone c a; free a; use b; use c; free b; free c")
    for after, line in (
        ("clone c a; free a; use a; use c; free c", 3),
        ("clone b a; free a; use b; use a; free b", 4),
    ):
        assert diff(before, function(f"alloc a; {after}")) == ([("unsafe-clone-removal", "before", line)], 0)


def test_a_safe_removal_is_not_blamed_for_a_use_that_was_added(diff):
    before = function("alloc a; clone b a; free a; use b; free b")
    assert diff(before, function("alloc a; use a; free a")) == ([], 0)
    assert diff(before, function("alloc a; use a; free a; look a")) == ([("use-after-free", "after", 5)], 0)


def test_the_choice_of_rules(diff):
    assert diff(SAFE, BROKEN, "--ignore", "unsafe-clone-removal")[0] == [("use-after-free", "after", 8)]
    assert diff(SAFE, BROKEN, "--select", "unsafe-clone-removal")[0] == [
        ("unsafe-clone-removal", "before", 7)
    ]
    assert diff(SAFE, BROKEN, "--select", "leak")[0] == []


@pytest.mark.parametrize(
    "after",
    [
        function("alloc z; use z"),
        function("alloc z; use z", name="renamed"),
        function("alloc other; use other; free other; alloc z; use z"),
        function("alloc z; use z; look z"),
        "\n\n" + function("", name="g") + function("alloc z; use z").replace("\n", "\r\n"),
    ],
)
def test_an_old_fault_is_only_counted(diff, after):
    assert diff(function("alloc a; use a"), after) == ([], 1)


def test_mending_one_buffer_does_not_excuse_breaking_another(diff):
    before = function("alloc a; use a; alloc b; look b; free b")
    assert diff(before, function("alloc a; use a; free a; alloc b; look b")) == ([("leak", "after", 5)], 0)


def test_buffers_that_are_alike_go_by_their_names(diff):
    before = function("alloc a; alloc b; free a; use a; use b; free b")
    assert diff(before, function("alloc b; alloc a; use b; free b; free a; use a")) == ([], 1)
    after = function("alloc a; alloc b; use a; free a; free b; use b")
    assert [rule for rule, _, _ in diff(before, after)[0]] == ["use-after-free"]


def test_a_fault_stays_the_same_when_its_select_is_folded(diff):
    before = function("flag f; alloc a; alloc b; select s f a b; free a; free b; use s")
    assert diff(before, function("alloc a; alloc b; free a; free b; use b")) == ([], 1)


def test_one_more_fault_of_the_same_kind_is_new(diff):
    before = function("alloc a; free a; use a")
    assert diff(before, function("alloc a; free a; use a; look a")) == ([("use-after-free", "after", 5)], 1)
    assert diff(before, function("alloc a; free a; load a; load a")) == ([], 2)


def test_exit_statuses(run):
    assert run("diff", "before", "-", before=SAFE, stdin=BROKEN)[0] == 1
    status, out, _ = run("diff", "after", "after", after=BROKEN)
    assert status == 0 and out.startswith("Checked 2 functions in 2 files: no findings (1 there before).\n")


@pytest.mark.parametrize(
    ("before", "cause"),
    [(" \n", "the input is empty"), ("not MLIR at all", "cannot compare"), ("\0\0\1", "binary data")],
)
def test_bad_input(run, before, cause):
    status, _, err = run("diff", "before", "after", before=before, after=SAFE)
    assert status == 2
    assert err.startswith("memlint: error: before") and cause in err
