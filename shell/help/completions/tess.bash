# In ~/.bashrc:  eval "$(tess completion bash)"
_tess() {
  local word rest
  COMPREPLY=()
  while IFS=$'\t' read -r word rest; do
    [ -z "$word" ] || COMPREPLY[${#COMPREPLY[@]}]=$(printf %q "$word")
  done <<<"$(tess completion offers "$COMP_CWORD" "${COMP_WORDS[@]}" 2>/dev/null)"
}
complete -o default -F _tess tess
