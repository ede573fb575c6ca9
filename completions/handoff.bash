# bash completion for handoff(1)
# shellcheck shell=bash

_handoff_options() {
    case $1 in
    '') echo --version ;;
    status) echo --json --prompt ;;
    review) echo --under --run ;;
    pending) echo --json --under --run --all ;;
    why) echo --json --commit ;;
    diff) echo --json --run --stat ;;
    runs) echo --json --here --since ;;
    files) echo --json --net ;;
    undo) echo --yes ;;
    approvals | viewer | doctor | check-policy) echo --json ;;
    approve) echo --yes --digest --everywhere --under --run ;;
    reject) echo --yes --force --discard-edits --under --run ;;
    revoke) echo --digest ;;
    trust) echo --for ;;
    run) echo --name --sandbox ;;
    log) echo --json --follow --since --run --path ;;
    scan) echo --json --sarif --all --policy ;;
    notify) echo --terminal ;;
    shell-hook) echo --seen ;;
    esac
    echo --socket --help
}

_handoff_words() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "${COMP_WORDS[COMP_CWORD]}")
}

_handoff() {
    local verbs='status review pending why diff approve reject restore withdraw approvals revoke trust viewer run runs files
        undo log scan check-policy doctor notify shell-hook extension agent-hooks pause resume sleep-hook'
    local current=${COMP_WORDS[COMP_CWORD]} verb='' i

    COMPREPLY=()
    for ((i = 1; i < COMP_CWORD; i++)); do
        case ${COMP_WORDS[i]} in
        --socket | --name)
            [[ ${COMP_WORDS[i + 1]} == = ]] && ((i++))
            ((i++))
            ;;
        -*) ;;
        *)
            [[ $verb == run ]] && break
            verb=${verb:-${COMP_WORDS[i]}}
            ;;
        esac
    done

    # From here on, the words are those of the command that `run` starts.
    if [[ $verb == run ]] && ((i < COMP_CWORD)); then
        if declare -F _command_offset >/dev/null; then _command_offset "$i"; else compopt -o default; fi
        return
    fi

    case ${COMP_WORDS[COMP_CWORD - 1]} in
    --socket | --path | --policy) compopt -o default ;;
    --under) compopt -o dirnames ;;
    --for | --since) _handoff_words '15m 1h 8h 1d' ;;
    --terminal) mapfile -t COMPREPLY < <(compgen -c -- "$current") ;;
    --run) _handoff_words last ;;
    --digest | --name | --commit | --seen) ;;
    *)
        case $current in
        -*) _handoff_words "$(_handoff_options "$verb")" ;;
        *) _handoff_argument "$verb" "$verbs" "$current" ;;
        esac
        ;;
    esac
}

_handoff_argument() {
    case $1 in
    '' | help) _handoff_words "$2" ;;
    why | diff | approve | reject | restore | withdraw | revoke | check-policy) compopt -o default ;;
    files | undo) if [[ ${COMP_WORDS[COMP_CWORD - 1]} == @("$1"|-*) ]]; then _handoff_words last; else compopt -o default; fi ;;
    trust | scan) compopt -o dirnames ;;
    run) mapfile -t COMPREPLY < <(compgen -c -- "$3") ;;
    shell-hook) _handoff_words 'bash zsh fish' ;;
    viewer) if [[ ${COMP_WORDS[COMP_CWORD - 1]} == viewer ]]; then _handoff_words 'list add remove'; else compopt -o default; fi ;;
    extension) if [[ ${COMP_WORDS[COMP_CWORD - 1]} == extension ]]; then _handoff_words 'install remove'; else compopt -o default; fi ;;
    agent-hooks) _handoff_words 'install remove' ;;
    sleep-hook) _handoff_words 'pre post' ;;
    pause) _handoff_words '15m 1h 8h 1d' ;;
    esac
}

complete -F _handoff handoff
