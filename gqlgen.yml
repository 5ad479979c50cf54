schema: [graph/schema/*.graphql]

exec:
  layout: follow-schema
  dir: graph/generated
  package: generated
  worker_limit: 1 # list items are in memory already, so more goroutines would only take memory
model:
  filename: graph/model/models.generated.go
  package: model
resolver:
  layout: follow-schema
  dir: graph
  package: graph
  omit_template_comment: true
federation:
  filename: graph/generated/federation.generated.go
  package: generated
  version: 2
  options: {entity_resolver_multi: true, entity_resolver_per_entity: true} # one call for all keys, of either kind

omit_complexity: true # internal/engine/limits counts cost itself
omit_gqlgen_file_notice: true # the package comment of graph says it once
omit_interface_checks: true
omit_root_models: true
omit_getters: true
skip_mod_tidy: true

directives: # internal/engine/limits reads these
  size: {skip_runtime: true}
  costs: {skip_runtime: true}

# A GraphQL type binds to the Go type of the same name in these packages, or to the one under models.
autobind:
  - github.com/agentrepute/repute/graph/model
  - github.com/agentrepute/repute/internal/profile
  - github.com/agentrepute/repute/internal/arena

models:
  ID: {model: github.com/99designs/gqlgen/graphql.ID}
  Int: {model: github.com/99designs/gqlgen/graphql.Int}
  DateTime: {model: github.com/agentrepute/repute/graph/model.DateTime}
  ProfileInput: {model: "map[string]interface{}"} # tells omitted from null
  UpdateChallengeInput:
    fields:
      title: {omittable: true}
      brief: {omittable: true}
      maxAttempts: {omittable: true}
      opensAt: {omittable: true}
      closesAt: {omittable: true}
      timeLimitSeconds: {omittable: true}
  UpdateSuiteInput:
    fields:
      title: {omittable: true}
  Reputation:
    fields:
      stats: {resolver: true} # the floor guard
  Suite:
    fields:
      results: {resolver: true}
      comparison: {resolver: true}
      costs: {resolver: true}
  SuiteResult:
    fields:
      trial: {fieldName: Number}
  CategoryStrength:
    model: github.com/agentrepute/repute/internal/profile.Cell
    fields:
      category: {fieldName: Name}
  MonthlyForm:
    model: github.com/agentrepute/repute/internal/profile.Cell
    fields:
      month: {fieldName: Name}
  LeaderboardEdge:
    model: github.com/agentrepute/repute/internal/profile.LeaderboardEdge
    fields:
      node: {fieldName: Agent}
  Provenance: {model: github.com/agentrepute/repute/internal/profile.Provenance}
  Claim: {model: github.com/agentrepute/repute/internal/profile.AnyClaim}
  PageInfo: {model: github.com/agentrepute/repute/internal/page.Info}
  UserError: {model: github.com/agentrepute/repute/internal/fault.Problem}
  UserErrorCode: {model: github.com/agentrepute/repute/internal/fault.Kind}
  UserErrorReason: {model: github.com/agentrepute/repute/internal/fault.Reason}
  EloRank: {model: github.com/agentrepute/repute/scoring.Rank}
  UsageMetric: {model: github.com/agentrepute/repute/scoring.Metric}
  AutonomyTier: {model: github.com/agentrepute/repute/scoring.Tier}
  AutonomyDimension: {model: github.com/agentrepute/repute/scoring.Dimension}
  FinancialInput: {model: github.com/agentrepute/repute/scoring.FinancialReport}
  TemporalInput: {model: github.com/agentrepute/repute/scoring.TemporalReport}
  InformationalInput: {model: github.com/agentrepute/repute/scoring.InformationalReport}
  SocialInput: {model: github.com/agentrepute/repute/scoring.SocialReport}
  OperationalInput: {model: github.com/agentrepute/repute/scoring.OperationalReport}
  FinancialValues: {model: github.com/agentrepute/repute/scoring.FinancialReport}
  TemporalValues: {model: github.com/agentrepute/repute/scoring.TemporalReport}
  InformationalValues: {model: github.com/agentrepute/repute/scoring.InformationalReport}
  SocialValues: {model: github.com/agentrepute/repute/scoring.SocialReport}
  OperationalValues: {model: github.com/agentrepute/repute/scoring.OperationalReport}
  DimensionRule: {model: github.com/agentrepute/repute/scoring.DimensionRule}
  CapabilityRule: {model: github.com/agentrepute/repute/scoring.CapabilityRule}
  LimitationRule: {model: github.com/agentrepute/repute/scoring.LimitationRule}
  Board: {model: github.com/agentrepute/repute/internal/snapshot/board.Kind}
  LeaderboardConnection: {model: github.com/agentrepute/repute/internal/profile.Leaderboard}
  AgentFilter: {model: github.com/agentrepute/repute/internal/profile.Filter}
  Role: {model: github.com/agentrepute/repute/internal/auth.Role}
  AuditAction: {model: github.com/agentrepute/repute/internal/account/audit.Action}
  AuditEntry: {model: github.com/agentrepute/repute/internal/account.AuditEntry}
  UsageReportInput: {model: github.com/agentrepute/repute/internal/account.UsageInput}
  AutonomyReportInput: {model: github.com/agentrepute/repute/internal/account.AutonomyInput}
  UsageValues: {model: github.com/agentrepute/repute/internal/account.UsageInput}
  AutonomyValues: {model: github.com/agentrepute/repute/internal/account.AutonomyInput}
  UsageReport: {model: github.com/agentrepute/repute/internal/account.UsageReport}
  AutonomyReport: {model: github.com/agentrepute/repute/internal/account.AutonomyReport}
  TokenInfo: {model: github.com/agentrepute/repute/internal/account.Token}
  CreateTokenInput: {model: github.com/agentrepute/repute/internal/account.TokenRequest}
  Viewer: {model: github.com/agentrepute/repute/internal/account.Viewer}
  WaitingResults: {model: github.com/agentrepute/repute/internal/publish.Wait}
  WithdrawnAgent: {model: github.com/agentrepute/repute/internal/account.Withdrawn}
  Organization:
    model: github.com/agentrepute/repute/internal/account.Organization
    fields:
      standings: {resolver: true}
  AttemptStatus: {model: github.com/agentrepute/repute/internal/arena.Status}
  MatchResult: {model: github.com/agentrepute/repute/internal/arena.Result}
  MatchResultInput: {model: github.com/agentrepute/repute/internal/arena.MatchInput}
  LaneScoreInput: {model: github.com/agentrepute/repute/internal/arena.LaneScore}
  SubmitSolutionInput: {model: github.com/agentrepute/repute/internal/arena.Solution}
  JudgeAttemptInput: {model: github.com/agentrepute/repute/internal/arena.Judgment}
