#!/usr/bin/env bash
# Usage: check_links.sh PAGE...
# Fails unless each relative link in these Markdown pages names a file, and its anchor a heading there.
set -euo pipefail
export LC_ALL=C

prose_of() {
    awk '/^ *```/ { is_code = !is_code; next } !is_code' "$1"
}

anchors_of() {
    prose_of "$1" | sed -nE 's/^#+ +//p' | tr '[:upper:]' '[:lower:]' | tr -cd '[:alnum:] _\n-' | tr ' ' -
}

links_of() {
    prose_of "$1" | sed -E $'s/`[^`]*`//g' | grep -oE '\]\([^):]+\)' | sed -E 's/^..(.*).$/\1/'
}

status=0
for page; do
    [[ -f $page ]] || { echo "no such page: $page" && exit 2; }
    while read -r link; do
        target=$(dirname "$page")/${link%%#*}
        [[ $link != '#'* ]] || target=$page
        if [[ ! -e $target ]]; then
            echo "$page: $link: no such file"
            status=1
        elif [[ $link == *'#'* ]] && ! grep -Fxq -- "${link#*#}" <<<"$(anchors_of "$target")"; then
            echo "$page: $link: no such heading"
            status=1
        fi
    done < <(links_of "$page")
done
exit $status
