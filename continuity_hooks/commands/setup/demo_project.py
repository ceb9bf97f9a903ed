"""The small projects that `continuity demo` plays in."""

LONG_TRIP_TEST = "    def test_long(self):\n        assert fare(50) == 100\n"
FERRY_FILES = {
    "TODO.md": "- [ ] Cap the fare at 120\n- [ ] Show the fare\n",
    "fares.py": "def fare(km):\n    return 2 * km\n",
    "test_fares.py": f"""\
import unittest
from fares import fare

class Fares(unittest.TestCase):
    def test_short(self):
        assert fare(3) == 6
{LONG_TRIP_TEST}""",
}

_PROGRESS = ".memory/pipeline/progress"
PHASE = f"{_PROGRESS}/phases/phase-01.md"

FINISHED_CODE = ("echo 0", 'echo "$(($1 - $2))"')

FILES = {
    "package.json": '{ "name": "tide-tables", "version": "1.0.0" }\n',
    "src/range.sh": "tidal_range() { echo 0; }\n",
    "src/chart.sh": "draw_chart() { :; }\n",
    "src/units.sh": "unit=cm\n",
    "test.sh": """\
. ./src/range.sh
[ "$(tidal_range 410 60)" = 350 ] || { echo "1 failed"; exit 1; }
echo "1 passed"
""",
    f"{_PROGRESS}/index.md": """\
# Implementation Progress

**Project**: Tide tables
**Overall**: 1/3 slices (33%)

## Phases

| Phase | Status | Progress | Link |
|-------|--------|----------|------|
| Phase 1: Tides | in-progress | 1/3 | [→](phases/phase-01.md) |
""",
    PHASE: """\
# Phase 1: Tides

**Status**: in-progress
**Progress**: 1/3 slices

## Slices

- [x] **Slice 1**: Units (S)
- [/] **Slice 2**: Tidal range (S)
  - [/] `BE` Subtract low water from high water [!]
    - files: src/range.sh
    - owner: be-1
- [/] **Slice 3**: Chart (M)
  - [/] `FE` Draw a day of tides [!]
    - files: src/chart.sh
    - owner: fe-1
""",
    f"{_PROGRESS}/sessions/2026-03-02.md": """\
# Session: 2026-03-02

## Context
- Resumed from: the start

## Accomplished
- [x] Phase 1, Slice 1: Units

## Deferred
- [ ] Harbour names, until the list arrives

## Patterns Learned
- none

## Next Session
- Draw the chart
""",
    ".memory/wiki/blockers.md": """\
# Blockers

## Active Blockers

### BLK-001: No list of harbours (2026-03-02)
- **Slice**: Phase 1, Slice 3 — Chart
- **Impact**: The chart has no titles
- **Needs**: The list, from the harbour office
""",
}

# In the pull-request flow, no claim is written in a phase file.
UNCLAIMED_FILES = FILES | {
    PHASE: """\
# Phase 1: Tides

**Status**: in-progress
**Progress**: 1/3 slices

## Slices

- [x] **Slice 1**: Units (S)
- [ ] **Slice 2**: Tidal range (S)
  - [ ] `BE` Subtract low water from high water
- [ ] **Slice 3**: Chart (M)
  - [ ] `FE` Draw a day of tides
""",
}
