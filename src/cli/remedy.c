#include "cli/remedy.h"

#include "base/text.h"
#include "cli/command.h"

#include <string.h>

static const char apache[] = "Apache", lighttpd[] = "lighttpd", nginx[] = "nginx";

static const struct remedy {
    enum ailment ailment;
    const char *server;
    const char *gateway; /* NULL for either */
    const char *place;
    const char *lines; /* @ stands for the mount */
} remedies[] = {
    { AILMENT_NOT_ROUTED, apache, NULL, "for mod_proxy_fcgi",
      "ProxyPass \"@\" \"unix:/run/tablechat.socket|fcgi://tablechat\" flushpackets=on" },
    { AILMENT_NOT_ROUTED, apache, NULL, "for mod_fcgid or CGI",
      "Alias \"@\" \"" PKGLIBEXECDIR "/tablechat.fcgi\"" },
    { AILMENT_NOT_ROUTED, lighttpd, NULL, "for FastCGI, inside a condition that matches the URL",
      "fastcgi.server = (\"@\" => ((\"check-local\" => \"disable\", ...)))" },
    { AILMENT_NOT_ROUTED, lighttpd, NULL, "for CGI, likewise",
      "alias.url = (\"@\" => \"" PKGLIBEXECDIR "/tablechat.fcgi\")" },
    { AILMENT_NOT_ROUTED, nginx, NULL, "in the server block",
      "location ^~ @/ { fastcgi_pass unix:/run/tablechat.socket; ... }" },

    { AILMENT_WRONG_PATH_INFO, apache, NULL, "for mod_proxy_fcgi, in the <Location>",
      "ProxyFCGISetEnvIf \"%{REQUEST_URI} =~ m#^@(/.*)#\" PATH_INFO \"$1\"" },
    { AILMENT_WRONG_PATH_INFO, lighttpd, NULL, "as the key of the back end",
      "fastcgi.server = (\"@\" => ...)" },
    { AILMENT_WRONG_PATH_INFO, nginx, NULL, "in the location",
      "fastcgi_split_path_info ^(@)(/.*)$;\nfastcgi_param PATH_INFO $fastcgi_path_info;" },

    { AILMENT_NO_PASSWORD, apache, NULL, "in the <Location> or .htaccess",
      "AuthType Basic\nAuthName \"tablechat\"\nAuthUserFile \"/etc/tablechat.htpasswd\"\n"
      "Require valid-user" },
    { AILMENT_NO_PASSWORD, lighttpd, NULL, "with mod_auth and mod_authn_file, for this URL",
      "auth.backend = \"htpasswd\"\n"
      "auth.backend.htpasswd.userfile = \"/etc/tablechat.htpasswd\"\n"
      "auth.require = (\"\" => (\"method\" => \"basic\", \"realm\" => \"tablechat\", "
      "\"require\" => \"valid-user\"))" },
    { AILMENT_NO_PASSWORD, nginx, NULL, "in the location",
      "auth_basic tablechat;\nauth_basic_user_file /etc/tablechat.htpasswd;\nsatisfy all;" },

    { AILMENT_USER_NOT_PASSED, nginx, NULL, "in the location, and only where auth_basic is on",
      "fastcgi_param AUTH_TYPE Basic;\nfastcgi_param REMOTE_USER $remote_user;" },

    { AILMENT_HEADER_DROPPED, apache, NULL, "in the <Location> or .htaccess", "CGIPassAuth On" },
    { AILMENT_HEADER_DROPPED, lighttpd, NULL, "remove this from setenv.set-request-header",
      "\"Authorization\" => \"\"" },
    { AILMENT_HEADER_DROPPED, nginx, NULL, "in the location, in place of any line that clears it",
      "fastcgi_param HTTP_AUTHORIZATION $http_authorization if_not_empty;" },

    { AILMENT_BUFFERED, apache, "fastcgi", "for mod_proxy_fcgi, at the end of the ProxyPass line",
      "flushpackets=on" },
    { AILMENT_BUFFERED, apache, "fastcgi", "for mod_fcgid, in the <VirtualHost>",
      "FcgidOutputBufferSize 0" },
    { AILMENT_BUFFERED, apache, "fastcgi", "with only .htaccess, run it as plain CGI",
      "AddHandler cgi-script .fcgi" },
    { AILMENT_BUFFERED, lighttpd, NULL, "for this URL", "server.stream-response-body = 2" },
    { AILMENT_BUFFERED, nginx, NULL, "in a location with fastcgi_pass", "fastcgi_buffering off;" },
    { AILMENT_BUFFERED, nginx, NULL, "in a location with proxy_pass", "proxy_buffering off;" },

    { AILMENT_COMPRESSED, apache, NULL, "in the <Location> or .htaccess",
      "SetEnvIf Request_Method \"^POST$\" no-gzip" },
};

static bool is_server(const struct patient *patient, const char *name)
{
    return text_starts_nocase(patient->server, name);
}

static bool applies(const struct remedy *remedy, const struct patient *patient)
{
    bool is_known =
        is_server(patient, apache) || is_server(patient, lighttpd) || is_server(patient, nginx);
    return (!is_known || is_server(patient, remedy->server)) &&
           (remedy->gateway == NULL || patient->gateway == NULL ||
            strcmp(remedy->gateway, patient->gateway) == 0);
}

void remedy_print(enum ailment ailment, const struct patient *patient)
{
    for (const struct remedy *each = remedies; each < remedies + COUNT_OF(remedies); each++) {
        if (each->ailment != ailment || !applies(each, patient))
            continue;
        printf("         %s, %s:\n           ", each->server, each->place);
        for (const char *at = each->lines; *at != '\0'; at++) {
            if (*at == '@')
                command_print(stdout,
                              patient->mount[0] == '\0' && at[1] == '"' ? "/" : patient->mount);
            else if (*at == '\n')
                fputs("\n           ", stdout);
            else
                putchar(*at);
        }
        putchar('\n');
    }
}
