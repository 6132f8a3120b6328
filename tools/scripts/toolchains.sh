# shellcheck shell=bash
# Compilers and libraries for other platforms, which are kept in build-downloads. Source it after common.sh.
# Each use_* function sets `toolchain`, the CMake options that select it.
# shellcheck disable=SC2034,SC2154 # The scripts use `toolchain`, and common.sh sets `root` and `jobs`.

downloads=$root/build-downloads

# private_apt FOLDER TYPE SUITE APT_ARGUMENT...
# Runs apt-get in FOLDER against the system's Debian mirror, with lists of its own so that the system's stay as they are.
private_apt() {
    local folder=$1 state=$1/apt mirror options
    # shellcheck disable=SC2016 # apt expands it.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Identifier: Packages' | sed -n 1p)
    [[ -n $mirror ]] || die 1 "apt knows no Debian mirror; run apt-get update"
    mkdir -p "$state"/{lists/partial,cache,parts}
    echo "$2 $mirror $3 main" >"$state/sources.list"
    options=(-qq -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/parts"
        -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state/cache")
    apt-get "${options[@]}" update
    (cd "$folder" && apt-get "${options[@]}" "${@:4}")
}

# install_conda PREFIX PACKAGE...
install_conda() {
    [[ $(cat "$1/sheaf-packages" 2>/dev/null) != "${*:2}" ]] || return 0
    command -v micromamba >/dev/null || die 1 "this needs micromamba on the PATH, to install from conda-forge"
    rm -rf "$1"
    micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}"
    echo "${*:2}" >"$1/sheaf-packages"
}

# Current versions of the libraries that need only their headers, which serve for every target. They are pinned,
# so that a new release cannot fail .ci/run.
use_headers() {
    install_packages cmake ninja-build
    install_conda "$downloads/headers" --no-deps cereal=1.3 cli11=2.7 fmt=12.1 glm=1.0 libboost-headers=1.91 \
        nlohmann_json=3.12 spdlog=1.17 tomlplusplus=3.3
    toolchain=(-G Ninja -DSHEAF_HEADER_ONLY_DEPENDENCIES=ON "-DCMAKE_INCLUDE_PATH=$downloads/headers/include"
        -DCMAKE_FIND_USE_{CMAKE_SYSTEM,SYSTEM_ENVIRONMENT}_PATH"=OFF" -DCMAKE_FIND_ROOT_PATH=/
        "-DCMAKE_MAKE_PROGRAM=$(command -v ninja)")
}

# build_sodium PREFIX ARCHIVER COMPILER...
# Compiles the portable parts of Debian's libsodium, for a target that has no package of it.
build_sodium() {
    local prefix=$1 source
    [[ ! -e $prefix/lib/libsodium.a ]] || return 0
    rm -rf "$prefix"
    install_packages dpkg-dev
    private_apt "$prefix/source" deb-src bookworm source libsodium >/dev/null
    source=$(echo "$prefix"/source/libsodium-*/)
    mkdir -p "$prefix"/{objects,lib}
    cp -r "$source/src/libsodium/include" "$prefix"
    cp "$source/builds/msvc/version.h" "$prefix/include/sodium"
    (cd "$prefix/objects" && find "$source/src/libsodium" -name '*.c' -print0 |
        xargs -0 -n 16 -P "$jobs" "${@:3}" -c -O2 -w -DCONFIGURED=1 -I../include/sodium)
    "$2" rcs "$prefix/lib/libsodium.a" "$prefix"/objects/*.o
}

use_mingw() {
    use_headers
    install_packages g++-mingw-w64-x86-64-posix
    install_conda "$downloads/windows-libraries" --platform win-64 --no-deps libsodium libsqlite zstd
    toolchain+=(-DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=AMD64
        -DCMAKE_CXX_COMPILER=/usr/bin/x86_64-w64-mingw32-g++-posix -DCMAKE_RC_COMPILER=/usr/bin/x86_64-w64-mingw32-windres
        -D{sodium,sqlite3,zstd}"_ROOT=$downloads/windows-libraries/Library")
}

emscripten_version=4.0.9

use_emscripten() {
    local prefix=$downloads/emscripten
    use_headers
    install_conda "$prefix" "emscripten=$emscripten_version"
    PATH=$prefix/bin:$PATH
    build_sodium "$downloads/wasm-sodium" emar emcc
    toolchain+=("-DCMAKE_TOOLCHAIN_FILE=$prefix/lib/emscripten-$emscripten_version/cmake/Modules/Platform/Emscripten.cmake"
        "-DCMAKE_CROSSCOMPILING_EMULATOR=$prefix/bin/node" "-Dsodium_ROOT=$downloads/wasm-sodium")
}

# Zig's clang comes with macOS's headers, and links for it.
use_zig_for_macos() {
    local prefix=$downloads/zig tool
    use_headers
    install_conda "$prefix" zig=0.15
    export ZIG_GLOBAL_CACHE_DIR=$prefix/cache ZIG_LOCAL_CACHE_DIR=$prefix/cache
    for tool in ar ranlib "cc -target aarch64-macos.14.0" "c++ -target aarch64-macos.14.0"; do
        printf '#!/bin/sh\nexec "%s" %s "$@"\n' "$prefix/bin/zig" "$tool" >"$prefix/${tool%% *}"
        chmod +x "$prefix/${tool%% *}"
    done
    build_sodium "$downloads/macos-sodium" "$prefix/ar" "$prefix/cc"
    toolchain+=(-DCMAKE_SYSTEM_NAME=Darwin -DCMAKE_SYSTEM_PROCESSOR=arm64 "-DCMAKE_CXX_COMPILER=$prefix/c++"
        "-DCMAKE_AR=$prefix/ar" "-DCMAKE_RANLIB=$prefix/ranlib" -DCMAKE_INSTALL_NAME_TOOL=/bin/false
        "-Dsodium_ROOT=$downloads/macos-sodium")
}

# Links Debian's ENet into a prefix of its own, which keeps Debian's other headers out.
isolate_enet() {
    install_packages libenet-dev
    mkdir -p "$downloads"/enet/{include,lib}
    ln -sfn /usr/include/enet "$downloads/enet/include/enet"
    ln -sf /usr/lib/*/libenet.so* "$downloads/enet/lib"
}

# tidy_for_target TREE FILE... -- COMPILER_FLAG...
# Runs clang-tidy on sources that tools/lint cannot parse. TREE is a build tree for their target.
tidy_for_target() {
    local folder includes=(-isystem "$downloads/headers/include")
    install_packages clang-tidy-19
    for folder in "$1"/exports/*; do includes+=(-isystem "$folder"); done
    for folder in "$root"/{{core,net,replication,client}/include,{core/os,net}/internal,net/src,tools/samples/arena{,_window}}; do
        includes+=(-I "$folder")
    done
    clang-tidy-19 --quiet "${@:2}" -std=c++20 "${includes[@]}"
}
