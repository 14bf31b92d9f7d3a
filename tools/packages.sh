# shellcheck shell=bash
# need PACKAGE... installs those Debian packages that are missing.
need() {
    local package missing=() sudo=()
    for package; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || sudo=(sudo)
    echo "Installing: ${missing[*]}"
    # apt fails if another is at work, so each waits for its turn at this file.
    "${sudo[@]}" flock "${BASH_SOURCE[0]}" env DEBIAN_FRONTEND=noninteractive sh -c \
        'apt-get update -qq && apt-get install -qq -y --no-install-recommends "$@"' sh "${missing[@]}"
}

cache=${XDG_CACHE_HOME:-$HOME/.cache}/libhlo

# need_conda NAME PACKAGE... installs those conda-forge packages in $cache/NAME, unless an earlier call has.
need_conda() {
    local prefix=$cache/$1
    shift
    [[ $(cat "$prefix/packages" 2>/dev/null) != "$*" ]] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "Install micromamba, which fetches these from conda-forge: $*" >&2
        return 1
    fi
    micromamba create -y -q -p "$prefix" -c conda-forge "$@" || return
    echo "$*" >"$prefix/packages"
}
