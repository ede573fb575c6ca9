// Opens a held file for reading and mending. The editor cannot read it, so its text comes from the daemon.
import { constants } from "node:fs";
import { lstat, open, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import * as vscode from "vscode";
import { call } from "./control";
import { realPath } from "./paths";
import type { Pending } from "./pending";
import { plain } from "./text";

export const HELD_SCHEME = "handoff-held";

function heldUri(path: string): vscode.Uri {
  const query = Buffer.from(path).toString("hex");

  return vscode.Uri.from({ scheme: HELD_SCHEME, path: `/held/${plain(basename(path))}`, query });
}

/** There are no directories here, so that nobody can add one to the workspace and have its settings loaded. */
export function heldPath(uri: vscode.Uri): string {
  const path = Buffer.from(uri.query, "hex").toString();

  if (uri.path !== heldUri(path).path) throw vscode.FileSystemError.FileNotFound(uri);
  return path;
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}

const provider: vscode.FileSystemProvider = {
  onDidChangeFile: new vscode.EventEmitter<vscode.FileChangeEvent[]>().event,
  watch: () => vscode.Disposable.from(),

  async stat(uri) {
    const stats = await lstat(heldPath(uri));

    return { type: vscode.FileType.File, ctime: stats.birthtimeMs, mtime: stats.mtimeMs, size: stats.size };
  },

  async readFile(uri) {
    const { file, current } = await call("Content", { path: heldPath(uri), alone: true });

    // With a parked change the daemon has more than the file does, and the file opens as usual.
    if (file.parked || current?.type !== "file" || (current.data === null && current.size > 0))
      throw vscode.FileSystemError.Unavailable("Handoff cannot show this file here. Try Handoff: Review Change.");
    return Buffer.from(current.data ?? "", "base64");
  },

  // Opening a file only to write it is no load.
  writeFile: (uri, content) =>
    writeFile(heldPath(uri), content, { flag: constants.O_WRONLY | constants.O_TRUNC | constants.O_NOFOLLOW }),

  readDirectory: refuse,
  createDirectory: refuse,
  delete: refuse,
  rename: refuse,
};

/** Like the editor's own open, this has a change parked if it can be. */
async function isDenied(path: string): Promise<boolean> {
  try {
    await (await open(path, constants.O_RDONLY | constants.O_NONBLOCK)).close();
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

export async function openFile(path: string): Promise<void> {
  await vscode.commands.executeCommand("vscode.open", (await isDenied(path)) ? heldUri(path) : vscode.Uri.file(path));
}

export function serveHeldFiles(pending: Pending): vscode.Disposable {
  /** Puts ours in the place of a tab that can only show an error. */
  async function replace(tab: vscode.Tab): Promise<void> {
    if (!(tab.input instanceof vscode.TabInputText) || tab.input.uri.scheme !== "file") return;

    const { uri } = tab.input;
    const path = await realPath(uri.fsPath);
    const isLoaded = vscode.workspace.textDocuments.some((document) => document.uri.toString() === uri.toString());

    if (isLoaded || pending.at(path)?.state !== "held" || !(await isDenied(path))) return;
    await vscode.commands.executeCommand("vscode.open", heldUri(path));
    await vscode.window.tabGroups.close(tab);
  }

  pending.onDidChange(() => {
    const paths = pending.files.filter((file) => file.state === "held").map((file) => file.path);

    void vscode.commands.executeCommand("setContext", "handoff.held", paths);
  });

  return vscode.Disposable.from(
    vscode.workspace.registerFileSystemProvider(HELD_SCHEME, provider, { isCaseSensitive: true }),
    vscode.window.tabGroups.onDidChangeTabs(({ opened, changed }) =>
      Promise.allSettled([...opened, ...changed.filter((tab) => tab.isActive)].map(replace)),
    ),
  );
}
