version: "2"

run:
  build-tags: [python]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - intrange
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    gocognit:
      min-complexity: 35
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Imports point down the table in docs/architecture.md.
      rules:
        below-cli:
          files: ["!**/cli/**", "!**/cmd/**", "!$test"]
          deny:
            - pkg: github.com/claimgrid/claimgrid/cli
        below-reports:
          files: ["!**/cli/**", "!**/reports/**", "!$test"]
          deny:
            - pkg: github.com/claimgrid/claimgrid/reports
        below-experiments:
          files: ["!**/cli/**", "!**/experiments/**", "!$test"]
          deny:
            - pkg: github.com/claimgrid/claimgrid/experiments
        below-runners:
          files: ["!**/cli/**", "!**/experiments/**", "!**/runners/**", "!$test"]
          deny:
            - pkg: github.com/claimgrid/claimgrid/runners
        below-retrievers:
          files: ["!**/cli/**", "!**/experiments/**", "!**/runners/**", "!**/retrievers/**", "!**/benchmarks/**", "!$test"]
          deny:
            - pkg: github.com/claimgrid/claimgrid/retrievers
        without-models:
          files: ["**/datasets/**", "**/metrics/**", "**/results/**", "**/reports/**", "!$test"]
          deny:
            - pkg: github.com/claimgrid/claimgrid/models
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
