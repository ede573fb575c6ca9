# fish completion for handoff(1)

# Succeeds if the verb on the command line is one of the arguments or, with none, if there is no verb yet.
function __handoff_verb
    set -l wanted $argv
    argparse --stop-nonopt socket= -- (commandline -opc)[2..] 2>/dev/null
    or return
    if set -q wanted[1]
        contains -- "$argv[1]" $wanted
    else
        not set -q argv[1]
    end
end

complete -c handoff -f
complete -c handoff -l socket -rF -d "The daemon's socket"
complete -c handoff -l help -d 'Show help'
complete -c handoff -n __handoff_verb -l version -d 'Show the version'

complete -c handoff -n __handoff_verb -a status -d "Show the daemon's health"
complete -c handoff -n __handoff_verb -a review -d 'Go through what is pending'
complete -c handoff -n __handoff_verb -a pending -d 'List what is held or flagged'
complete -c handoff -n __handoff_verb -a why -d 'Show who wrote a file'
complete -c handoff -n __handoff_verb -a diff -d 'Show what changed'
complete -c handoff -n __handoff_verb -a approve -d 'Let a pending change load'
complete -c handoff -n __handoff_verb -a reject -d "Take an agent's change out"
complete -c handoff -n __handoff_verb -a restore -d 'Bring back what was rejected'
complete -c handoff -n __handoff_verb -a withdraw -d 'Take back the pending change of this run'
complete -c handoff -n __handoff_verb -a approvals -d 'List approvals'
complete -c handoff -n __handoff_verb -a revoke -d 'Take back an approval'
complete -c handoff -n __handoff_verb -a trust -d "Turn a project's holds into flags"
complete -c handoff -n __handoff_verb -a viewer -d 'Let a backup program read held files'
complete -c handoff -n __handoff_verb -a run -d 'Run a command as an agent'
complete -c handoff -n __handoff_verb -a runs -d "List the agents' runs"
complete -c handoff -n __handoff_verb -a files -d 'List the files that a run changed'
complete -c handoff -n __handoff_verb -a undo -d 'Take back what a run changed'
complete -c handoff -n __handoff_verb -a log -d 'List events'
complete -c handoff -n __handoff_verb -a scan -d 'List what a tree would make your tools run'
complete -c handoff -n __handoff_verb -a check-policy -d 'Validate a policy'
complete -c handoff -n __handoff_verb -a doctor -d 'Check the machine'
complete -c handoff -n __handoff_verb -a notify -d 'Show desktop notifications'
complete -c handoff -n __handoff_verb -a shell-hook -d 'Print a hook for the prompt'
complete -c handoff -n __handoff_verb -a extension -d 'Put the extension into VS Code'
complete -c handoff -n __handoff_verb -a agent-hooks -d 'Set up the hooks that tell agents'
complete -c handoff -n __handoff_verb -a pause -d 'Turn all holds into flags'
complete -c handoff -n __handoff_verb -a resume -d 'End a pause'
complete -c handoff -n __handoff_verb -a sleep-hook -d 'Say that the machine sleeps or wakes'

complete -c handoff -n '__handoff_verb status pending why diff approvals viewer runs files log scan check-policy doctor' -l json -d 'Print JSON'
complete -c handoff -n '__handoff_verb status' -l prompt -d 'Print only a count'
complete -c handoff -n '__handoff_verb review pending approve reject log diff' -l run -xa last -d 'Only this run'
complete -c handoff -n '__handoff_verb review pending approve reject' -l under -xa '(__fish_complete_directories)' -d 'Only below this'
complete -c handoff -n '__handoff_verb pending' -l all -d 'Also hidden flags'
complete -c handoff -n '__handoff_verb approve reject undo' -l yes -d 'Do not ask'
complete -c handoff -n '__handoff_verb approve revoke' -l digest -x -d 'Only this content'
complete -c handoff -n '__handoff_verb approve' -l everywhere -d 'At any path'
complete -c handoff -n '__handoff_verb reject' -l force -d 'Take out what may be yours too'
complete -c handoff -n '__handoff_verb reject' -l discard-edits -d 'Drop your later edits too'
complete -c handoff -n '__handoff_verb trust' -l for -xa '15m 1h 8h 1d' -d 'How long'
complete -c handoff -n '__handoff_verb run' -l name -x -d 'What to call the agent'
complete -c handoff -n '__handoff_verb run' -l sandbox -d 'Confine it'
complete -c handoff -n '__handoff_verb why' -l commit -x -d 'The files of this commit'
complete -c handoff -n '__handoff_verb diff' -l stat -d 'A line for each file'
complete -c handoff -n '__handoff_verb runs' -l here -d 'Only in this project'
complete -c handoff -n '__handoff_verb files' -l net -d 'Only what it left changed'
complete -c handoff -n '__handoff_verb log' -l follow -d 'Keep printing'
complete -c handoff -n '__handoff_verb log runs' -l since -xa '15m 1h 8h 1d today' -d 'From when'
complete -c handoff -n '__handoff_verb log' -l path -rF -d 'Only below this'
complete -c handoff -n '__handoff_verb scan' -l sarif -d 'Print SARIF'
complete -c handoff -n '__handoff_verb scan' -l all -d 'Also stock files'
complete -c handoff -n '__handoff_verb scan' -l policy -rF -d 'An overlay'
complete -c handoff -n '__handoff_verb notify' -l terminal -xa '(__fish_complete_command)' -d 'The terminal to open'
complete -c handoff -n '__handoff_verb shell-hook' -l seen -x -d 'For the hook itself'

complete -c handoff -n '__handoff_verb why diff approve reject restore withdraw revoke check-policy' -F
complete -c handoff -n '__handoff_verb undo' -Fa last
complete -c handoff -n '__handoff_verb trust scan' -a '(__fish_complete_directories)'
complete -c handoff -n '__handoff_verb run' -a '(__fish_complete_subcommand --fcs-skip=2 --name --socket)'
complete -c handoff -n '__handoff_verb shell-hook' -a 'bash zsh fish'
complete -c handoff -n '__handoff_verb extension' -Fa 'install remove'
complete -c handoff -n '__handoff_verb agent-hooks' -a 'install remove'
complete -c handoff -n '__handoff_verb viewer' -Fa 'list add remove'
complete -c handoff -n '__handoff_verb sleep-hook' -a 'pre post'
complete -c handoff -n '__handoff_verb pause' -a '15m 1h 8h 1d'
