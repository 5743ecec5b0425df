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
        commands:
          files:
            - "!$test"
            - "!${base-path}/{cmd,cli,examples,benchmarks}/**"
          deny:
            - pkg: github.com/claimgrid/claimgrid/cli
        entry-points:
          files:
            - "!$test"
            - "!${base-path}/{cmd,cli,examples,benchmarks,experiments,internal/bundles}/**"
          deny:
            - pkg: github.com/claimgrid/claimgrid/experiments
            - pkg: github.com/claimgrid/claimgrid/internal/bundles
        reports:
          files:
            - "!$test"
            - "!${base-path}/{cmd,cli,examples,benchmarks,experiments,internal/bundles,reports,internal/decisions,internal/paired}/**"
          deny:
            - pkg: github.com/claimgrid/claimgrid/reports
            - pkg: github.com/claimgrid/claimgrid/internal/decisions
            - pkg: github.com/claimgrid/claimgrid/internal/paired
        engine:
          files:
            - "!$test"
            - "!${base-path}/{cmd,cli,examples,benchmarks,experiments,internal/bundles,reports,internal/decisions,internal/paired,internal/engine}/**"
          deny:
            - pkg: github.com/claimgrid/claimgrid/internal/engine
        components:
          files:
            - "!$test"
            - "!${base-path}/{cmd,cli,examples,benchmarks,experiments,internal/bundles,reports,internal/decisions,internal/paired,internal/engine,components}/**"
          deny:
            - pkg: github.com/claimgrid/claimgrid/components
        methods:
          files:
            - "!$test"
            - "!${base-path}/{cmd,cli,examples,benchmarks,experiments,internal/bundles,reports,internal/decisions,internal/paired,internal/engine,components,runners,preparation,internal/tasks}/**"
          deny:
            - pkg: github.com/claimgrid/claimgrid/runners
            - pkg: github.com/claimgrid/claimgrid/preparation
            - pkg: github.com/claimgrid/claimgrid/internal/tasks
        training:
          files:
            - "!$test"
            - "!${base-path}/{cmd,cli,examples,benchmarks,experiments,internal/bundles,reports,internal/decisions,internal/paired,internal/engine,components,runners,preparation,internal/tasks,internal/training}/**"
          deny:
            - pkg: github.com/claimgrid/claimgrid/internal/training
        retrievers:
          files:
            - "!$test"
            - "!${base-path}/{cmd,cli,examples,benchmarks,experiments,internal/bundles,reports,internal/decisions,internal/paired,internal/engine,components,runners,preparation,internal/tasks,internal/training,retrievers}/**"
          deny:
            - pkg: github.com/claimgrid/claimgrid/retrievers
        models:
          files:
            - "!$test"
            - "!${base-path}/{cmd,cli,examples,benchmarks,experiments,internal/bundles,reports,internal/decisions,internal/paired,internal/engine,components,runners,preparation,internal/tasks,internal/training,retrievers,models,internal/modelcache}/**"
          deny:
            - pkg: github.com/claimgrid/claimgrid/models
            - pkg: github.com/claimgrid/claimgrid/internal/modelcache
        results:
          files:
            - "!$test"
            - "!${base-path}/{cmd,cli,examples,benchmarks,experiments,internal/bundles,reports,internal/decisions,internal/paired,internal/engine,components,runners,preparation,internal/tasks,internal/training,retrievers,models,internal/modelcache,results,internal/history,internal/folders,internal/terms}/**"
          deny:
            - pkg: github.com/claimgrid/claimgrid/results
            - pkg: github.com/claimgrid/claimgrid/internal/history
            - pkg: github.com/claimgrid/claimgrid/internal/folders
            - pkg: github.com/claimgrid/claimgrid/internal/terms
        data:
          files:
            - "!$test"
            - "!${base-path}/{cmd,cli,examples,benchmarks,experiments,internal/bundles,reports,internal/decisions,internal/paired,internal/engine,components,runners,preparation,internal/tasks,internal/training,retrievers,models,internal/modelcache,results,internal/history,internal/folders,internal/terms,datasets,internal/audit,internal/catalog,internal/submission}/**"
          deny:
            - pkg: github.com/claimgrid/claimgrid/datasets
            - pkg: github.com/claimgrid/claimgrid/internal/audit
            - pkg: github.com/claimgrid/claimgrid/internal/catalog
            - pkg: github.com/claimgrid/claimgrid/internal/submission
        metrics:
          files:
            - "!$test"
            - "!${base-path}/{cmd,cli,examples,benchmarks,experiments,internal/bundles,reports,internal/decisions,internal/paired,internal/engine,components,runners,preparation,internal/tasks,internal/training,retrievers,models,internal/modelcache,results,internal/history,internal/folders,internal/terms,datasets,internal/audit,internal/catalog,internal/submission,metrics}/**"
          deny:
            - pkg: github.com/claimgrid/claimgrid/metrics
        stored-results-only:
          files: ["${base-path}/{reports,internal/decisions,internal/paired}/**", "!$test"]
          deny:
            - pkg: github.com/claimgrid/claimgrid/models
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]
