version: "2"
run:
  build-tags: [faults]
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - gosec
    - misspell
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    gosec:
      # These flag every use of the operator's own paths and of seeded generators.
      excludes: [G204, G304, G404]
  exclusions:
    presets: [std-error-handling]
    rules:
      # gqlgen writes these signatures.
      - path: \.resolvers\.go$
        linters: [revive]
      # One comment covers each group of aliases there.
      - path: (graph/model/connections|internal/profile/claim|internal/account/reporthistory)\.go$
        text: comment on exported type
      # Tests make up their credentials, and own their files and servers.
      - path: _test\.go$
        linters: [gosec]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/agentrepute/repute]
  exclusions:
    paths: ['\.resolvers\.go$']
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
