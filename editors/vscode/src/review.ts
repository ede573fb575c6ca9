// The editor's own diff of a pending change. Both sides come from the daemon, so looking loads nothing.
import { basename } from "node:path";
import * as vscode from "vscode";
import { changeOf, type Change } from "./change";
import { call } from "./control";
import { shortPath } from "./paths";
import type { Pending } from "./pending";
import { author, plain } from "./text";

export const REVIEW_SCHEME = "handoff";

/** The file and the version that one side of a diff is about. */
export function shownIn(uri: vscode.Uri): { path: string; sha256: string } {
  return { path: Buffer.from(uri.query, "hex").toString(), sha256: uri.fragment };
}

function sideOf(side: string, path: string, sha256: string): vscode.Uri {
  const query = Buffer.from(path).toString("hex");

  return vscode.Uri.from({ scheme: REVIEW_SCHEME, path: `/${side}/${plain(basename(path))}`, query, fragment: sha256 });
}

async function readChange(uri: vscode.Uri): Promise<Change> {
  const { path, sha256 } = shownIn(uri);
  const content = await call("Content", { path, alone: true });

  if (content.file.sha256 !== sha256) throw new Error(`${shortPath(path)} has changed since it was shown`);
  return changeOf(content);
}

export async function review(path: string): Promise<void> {
  const { file } = await call("Content", { path, alone: true });

  if (file.directives.length === 0) throw new Error(`nothing is pending in ${shortPath(path)} any more`);
  await vscode.commands.executeCommand(
    "vscode.diff",
    sideOf("trusted", path, file.sha256 ?? ""),
    sideOf("pending", path, file.sha256 ?? ""),
    `${shortPath(path)}, by ${author(file)}`,
  );
}

export function serveReviews(pending: Pending): vscode.Disposable {
  const running = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    borderStyle: "solid",
    borderWidth: "0 0 0 4px",
    borderColor: new vscode.ThemeColor("editorWarning.foreground"),
    overviewRulerColor: new vscode.ThemeColor("editorWarning.foreground"),
    after: { color: new vscode.ThemeColor("editorWarning.foreground"), fontStyle: "italic", margin: "0 0 0 2em" },
  });

  async function markLines(editor: vscode.TextEditor): Promise<void> {
    const { uri } = editor.document;

    if (uri.scheme !== REVIEW_SCHEME || !uri.path.startsWith("/pending/")) return;

    const marks = [...(await readChange(uri)).running].map(([line, why]) => ({
      range: new vscode.Range(line, 0, line, 0),
      renderOptions: { after: { contentText: why && `◀ ${plain(why)}` } },
    }));

    editor.setDecorations(running, marks);
  }

  pending.onDidChange(() => {
    const decided = vscode.window.tabGroups.all
      .flatMap((group) => group.tabs)
      .filter(({ input }) => input instanceof vscode.TabInputTextDiff && input.modified.scheme === REVIEW_SCHEME)
      .filter(({ input }) => !pending.at(shownIn((input as vscode.TabInputTextDiff).modified).path));

    if (pending.connected) void vscode.window.tabGroups.close(decided);
  });

  return vscode.Disposable.from(
    running,
    vscode.window.onDidChangeVisibleTextEditors((editors) => Promise.allSettled(editors.map(markLines))),
    vscode.workspace.registerTextDocumentContentProvider(REVIEW_SCHEME, {
      async provideTextDocumentContent(uri) {
        return (await readChange(uri))[uri.path.startsWith("/pending/") ? "after" : "before"];
      },
    }),
  );
}
