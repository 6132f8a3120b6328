# shellcheck shell=bash
# What the project's scripts share. Source it; it sets `root` and `jobs`.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

build_packages=(
    g++ cmake ninja-build pkg-config
    catch2 libbenchmark-dev libcereal-dev libcli11-dev libcpp-httplib-dev libenet-dev libfmt-dev libglm-dev
    librapidcheck-dev libsodium-dev libspdlog-dev libtomlplusplus-dev libzstd-dev nlohmann-json3-dev prometheus-cpp-dev
    fonts-dejavu-core libsdl2-dev libsdl2-ttf-dev
)
lint_packages=(clang-format-19 clang-tidy-19 shellcheck)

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

install_build_packages() {
    install_packages "${build_packages[@]}"
}

install_lint_packages() {
    install_packages "${build_packages[@]}" "${lint_packages[@]}"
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

# build_preset PRESET [TARGET]
build_preset() {
    configure_preset "$1"
    (cd "$root" && cmake --build --preset "$1" --parallel "$jobs" --target "${2:-all}")
}

# test_preset PRESET [CTEST_OPTION...]
test_preset() {
    (cd "$root" && ctest --parallel "$jobs" --preset "$@")
}
