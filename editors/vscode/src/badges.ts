// A badge on each pending file, in the Explorer, Source Control and the tabs.
import * as vscode from "vscode";
import { realPath } from "./paths";
import type { Pending } from "./pending";
import { author } from "./text";

export function showBadges(pending: Pending): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri[] | undefined>();

  pending.onDidChange(() => {
    changed.fire(undefined);
    // A closed folder gets its mark only once the editor has asked about the file in it.
    changed.fire(pending.files.map((file) => vscode.Uri.file(file.path)));
  });

  return vscode.window.registerFileDecorationProvider({
    onDidChangeFileDecorations: changed.event,
    async provideFileDecoration(uri) {
      const file = uri.scheme === "file" && pending.items.length > 0 && pending.at(await realPath(uri.fsPath));

      if (!file) return undefined;

      const held = file.state === "held";
      const badge = new vscode.FileDecoration(
        held ? "H" : "F",
        `${held ? "Held" : "Flagged"} by Handoff: written by ${author(file)}`,
        held ? new vscode.ThemeColor("list.warningForeground") : undefined,
      );

      badge.propagate = held;
      return badge;
    },
  });
}
