#!/usr/bin/env bash
# Runs Maven 3.8+ on a JDK 22+, whatever the default java is.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
. "$root/bin/jdk.sh"

version=3.9.16
sha512=831a8591fe20c8243b1dbe7d71e3244f31d1665b0804b2e825e38cbbe5ce0cafb8338851f90780735568773e0a6cd07bbec107cda0b896b008b861075358b6f6
cache=${XDG_CACHE_HOME:-$HOME/.cache}/ashlar

fetch_maven() {
  mkdir -p "$cache" && work=$(mktemp -d "$cache/fetch.XXXXXX") || return
  trap 'rm -rf "$work"' EXIT
  echo "Fetching Maven $version" >&2
  curl -fsSL -o "$work/maven.tar.gz" \
    "https://archive.apache.org/dist/maven/maven-3/$version/binaries/apache-maven-$version-bin.tar.gz" || return
  actual=$(sha512sum "$work/maven.tar.gz" 2>/dev/null || shasum -a 512 "$work/maven.tar.gz")
  [ "${actual%% *}" = "$sha512" ] || { echo "The download does not match its checksum." >&2; return 1; }
  tar -xzf "$work/maven.tar.gz" -C "$work" && mv "$work/apache-maven-$version" "$cache/"
}

if [[ $(mvn -B --version 2>/dev/null) =~ Apache\ Maven\ (3\.([89]|[1-9][0-9])|[4-9]) ]]; then
  maven=mvn
else
  maven=$cache/apache-maven-$version/bin/mvn
  [ -x "$maven" ] || (fetch_maven) || {
    echo "Ashlar needs Maven 3.8 or newer and could not fetch it. Install Maven and put mvn on the PATH." >&2
    exit 1
  }
fi

# Maven's own Guice uses sun.misc.Unsafe, which JDK 24+ warns about; JDK 22 does not know the flag.
if [ "$(jdk_feature "$JAVA_HOME")" -ge 24 ]; then
  export MAVEN_OPTS="--sun-misc-unsafe-memory-access=allow ${MAVEN_OPTS:-}"
fi
exec "$maven" "$@"
