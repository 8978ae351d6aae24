/* The web-server directives that mend what `doctor` finds. No state. */
#ifndef CLI_REMEDY_H
#define CLI_REMEDY_H

#include "base/first.h"

enum ailment {
    AILMENT_NOT_ROUTED,
    AILMENT_WRONG_PATH_INFO,
    AILMENT_NO_PASSWORD,
    AILMENT_USER_NOT_PASSED,
    AILMENT_HEADER_DROPPED,
    AILMENT_BUFFERED,
    AILMENT_COMPRESSED,
};

struct patient {
    const char *server;  /* its Server header; one that we do not know gets every server's remedy */
    const char *gateway; /* "cgi" or "fastcgi"; NULL if it is not known */
    const char *mount;   /* the URL's path, with no trailing slash */
};

void remedy_print(enum ailment ailment, const struct patient *patient);

#endif
