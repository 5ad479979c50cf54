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
    - lll
    - misspell
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    lll:
      tab-width: 4
    gosec:
      # These flag every use of the operator's own paths and of seeded generators.
      excludes: [G204, G304, G404]
  exclusions:
    presets: [std-error-handling]
    rules:
      # gqlgen writes these signatures.
      - path: \.resolvers\.go$
        linters: [lll, revive]
      # One comment covers each group of aliases there.
      - path: (graph/model/connections|internal/profile/claim)\.go$
        text: comment on exported type
      # Tests make up their credentials, own their files and servers, and quote whole queries and messages.
      - path: _test\.go$
        linters: [gosec, lll]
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
