// The count in the status bar.
import * as vscode from "vscode";
import type { Pending } from "./pending";

export function showStatus(pending: Pending): vscode.Disposable {
  const status = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);

  status.name = "Handoff";
  pending.onDidChange(() => {
    const held = pending.items.filter((item) => item.lead.state === "held").length;
    const flagged = pending.items.length - held;
    const counts = [held > 0 && `${held} held`, flagged > 0 && `${flagged} flagged`].filter(Boolean).join(", ");

    status.text = `$(shield) ${pending.connected ? counts || "Handoff" : "Handoff is off"}`;
    status.tooltip = pending.connected ? `Handoff: ${counts || "nothing is pending"}` : "Handoff is not running";
    status.backgroundColor = held > 0 ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    status.command = pending.items.length > 0 ? "handoff.items.focus" : "handoff.review";
    status.show();
  });
  return vscode.Disposable.from(status);
}
