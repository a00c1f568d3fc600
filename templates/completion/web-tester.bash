# Completion for web-tester in bash. The program itself lists the candidates.
_web_tester() {
    # COMP_WORDS breaks at ":" and "=", which steps and flags hold, so split the line afresh.
    local line=${COMP_LINE:0:COMP_POINT} words candidate
    read -ra words <<<"$line"
    [[ $line == *' ' ]] && words+=('')
    local typed=${words[${#words[@]} - 1]}
    words[${#words[@]} - 1]=${typed#[\'\"]}
    local kept=$((${#words[${#words[@]} - 1]} - ${#2}))

    COMPREPLY=()
    while IFS=$'\t' read -r candidate _; do
        case $candidate in
        :file) compopt -o default ;;
        :dir) compopt -o dirnames ;;
        *)
            [[ $candidate == *[:=] ]] && compopt -o nospace
            candidate=${candidate:kept}
            [[ $typed == [\'\"]* ]] || printf -v candidate %q "$candidate"
            COMPREPLY+=("$candidate")
            ;;
        esac
    done < <("${1/#\~/$HOME}" complete "${words[@]:1}" 2>/dev/null)
}
complete -F _web_tester web-tester
