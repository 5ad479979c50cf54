import { readFileSync } from "node:fs";
import { inRepository } from "./repute";

export const guide = ["frontend", "partners"]
  .map((page) => readFileSync(inRepository(`docs/${page}.md`), "utf8"))
  .join("\n");

/** The guide's code blocks, in order. */
export const blocks = Array.from(guide.matchAll(/^```(\w+)\n(.*?)^```/gms), ([, language = "", code = ""]) => ({
  language,
  code,
}));

/** The block whose first line names this file. */
export function block(file: string) {
  const found = blocks.find(({ code }) => code.startsWith(`// ${file}\n`));
  if (!found) throw new Error(`docs/frontend.md has no block for ${file}`);
  return found.code;
}
