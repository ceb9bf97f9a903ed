# The framework hides deletions and the old name of a rename, so no hook takes file names from it.
# It also hides the output of a hook that passes, warnings included, unless the hook is verbose.
- id: continuity
  name: continuity
  description: Guards and stamps a commit, and sets up the other hooks and the merge drivers.
  entry: continuity framework-hook all
  language: python
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: continuity-check
  name: "continuity: frozen files, claims and drift"
  description: Runs every rule in one process.
  entry: continuity framework-hook check
  language: python
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: continuity-frozen
  name: "continuity: frozen files"
  description: Rejects a change to a frozen file.
  entry: continuity framework-hook frozen
  language: python
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: continuity-claims
  name: "continuity: claims"
  description: Rejects a write outside the committer's claim, and a faulty claim.
  entry: continuity framework-hook claims
  language: python
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: continuity-drift
  name: "continuity: progress drift"
  description: Rejects progress files and a snapshot that contradict themselves.
  entry: continuity framework-hook drift
  language: python
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: continuity-refresh
  name: "continuity: stamp the snapshot"
  description: Writes state_head and the verification baseline, if the guards pass.
  entry: continuity framework-hook refresh
  language: python
  stages: [pre-commit, pre-merge-commit]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: continuity-trailer
  name: "continuity: name the committer"
  description: Adds the Continuity-Agent trailer that CI reads.
  entry: continuity framework-hook trailer
  language: python
  stages: [commit-msg]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: continuity-resume
  name: "continuity: resume"
  description: Prints where work stands after a branch switch.
  entry: continuity framework-hook resume
  language: python
  stages: [post-checkout]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"
