// Keeps the person's own saves theirs. The daemon is told of a typed one before it is written.
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { call, type File } from "./control";
import { realPath } from "./paths";
import type { Pending } from "./pending";
import { sha256, Typing, type Edit } from "./typing";

/** Each keystroke costs a digest of the whole text. */
const LENGTH_MAX = 128 << 10;
/** A save waits no longer than this for the daemon. */
const VOUCH_MS = 1000;
/** The editor leaves a byte order mark out of a document's text. */
const PREFIXES = ["", "\ufeff"];

interface Followed {
  typing: Typing;
  dirty: boolean;
  path?: string;
  saved?: string;
}

function editOf(change: vscode.TextDocumentContentChangeEvent, selections: readonly vscode.Selection[]): Edit {
  const { start, end } = change.range;

  return {
    offset: change.rangeOffset,
    removed: change.rangeLength,
    text: change.text,
    atCaret: selections.some((selection) => selection.intersection(change.range) !== undefined),
    onCaretLine: selections.some((selection) => selection.start.line <= end.line && selection.end.line >= start.line),
  };
}

async function vouch(path: string, base: string, text: string): Promise<void> {
  for (const prefix of PREFIXES) {
    const { vouched } = await call("Vouch", { path, base: sha256(prefix + base), sha256: sha256(prefix + text) });

    if (vouched) return;
  }
}

export class Saves {
  private readonly documents = new Map<vscode.TextDocument, Followed>();

  constructor(private readonly pending: Pending) {}

  follow(): vscode.Disposable {
    vscode.workspace.textDocuments.forEach((document) => this.opened(document));

    return vscode.Disposable.from(
      vscode.workspace.onDidOpenTextDocument((document) => this.opened(document)),
      vscode.workspace.onDidCloseTextDocument((document) => this.documents.delete(document)),
      vscode.workspace.onDidChangeTextDocument((event) => this.changed(event)),
      vscode.window.onDidChangeTextEditorSelection((event) => this.selected(event)),
      vscode.workspace.onWillSaveTextDocument((event) => {
        event.waitUntil(Promise.race([this.saving(event.document).catch(() => undefined), sleep(VOUCH_MS)]));
      }),
    );
  }

  /** If the file may be the person's own save, what they were not seen to type of it. */
  untypedIn(file: File): string[] | undefined {
    const own = [...this.documents.values()].find(
      ({ path, saved }) =>
        path === file.path && saved !== undefined && PREFIXES.some((prefix) => sha256(prefix + saved) === file.sha256),
    );

    if (!own || own.typing.editedElsewhere || file.directives.some((directive) => directive.origin !== "mixed"))
      return undefined;
    return own.typing.untyped.filter((text) => text.trim());
  }

  private opened(document: vscode.TextDocument): void {
    if (document.uri.scheme === "file" && document.getText().length <= LENGTH_MAX)
      this.documents.set(document, { typing: new Typing(document.getText()), dirty: document.isDirty });
  }

  private changed({ document, contentChanges, reason }: vscode.TextDocumentChangeEvent): void {
    const followed = this.documents.get(document);
    const editor = vscode.window.activeTextEditor;

    if (!followed) return;

    if (contentChanges.length > 0) {
      // The selections are still those from before the change.
      const edits = contentChanges.map((change) =>
        editOf(change, editor?.document === document ? editor.selections : []),
      );

      if (!followed.dirty && !this.pending.at(followed.path ?? "")) followed.typing.forgetDoubts();
      followed.typing.edited(document.getText(), edits, reason !== undefined, performance.now());
    }
    followed.dirty = document.isDirty;
  }

  private selected({ textEditor, kind }: vscode.TextEditorSelectionChangeEvent): void {
    const { document, selection } = textEditor;
    const byKeyboard = kind === vscode.TextEditorSelectionChangeKind.Keyboard;

    // Another view of the document has its caret moved by the same keystroke.
    if (textEditor === vscode.window.activeTextEditor)
      this.documents
        .get(document)
        ?.typing.caretMoved(document.offsetAt(selection.active), byKeyboard, performance.now());
  }

  private async saving(document: vscode.TextDocument): Promise<void> {
    const followed = this.documents.get(document);

    if (!followed || !this.pending.connected) return;

    const [base, text] = [followed.typing.base(), document.getText()];

    followed.typing.saved();
    followed.saved = text;
    followed.path = await realPath(document.uri.fsPath);
    if (text !== base) await vouch(followed.path, base, text);
  }
}
