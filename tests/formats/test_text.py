"""Line endings and byte order marks."""

import pytest

from continuity_hooks.formats.text import newline_of, saved_like, split_bom


@pytest.mark.parametrize(
    ("text", "newline"),
    [("", "\n"), ("a\r\n", "\r\n"), ("a\nb\r\nc\n", "\n"), ("a\r\nb\nc\r\n", "\r\n")],
)
def test_a_new_line_ends_as_most_lines_do(text, newline):
    assert (newline_of(text), newline_of(text.encode())) == (newline, newline.encode())


def test_a_byte_order_mark_is_split_off_and_put_back():
    assert (split_bom("\ufeffa"), split_bom(b"a")) == (("\ufeff", "a"), (b"", b"a"))
    assert saved_like("\ufeffa\r\n".encode(), b"b\n") == "\ufeffb\r\n".encode()
