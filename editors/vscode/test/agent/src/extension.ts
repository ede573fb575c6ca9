// Stands in for an agent that lives in an extension. Like a real one it has a fixed set of tools, and runs no code of
// the model's in the extension host. A test calls them through the socket $AGENT_SOCKET: one line of JSON each way.
import { spawnSync } from "node:child_process";
import { appendFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import * as vscode from "vscode";

/** The editor's URIs travel as {"uri": PATH}. */
function revive(_: string, value: unknown): unknown {
  return value instanceof Object && "uri" in value ? vscode.Uri.file(String(value.uri)) : value;
}

function run(program: string, argv: string[], shell: boolean, env: Record<string, string>): object {
  const cwd = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  const { status, stderr } = spawnSync(program, argv, {
    shell,
    cwd,
    env: { ...process.env, ...env },
    encoding: "utf8",
  });

  return { status, stderr };
}

const tools = {
  async edit(path: string, offset: number, text: string) {
    const document = await vscode.workspace.openTextDocument(path);
    const edit = new vscode.WorkspaceEdit();

    edit.insert(document.uri, document.positionAt(offset), text);
    return vscode.workspace.applyEdit(edit);
  },
  save: async (path: string) => (await vscode.workspace.openTextDocument(path)).save(),
  configure: (key: string, value: unknown) => vscode.workspace.getConfiguration().update(key, value),
  setting: (key: string) => vscode.workspace.getConfiguration().get(key),
  workspaceFs: (path: string, text: string) => vscode.workspace.fs.writeFile(vscode.Uri.file(path), Buffer.from(text)),
  fs: (path: string, text: string) => appendFileSync(path, text),
  shell: (script: string) => run(script, [], true, {}),
  spawn: (program: string, argv: string[], env: Record<string, string> = {}) => run(program, argv, false, env),
  terminal: (line: string) => vscode.window.createTerminal({ name: "agent" }).sendText(line),
  terminalOf: (script: string) => void vscode.window.createTerminal("agent", "/bin/sh", ["-c", script]),
  closeTerminals: () => vscode.window.terminals.forEach((terminal) => terminal.dispose()),
  sendText: (line: string) => vscode.window.activeTerminal?.sendText(line),
  async task(script: string) {
    const execution = new vscode.ShellExecution(script);

    await vscode.tasks.executeTask(
      new vscode.Task({ type: "shell" }, vscode.TaskScope.Workspace, script, "agent", execution),
    );
  },
  tasks: async () => (await vscode.tasks.fetchTasks()).map((task) => task.name),
  async command(name: string, ...argv: unknown[]) {
    await vscode.commands.executeCommand(name, ...argv);
  },
};

async function answer(line: string): Promise<object> {
  const [name, ...argv] = JSON.parse(line, revive) as [keyof typeof tools, ...unknown[]];

  try {
    return { result: await (tools[name] as (...argv: unknown[]) => unknown)(...argv) };
  } catch (error) {
    return { error: String(error) };
  }
}

export function activate(): void {
  const path = process.env["AGENT_SOCKET"] ?? "";

  rmSync(path, { force: true });
  createServer((socket) => {
    createInterface(socket).once(
      "line",
      (line) => void answer(line).then((reply) => socket.end(JSON.stringify(reply))),
    );
  }).listen(path);
}
