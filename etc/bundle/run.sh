#!/bin/sh
# Runs the bundled program that has this script's name. It gets the bundle's own loader and C
# library, so the host's may be older, newer or of another kind.
self=$0
if [ -L "$self" ]; then self=$(readlink -f -- "$self"); fi
case $self in /*) ;; *) self=$PWD/$self ;; esac
top=${self%/*}

# Each of these would otherwise make a bundled library load a module that was built for the host.
export ODBCSYSINI="$top/etc"
export GCONV_PATH="$top/lib/gconv"
export MARIADB_PLUGIN_DIR="$top/lib/mariadb"
export OPENSSL_CONF="$top/etc/openssl.cnf"

# The responder runs the admin command for Slack, and would look for it in bindir.
export TABLECHAT_PROGRAM="$top/tablechat"

# libcurl looks only where the build machine kept its certificates. The host's own come first,
# because the host keeps them up to date.
for file in "${SSL_CERT_FILE-}" /etc/ssl/certs/ca-certificates.crt \
    /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/ca-bundle.pem /etc/ssl/cert.pem \
    "$top/etc/ca-certificates.crt"; do
    if [ -r "$file" ]; then break; fi
done
export SSL_CERT_FILE="$file"

unset LD_PRELOAD
exec "$top/lib/ld.so" --library-path "$top/lib" --argv0 "$self" "$top/libexec/${self##*/}" "$@"
