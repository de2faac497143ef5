# Bash completion for pmukit. Commands and options come from its help, and names from
# `pmukit list`, so nothing here goes out of date.

# Sets `options`, `takes` to what each option's value is called, and `usage` to what the command's
# arguments are called.
_pmukit_read_options() {
    local line pattern='^  (-[[:alpha:]],|   ) (--[[:alnum:]-]+)( ([A-Z]+))?'
    options=() takes=' ' usage=
    while IFS= read -r line; do
        [[ $command && $line == Usage:* ]] && usage=$line
        [[ $line =~ $pattern ]] || continue
        options+=("${BASH_REMATCH[2]}")
        if [[ ${BASH_REMATCH[4]} ]]; then
            takes+="${BASH_REMATCH[2]}=${BASH_REMATCH[4]} ${BASH_REMATCH[1]%,}=${BASH_REMATCH[4]} "
        fi
    done < <("$program" ${command:+"$command"} --help 2>/dev/null)
}

# Sets `kind` to what the value of option $1 is called, or to nothing for a switch.
_pmukit_kind_of() {
    kind=
    if [[ $1 == -* && $takes == *" $1="* ]]; then
        kind=${takes#*" $1="}
        kind=${kind%% *}
    fi
}

# Reads the finished words. Leaves `option` and `kind` set if the last one awaits a value.
_pmukit_read_words() {
    local word
    _pmukit_read_options
    for word in "$@"; do
        if [[ $kind ]]; then
            [[ $option =~ ^--(pmu|cpuid|host)$ ]] && machine+=("$option" "${word/#\~\//$HOME/}")
            option= kind=
        elif [[ $word == -?* && ! $running ]]; then
            [[ $word =~ ^--(pmu|cpuid|host)= ]] && machine+=("$word")
            [[ $word == -- && $usage == *'[COMMAND '* ]] && running=start
            option=$word
            _pmukit_kind_of "$word"
        elif [[ ! $command ]]; then
            command=$word
            _pmukit_read_options
        elif [[ $usage == *'[COMMAND '* ]]; then
            running=arguments
        fi
    done
}

# Adds each line of its input. No name is expanded, since packs and sysfs may supply it.
_pmukit_offer() {
    local line
    while IFS= read -r line; do
        [[ $line =~ ^[[:alnum:]_.,:={}/@+-]+$ ]] && COMPREPLY+=("$before$line")
    done
}

_pmukit_offer_words() {
    local word
    for word in "$@"; do
        [[ $word == "$current"* ]] && COMPREPLY+=("$before$word")
    done
}

_pmukit_offer_paths() {
    local path
    compopt -o filenames 2>/dev/null
    while IFS= read -r path; do
        COMPREPLY+=("$before$path")
    done < <(compgen "$1" -- "$current")
}

# Offers events, or with --metrics the metrics and their groups.
_pmukit_offer_names() {
    if [[ $current == @* ]]; then
        before+=@ current=${current#@}
        _pmukit_offer_paths -f
    else
        compopt -o nospace 2>/dev/null
        _pmukit_offer < <("$program" list "${machine[@]}" "$@" --complete "$current" 2>/dev/null)
    fi
}

_pmukit_offer_value() {
    case $option=$kind in
    --pmu=*) _pmukit_offer < <("$program" list --pmus --all --names "$current*" 2>/dev/null) ;;
    --cpuid=*) _pmukit_offer < <("$program" list --cpus "$current*" 2>/dev/null) ;;
    *=EVENT | *=EVENTS) _pmukit_offer_names ;;
    *=METRICS) _pmukit_offer_names --metrics ;;
    *=LEVELS) _pmukit_offer_words u k h uk ukh ;;
    *=DIR | *=FOLDER) _pmukit_offer_paths -d ;;
    *=FILE) _pmukit_offer_paths -f ;;
    esac
}

_pmukit_offer_argument() {
    case $usage in
    '' | *' pmukit COMMAND '*)
        _pmukit_offer < <("$program" --help 2>/dev/null |
            sed -n 's/^  \([a-z][a-z]*\)  .*/\1/p' | while read -r name; do
            [[ $name == "$current"* ]] && echo "$name"
        done)
        ;;
    *'[COMMAND '*) if [[ $running == arguments ]]; then _pmukit_offer_paths -f; else _pmukit_offer_paths -c; fi ;;
    *FILE*) _pmukit_offer_paths -f ;;
    *METRIC*)
        _pmukit_offer_names
        [[ $before == *@ ]] || _pmukit_offer_names --metrics
        ;;
    *EVENT* | *PATTERN*) _pmukit_offer_names ;;
    esac
}

_pmukit() {
    local line=${COMP_LINE:0:COMP_POINT} program=${1/#\~\//$HOME/} typed current before=
    local command= option= kind= running= takes usage
    local -a words options machine=()
    COMPREPLY=()
    # Bash splits COMP_WORDS at ':' and '=', which are parts of an event, so the line is split here.
    IFS=$' \t' read -ra words <<<"$line"
    typed=${line##*[[:space:]]}
    current=$typed
    [[ $typed ]] || words+=("")
    _pmukit_read_words "${words[@]:1:${#words[@]}-2}"

    if [[ ! $kind && ! $running && $current == --*=* ]]; then
        option=${current%%=*} before=${current%%=*}= current=${current#*=}
        _pmukit_kind_of "$option"
    fi
    if [[ $kind ]]; then
        _pmukit_offer_value
    elif [[ $current == -* && ! $running ]]; then
        _pmukit_offer_words "${options[@]}"
    else
        _pmukit_offer_argument
    fi

    # Readline replaces only its own word, $2, which may be the end of ours.
    local kept=${typed%"$2"}
    COMPREPLY=("${COMPREPLY[@]#"$kept"}")
}

complete -F _pmukit pmukit
