import type { CodegenConfig } from "@graphql-codegen/cli";

export default {
  schema: process.env.VITE_REPUTE_URL ?? "http://127.0.0.1:8080/graphql",
  documents: ["src/**/*.tsx"],
  generates: {
    "src/gql/": {
      preset: "client",
      presetConfig: { fragmentMasking: false },
      config: { scalars: { DateTime: "string" }, strictScalars: true, enumsAsTypes: true, useTypeImports: true },
    },
    "src/gql/introspection.ts": { plugins: ["fragment-matcher"] },
  },
} satisfies CodegenConfig;
