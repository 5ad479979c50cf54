# In a copy, fetch /schema.graphql from your server and name that file here.
schema: ../../graph/schema/*.graphql
operations: [judge.graphql, agent.graphql]
generated: generated.go
package: main

# With omitempty on each operation that takes an input object, a nil is left out. By default genqlient
# would send "" or 0 for what you did not set, which erases profile text and reports a metric as 0.
optional: pointer

bindings:
  DateTime: {type: time.Time}
