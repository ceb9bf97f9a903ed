"""Which edits of a test's source switch an existing test off, in each language."""

import re

import pytest

from continuity_hooks.core.overlay import ProposedTree
from continuity_hooks.engine.config import DEFAULT_CONFIG
from continuity_hooks.formats.suites import MARK_WORDS, READERS
from continuity_hooks.protocols.snapshot import is_test_source, suite_sources

PYTHON = """\
import unittest
import pytest
#top

#class
class TestCart(unittest.TestCase):
    #member
    def test_adds(self):
        #body
        assert add(1, 1) == 2

#function
@pytest.mark.parametrize("a, b", [(1, 2), (3, 4)])
def test_rows(a, b):
    assert a < b
"""
JAVASCRIPT = """\
const price = total / 2, odd = /['"`(]/;
//top
describe('cart', function () {
  //member
  it('adds', async function (t) {
    //body
    assert.equal(`${add(1, `${1}`)}`, '2');
  });
  test("doubles", ({ skip }) => {
    //second
    render(<p>Don't</p>);
  });
});
"""
GO = """\
//top
package cart

func TestAdds(t *testing.T) {
	//body
	brace := '{'
	t.Run("twice", func(t *testing.T) {
		//second
		check(`}`)
	})
}
"""
RUST = """\
fn first<'a>(text: &'a str) -> char { '{' }
//top
#[cfg(test)]
mod tests {
    //member
    #[test]
    fn adds() { assert_eq!(r#"}"#, "}"); }
    //second
    #[tokio::test]
    pub async fn doubles() { assert!(true); }
}
"""
SOURCES = {"py": PYTHON, "js": JAVASCRIPT, "go": GO, "rs": RUST}
ADDS, ROWS, BOTH = ["test_adds"], ["test_rows"], ["test_adds", "test_rows"]
JS_BOTH = ["adds", "doubles"]

EDITS = [
    ("py", "#member", "@pytest.mark.skip", ADDS),
    ("py", "#member", "@pytest.mark.skip(\n        reason='later',\n    )", ADDS),
    ("py", "#member", "@pytest.mark.xfail(strict=True)", ADDS),
    ("py", "#member", "@pytest.mark.skipif(True, reason='x')", ADDS),
    ("py", "#member", "@pytest.mark.skipif(reason='x')", ADDS),
    ("py", "#member", "@pytest.mark.skipif('True', reason='x')", ADDS),
    ("py", "#member", "@pytest.mark.skipif(condition=1 == 1, reason='x')", ADDS),
    ("py", "#member", "@pytest.mark.skipif(slow() or not False, reason='x')", ADDS),
    ("py", "#member", "@unittest.skip('later')", ADDS),
    ("py", "#member", "@unittest.skipUnless(False, 'later')", ADDS),
    ("py", "#member", "@unittest.expectedFailure", ADDS),
    ("py", "#member", "def setUp(self):\n        self.skipTest('x')", ADDS),
    ("py", "#member", "pytestmark = pytest.mark.skip", ADDS),
    ("py", "#class", "@unittest.skipIf(True, 'x')", ADDS),
    ("py", "#body", "pytest.skip('later')", ADDS),
    ("py", "#body", "return self.skipTest('later')", ADDS),
    ("py", "#body", "raise unittest.SkipTest", ADDS),
    ("py", "#body", "if True: pytest.xfail('x')", ADDS),
    ("py", "#top", "pytestmark = [pytest.mark.slow, pytest.mark.skip(reason='x')]", BOTH),
    ("py", "#top", "pytest.skip('x', allow_module_level=True)", BOTH),
    ("py", "#top", "@pytest.fixture(autouse=True)\ndef off():\n    pytest.skip('x')", BOTH),
    ("py", "#function", "from pytest import mark as m\n@m.skip", ROWS),
    ("py", "#function", "later = pytest.mark.skip(reason='x')\n@later", ROWS),
    ("py", "#function", "OFF = True\n@pytest.mark.skipif(OFF, reason='x')", ROWS),
    ("py", "(3, 4)", "pytest.param(3, 4, marks=pytest.mark.xfail)", ["test_rows[3, 4]"]),
    ("py", "def test_adds(self):", "@unittest.skip('x')\n    def test_sum(self):", ["test_sum"]),
    ("py", "#member", "@pytest.mark.skipif(sys.platform == 'win32', reason='x')", []),
    ("py", "#member", "@pytest.mark.skipif('sys.maxsize < 2**32', reason='x')", []),
    ("py", "#member", "@pytest.mark.skipif(False, reason='x')", []),
    ("py", "#member", "@pytest.mark.xfail(PYPY, reason='x')", []),
    ("py", "#member", "@unittest.skipUnless(True, 'x')", []),
    ("py", "#top", "time = time.time\ntime()", []),
    ("py", "#member", "# @pytest.mark.skip", []),
    ("py", "#member", "@unittest.skip('x')\n    def test_new(self): new()", []),
    ("py", "#body", "'''\n        pytest.skip('x')\n        '''", []),
    ("py", "#body", "if not db(): pytest.skip('x')", []),
    ("py", "#body", "if db(): return check()\n        pytest.skip('x')", []),
    ("py", "#body", "pytest.importorskip('numpy'); reader.skip()", []),
    ("py", "#top", "try: import a\nexcept ImportError: pytest.skip(allow_module_level=True)", []),
    ("py", "#top", "@pytest.fixture\ndef off():\n    pytest.skip('x')", []),
    ("py", "#function", "A = True\nif b(): A = False\n@pytest.mark.skipif(A, reason='x')", []),
    ("py", "(3, 4)", "(3, 4), pytest.param(5, 5, marks=pytest.mark.xfail)", []),
    ("js", "it(", "it.skip(", ["adds"]),
    ("js", "it(", "xit(", ["adds"]),
    ("js", "it(", "it\n    .concurrent\n    .skip(", ["adds"]),
    ("js", "it(", "it.skip.each<Row>([[1], [2]])(", ["adds"]),
    ("js", "it(", "it.skipIf(true)(", ["adds"]),
    ("js", "it(", "it.runIf(false)(", ["adds"]),
    ("js", "it('adds'", 'it.todo("sums"', ["sums"]),
    ("js", "it('adds',", "it('adds'); (", ["adds"]),
    ("js", "'adds',", "'adds', { timeout: 5, skip: 'later' },", ["adds"]),
    ("js", "'adds',", "'adds', { todo: true },", ["adds"]),
    ("js", "test(", "test.failing(", ["doubles"]),
    ("js", "test(", "test.fails(", ["doubles"]),
    ("js", "test(", "test.only(", JS_BOTH),
    ("js", "//top", "it.only('new', () => {});", JS_BOTH),
    ("js", "describe(", "describe.skip(", JS_BOTH),
    ("js", "describe(", "fdescribe(", JS_BOTH),
    ("js", "//member", "before(function () { this.skip(); });", JS_BOTH),
    ("js", "//body", "this.skip()", ["adds"]),
    ("js", "//body", "const a = b.map(c => { return c })\n    return t.skip('x')", ["adds"]),
    ("js", "//body", "if (true) { t.skip() }", ["adds"]),
    ("js", "//second", "skip();", ["doubles"]),
    ("js", "it(", "it.skipIf(process.env.CI)(", []),
    ("js", "it(", "(db ? it : it.skip)(", []),
    ("js", "'adds',", "'adds', { skip: !db },", []),
    ("js", "'adds',", "'adds', { skip: false },", []),
    ("js", "//member", "// it.only('adds')\n/* it.only('adds', () => {}) */", []),
    ("js", "//member", "const s = \"it.only('a', f)\", u = `\nit.only('b', f)`;", []),
    ("js", "//member", "it.skip('new', () => { later() }); it.todo('newer');", []),
    ("js", "//member", "if (!db) it.skip('adds', () => {}); else", []),
    ("js", "//member", "before(function () { if (!db) this.skip(); });", []),
    ("js", "//body", "if (!db)\n      this.skip();", []),
    ("js", "//body", "if (db) { check(); return; }\n    this.skip();", []),
    ("js", "//body", "db ||\n t.skip(); reader.skip(); query.skip(1);", []),
    ("js", "//second", "skip(!db, 'no database');", []),
    ("go", "//body", 't.Skip("later")', ["TestAdds", "twice"]),
    ("go", "//body", "t.Parallel()\n\tif true {\n\t\tt.SkipNow()\n\t}", ["TestAdds", "twice"]),
    ("go", "//second", 't.Skipf("%d", 1)', ["twice"]),
    ("go", "//top", "//go:build ignore\n", ["TestAdds", "twice"]),
    ("go", "//top", "//go:build linux\n", []),
    ("go", "//body", 'if testing.Short() {\n\t\tt.Skip("slow")\n\t}', []),
    ("go", "//body", 'if true == slow {\n\t\tt.Skip("slow")\n\t}', []),
    ("go", "//body", "reader.Skip(1)", []),
    ("go", "//body", '// t.Skip()\n\tlog(`\nt.Skip()`)', []),
    ("go", "//body", 't.Run("new", func(t *testing.T) { t.Skip() })', []),
    ("rs", "//member", "#[ignore]", ["adds"]),
    ("rs", "//second", '#[ignore = "later"]', ["doubles"]),
    ("rs", "//member", "#[should_panic]", ["adds"]),
    ("rs", "//member", "#[cfg_attr(all(), ignore)]", ["adds"]),
    ("rs", "//top", "#[cfg(any())]", JS_BOTH),
    ("rs", "//member", '#[should_panic(expected = "empty")]', []),
    ("rs", "//member", "#[cfg_attr(miri, ignore)] #[cfg(unix)]", []),
    ("rs", "//member", "/* /* a */ #[ignore] */ // #[ignore]", []),
    ("rs", "//member", "#[test] #[ignore] fn new() { later(); }", []),
]  # fmt: skip


def located(path, text):
    return located_in(path, text.encode())


def located_in(path, data):
    return suite_sources.tests_in(ProposedTree(None, {path: data}), [path])


def marked(before, after):
    return [one.test.name for one in suite_sources.newly_marked(before, after)]


@pytest.mark.parametrize(("language", "old", "new", "expected"), EDITS)
def test_an_edit_switches_off_only_what_it_marks_with_no_condition(language, old, new, expected):
    path, source = f"a.{language}", SOURCES[language]
    assert source.count(old) == 1
    edited = source.replace(old, new)
    as_saved_on_windows = "\ufeff" + edited.replace("\n", "\r\n")
    for text in (edited, as_saved_on_windows):
        assert marked(located(path, source), located(path, text)) == expected
    if expected:
        assert re.search(MARK_WORDS, edited.encode())
        # Once there, the mark may move with its test.
        assert marked(located(path, edited), located(f"b.{language}", f"\n\n{edited}")) == []
        assert marked(located(path, source), located(f"b.{language}", edited)) == expected


@pytest.mark.parametrize("language", READERS)
def test_a_file_named_as_a_test_is_read_and_no_other(language):
    for name in ("tests/cart", "src/cart.test", "cart_test", "test", "spec/cart", "lib/cart-spec"):
        assert is_test_source(f"{name}.{language}", DEFAULT_CONFIG)
    assert is_test_source(f"src/latest.{language}", DEFAULT_CONFIG) == (language == "rs")


def test_a_mark_has_its_own_line():
    [adds, _] = located("a.js", JAVASCRIPT.replace("//body", "t.skip()"))
    assert (adds.test.title, adds.test.mark.line) == ("cart > adds", 6)


@pytest.mark.parametrize("language", READERS)
@pytest.mark.parametrize(
    "junk", [b"\0\xff", b"(" * 5000, b"it('a', () => {" * 500, b"/*`'\"[" * 900]
)
def test_junk_declares_no_marked_test(language, junk):
    assert not any(test.mark for _, test in located_in(f"a.{language}", junk))
