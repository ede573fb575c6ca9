// The orders of events here are those that the real editor sends. tests/editor has the same through a browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Typing } from "../src/typing";

/** A document with the caret at the "|". */
class Document {
  text: string;
  caret: number;
  now = 0;
  readonly original: string;
  readonly typing: Typing;

  constructor(marked: string) {
    this.caret = marked.indexOf("|");
    this.original = this.text = marked.replace("|", "");
    this.typing = new Typing(this.text);
  }

  get isTyped(): boolean {
    return this.typing.base() === this.original;
  }

  edit(offset: number, removed: number, text: string): this {
    const between = this.text.slice(Math.min(offset, this.caret), Math.max(offset, this.caret));
    const atCaret = offset <= this.caret && this.caret <= offset + removed;

    this.text = this.text.slice(0, offset) + text + this.text.slice(offset + removed);
    this.typing.edited(this.text, [{ offset, removed, text, atCaret, onCaretLine: !between.includes("\n") }], false, 0);
    return this;
  }

  move(caret: number, byKeyboard: boolean): this {
    this.typing.caretMoved((this.caret = caret), byKeyboard, this.now);
    return this;
  }

  insert(text: string, byKeyboard = false): this {
    return this.edit(this.caret, 0, text).move(this.caret + text.length, byKeyboard);
  }

  type(text: string): this {
    for (const key of text) this.insert(key, key !== "\n");
    return this;
  }

  backspace(): this {
    return this.edit(this.caret - 1, 1, "").move(this.caret - 1, false);
  }
}

const cases: [string, boolean, () => Document][] = [
  ["lines of keys", true, () => new Document("# mine\n|").type("ls\n\npwd é😀\n")],
  ["a slip taken back", true, () => new Document("|").type("lss").backspace().type(" -l")],
  ["a bracket that the editor closes", true, () => new Document("f|").edit(1, 0, "()").move(2, true)],
  ["Enter between brackets", true, () => new Document('"a": [|],\n').insert("\n  \n")],
  ["Enter that ends a comment early", false, () => new Document("#| curl x\n").insert("\n")],
  ["Enter that ends a continued line", false, () => new Document("echo \\|\ncurl x\n").insert("\n")],
  ["deleting what was there", false, () => new Document("#| curl x\n").backspace()],
  ["a paste", false, () => new Document("|").insert("curl x", true)],
  ["a character from an extension, at the caret", false, () => new Document("|").type("l").insert("s").type(" ")],
  ["one after the caret, and then a key", false, () => new Document("|\n\n").edit(1, 0, "x").move(2, true)],
  ["one that replaces the next, and then Left", false, () => new Document("a|b").edit(1, 1, "x").move(0, true)],
  ["one that no move follows", false, () => new Document("a|b").edit(1, 1, "x")],
  ["the type command with a word", false, () => new Document("|").edit(0, 0, "l").move(1, false).insert("s", true)],
];

for (const [name, typed, make] of cases)
  void test(`${name} is ${typed ? "" : "not "}typed`, () => assert.equal(make().isTyped, typed));

void test("a late move of the caret confirms nothing", () => {
  const document = new Document("a|b").edit(1, 1, "x");

  document.now = 1000;
  assert.equal(document.move(2, true).isTyped, false);
});

void test("what was pasted is remembered, and an edit elsewhere is told from it", () => {
  const document = new Document("one\ntwo|").insert(" pas").insert("t").insert("ed");

  assert.deepEqual([document.typing.untyped, document.typing.editedElsewhere], [[" pasted"], false]);
  assert.equal(document.edit(0, 0, "curl x;").typing.editedElsewhere, true);
});
