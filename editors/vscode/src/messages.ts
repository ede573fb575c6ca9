// The messages: one for each new hold, one when there is no daemon, and the answer to "who wrote this?".
import * as vscode from "vscode";
import { call, type File } from "./control";
import { approveFiles } from "./decisions";
import { isInWorkspace, shortPath } from "./paths";
import type { Item, Pending } from "./pending";
import { review } from "./review";
import type { Saves } from "./saves";
import { author, count, directiveNames, plain, some } from "./text";

/** The editor shows no more than this at once. */
const MESSAGES_MAX = 3;

export const NO_DAEMON = 'Handoff is not running, so nothing is held. Start it with "sudo systemctl start handoff".';

export function showFailure(error: unknown): void {
  void vscode.window.showErrorMessage(`Handoff: ${plain(error instanceof Error ? error.message : String(error), 600)}`);
}

/** Returns whether `other` was chosen. It is never the first button, because a command can press that one. */
export async function offerReview(message: string, file: File, ...other: string[]): Promise<boolean> {
  const answer = await vscode.window.showWarningMessage(message, "Review", ...other);

  if (answer === "Review") await review(file.path).catch(showFailure);
  return answer !== undefined && answer !== "Review";
}

async function offerClaim(file: File, untyped: string[], pending: Pending): Promise<void> {
  const quoted = some(untyped, 3).map((text, i) => (i < 3 ? `“${plain(text, 120)}”` : text));
  const doubt = untyped.length > 0 ? `${quoted.join(", ")} was not typed` : "it did not see all of it typed";
  // What the save only pointed at, such as a script that it sources, is held for its sake alone.
  const pointedAt = (other: File) =>
    other.referrer === file.path && other.rule === "pointed-at" && other.origin === "mixed";
  const message = `Handoff holds the save of ${shortPath(file.path)}${directiveNames(file)}: ${doubt}.`;

  if (await offerReview(message, file, "That Was Me")) await approveFiles([file, ...pending.files.filter(pointedAt)]);
}

function tellOf({ lead, files }: Item, file: File): void {
  const others = files.length > 1 ? `, and ${count(files.length - 1, "other file")}` : "";
  const cause = lead.cause?.kind === "clone" ? ", from a clone" : "";

  void offerReview(
    `Handoff holds a change to ${shortPath(file.path)}${directiveNames(file)}${others}${cause}, by ${author(file)}.`,
    file,
  );
}

/** Stays the same when a change is parked. */
function keysOf(file: File): string[] {
  return file.directives.map((directive) => `${directive.id} ${file.path}`);
}

export function tellOfHolds(pending: Pending, saves: Saves): vscode.Disposable {
  let known = new Set<string>();
  let toldOfNoDaemon = false;

  return pending.onDidChange(() => {
    if (!pending.connected) {
      if (!toldOfNoDaemon) void vscode.window.showWarningMessage(NO_DAEMON);
      toldOfNoDaemon = true;
      return;
    }

    const isNew = (file: File) => file.state === "held" && keysOf(file).some((key) => !known.has(key));
    let room = MESSAGES_MAX;

    for (const item of pending.items) {
      const fresh = item.files.filter(isNew);
      const own = fresh.find((file) => saves.untypedIn(file));
      const [first] = fresh;

      if (own) offerClaim(own, saves.untypedIn(own) ?? [], pending).catch(showFailure);
      // Nobody may ever open what an agent cloned elsewhere.
      else if (first && (item.lead.cause?.kind !== "clone" || isInWorkspace(first.path)) && room-- > 0)
        tellOf(item, first);
    }
    known = new Set(pending.files.filter((file) => file.state === "held").flatMap(keysOf));
  });
}

export async function tellWhoWrote(path: string): Promise<void> {
  const { file } = await call("Why", { path });
  const exe = file.author?.exe ?? file.writer?.exe;
  const who = file.rule === "typed" ? "you, typing in the editor" : author(file);
  const how = exe && file.rule !== "typed" ? `, with ${plain(exe, 80)}` : "";
  const when = file.time ? `, on ${new Date(file.time).toLocaleString(vscode.env.language)}` : "";
  const state = file.state === "clear" ? "Nothing in it is held" : `It is ${file.state}`;
  const message = `${shortPath(path)} was written by ${who}${how}${when}. ${state}: ${plain(file.reason)}.`;

  if (file.directives.length > 0) await offerReview(message, file);
  else await vscode.window.showInformationMessage(message);
}
