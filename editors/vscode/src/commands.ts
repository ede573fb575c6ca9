// The commands, and which files each is about.
import * as vscode from "vscode";
import { approve, reject, type Subject } from "./decisions";
import { HELD_SCHEME, heldPath, openFile } from "./held-files";
import { NO_DAEMON, showFailure, tellWhoWrote } from "./messages";
import { realPath, shortPath } from "./paths";
import type { Pending } from "./pending";
import { review, REVIEW_SCHEME, shownIn } from "./review";
import { showRun } from "./runs";
import { author, directiveNames } from "./text";
import type { Row } from "./tree";

/** From a tab's button, from the list, or from the palette. */
type Target = vscode.Uri | Row | undefined;

async function pathOf(uri: vscode.Uri): Promise<string> {
  if (uri.scheme === REVIEW_SCHEME) return shownIn(uri).path;
  return uri.scheme === HELD_SCHEME ? heldPath(uri) : realPath(uri.fsPath);
}

async function pick(pending: Pending): Promise<Subject[]> {
  const files = pending.items.flatMap((item) => item.files);
  const choices = files.map((file) => ({
    label: shortPath(file.path),
    description: `${file.state}, by ${author(file)}${directiveNames(file)}`,
    file,
  }));

  if (files.length === 0) void vscode.window.showInformationMessage("Handoff: nothing is pending.");
  if (files.length <= 1) return files;

  const choice = await vscode.window.showQuickPick(choices, { placeHolder: "Which file?" });

  return choice ? [choice.file] : [];
}

async function subjectsOf(target: Target, pending: Pending): Promise<Subject[]> {
  if (!target) return pick(pending);
  if (!(target instanceof vscode.Uri)) return target.files;
  if (target.scheme === REVIEW_SCHEME) return [shownIn(target)];

  const path = await pathOf(target);
  const file = pending.at(path);

  if (!file) throw new Error(`nothing is pending in ${shortPath(path)}`);
  return [file];
}

export function registerCommands(pending: Pending): vscode.Disposable {
  const activeUri = () => vscode.window.activeTextEditor?.document.uri;
  const underReview = () => (activeUri()?.scheme === REVIEW_SCHEME ? activeUri() : undefined);
  const withFirst = async (target: Target, action: (path: string) => Promise<void>) => {
    const [first] = await subjectsOf(target, pending);

    if (first) await action(first.path);
  };
  const commands: Record<string, (target: Target) => Promise<void>> = {
    review: (target) => withFirst(target, review),
    open: (target) => withFirst(target ?? underReview(), openFile),
    approve: async (target) => approve(await subjectsOf(target ?? underReview(), pending)),
    reject: async (target) => reject(await subjectsOf(target ?? underReview(), pending)),
    runs: showRun,
    why: async () => {
      const uri = activeUri();

      if (!uri) throw new Error("open a file first");
      await tellWhoWrote(await pathOf(uri));
    },
  };

  return vscode.Disposable.from(
    ...Object.entries(commands).map(([name, command]) =>
      vscode.commands.registerCommand(`handoff.${name}`, (target: Target) => {
        if (pending.connected) command(target).catch(showFailure);
        else void vscode.window.showWarningMessage(NO_DAEMON);
      }),
    ),
  );
}
