# shellcheck shell=bash
# Sourced by the scripts that build for another platform, which set `root` to the repository first.

# Cross builds have a folder of their own, so that they never wait for the host's or make it start again.
cross_dir=$(realpath -m "${CARGO_TARGET_DIR:-${root:?}/target}/cross")
# shellcheck disable=SC2034 # For the scripts that source this.
sdk=${ANDROID_HOME:-${ANDROID_SDK_ROOT:-$HOME/Android/Sdk}}

fail() {
    echo "$(basename "$0"): $*" >&2
    exit 1
}

workspace_version() {
    sed -n 's/^version = "\(.*\)"$/\1/p' "$root/Cargo.toml"
}

# make_stub LIST LIBRARY: links an arm64 library that defines the symbols in a list and holds no code.
# It must define them, or the linker would leave it out of those that the app asks Android to load.
make_stub() {
    sed -E '/^(#|$)/d; s/.*/& = 0;/' "$1" >"$2.ld"
    "$(rustc --print target-libdir)/../bin/rust-lld" -flavor gnu -m aarch64linux -shared -soname "$(basename "$2")" -o "$2" "$2.ld"
}

# has_part SYSROOT PART: a part is `rust-src`, or a target's name for its standard library.
has_part() {
    if [ "$2" = rust-src ]; then [ -d "$1/lib/rustlib/src/rust/library" ]; else [ -d "$1/lib/rustlib/$2/lib" ]; fi
}

# Makes sure that the Rust on the PATH has some parts.
#
# Where micromamba is installed, those that conda-forge has go beside a copy of the compiler in target/toolchain, which
# works where rustup cannot download. Otherwise rustup adds them.
need_rust_parts() {
    local part version sysroot prefix missing=()
    sysroot=$(rustc --print sysroot)
    for part; do
        has_part "$sysroot" "$part" && continue
        if command -v micromamba >/dev/null && [[ $part = rust-src || $part = *-msvc ]]; then
            missing+=("$part")
        elif [ "$part" = rust-src ]; then
            rustup component add rust-src
        else
            rustup target add "$part"
        fi
    done
    [ ${#missing[@]} -gt 0 ] || return 0

    version=$(rustc --version | cut -d' ' -f2)
    prefix=${cross_dir%/cross}/toolchain/$version
    if [ ! -e "$prefix/copied" ]; then
        mkdir -p "$prefix"
        cp -R "$sysroot/bin" "$sysroot/lib" "$prefix"
        touch "$prefix/copied"
    fi
    for part in "${missing[@]}"; do
        has_part "$prefix" "$part" && continue
        [ "$part" = rust-src ] || part=rust-std-$part
        echo "Installing $part $version from conda-forge in $prefix" >&2
        rm -rf "$prefix/download"
        micromamba create --quiet --yes --prefix "$prefix/download" --channel conda-forge --no-deps "$part=$version" >&2
        cp -R "$prefix/download/lib/rustlib" "$prefix/lib"
        rm -rf "$prefix/download"
    done
    PATH=$prefix/bin:$PATH
}

# add_licences PACKAGE TARGET FOLDER [CARGO.TOML]: writes ours, and those of the crates that are compiled in, each text once.
add_licences() {
    local name version licence file sum
    local -A first_with
    cp "$root/LICENSE-MIT" "$root/LICENSE-APACHE" "$3"
    cargo tree --locked --manifest-path "${4:-$root/Cargo.toml}" --package "$1" --target "$2" --edges normal,no-proc-macro \
        --prefix none --format '{p} {l}' | sed '/^echoform/d; / (\//d; s/ (\*)$//' | sort -u |
        while read -r name version licence; do
            printf '\n==== %s %s: %s\n' "$name" "${version#v}" "$licence"
            for file in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$name-${version#v}"/{[Ll][Ii][Cc][Ee][Nn]*,COPYING*,NOTICE*,fonts/*.txt}; do
                [ -f "$file" ] || continue
                sum=$(sha256sum <"$file")
                if [ -n "${first_with[$sum]:-}" ]; then echo "${file##*/}: as for ${first_with[$sum]}"; else cat "$file"; fi
                : "${first_with[$sum]:=$name}"
            done
        done >"$3/THIRD-PARTY.txt"
}
