# shellcheck shell=bash
# What the scripts that need Node share. Source it after common.sh.

# shellcheck disable=SC2154 # common.sh sets `root`.
checkers=$root/tests/tools/cli/inspector

# install_node_packages FOLDER
# Installs Node if it is missing, and what the folder's lock file lists unless that is there.
install_node_packages() {
    command -v npm >/dev/null || install_packages nodejs npm
    # npm writes the second file as it installs.
    if [[ $1/package-lock.json -nt $1/node_modules/.package-lock.json ]]; then
        (cd "$1" && npm ci --ignore-scripts --no-audit --no-fund >&2) || die 1 "npm could not install in $1"
    fi
}

# lint_javascript PROJECT FILE...
# Runs Prettier on the files, ESLint on the scripts among them, and TypeScript on the folder PROJECT. It adds the name
# of each that finds something to the array `failed`. Call it from the project's root.
lint_javascript() {
    local project=$1 programs=$checkers/node_modules/.bin file scripts=()
    shift
    for file; do
        [[ $file != *.js ]] || scripts+=("$file")
    done
    install_node_packages "$checkers"

    say "prettier"
    "$programs/prettier" --config "$checkers/prettier.json" --log-level warn --check "$@" || failed+=(prettier)
    say "eslint"
    "$programs/eslint" --config "$checkers/eslint.config.js" --max-warnings 0 "${scripts[@]}" || failed+=(eslint)
    say "tsc"
    "$programs/tsc" --project "$project" || failed+=(tsc)
}
