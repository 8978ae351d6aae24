#!/bin/sh
# usage: make-bundle.sh SOURCE-FOLDER NEW-FOLDER
#
# Run in a build folder. Gathers both programs with all that they load from this machine, for a host
# that has none of it. The result holds no link and no absolute path, so it can be copied anywhere.
set -eu
source=$1 bundle=$2

die() {
    printf 'make bundle: %s\n' "$*" >&2
    exit 1
}

# libraries FILE: the path of each shared library that FILE needs, directly or not.
libraries() {
    needs=$(LC_ALL=C ldd "$1") || die "ldd could not read $1"
    case $needs in *'not found'*) die "$1 needs a library that is missing: $needs" ;; esac
    printf '%s\n' "$needs" | sed -n 's|^[^/]* => \(/.*\) (0x.*|\1|p'
}

# add FILE PLACE: copies a program or module to PLACE in the bundle, and its libraries to lib.
add() {
    cp "$1" "$bundle/$2"
    paths=$(libraries "$1")
    printf '%s\n' "$paths" | while read -r path; do
        [ -z "$path" ] || [ -f "$bundle/lib/${path##*/}" ] || cp "$path" "$bundle/lib"
    done
}

# folder_of FILE NAME: the real folder of the library NAME.so that FILE needs.
folder_of() {
    dirname "$(readlink -f "$(libraries "$1" | grep -F "/$2.so")")"
}

add_loader() {
    # Before 2.34, looking up a host or a user takes modules that are loaded from the host.
    case $(getconf GNU_LIBC_VERSION 2>/dev/null) in
    'glibc 2.3'[4-9]* | 'glibc 2.'[4-9][0-9]* | 'glibc '[3-9]*) ;;
    *) die 'a bundle must be made on Linux with glibc 2.34 or later, such as Debian 12' ;;
    esac
    cp "$(ldd tablechat | sed -n 's|^[[:space:]]*\(/[^ ]*\) .*|\1|p')" "$bundle/lib/ld.so"
}

# unixODBC and its drivers convert text with iconv, whose modules belong to one C library.
add_character_sets() {
    gconv=$(folder_of tablechat libc)/gconv
    [ -d "$gconv" ] || gconv=/usr$gconv
    cp "$gconv/gconv-modules" "$bundle/lib/gconv"
    awk '$1 == "module" { print $4 }' "$gconv/gconv-modules" | sort -u | while read -r module; do
        add "$gconv/$module.so" lib/gconv
    done
}

# MySQL 8 signs in through one of these.
add_mariadb_plugins() {
    parent=$(folder_of "$1" libmariadb)
    for plugin in "$parent"/libmariadb3/plugin/*.so "$parent"/mariadb/plugin/*.so; do
        case ${plugin##*/} in
        *_password.so | client_*.so) add "$plugin" lib/mariadb ;;
        esac
    done
}

# add_driver NAME: adds a driver of odbcinst.ini, with its other settings. unixODBC would prefer a
# host's driver of the same file name, so the copy gets another.
add_driver() {
    settings=$(odbcinst -q -d -n "$1")
    file=$(printf '%s\n' "$settings" | sed -n 's/^Driver *= *//p')
    parent=$(folder_of tablechat libodbc)
    for driver in "$file" "$parent/odbc/$file" "$parent/$file"; do
        case $driver in /*) [ -f "$driver" ] || continue ;; *) continue ;; esac
        add "$driver" "lib/bundled-${file##*/}"
        if libraries "$driver" | grep -Fq /libmariadb.so; then add_mariadb_plugins "$driver"; fi
        {
            printf '%s\n' "$settings" | grep -Ev '^(Driver|Setup|Driver64|Setup64|UsageCount) *=|^$'
            printf 'Driver=bundled-%s\n\n' "${file##*/}"
        } >>"$bundle/etc/odbcinst.ini"
        echo "  driver   $1"
        return
    done
}

add_drivers() {
    names=$(odbcinst -q -d) || die 'could not list the ODBC drivers with odbcinst'
    printf '%s\n' "$names" | sed -n 's/^\[\(.*\)\]$/\1/p' | while read -r name; do
        add_driver "$name"
    done
    [ -s "$bundle/etc/odbcinst.ini" ] || die 'no ODBC driver is installed'
}

add_certificates() {
    certificates=$(curl-config --ca | tr -d '"')
    [ -f "$certificates" ] || die 'curl-config --ca names no file of certificates'
    cp "$certificates" "$bundle/etc/ca-certificates.crt"
    echo "# Empty, so that the host's settings for its own OpenSSL are not read." \
        >"$bundle/etc/openssl.cnf"
}

umask 022
mkdir "$bundle"
trap 'rm -rf "$bundle"' EXIT
(cd "$bundle" && mkdir cgi-bin doc etc lib lib/gconv lib/mariadb libexec sql)
add_loader
for program in tablechat tablechat.fcgi; do
    add "$program" libexec
    cp "$source/etc/bundle/run.sh" "$bundle/$program"
done
add_character_sets
add_drivers
add_certificates
cp "$source/cgi-bin/.htaccess" "$source/cgi-bin/tablechat.cgi" "$bundle/cgi-bin"
cp "$source"/etc/sql/*.sql "$bundle/sql"
cp "$source/etc/slack-manifest.json" "$bundle/etc"
cp "$source"/doc/*.md "$source/vendor/THIRD-PARTY-LICENSES" "$bundle/doc"
chmod -R u+w "$bundle"
chmod 755 "$bundle/tablechat" "$bundle/tablechat.fcgi" "$bundle/cgi-bin/tablechat.cgi"
trap - EXIT
echo "Made $bundle. doc/deployment.md tells how to put it on a shared host."
