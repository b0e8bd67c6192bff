# shellcheck shell=bash
# Sourced by the project's scripts, which install what they need.

# Installs whichever of these Debian packages are missing, saying so first.
need_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu, so nothing is installed for you. Their names for what is needed: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing with apt-get: ${missing[*]}" >&2
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}

# Puts cargo on the PATH, installing Rust with rustup if there is none.
need_rust() {
    PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    command -v cargo >/dev/null && return
    need_packages curl ca-certificates
    echo "Installing Rust with rustup, from https://sh.rustup.rs" >&2
    curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path >&2
}

# What it takes to build Echoform and to open its window, with a software Vulkan driver to fall back on.
need_app_packages() {
    need_packages gcc libc6-dev pkg-config libasound2-dev libvulkan1 mesa-vulkan-drivers libopenxr-loader1 \
        libx11-xcb1 libxcursor1 libxi6 libxrandr2 libxkbcommon0 libxkbcommon-x11-0 libwayland-client0
    need_rust
}
