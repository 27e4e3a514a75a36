# Completion for inkvis. Options and their choices come from its own help, so they are never out of date.
_inkvis() {
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} commands='info extract render serve compare devices reference'
  local command=() help words=
  [[ " $commands " == *" ${COMP_WORDS[1]} "* ]] && ((COMP_CWORD > 1)) && command=("${COMP_WORDS[1]}")
  help=$("${COMP_WORDS[0]}" "${command[@]}" --help 2>/dev/null)
  if [[ $word == -* ]]; then
    words=$(grep -oE -- '--[a-z][a-z-]+' <<<"$help" | sort -u)
  elif [[ $previous =~ ^--[a-z-]+$ && $help =~ $previous\ +([a-z-]+(\|[a-z-]+)+) ]]; then
    words=${BASH_REMATCH[1]//|/ }
  elif ((COMP_CWORD == 1)); then
    words=$commands
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -o bashdefault -F _inkvis inkvis
