from memlint.syntax.tokens import bytes_of, unquoted


def test_escapes_become_bytes():
    assert bytes_of(unquoted(r'"a\0a\n\\\"\00"')) == b'a\n\n\\"\0'


def test_a_backslash_that_begins_no_escape_stays():
    assert bytes_of(unquoted(r'"a\zz"')) == rb"a\zz"
