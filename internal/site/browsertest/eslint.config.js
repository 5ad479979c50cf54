import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

// ESLint runs from the folder above, to reach the site's script.
export default defineConfig(js.configs.recommended, {
  files: ["browsertest/*.ts", "static/*.js"],
  extends: [typescript.configs.strictTypeChecked],
  languageOptions: { parserOptions: { project: "tsconfig.json", tsconfigRootDir: import.meta.dirname } },
  rules: {
    "no-undef": "off", // tsc checks names, and knows the browser's.
    "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
  },
});
