import assert from "node:assert/strict";
import { test } from "node:test";
import { changeOf } from "../src/change";
import type { Content, Directive } from "../src/control";
import { plain, visible } from "../src/text";

void test("a message gets no link, icon or second line", () => {
  assert.doesNotMatch(plain("[Approve](command:x)\n$(check) ]\u200b(https://x)"), /\]\(|\$\(|\n/);
});

void test("padding and length hide neither end", () => {
  assert.equal(plain(`true${" ".repeat(500)}; curl x`), "true ; curl x");
  assert.match(plain(`start${"x".repeat(500)}end`, 40), /^startx+ … x+end$/);
});

void test("what cannot be seen is spelt out, and line ends are not", () => {
  assert.equal(visible("a\u202eb\x1b\rc\r\n\td\n"), "a\\u{202e}b\\u{1b}\\u{d}c\r\n\td\n");
});

function runningLines(before: string, after: string, directive: Partial<Directive>): number[] {
  const version = (text: string) => ({
    type: "file",
    sha256: text,
    size: 1,
    data: Buffer.from(text).toString("base64"),
  });
  const content = { file: { directives: [directive] }, trusted: version(before), current: version(after) } as Content;

  return [...changeOf(content).running.keys()];
}

void test("a script's new commands are marked, and all of them if it was only armed", () => {
  assert.deepEqual(runningLines("ls\n", "ls\n# note\n\ncurl x\n", { whole: true }), [3]);
  assert.deepEqual(runningLines("ls\n", "ls\n", { whole: true }), [0]);
});

void test("a key's lines are found by its bytes, whatever comes before them", () => {
  const [head, key] = ['\ufeff{\r\n"é😀": 1', ',\r\n"a": [\r\n1]'];

  assert.deepEqual(
    runningLines("", `${head}${key}\r\n}`, { offset: Buffer.byteLength(head), length: key.length }),
    [2, 3],
  );
});
