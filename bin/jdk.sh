# shellcheck shell=bash
# Sourced by the launchers: exports JAVA_HOME as a JDK 22+, or exits saying what to install.

jdk_feature() {
  [ -x "$1/bin/javac" ] && sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$1/release" 2>/dev/null
}

# The user's own choice wins if it is recent enough; otherwise the newest JDK in the usual places.
find_jdk() {
  local on_path home feature best='' newest=21
  on_path=$(readlink -f "$(command -v javac)" 2>/dev/null) || true
  for home in "${JAVA_HOME:-}" "${on_path%/bin/javac}"; do
    feature=$(jdk_feature "$home") || continue
    if [ "${feature:-0}" -ge 22 ]; then echo "$home"; return; fi
  done
  for home in "${on_path%/*/bin/javac}"/* /usr/lib/jvm/* /opt/java/* "$HOME"/.jdks/* \
    "$HOME"/.sdkman/candidates/java/* {,"$HOME"}/Library/Java/JavaVirtualMachines/*/Contents/Home; do
    feature=$(jdk_feature "$home") || continue
    if [ "${feature:-0}" -gt "$newest" ]; then best=$home newest=$feature; fi
  done
  [ -n "$best" ] && echo "$best"
}

JAVA_HOME=$(find_jdk) || {
  echo "Ashlar needs JDK 22 or newer. Install one, or point JAVA_HOME at it." >&2
  exit 1
}
export JAVA_HOME
