// The runs in this workspace, and the editor's own diff of what one changed. Both sides come from its checkpoints, by way
// of the command line, so looking loads nothing.
import { execFile } from "node:child_process";
import { basename } from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { listRuns, type Run } from "./control";
import { realPath, shortPath } from "./paths";
import { count, plain, visible } from "./text";

const RUN_SCHEME = "handoff-run";

interface Side {
  type: string;
  mode: number;
  size: number;
  data?: string;
}

interface RunChange {
  path: string;
  change: string;
  from: string | null;
  before: Side | null;
  after: Side | null;
  binary: boolean;
  shared: boolean;
  added: number;
  removed: number;
}

async function changesOf(run: number, ...rest: string[]): Promise<RunChange[]> {
  try {
    const argv = ["diff", "--json", `--run=${run}`, ...rest];
    const { stdout } = await promisify(execFile)("handoff", argv, { maxBuffer: 1 << 28 });

    return (JSON.parse(stdout) as { changes: RunChange[] }).changes;
  } catch (error) {
    throw new Error((error as { stderr?: string }).stderr?.replace(/^handoff: /, "") || String(error));
  }
}

function textOf(change: RunChange, side: Side | null): string {
  const text = visible(Buffer.from(side?.data ?? "", "base64").toString());

  if (!side) return "";
  if (side.type === "directory") return "(a directory)\n";
  if (side.type === "link") return `(a symbolic link to ${text})\n`;
  return change.binary ? `(binary, ${count(side.size, "byte")})\n` : text;
}

function sideOf(side: "before" | "after", run: number, path: string): vscode.Uri {
  const query = Buffer.from(path).toString("hex");

  return vscode.Uri.from({ scheme: RUN_SCHEME, path: `/${side}/${plain(basename(path))}`, query, fragment: `${run}` });
}

async function runsHere(): Promise<Run[]> {
  const folders = await Promise.all((vscode.workspace.workspaceFolders ?? []).map(({ uri }) => realPath(uri.fsPath)));
  const holds = (directory: string, path: string) => `${path}/`.startsWith(`${directory}/`);

  return (await listRuns()).filter(
    ({ project, checkpoint }) =>
      project && folders.some((folder) => holds(folder, project) || (checkpoint && holds(project, folder))),
  );
}

async function pick<T>(items: (vscode.QuickPickItem & { value: T })[], question: string, none: string) {
  if (items.length === 0) void vscode.window.showInformationMessage(`Handoff: ${none}.`);
  return items.length > 0 ? (await vscode.window.showQuickPick(items, { placeHolder: question }))?.value : undefined;
}

export async function showRun(): Promise<void> {
  const runs = (await runsHere()).reverse().map((run) => ({
    label: `${plain(run.agent, 64)} (run ${run.id})`,
    description: `${new Date(run.started).toLocaleString()}${run.ended ? "" : ", still running"}`,
    value: run,
  }));
  const run = await pick(runs, "Which run?", "no agent has run in this workspace");

  if (!run) return;

  const changes = (await changesOf(run.id, "--stat")).map((change) => ({
    label: shortPath(change.path),
    description: `${change.from ? `renamed from ${shortPath(change.from)}` : change.change}, +${change.added} -${change.removed}`,
    detail: change.shared ? "Others may have written it too." : undefined,
    value: change.path,
  }));
  const path = await pick(changes, "Which file?", `run ${run.id} changed nothing that its checkpoints cover`);

  if (path)
    await vscode.commands.executeCommand(
      "vscode.diff",
      sideOf("before", run.id, path),
      sideOf("after", run.id, path),
      `${shortPath(path)}, in run ${run.id}`,
    );
}

export function serveRuns(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(RUN_SCHEME, {
    async provideTextDocumentContent(uri) {
      const path = Buffer.from(uri.query, "hex").toString();
      const change = (await changesOf(Number(uri.fragment), "--", path)).find((found) => found.path === path);

      if (!change) throw new Error(`run ${uri.fragment} did not change ${shortPath(path)}`);
      return textOf(change, uri.path.startsWith("/before/") ? change.before : change.after);
    },
  });
}
