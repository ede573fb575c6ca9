// Words for the person. All that an agent chose goes through visible() or plain().
import type { File } from "./control";

/** Spells out what would be invisible, or would reorder or break a line. */
export function visible(text: string): string {
  return text.replace(/(?![\t\n]|\r\n)[\p{Cc}\p{Cf}\p{Co}\p{Zl}\p{Zp}]/gu, (character) => {
    return `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`;
  });
}

/** One line in which the editor finds no link, as in "[a](command:b)", and no icon, as in "$(check)". */
export function plain(text: string, limit = 200): string {
  const line = Array.from(visible(text).replace(/\s+/g, " ").trim());
  const half = Math.floor(limit / 2);
  const short = line.length > limit ? [...line.slice(0, half), " … ", ...line.slice(-half)] : line;

  return short.join("").replace(/([\]$])\(/g, "$1\u200a(");
}

export function count(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}

/** The first few lines, and how many are left out. */
export function some(lines: string[], limit: number): string[] {
  return lines.length > limit ? [...lines.slice(0, limit), `and ${lines.length - limit} more`] : lines;
}

export function author(file: File): string {
  const name = plain(file.agent ?? "", 64);

  switch (file.origin) {
    case "agent":
      return file.run ? `${name} (run ${file.run})` : name || "an agent";
    case "mixed":
      return "the editor or an extension";
    case "deputy":
      return `${name || "a program"}, which acts for others`;
    case "host":
      return "you, or a program of yours";
    default:
      return "a program that Handoff did not see";
  }
}

/** What is pending in it, in brackets. A script has nothing to name. */
export function directiveNames(file: File): string {
  const names = file.directives.filter((directive) => !directive.whole).map((directive) => plain(directive.name, 60));

  return names.length > 0 ? ` (${some(names, 3).join(", ")})` : "";
}
