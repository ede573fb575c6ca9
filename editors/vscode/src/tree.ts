// The list of items, which is in the activity bar while there are any.
import * as vscode from "vscode";
import type { File } from "./control";
import { shortPath } from "./paths";
import type { Item, Pending } from "./pending";
import { author, count, directiveNames, plain } from "./text";

/** A row, which is also what its commands are given. They take nothing from it but which files are meant. */
export interface Row {
  files: File[];
  directory?: string;
}

function rowOf(item: Item): Row {
  return { files: item.files, directory: item.files.length > 1 ? (item.lead.group ?? item.lead.path) : undefined };
}

function draw({ files, directory }: Row): vscode.TreeItem {
  const [file] = files;
  const row = new vscode.TreeItem(shortPath(directory ?? file?.path ?? ""));

  if (!file) return row;

  row.iconPath = new vscode.ThemeIcon(file.state === "held" ? "shield" : "info");
  row.tooltip = `${file.parked ? "Parked" : file.state === "held" ? "Held" : "Flagged"}: ${plain(file.reason)}`;
  if (directory) {
    row.description = `${count(files.length, "file")}, by ${author(file)}`;
    row.collapsibleState = vscode.TreeItemCollapsibleState.Expanded;
  } else {
    row.description = `by ${author(file)}${directiveNames(file)}`;
    row.contextValue = "file";
    row.command = { command: "handoff.review", title: "Review", arguments: [vscode.Uri.file(file.path)] };
  }
  return row;
}

export function showTree(pending: Pending): vscode.Disposable {
  pending.onDidChange(() => vscode.commands.executeCommand("setContext", "handoff.pending", pending.items.length > 0));

  return vscode.window.registerTreeDataProvider<Row>("handoff.items", {
    onDidChangeTreeData: pending.onDidChange,
    getChildren: (row) => (row ? row.files.map((file) => ({ files: [file] })) : pending.items.map(rowOf)),
    getTreeItem: draw,
  });
}
