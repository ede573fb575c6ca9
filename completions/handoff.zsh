#compdef handoff
# zsh completion for handoff(1)

local curcontext=$curcontext state line
local -a verbs common selection specs
local json='--json[print JSON]' yes='--yes[do not ask]' durations='(15m 1h 8h 1d)'

verbs=(
    "status:show the daemon's health"
    'review:go through what is pending'
    'pending:list what is held or flagged'
    'why:show who wrote a file'
    'diff:show what changed'
    'approve:let a pending change load'
    "reject:take an agent's change out"
    'restore:bring back what was rejected'
    'withdraw:take back the pending change of this run'
    'approvals:list approvals'
    'revoke:take back an approval'
    "trust:turn a project's holds into flags"
    'viewer:let a backup program read held files'
    'run:run a command as an agent'
    "runs:list the agents' runs"
    'files:list the files that a run changed'
    'undo:take back what a run changed'
    'log:list events'
    'scan:list what a tree would make your tools run'
    'check-policy:validate a policy'
    'doctor:check the machine'
    'notify:show desktop notifications'
    'shell-hook:print a hook for the prompt'
    'extension:put the extension into VS Code'
    'agent-hooks:set up the hooks that tell agents'
    'pause:turn all holds into flags'
    'resume:end a pause'
    'sleep-hook:say that the machine sleeps or wakes'
)
common=("--socket=[the daemon's socket]:socket:_files" '(- *)--help[show help]')
selection=('--under=[only below this]:directory:_directories' '--run=[only what this run left]:run:(last)')

_arguments -C $common '(- *)--version[show the version]' '1: :->verb' '*:: :->arguments' && return

if [[ $state == verb ]]; then
    _describe command verbs
    return
fi

case $words[1] in
    (status) specs=($json '--prompt[print only a count]') ;;
    (review) specs=($selection) ;;
    (pending) specs=($json $selection '--all[also hidden flags]') ;;
    (why) specs=($json '--commit=[the files of this commit]:revision' '1:path:_files') ;;
    (diff) specs=($json '--run=[all that this run changed]:run:(last)' '--stat[a line for each file]' '1:path:_files') ;;
    (undo) specs=($yes '1:run:(last)' '*:path:_files') ;;
    (runs) specs=($json '--here[only in this project]' "--since=[from when]:time:$durations") ;;
    (approve) specs=($yes $selection '--digest=[only at this digest]:SHA-256' '--everywhere[at any path]' '*:path:_files') ;;
    (reject) specs=($yes $selection '--force[take out what may be yours too]' '--discard-edits[drop your later edits too]' '*:path:_files') ;;
    (restore|withdraw) specs=('*:path:_files') ;;
    (check-policy) specs=($json '*:policy:_files') ;;
    (approvals|doctor) specs=($json) ;;
    (revoke) specs=('--digest=[the approvals of this content]:SHA-256' '*:path:_files') ;;
    (trust) specs=("--for=[how long]:duration:$durations" '1:directory:_directories') ;;
    (run) specs=('--name=[what to call the agent]:name' '--sandbox[confine it]' '(-)*::command:_normal') ;;
    (files) specs=($json '--net[only what it left changed]' '1:run:(last)') ;;
    (log) specs=($json '--follow[keep printing]' "--since=[from when]:time:$durations" '--run=[only this run]:run:(last)'
                 '--path=[only below this]:path:_files') ;;
    (scan) specs=($json '--sarif[print SARIF]' '--all[also stock files]' '--policy=[an overlay]:policy:_files'
                  '1:directory:_directories') ;;
    (notify) specs=('--terminal=[the terminal to open]:program:_command_names -e') ;;
    (shell-hook) specs=('--seen=[for the hook itself]:state' '1:shell:(bash zsh fish)') ;;
    (extension) specs=('1:action:(install remove)' '2:package:_files') ;;
    (agent-hooks) specs=('1:action:(install remove)' '*:agent') ;;
    (viewer) specs=($json '1:action:(list add remove)' '2:program:_files') ;;
    (sleep-hook) specs=('1:phase:(pre post)') ;;
    (pause) specs=("1:duration:$durations") ;;
esac
_arguments -S $common $specs
