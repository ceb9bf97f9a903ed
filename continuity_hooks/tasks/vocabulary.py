"""The words that `wording.py` knows.

Each list errs towards asking a lead about a rewording, since a wrong tick is a false record.
"""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = _words("a an the it")
FILLERS = _words("all also any both each every its our their")
VOWELS = frozenset("aeiouyáàâäéèêëíîïóôöúûü")
# They begin a detail, as in "Add fares for children".
CONNECTORS = _words(
    "and as at by for from in including into of on per plus so that to under using via when"
    " where which with und mit für von im et avec pour dans y con para en e com em per и с для в"
)
DIRECTIONS = _words("to from into before after over than with")
NEGATIONS = _words(
    "not no never without dont non except cancelled canceled obsolete instead nicht kein keine"
    " ohne ne pas sans sin não sem senza niet zonder не нет без 不 无 非 禁 勿 没"
)
NEGATING = ("un", "de", "dis", "non", "in", "a", "des", "dés")  # As in "unlock" or "async".
# They make a task about other work on the same thing.
OTHER_WORK = _words("test tests testing docs documentation mock mocks stub stubs removal review")
# A task that has only these words says nothing about its subject.
ROUTINE = _words(
    "add write create run update ensure verify check checkpoint review implement implementation"
    " build fix refactor clean cleanup up polish deploy commit all it its them code final unit"
    " integration contract property e2e end manual failing test tests testing pass docs document"
    " documentation readme lint linter be fe qa red green"
)
# Any feature has these parts, in the singular or the plural. So its heading says whose they are.
PARTS = _words(
    "model schema migration table column field index entity type interface class module validation"
    " validator endpoint api route router url handler controller service repository serializer"
    " view page form screen component ui layout style template list detail crud logic error"
    " handling config configuration setting main init mod util helper fixture seed data database"
    " pagination search filter filtering sorting cache caching logging metric permission webhook"
    " key credential client sdk adapter retry query queries dto case edge input response request"
    " define design set setup configure wire connect handle validate register expose integrate"
    " scaffold new delete edit"
)
# Folders that say where code lives, and not what it is about.
LAYOUT = _words(
    "src source lib app apps pkg packages internal cmd core code backend frontend server client"
)
TEST_FOLDERS = _words("test tests __tests__ spec e2e")
# A heading that has only these words says when its tasks are done, and not what they are about.
SCHEDULE = _words(
    "todo to do task tasks plan backlog now next later soon someday today current this in progress"
    " doing done complete completed finished open pending remaining blocked up high medium low"
    " priority sprint week milestone release work"
)
UNDOING = _words("reverted dropped abandoned skipped deferred postponed wontfix superseded")
# Each is a word in its own right, though it is one slip away from another here.
NO_TYPOS = _words(
    "form from trail trial casual causal angel angle diary dairy quiet quite united untied"
    " marital martial complement compliment contacts contracts planer planner later latter"
    " diner dinner super supper desert dessert lose loose field filed"
    " stationary stationery mediation meditation board broad cloud could sing sign"
)
_OPPOSITES = (
    (
        "enable allow show start open accept grant on",
        "disable deny block hide stop close reject revoke off",
    ),
    ("add create insert build implement write keep", "remove delete drop revert deprecate"),
    ("create", "update read list"),
    ("login signin", "logout signout signup"),
    (
        "import upload encode encrypt read load get",
        "export download decode decrypt write save post put",
    ),
    ("increase raise upgrade max maximum before", "decrease lower downgrade min minimum after"),
    ("client frontend ios web", "server backend android mobile"),
    ("< <= ≤", "> >= ≥"),
)
OPPOSITES = tuple(
    (_words(one), _words(other)) for pair in _OPPOSITES for one, other in (pair, pair[::-1])
)
