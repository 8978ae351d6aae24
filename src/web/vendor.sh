#!/bin/sh
# Usage: vendor.sh SOURCE-FOLDER
#
# Fills SOURCE-FOLDER/vendor with the page's two libraries and their licences, from npm, at the
# versions in the lock file. It does nothing if they are there, as they are in a release tarball.
# A checksum decides that, since file times do not survive every way of copying a source tree.
set -eu
LC_ALL=C
export LC_ALL
CDPATH='' cd -- "$1"

wanted=$(cat package-lock.json src/web/vendor.sh | cksum | awk '{ print $1, $2 }')
if [ -f vendor/checksum ] && [ "$(cat vendor/checksum)" = "$wanted" ]; then
    exit 0
fi
if ! command -v npm >/dev/null 2>&1; then
    echo 'vendor.sh: npm is needed to fetch markdown-it and Chart.js. Install it, or build from' \
        'a release tarball, which carries them.' >&2
    exit 1
fi

# A folder of its own, because `npm ci` would empty a developer's node_modules.
work=vendor/work.$$
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
mkdir -p "$work"
cp .npmrc package.json package-lock.json "$work"
(cd "$work" && npm ci --omit=dev --prefer-offline --loglevel=error >/dev/null)
modules=$work/node_modules

# Source maps are not served.
take() {
    sed '/^\/\/# sourceMappingURL=/d' "$modules/$1" >"vendor/$2"
}
take markdown-it/dist/browser/markdown-it.umd.min.js lib-markdown-it.js
take chart.js/dist/chart.umd.min.js lib-chart.js

# The two libraries, and the packages that are bundled inside them.
for package in markdown-it entities linkify-it mdurl punycode.js uc.micro chart.js @kurkle/color; do
    printf '==== %s ====\n\n' "$package"
    cat "$modules/$package"/LICENSE*
    echo
done >vendor/THIRD-PARTY-LICENSES

echo "$wanted" >vendor/checksum
