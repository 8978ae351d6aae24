/* A small site on SQLite, in the temporary folder, with no model and nothing to call. */
#ifndef FUZZ_SITE_H
#define FUZZ_SITE_H

#include "app/app.h"
#include "fuzz.h"

/* In every value that the user "ann" of the tenant "north" must never be shown. */
#define SITE_FORBIDDEN "F0rb1dd3n"

#define SITE_ORIGIN "https://shop.example"

struct site {
    const struct app *app;
    struct data_access access; /* ann's */
    struct sqlite3 *shop;      /* the first connection's database, with no scope or fence */
};

/* Made at the first call. TABLECHAT_CONFIG then names its configuration. */
const struct site *site_open(void);

/* Puts the conversations back as they began. */
void site_reset(void);

const struct table *site_table(const char *name);

#endif
