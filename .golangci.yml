version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - copyloopvar
    - durationcheck
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    misspell:
      ignore-rules:
        - rela # ELF's relocations with addends
  exclusions:
    generated: strict
    presets:
      - std-error-handling

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
