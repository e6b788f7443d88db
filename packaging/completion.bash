# Completes tickline's commands and options from its own help, and anything else as a file.
_tickline_options() {
    local help
    help=$(tickline "$@" --help)
    [[ $help == *"a log's options"* ]] && help+=$(echo; tickline import --help | grep -v -- --output)
    grep -oP '^  (-\w, )?\K--[a-z-]+' <<<"$help"
    echo --help
}

_tickline() {
    local word=${COMP_WORDS[COMP_CWORD]} before="${COMP_WORDS[*]:1:COMP_CWORD-1}" name choices=()
    while IFS= read -r name; do
        if [[ "$before " == "$name "* && $word == -* ]]; then
            # shellcheck disable=SC2086 # A name may be two words.
            mapfile -t choices < <(_tickline_options $name)
        elif [[ -z $before ]]; then
            choices+=("${name%% *}" --help --version)
        elif [[ $name == "$before "* ]]; then
            choices+=("${name#* }")
        fi
    done < <(tickline --help | grep -oP '^  \K[a-z]+( [a-z]+)?')
    mapfile -t COMPREPLY < <(compgen -W "${choices[*]}" -- "$word" | sort -u)
}
complete -o default -F _tickline tickline
