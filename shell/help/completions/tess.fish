# In ~/.config/fish/config.fish:  tess completion fish | source
function __tess_offers
    set -l before (commandline -opc)
    set -l begun (commandline -ct)
    set -l offers (tess completion offers (count $before) $before "$begun" 2>/dev/null)
    if set -q offers[1]
        printf '%s\n' $offers
    else
        __fish_complete_path "$begun"
    end
end
complete -c tess -f -a '(__tess_offers)'
