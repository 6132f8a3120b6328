# shellcheck shell=bash
# What the project's scripts share. Source it; it sets `root` and `jobs`.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

# Each list includes those that it builds on. CMake leaves out whatever lacks its packages.
sdk_packages=(
    g++ cmake ninja-build
    libboost1.81-dev libcereal-dev libcli11-dev libenet-dev libfmt-dev libglm-dev libsodium-dev libspdlog-dev
    libsqlite3-dev libtomlplusplus-dev libzstd-dev nlohmann-json3-dev prometheus-cpp-dev
)
window_packages=("${sdk_packages[@]}" fonts-dejavu-core libsdl2-dev libsdl2-ttf-dev)
derby_packages=("${window_packages[@]}" libbox2d-dev)
build_packages=("${derby_packages[@]}" libbenchmark-dev)
test_packages=("${build_packages[@]}" catch2 librapidcheck-dev)
# shellcheck disable=SC2034 # The scripts use it.
lint_packages=("${test_packages[@]}" clang-format-19 clang-tidy-19 shellcheck)

say() {
    printf '%s\n' "$*" >&2
}

# die STATUS MESSAGE
die() {
    say "${0##*/}: $2"
    exit "$1"
}

# Prints the comment at the top of the running script and exits, if the first argument asks for help.
offer_help() {
    if [[ ${1-} == --help || ${1-} == -h ]]; then
        sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
        exit 0
    fi
}

# Installs those of the given Debian packages that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        say "This system has no apt. If the next step fails, install its equivalents of: $*"
        return
    fi

    local package missing=()
    for package; do
        if [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]} > 0)) || return 0

    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
    if ((EUID != 0)); then
        command -v sudo >/dev/null || die 1 "as root, run: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    say "Installing: ${missing[*]}"
    # One unreachable source fails the update, yet the packages may well be in another.
    "${apt[@]}" update >&2 || true
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null ||
        die 1 "could not install: ${missing[*]}"
}

# use_preset NAME
# Checks the name, and sets `preset` and its build folder, `tree`.
use_preset() {
    [[ $1 =~ ^(release|dev|debug|sanitize)$ ]] || die 2 "--preset takes release, dev, debug or sanitize"
    preset=$1
    tree=$root/build
    [[ $preset == release ]] || tree+=-$preset
}

# configure_preset PRESET [CMAKE_OPTION...]
# Prints nothing unless it fails. Warnings are errors only if the environment asks for it, as .ci/run does.
configure_preset() {
    local output warnings=-DSHEAF_WARNINGS_AS_ERRORS=${SHEAF_WARNINGS_AS_ERRORS:-OFF}
    if ! output=$(cd "$root" && cmake --preset "$1" "$warnings" "${@:2}" 2>&1); then
        say "$output"
        die 1 "could not configure the $1 build"
    fi
}

# build_targets PRESET TARGET...
build_targets() {
    (cd "$root" && cmake --build --preset "$1" --parallel "$jobs" --target "${@:2}")
}

# build_preset PRESET TARGET...
build_preset() {
    configure_preset "$1"
    build_targets "$@"
}
