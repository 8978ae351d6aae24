#!/bin/sh
# Starts tablechat on a shared host. Change /home/you to your home folder.
program="/home/you/tablechat/tablechat.fcgi"
site="/home/you/tablechat-site"

# The reason goes to the web server's error log.
refuse() {
    printf 'tablechat.cgi: %s\n' "$1" >&2
    printf 'Status: 500 Internal Server Error\r\nContent-Type: application/json\r\n\r\n'
    printf '{"code":"configuration-error","message":"%s"}' \
        "The service is not set up correctly. The web server's error log says why."
    exit
}

[ -x "$program" ] || refuse "$program is missing, or is not executable"
cd -P "$site" 2>/dev/null || refuse "$site is missing, or is closed to the user that runs CGI"
site=$PWD

# The second is the root of an address such as /~you/.
for root in "${DOCUMENT_ROOT-}" "${CONTEXT_DOCUMENT_ROOT-}"; do
    if [ -n "$root" ] && cd -P "$root" 2>/dev/null; then
        case $site/ in
        "$PWD"/*) refuse "anyone could download the keys in $site; move it out of $root" ;;
        esac
    fi
done

# Whatever a driver or a crash writes to the current folder must not be published.
cd "$site" || exit

# No arguments are passed on, because Apache fills them from the query string.
TABLECHAT_CONFIG=$site/tablechat.conf
export TABLECHAT_CONFIG
exec "$program"
