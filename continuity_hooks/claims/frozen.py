"""Which paths are frozen, and which are shared."""

from collections.abc import Sequence
from functools import cache

from continuity_hooks.base.patterns import PathSet, alternatives, path_set, within
from continuity_hooks.core.config import CONFIG_PATH, Config
from continuity_hooks.core.model import Project

_PACKAGE_FILES = """
    package.json package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml pnpm-workspace.yaml
    bun.lock bun.lockb deno.json deno.jsonc deno.lock pyproject.toml setup.py setup.cfg
    requirements*.txt Pipfile Pipfile.lock poetry.lock uv.lock pdm.lock Cargo.toml Cargo.lock go.mod
    go.sum go.work Gemfile Gemfile.lock composer.json composer.lock pom.xml build.gradle
    build.gradle.kts settings.gradle settings.gradle.kts gradle.lockfile *.csproj packages.lock.json
    Package.swift Package.resolved Podfile Podfile.lock pubspec.yaml pubspec.lock mix.exs mix.lock
"""
_TOOL_CONFIGS = """
    tsconfig*.json jsconfig*.json angular.json astro.config.* babel.config.* next.config.*
    nuxt.config.* postcss.config.* remix.config.* rollup.config.* svelte.config.* tailwind.config.*
    vite.config.* vitest.config.* jest.config.* vue.config.* webpack.config.*
"""
_ENVIRONMENT = (".env", ".env.*")
_CHECK_SWITCHES = """
    .pre-commit-config.yaml .pre-commit-config.yml prek.toml .lintstagedrc* lint-staged.config.*
    .gitattributes
"""
_HOOK_MANAGERS = """
    .husky/ .githooks/ .lefthook/ .lefthook-local/ lefthook*.{yml,yaml,json,jsonc,toml} .lefthook*.*
    .config/lefthook*
"""
_FROM_THE_ROOT = """
    src/contracts/ .github/workflows/ .gitea/workflows/ .gitlab-ci.yml
    .gitlab/continuity.yml .circleci/
    azure-pipelines.yml Jenkinsfile .claude/settings.json
    .claude/settings.local.json .codex/hooks.json .codex/config.toml .cursor/hooks.json
    .gemini/settings.json .github/hooks/ .github/copilot/settings.json
    .github/copilot/settings.local.json .opencode/plugins/ .opencode/plugin/ .opencode/opencode.json
    .opencode/opencode.jsonc opencode.json opencode.jsonc
"""
MANIFESTS = (*_PACKAGE_FILES.split(), *_TOOL_CONFIGS.split())
_FIRM_AT_ANY_DEPTH = (*_ENVIRONMENT, *_CHECK_SWITCHES.split())
AT_ANY_DEPTH = (*MANIFESTS, *_FIRM_AT_ANY_DEPTH)
FROM_THE_ROOT = (CONFIG_PATH, *_FROM_THE_ROOT.split(), *_HOOK_MANAGERS.split())
_NO_MANIFESTS = (*FROM_THE_ROOT, *(f"**/{name}" for name in _FIRM_AT_ANY_DEPTH))
_NEVER_BY_DEFAULT = ("**/.env.example",)


class Frozen:
    """The set of paths that a config freezes. Ask with `path in frozen`."""

    def __init__(self, config: Config) -> None:
        # Allowing a default by its own name lifts it wherever it applied.
        lifted = {name for pattern in config.frozen_allow for name in alternatives(pattern)}
        defaults = [f"**/{name}" for name in AT_ANY_DEPTH if name not in lifted]
        self._defaults = PathSet([*defaults, *FROM_THE_ROOT])
        self._allowed = PathSet([*_NEVER_BY_DEFAULT, *config.frozen_allow])
        self._extended = PathSet(config.frozen_extend)
        self.always = PathSet(config.frozen_always)

    def __contains__(self, path: str) -> bool:
        if path in self._extended or path in self.always:
            return True
        return path in self._defaults and path not in self._allowed

    def is_only_a_manifest(self, path: str) -> bool:
        """Tells whether a frozen path is so only as a manifest, a lock file or a tool's config."""
        if path in self._extended or path in self.always:
            return False
        return path not in path_set(_NO_MANIFESTS)


frozen_paths = cache(Frozen)


def scripts_among(paths: Sequence[str], project: Project, config: Config) -> set[str]:
    """Returns the paths that a check runs as scripts, except those that `frozen.allow` lifts."""
    finders = [protocol.checks_among for protocol in config.protocols if protocol.checks_among]
    scripts = {path for find in finders for path in find(project, paths)}
    return {path for path in scripts if path not in path_set(config.frozen_allow)}


def is_shared(pattern: str, config: Config) -> bool:
    """Tells whether anyone may write all that a pattern covers. A frozen path stays frozen."""
    if not within(pattern, *config.shared):
        return False
    return not any(path in frozen_paths(config) for path in alternatives(pattern))
