// Makes the parts. It returns no API, so that another extension has only the commands.
import * as vscode from "vscode";
import { showBadges } from "./badges";
import { registerCommands } from "./commands";
import { serveHeldFiles } from "./held-files";
import { showFailure, tellOfHolds } from "./messages";
import { Pending } from "./pending";
import { serveReviews } from "./review";
import { serveRuns } from "./runs";
import { Saves } from "./saves";
import { warnOfStaging } from "./staging";
import { showStatus } from "./status";
import { markTerminals } from "./terminals";
import { showTree } from "./tree";

export function activate(context: vscode.ExtensionContext): void {
  const pending = new Pending();
  const saves = new Saves(pending);

  context.subscriptions.push(
    markTerminals(pending),
    saves.follow(),
    showStatus(pending),
    showTree(pending),
    showBadges(pending),
    tellOfHolds(pending, saves),
    serveReviews(pending),
    serveRuns(),
    serveHeldFiles(pending),
    registerCommands(pending),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && pending.refresh()),
  );
  pending.run().catch(showFailure);
  warnOfStaging(pending).catch(console.error);
}
