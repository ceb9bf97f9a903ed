"""Finds the run that new work is held to, and remembers which content has passed `tests-lost`."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, reduce

from continuity_hooks.base.light_typing import NamedTuple
from continuity_hooks.context import trailers
from continuity_hooks.context.content import content_digest, differing_content
from continuity_hooks.context.proofs import Proofs, result_for
from continuity_hooks.context.runs import find_run
from continuity_hooks.core.change import TEST_RULES, WORKER, Actor, Change
from continuity_hooks.core.config import Config
from continuity_hooks.core.model import Tree
from continuity_hooks.core.run_comparison import merged_base, with_carried
from continuity_hooks.core.runs import Case, Counts, Run, counts_in
from continuity_hooks.engine.config import config_of, open_project
from continuity_hooks.git.index import staged_tree
from continuity_hooks.git.repository import Repository
from continuity_hooks.git.status import working_entries
from continuity_hooks.git.tree import GitTree
from continuity_hooks.protocols.snapshot import is_part_of_the_tests
from continuity_hooks.protocols.snapshot.model import baseline_of, command_of, load_snapshot

# An author is one of these, or a worker's name, which holds no space.
_PERSON, _NAMELESS, _LEAD_AGENT = "a person", "an agent", "a lead agent"
_KIND = "accepted"
_MOST_RECORDS = 1000
_MOST_COMMITS = 200  # That are searched for one that has passed.
_MOST_OLDER_COMMITS = 30  # That are searched for a run, behind a base that has none.


class Accepted(NamedTuple):
    """What is kept of content that has passed `tests-lost`, besides its run."""

    carried: tuple[Case, ...] = ()
    inherited: tuple[Case, ...] = ()  # In place of `carried`, for another author's work.
    since: tuple[str, ...] = ()  # The commits from before a failure hid some tests.
    authors: Mapping[str, str] = {}  # Whose commit each failure came with, by `Case.key`.
    is_blind: bool = False  # A failure hid tests whose names were not known, so `since` stands.


class Base(NamedTuple):
    """What is known of the tests at the commits that new work is measured from."""

    commits: tuple[str, ...] = ()
    run: Run | None = None  # With the carried names. None if this clone has no names for it.
    counts: Counts | None = None
    authors: Mapping[str, str] = {}
    follows_unjudged: bool = False  # An agent's commit since then has not passed `tests-lost`.


class Content:
    """What this clone and the stamp know of one tree's tests."""

    def __init__(self, repo: Repository, tree: GitTree, files: Tree | None = None) -> None:
        """Works out a tree's digest. `files` is where to read files that git has not stored."""
        self.tree = tree
        self.files = files or tree
        self.config = config_of(self.files)
        self.digest = content_digest(tree, self.config, repo.algorithm)
        self._front = open_project(self.files).load(load_snapshot)
        self.proofs = Proofs(repo, command_of(self._front))

    @cached_property
    def run(self) -> Run | None:
        return find_run(self.proofs, self.digest)

    @cached_property
    def stamped_result(self) -> str:
        """Returns the result in the tree's own stamp, if that is of this very content."""
        baseline = baseline_of(self._front)
        return baseline.result if baseline.is_run and baseline.content == self.digest else ""

    @cached_property
    def result(self) -> str:
        """Returns the result of this content, from a stored proof or its own stamp, or ""."""
        return result_for(self.proofs, self.digest, self._front)

    @cached_property
    def accepted(self) -> Accepted | None:
        values = self.proofs.find_sealed(_KIND, self.digest) or {}
        try:
            carried, inherited, since, authors, is_blind = map(values.__getitem__, Accepted._fields)
            return Accepted(
                _cases(carried), _cases(inherited), tuple(since), dict(authors), bool(is_blind)
            )
        except (KeyError, TypeError, ValueError):
            return None

    def accept(self, accepted: Accepted) -> None:
        self.proofs.store_sealed(_KIND, self.digest, accepted._asdict(), _MOST_RECORDS)


def working_content_of(repo: Repository, change: Change) -> Content:
    """Returns what is known of the files on disk, which `change.before` holds."""
    staged = staged_tree(repo, allow_conflicts=True)
    differences = differing_content(repo, staged, change.config)
    files = [difference for difference in differences if difference.mode]
    return Content(repo, staged.with_changes(working_entries(repo, files)), change.before.tree)


def _cases(rows: list[list[str]]) -> tuple[Case, ...]:
    return tuple(Case(*row) for row in rows)


def author_of(actor: Actor) -> str:
    if actor.role == WORKER:
        return actor.name.casefold()
    if actor.is_agent:
        return _NAMELESS if actor.is_nameless_agent else _LEAD_AGENT
    return _PERSON


def author_of_commit(repo: Repository, config: Config, commit: str) -> str:
    message = repo.objects.commit(commit).message
    name = trailers.name_in_trailer(message)
    if name and not config.is_lead(name):
        return name.casefold()
    if trailers.is_by_an_agent(message):
        return _LEAD_AGENT if name else _NAMELESS
    return _PERSON


def is_a_person(author: str) -> bool:
    return author == _PERSON


def is_supervised(author: str) -> bool:
    return author not in (_PERSON, _LEAD_AGENT)


def answers_for(actor: Actor, author: str) -> bool:
    """Returns whether an author's work counts as this actor's. A lead sees every agent's so."""
    if author == _PERSON:
        return False
    if not actor.is_supervised:
        return True
    own = author_of(actor)
    # An agent may gain a name by claiming, and is still the same agent.
    return author != _LEAD_AGENT and (author == own or _NAMELESS in (author, own))


class Ancestry:
    """The commits before a change, as its author answers for them."""

    def __init__(self, repo: Repository, change: Change) -> None:
        self._repo = repo
        self._change = change
        self._contents: dict[str, Content] = {}

    def base(self, parents: Sequence[str]) -> Base:
        """Returns the base for work on top of these commits."""
        anchors, follows_unjudged = self._anchors(parents)
        base = reduce(self._merged, map(self._base_at, anchors)) if anchors else Base()
        return base._replace(follows_unjudged=follows_unjudged)

    def older_base(self, commit: str) -> Base:
        """Returns the nearest base before a commit that has names, to estimate its own from."""
        for older in self._older_commits(commit):
            if (base := self._base_at(older)).run:
                return base
        return Base()

    def _anchors(self, parents: Sequence[str]) -> tuple[list[str], bool]:
        """Returns the nearest commits that are settled, and whether any others lie between."""
        anchors, pending, seen = [], list(parents), set(parents)
        for commit in pending:
            if len(seen) > _MOST_COMMITS or self._is_settled(commit):
                anchors.append(commit)
                continue
            earlier = [parent for parent in self._repo.parents(commit) if parent not in seen]
            seen.update(earlier)
            pending += earlier
        follows_unjudged = len(anchors) < len(pending)
        if len(anchors) > 1:
            newest = self._repo.git.line("merge-base", "--independent", *anchors).split()
            anchors = [commit for commit in anchors if commit in newest]
        return anchors, follows_unjudged

    def _is_settled(self, commit: str) -> bool:
        """Returns whether a commit has passed `tests-lost`, or its losses are someone else's."""
        author = self._author(commit)
        if author == _LEAD_AGENT or not answers_for(self._change.actor, author):
            return True
        content = self._content(commit)
        if not self._repo.parents(commit):
            return True
        if (content.accepted or content.stamped_result) and not self._takes_tests_back(commit):
            return True
        waivers = trailers.waivers_in(self._repo.objects.commit(commit).message)
        if any(waiver.rule in TEST_RULES for waiver in waivers):
            return True
        is_shared = self._change.actor.role == WORKER and author == _NAMELESS
        return is_shared and self._is_upstream(commit)

    def _takes_tests_back(self, commit: str) -> bool:
        """Tells whether a commit changes the tests by returning to older content, as a revert does.

        What is on record for that content was judged before the later tests were there.
        """
        repo, content = self._repo, self._content(commit)
        older = list(self._older_commits(commit))
        changed = repo.tree(older[0]).differences(content.tree)
        if not any(is_part_of_the_tests(path, content.config) for path in changed):
            return False
        digests = (
            content_digest(repo.tree(at), content.config, repo.algorithm) for at in older[1:]
        )
        return content.digest in digests

    def _is_upstream(self, commit: str) -> bool:
        upstream = self._change.upstream
        return upstream is not None and self._repo.is_ancestor(commit, upstream.ref)

    def _base_at(self, commit: str) -> Base:
        content = self._content(commit)
        run = content.run
        if run is None:
            return Base((commit,), counts=counts_in(content.stamped_result))
        accepted = content.accepted or self._implied_record(commit, run)
        is_own = answers_for(self._change.actor, self._author(commit))
        since = tuple(filter(self._repo.has_object, accepted.since)) if is_own else ()
        if accepted.is_blind and len(since) == 1 and since != (commit,):
            return self._base_at(since[0])._replace(authors=accepted.authors)
        run = with_carried(run, accepted.carried if is_own else accepted.inherited)
        named = None if run.tests is None else run
        return Base(since or (commit,), named, run.counts, accepted.authors)

    def _implied_record(self, commit: str, run: Run) -> Accepted:
        """Returns the record that a commit would have, if no hook has compared its names here."""
        contents = map(self._content, self._older_commits(commit))
        last = next((content for content in contents if content.accepted), None)
        record = last.accepted if last and last.accepted else Accepted()
        if run.failures:
            author = self._author(commit)
            return Accepted(
                authors={c.key: record.authors.get(c.key, author) for c in run.failures}
            )
        # A pass with the counts of the one before has the same dormant tests.
        result = self._content(commit).stamped_result
        return record if last and result and result == last.stamped_result else Accepted()

    def _merged(self, ours: Base, theirs: Base) -> Base:
        commits = (*ours.commits, *theirs.commits)
        if ours.run is None or theirs.run is None:
            return Base(commits)
        fork = self._repo.merge_base(ours.commits[0], theirs.commits[0])
        run = merged_base(ours.run, theirs.run, self._base_at(fork).run if fork else None)
        return Base(commits, run, authors={**theirs.authors, **ours.authors})

    def _content(self, commit: str) -> Content:
        if commit not in self._contents:
            self._contents[commit] = Content(self._repo, self._repo.tree(commit))
        return self._contents[commit]

    def _author(self, commit: str) -> str:
        return author_of_commit(self._repo, self._change.config, commit)

    def _older_commits(self, commit: str) -> Iterator[str]:
        """Yields the last few commits before one, along first parents."""
        for _ in range(_MOST_OLDER_COMMITS):
            parent = self._repo.first_parent(commit)
            if parent is None:
                return
            commit = parent
            yield commit
