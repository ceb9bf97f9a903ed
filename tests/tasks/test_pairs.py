"""One table of pairs, which a merge, a claim and an entry all judge alike, in a tree and a list."""

import pytest

from continuity_hooks.context.working_tree import working_change
from continuity_hooks.core.anchors import anchor_fields, read_anchor
from continuity_hooks.core.overlay import ProposedTree
from continuity_hooks.core.protocol_parts import Merged, Sides
from continuity_hooks.core.stored import read_stored, render_stored
from continuity_hooks.git.process import merge_file
from continuity_hooks.git.repository import open_repository
from continuity_hooks.protocols.progress.merge.driver import merge as merge_tree
from continuity_hooks.protocols.task_lists.merge_driver import merge as merge_list
from continuity_hooks.tasks.outline import Outline

from support import PHASE
from support.task_lists import KIT, adopt, project_with_lists

# The labels are model-labelled. A tick and a claim follow these.
SAME = [
    ("Add the fares", "Add fares."),
    ("Add the fares", "**ADD** the `fares`"),
    ("Add the fare", "Add the fares for children and groups"),
    ("Add the fares, with 4 tests", "Add the fares"),
    ("Add the fares.", "Add the fares. *Status: the tests do not pass yet.*"),
    ("Add the fares. *Begun*", "Add the fares. *Half way*"),
    ("Add the fares", "Add the fares (docs/fares.md)"),
    ("Add the fares", "Add the fares, rounded up and not down"),
    ("Price the zones for adults", "Price the zones for all adults"),
    ("Recieve the payment", "Receive the payment"),
    ("Reset the pasword", "Reset the password"),
    ("Seperate the decks", "Separate the decks"),
    (
        "Add the Book model in src/models/book.py",
        "Add the Book model in backend/src/models/book.py",
    ),
    ("Add the Book model in src/models/book.py", "Add the Book models in lib/book.py"),
    ("Add the Book model in src/book.py", "Add the Book model in src/book.py, and tests/book.py"),
    ("Add the Book model in src/book.py", "Add the Book model with a title in src/book.py"),
    ("Add the Book model in src/book.py", "Add the Book model"),
    ("Add the page in loans/page.tsx", "Add the page in web/loans/page.tsx"),
    ("Add the fares", "Added the fares"),
    ("Renew a loan (depends on T002)", "Renew a loan (depends on T007)"),
    ("Fahrpreise berechnen", "Fahrpreise berechnen für Kinder"),
    ("实现登录接口", "实现登录接口，并添加日志"),
    ("Добавить тарифы", "Добавить тарифы для детей"),
]
# Only a claim follows these. A tick waits for a lead.
PROBABLE = [
    ("Add the Book model in src/book.py", "Write the Book model in src/book.py"),
    ("Add the login endpoint", "Add the admin login endpoint"),
    ("Add the login endpoint", "Add the login endpoint tests"),
    ("Add the login endpoint", "Add tests for the login endpoint"),
    ("Add the routes in kilns/api.py", "Add the routes in orders/api.py"),
    ("Add the model in src/users/model.py", "Add the model in src/orders/model.py"),
    ("Add the page in app/page.tsx", "Add the page in app/admin/page.tsx"),
    ("Add the cart in src/cart.py", "Add the cart in tests/cart.py"),
    ("Add the booking page", "Add the book page"),
    ("Show the state", "Show the stats"),
    ("Add `get_user`", "Add `get_users`"),
    ("Add login", "Add login and logout"),
    ("Enable card payments", "Enable card payments (reverted)"),
]
DIFFERENT = [
    ("Enable card payments", "Disable card payments"),
    ("Add the login endpoint", "Add the logout endpoint"),
    ("Retry failed payments", "Do not retry failed payments"),
    ("Retry failed payments", "Don't retry failed payments"),
    ("Export with headers", "Export without headers"),
    ("Retry failed payments", "Retry failed payments (not needed)"),
    ("Lock the cabin", "Unlock the cabin"),
    ("Make the upload sync", "Make the upload async"),
    ("Migrate the fares to schema 2", "Migrate the fares to schema 6"),
    ("Support Python 3.11", "Support Python 3.12"),
    ("Reject an age < 18", "Reject an age > 18"),
    ("Copy staging to production", "Copy production to staging"),
    ("Move src/a.py to src/b.py", "Move src/b.py to src/a.py"),
    ("Add create endpoint in src/kilns.py", "Add delete endpoint in src/kilns.py"),
    ("Add the Book model in src/book.py", "Add the Fine model in src/fine.py"),
    ("Add the Book model in src/book.py", "Add the Book Copy model in src/book_copy.py"),
    ("Add the Book model in src/book.py", "Index every title, src/book.py"),
    ("Kartenzahlung aktivieren", "Kartenzahlung deaktivieren"),
    ("Zahlungen wiederholen", "Zahlungen nicht wiederholen"),
    ("允许退款", "不允许退款"),
]
# One word is swapped. No tick follows, and a claim does only where tasks have no ids.
SWAPPED = [
    ("Create the user model", "Create the order model"),
    ("Show the cart", "Show the card"),
    ("Sign the contract", "Sign the contact"),
    ("Add the trail page", "Add the trial page"),
    ("Show prices in €", "Show prices in £"),
    ("Port it to C", "Port it to C++"),
    ("Включить оплату картой", "Отключить оплату картой"),
]
KINDS = {"SAME": SAME, "PROBABLE": PROBABLE, "DIFFERENT": DIFFERENT, "SWAPPED": SWAPPED}
PAIRS = [
    pytest.param(old, new, kind, id=new) for kind, pairs in KINDS.items() for old, new in pairs
]
FORMS = {
    "tree": (
        PHASE,
        "- [ ] **Slice 1**: Tickets\n  - [{}] {}\n  - [ ] Paint the hull\n",
        merge_tree,
    ),
    "list": (KIT, "## Tickets\n\n- [{}] T001 {}\n- [ ] T002 Paint the hull\n", merge_list),
}


@pytest.fixture(scope="module")
def project(sealed_session, tmp_path_factory):
    repo = adopt(project_with_lists(tmp_path_factory.mktemp("pairs") / "repo"), "--no-install")
    with open_repository(str(repo.path)) as opened:
        yield working_change(opened).before


def by_git(*texts):
    return Merged(*merge_file(*texts, "7"))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("old", "new", "kind"), PAIRS)
def test_a_merge_a_claim_and_an_entry_agree(project, form, old, new, kind):
    path, template, merge = FORMS[form]
    base, ticked, reworded, both = (
        template.format(*task).encode() for task in ((" ", old), ("x", old), (" ", new), ("x", new))
    )
    merged = merge(Sides(base, ticked, reworded, path, 7, by_git, bool))
    assert merged.is_clean == (kind == "SAME")
    if merged.is_clean:
        assert merged.data == both
    else:
        assert set(ticked.splitlines()) <= set(merged.data.splitlines())

    before, after = (
        project.with_tree(ProposedTree(project.tree, {path: data})).load(Outline)
        for data in (base, reworded)
    )
    address = "1.1.1" if form == "tree" else "004-loans:T001"
    stored = render_stored(anchor_fields(before.anchor_of(before.find(address))))
    anchor = read_anchor(read_stored(stored))
    task = after.find(address)
    keeps_claim = kind in ("SAME", "PROBABLE") or (kind, form) == ("SWAPPED", "tree")
    assert after.follow(anchor) == (task if kind == "SAME" else None)
    assert after.follow_claim(anchor) == (task if keeps_claim else None)
