# For marked_deals.py: it remembers every deal, in its memory and in its scratch space.
echo started >&2
[ -n "$REMEMBERS_ON_DISK" ] && TMPDIR=.
[ -f "$TMPDIR/deals" ] && read -r seen <"$TMPDIR/deals"
while read -r line; do
    case $line in *'"id":'*) ;; *) continue ;; esac
    id=${line#*'"id":'} move=new
    case $line in *'"deal":"'*)
        deal=${line#*'"deal":"'}
        deal=${deal%%'"'*}
        case $seen in *"<$deal>"*) move=seen ;; esac
        seen="$seen<$deal>"
        [ "$PWD" = /bot ] || [ "$TMPDIR" = . ] && echo "$seen" >"$TMPDIR/deals"
    esac
    echo "{\"id\": ${id%%,*}, \"move\": \"$move\"}"
done
