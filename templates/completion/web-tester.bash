# Completion for web-tester in bash. The program itself lists the candidates.
_web_tester() {
    # COMP_WORDS breaks at ":" and "=", which steps and flags hold, so split the line afresh.
    local line=${COMP_LINE:0:COMP_POINT} words=() typed candidate
    local word=$'^ *(([^ \\"\']|\\\\.|"[^"]*"?|\'[^\']*\'?)+)(.*)'
    while [[ $line =~ $word ]]; do
        typed=${BASH_REMATCH[1]} line=${BASH_REMATCH[3]}
        words+=("${typed//[\\\"\']/}")
    done
    [[ $line ]] && typed='' && words+=('')
    # The shell replaces only $2, the end of the last word.
    local replaced=${2//[\\\"\']/}
    local kept=$((${#words[${#words[@]} - 1]} - ${#replaced}))

    COMPREPLY=()
    while IFS=$'\t' read -r candidate _; do
        case $candidate in
        :file) compopt -o default ;;
        :dir) compopt -o dirnames ;;
        *)
            [[ $candidate == *[:=] ]] && compopt -o nospace
            candidate=${candidate:kept}
            [[ $typed == *[\'\"]* ]] || printf -v candidate %q "$candidate"
            COMPREPLY+=("$candidate")
            ;;
        esac
    done < <("${1/#\~/$HOME}" complete "${words[@]:1}" 2>/dev/null)
}
complete -F _web_tester web-tester
