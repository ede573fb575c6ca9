// The daemon knows a file by its real path, and the editor by the one that was opened.
import { realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import * as vscode from "vscode";
import { plain } from "./text";

/** The file need not exist yet. */
export async function realPath(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch {
    return path === dirname(path) ? path : join(await realPath(dirname(path)), basename(path));
  }
}

export function isInWorkspace(path: string): boolean {
  return vscode.workspace.getWorkspaceFolder(vscode.Uri.file(path)) !== undefined;
}

/** For a message. */
export function shortPath(path: string): string {
  const relative = vscode.workspace.asRelativePath(path);

  return plain(relative.startsWith(`${homedir()}/`) ? `~${relative.slice(homedir().length)}` : relative);
}
