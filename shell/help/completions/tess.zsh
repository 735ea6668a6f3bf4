# In ~/.zshrc:  eval "$(tess completion zsh)"
_tess() {
  local -a offers
  offers=(${(f)"$(tess completion offers $((CURRENT - 1)) "${(@Q)words}" 2>/dev/null)"})
  offers=("${(@)${(@)offers//:/\\:}/$'\t'/:}")
  _describe tess offers || _files
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i; }
compdef _tess tess
