version: "2"

run:
  build-tags: [python, chromium, slurm]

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
          files: ["!${base-path}/cli/**", "!${base-path}/cmd/**", "!$test"]
          deny:
            - pkg: github.com/claimgrid/claimgrid/cli
        below-reports:
          files: ["!${base-path}/cli/**", "!${base-path}/reports/**", "!$test"]
          deny:
            - pkg: github.com/claimgrid/claimgrid/reports
        below-experiments:
          files: ["!${base-path}/cli/**", "!${base-path}/bundles/**", "!${base-path}/experiments/**", "!$test"]
          deny:
            - pkg: github.com/claimgrid/claimgrid/experiments
        below-runners:
          files: ["!${base-path}/cli/**", "!${base-path}/experiments/**", "!${base-path}/runners/**", "!$test"]
          deny:
            - pkg: github.com/claimgrid/claimgrid/runners
        below-retrievers:
          files: ["!${base-path}/cli/**", "!${base-path}/experiments/**", "!${base-path}/runners/**", "!${base-path}/retrievers/**", "!${base-path}/benchmarks/**", "!$test"]
          deny:
            - pkg: github.com/claimgrid/claimgrid/retrievers
        below-training:
          files: ["${base-path}/retrievers/**", "${base-path}/models/**", "${base-path}/results/**", "!$test"]
          deny:
            - pkg: github.com/claimgrid/claimgrid/training
        without-models:
          files: ["${base-path}/datasets/**", "${base-path}/metrics/**", "${base-path}/results/**", "${base-path}/reports/**", "!$test"]
          deny:
            - pkg: github.com/claimgrid/claimgrid/models
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
