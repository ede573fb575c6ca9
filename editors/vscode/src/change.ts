// A pending change as text: its two sides, and the lines that would run.
import type { Content, Version } from "./control";
import { visible } from "./text";

export interface Change {
  before: string;
  after: string;
  /** From 0, with the reason to show beside the line, if any. */
  running: Map<number, string>;
}

function bytesOf(version: Version | null): Buffer {
  return Buffer.from(version?.data ?? "", "base64");
}

function textOf(version: Version | null): string {
  if (!version) return "";
  if (version.type === "link") return `(a symbolic link to ${visible(bytesOf(version).toString())})\n`;
  if (version.type !== "file") return "(a special file, such as a FIFO)\n";
  if (version.data === null && version.size > 0) return `(${version.size} bytes: use "handoff diff" in a terminal)\n`;
  return visible(bytesOf(version).toString());
}

export function changeOf({ file, current, trusted }: Content): Change {
  // An agent can make a file run without changing it. All of it is new then.
  const before = trusted?.sha256 === current?.sha256 ? "" : textOf(trusted);
  const after = textOf(current);
  const bytes = bytesOf(current);
  const lineAt = (offset: number) => bytes.toString("latin1", 0, offset).split("\n").length - 1;
  const running = new Map<number, string>();

  for (const { whole, offset, length, line, why } of file.directives) {
    if (whole) {
      const old = new Set(before.split("\n"));

      after.split("\n").forEach((text, i) => !old.has(text) && /^\s*[^\s#]/.test(text) && running.set(i, ""));
      continue;
    }

    // Its bytes take in the comma and the space that would go with it.
    const span = bytes.toString("latin1", offset, offset + length);
    const start = offset + Math.max(span.search(/[^\s,]/), 0);
    const first = length > 0 ? lineAt(start) : Math.max(line - 1, 0);
    const rest =
      bytes
        .toString("latin1", start, offset + length)
        .trimEnd()
        .split("\n").length - 1;

    for (let i = 0; i <= rest; i++) running.set(first + i, i === 0 ? why : "");
  }
  return { before, after, running };
}
