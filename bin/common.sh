# shellcheck shell=bash
# Sourced by the scripts of this project, after they set $root.
. "$root/bin/jdk.sh"

# shellcheck disable=SC2034
full_speed=(--enable-native-access=ALL-UNNAMED --add-modules=jdk.incubator.vector)

# Packages a module on first use and after a source change. Progress goes to stderr.
ensure_built() {
  local stamp=$root/$1/target/built
  if [ -f "$stamp" ] && [ -z "$(find "$root"/pom.xml "$root"/*/pom.xml "$root"/*/src/main -newer "$stamp" -print -quit)" ]; then
    return
  fi
  echo "Building $1..." >&2
  mkdir -p "$root/$1/target" && touch "$stamp.next"
  "$root/mvnw" -B -q -Dstyle.color=never -Djansi.mode=strip -f "$root/pom.xml" -pl "$1" -am -Dquick -DskipTests package >&2 </dev/null
  mv "$stamp.next" "$stamp"
}

# Prints the prefix of a conda-forge environment: conda_env NAME PACKAGE... Creates it on first use.
conda_env() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/ashlar/$1
  shift
  if [ ! -f "$prefix/.complete" ]; then
    command -v micromamba >/dev/null || { echo "Install micromamba to get: $*" >&2; return 1; }
    rm -rf "$prefix"
    micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "$@" >&2 || return
    touch "$prefix/.complete"
  fi
  echo "$prefix"
}

peer_python() { prefix=$(conda_env peers python=3.12 pyarrow polars numpy) && echo "$prefix/bin/python"; }
