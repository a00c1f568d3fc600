# Completion for web-tester in fish. The program itself lists the candidates.
function __web_tester_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct | string unescape)
    set -l flag (string match -r -- '^--[^=]*=' "$typed")
    set -l path (string replace -r -- '^--[^=]*=' '' "$typed")
    for line in ($words[1] complete $words[2..] "$typed" 2>/dev/null)
        switch $line
            case :file
                printf '%s\n' "$flag"(__fish_complete_path "$path")
            case :dir
                printf '%s\n' "$flag"(__fish_complete_directories "$path")
            case '*'
                printf '%s\n' $line
        end
    end
end
complete -c web-tester -f -a '(__web_tester_complete)'
