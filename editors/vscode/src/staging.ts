// Warns when a held file is staged. Git may read one, and a commit would take it to machines that hold nothing.
import * as vscode from "vscode";
import { offerReview } from "./messages";
import { realPath, shortPath } from "./paths";
import type { Pending } from "./pending";
import { author } from "./text";

// As much of the built-in Git extension's API as is used here.
interface Repository {
  state: { indexChanges: { uri: vscode.Uri }[]; onDidChange: vscode.Event<void> };
}
interface Git {
  repositories: Repository[];
  onDidOpenRepository: vscode.Event<Repository>;
}
interface GitExtension {
  enabled: boolean;
  onDidChangeEnablement: vscode.Event<boolean>;
  getAPI(version: 1): Git;
}

function watchIndex({ state }: Repository, pending: Pending): void {
  let staged = new Set<string>();

  state.onDidChange(async () => {
    // A parked change is not in the file, and so is not staged with it.
    const held = pending.files.filter((file) => file.state === "held" && !file.parked);
    const changes = held.length > 0 ? state.indexChanges : [];
    const paths = new Set(await Promise.all(changes.map(({ uri }) => realPath(uri.fsPath))));
    const [first, ...others] = held.filter(({ path }) => paths.has(path) && !staged.has(path));

    staged = paths;
    if (first)
      void offerReview(
        `${shortPath(first.path)} is staged, with a held change by ${author(first)}` +
          (others.length > 0 ? `, and so are ${others.length} more.` : "."),
        first,
      );
  });
}

export async function warnOfStaging(pending: Pending): Promise<void> {
  const extension = await vscode.extensions.getExtension<GitExtension>("vscode.git")?.activate();

  if (!extension) return;
  if (!extension.enabled) await new Promise((resolve) => extension.onDidChangeEnablement(resolve));

  const git = extension.getAPI(1);

  git.repositories.forEach((repository) => watchIndex(repository, pending));
  git.onDidOpenRepository((repository) => watchIndex(repository, pending));
}
