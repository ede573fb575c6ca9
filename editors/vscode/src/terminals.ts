// Tells the daemon which terminals and tasks an extension opened, so that what runs in them is not taken for the
// person's. It hears of one before its process starts, and again when that has a pid.
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { call } from "./control";
import type { Pending } from "./pending";

/** A terminal that never starts must not keep the person's next one from being theirs. */
const START_MS = 10_000;
/** The workbench fills in all of these for a terminal that it opened itself. An extension's has those that it gave. */
const WORKBENCH_OPTIONS = ["name", "shellPath", "shellArgs", "cwd", "env", "hideFromUser"];

function isExtensions({ creationOptions: options }: vscode.Terminal): boolean {
  return !("pty" in options) && !WORKBENCH_OPTIONS.every((option) => option in options);
}

/** An agent can write a task into tasks.json too, where it is only flagged. */
function isPersons(task: vscode.Task, pending: Pending): boolean {
  return task.source === "Workspace" && !pending.files.some((file) => file.family === "vscode-tasks");
}

function pidOf(execution: vscode.TaskExecution): Promise<number | undefined> {
  return new Promise((resolve) => {
    const settle = (event: { execution: vscode.TaskExecution; processId?: number }) => {
      if (event.execution !== execution) return;
      listeners.dispose();
      resolve(event.processId);
    };
    const listeners = vscode.Disposable.from(
      vscode.tasks.onDidStartTaskProcess(settle),
      vscode.tasks.onDidEndTask(settle),
    );
  });
}

export function markTerminals(pending: Pending): vscode.Disposable {
  let expected = 0;
  let told: Promise<unknown> = Promise.resolve();

  function tell(pid?: number): void {
    const parameters = { pid, expecting: expected > 0 };

    told = told.then(() => call("MarkTerminal", parameters)).catch(() => undefined);
  }

  async function expect(pid: Thenable<number | undefined>): Promise<void> {
    expected++;
    tell();
    const known = await Promise.race([pid, sleep(START_MS, undefined)]);

    expected--;
    tell(known);
    if (known === undefined) tell(await pid);
  }

  return vscode.Disposable.from(
    pending.onDidConnect(() => {
      for (const terminal of vscode.window.terminals.filter(isExtensions)) void terminal.processId.then(tell);
    }),
    vscode.window.onDidOpenTerminal((terminal) => isExtensions(terminal) && expect(terminal.processId)),
    vscode.tasks.onDidStartTask(({ execution }) => {
      if (!isPersons(execution.task, pending) && !(execution.task.execution instanceof vscode.CustomExecution))
        void expect(pidOf(execution));
    }),
  );
}
