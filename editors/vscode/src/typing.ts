// Tells, for one document, whether its text is one that the person's typing made.
//
// The editor does not say where an edit came from. But it moves the caret straight after each keystroke, and says of
// that move that the keyboard caused it. Other keys look like an extension's edit, so they count only where it cannot
// matter who pressed them: Backspace and Undo if they go back to an earlier text, and Enter if it splits nothing.
import { createHash } from "node:crypto";

/** The editor sends a keystroke's two events together. A later move of the caret belongs to another key. */
const PAIR_MS = 250;
const TEXTS_MAX = 4096;
/** One character, or one with the bracket or quote that the editor closes, and any indentation that it adds. */
const KEYSTROKE = /^\s*(\S?|\(\)|\[\]|\{\}|""|''|``)\s*$/u;

export interface Edit {
  offset: number;
  removed: number;
  text: string;
  /** Whether it touches the caret or the selection, and whether it touches their line. */
  atCaret: boolean;
  onCaretLine: boolean;
}

export function sha256(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

export class Typing {
  /** Typing alone led from this text to the present one. */
  private typedFrom: string;
  private readonly texts = new Set<string>();
  private untypedEnd = -1;
  private unconfirmed: { edits: Edit[]; time: number } | undefined;

  /** What came in at the caret by other means, such as pasting. */
  untyped: string[] = [];
  /** Whether the text was changed where the person was not working. */
  editedElsewhere = false;

  constructor(private text: string) {
    this.typedFrom = text;
    this.texts.add(sha256(text));
  }

  /** The text that the person started from. All that differs from it was typed. */
  base(): string {
    this.giveUpWaiting();
    return this.typedFrom;
  }

  /** The present text is the base from now on. */
  saved(): void {
    this.giveUpWaiting();
    this.startOver([]);
  }

  forgetDoubts(): void {
    this.giveUpWaiting();
    this.untyped = [];
    this.editedElsewhere = false;
  }

  edited(text: string, edits: Edit[], undone: boolean, now: number): void {
    this.giveUpWaiting();

    const before = this.text;
    const harmless = filledLines(text) === filledLines(before) || opensBrackets(before, edits);
    const onlyLayout =
      !edits.every((edit) => edit.onCaretLine) && text.replace(/\s/g, "") === before.replace(/\s/g, "");

    this.text = text;
    if (harmless || this.texts.has(sha256(text))) this.accept();
    else if (edits.every((edit) => KEYSTROKE.test(edit.text) && (edit.atCaret || isTrim(before, edit))))
      this.unconfirmed = { edits, time: now };
    else this.startOver(undone || onlyLayout ? [] : edits);
  }

  caretMoved(offset: number, byKeyboard: boolean, now: number): void {
    const keystroke = this.unconfirmed;

    if (keystroke && byKeyboard && now - keystroke.time <= PAIR_MS && endsIn(keystroke.edits, offset)) this.accept();
    this.giveUpWaiting();
  }

  private accept(): void {
    this.unconfirmed = undefined;
    if (this.texts.size >= TEXTS_MAX) this.texts.clear();
    this.texts.add(sha256(this.text));
  }

  private giveUpWaiting(): void {
    if (this.unconfirmed) this.startOver(this.unconfirmed.edits);
  }

  private startOver(edits: Edit[]): void {
    this.typedFrom = this.text;
    this.texts.clear();
    this.accept();
    this.editedElsewhere ||= edits.some((edit) => !edit.onCaretLine);
    // The type command makes an edit of each character.
    for (const { offset, text } of edits) {
      this.untyped.push((offset === this.untypedEnd ? (this.untyped.pop() ?? "") : "") + text);
      this.untypedEnd = offset + text.length;
    }
  }
}

/** Without its blank lines, except one that ends a continued line. */
function filledLines(text: string): string {
  return text
    .split(/\r?\n/)
    .filter((line, i, lines) => /[^ \t]/.test(line) || lines[i - 1]?.endsWith("\\"))
    .join("\n");
}

function isTrim(before: string, { offset, removed, text }: Edit): boolean {
  return text === "" && /^\n[ \t]+[\r\n]?$/.test(before.slice(offset - 1, offset + removed + 1));
}

/** Enter between two brackets that end their line. */
function opensBrackets(before: string, [edit, other]: Edit[]): boolean {
  if (!edit?.atCaret || edit.removed > 0 || other || !/^\r?\n[ \t\r\n]*$/.test(edit.text)) return false;
  return /^[[{][\]}]+,?(\r?\n|$)/.test(before.slice(edit.offset - 1));
}

/** Whether the caret is where typing would leave it. A keystroke may also trim a blank line, which comes first. */
function endsIn(edits: Edit[], caret: number): boolean {
  let shift = 0;

  return [...edits]
    .sort((a, b) => a.offset - b.offset)
    .some(({ offset, removed, text }) => {
      const start = offset + shift;

      shift += text.length - removed;
      return caret > start && caret <= start + text.length;
    });
}
