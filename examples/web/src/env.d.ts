interface ImportMetaEnv {
  /** The address of Repute's /graphql. */
  readonly VITE_REPUTE_URL?: string;
}
