#compdef web-tester
# Completion for web-tester in zsh. The program itself lists the candidates.
_web-tester() {
    local line candidate
    local -a whole open
    for line in ${(f)"$(${~words[1]} complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"}; do
        candidate=${line%%$'\t'*}
        line=${${line//:/\\:}/$'\t'/:}
        case $candidate in
        :file) compset -P '--*='; _files ;;
        :dir) compset -P '--*='; _files -/ ;;
        *[:=]) open+=($line) ;;
        *) whole+=($line) ;;
        esac
    done
    _describe value whole -- open -S ''
}

if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
    _web-tester "$@"
else
    compdef _web-tester web-tester
fi
