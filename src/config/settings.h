/* Every key and section of the file, in one constant table. Adding a key is adding a row. */
#ifndef CONFIG_SETTINGS_H
#define CONFIG_SETTINGS_H

#include "base/arena.h"
#include "config/keys.h"

/* Where a name may stand. */
enum place {
    IN_TOP = 1 << 0,
    IN_MODEL = 1 << 1,
    IN_AUTH = 1 << 2,
    IN_USER = 1 << 3,
    IN_CHAT = 1 << 4,
    IN_SQL = 1 << 5,
    IN_CONNECTION = 1 << 6,
    IN_TABLE = 1 << 7,
    IN_COLUMN = 1 << 8,
    IN_JOIN = 1 << 9,
    IN_KEY = 1 << 10,
    IN_PLUGIN = 1 << 11,
    IN_METRIC = 1 << 12,
    IN_SYNONYM = 1 << 13,
    IN_GOLDEN = 1 << 14,
    IN_STITCH = 1 << 20,
    IN_CHILD = 1 << 21,
    IN_SLACK = 1 << 24,
};

/* Each kind with the type of the field that it fills. */
enum setting_kind {
    SETTING_TEXT,     /* const char *, or struct strings for a list */
    SETTING_PATH,     /* const char *, made absolute */
    SETTING_SECRET,   /* const char *; also has the form NAME-file */
    SETTING_NUMBER,   /* int */
    SETTING_FLAG,     /* bool */
    SETTING_ENUM,     /* an enum whose values are the positions in `choices` */
    SETTING_CHOICE,   /* const char *, one of `choices` */
    SETTING_METADATA, /* none: it becomes part of a rule */
    SETTING_SECTION,  /* a struct; if titled, an array of structs that start with their name */
    SETTING_INCLUDE,
};

/* Checks a value, and may rewrite it in place into its normal form.
 * Returns NULL, or what is wrong, as words that follow the key's name. */
typedef const char *value_check(char *text);

struct setting {
    const char *name;
    unsigned places;
    enum setting_kind kind;
    size_t offset;        /* of the field, in the struct of its section */
    const char *fallback; /* the default as the file would give it, or NULL */
    const char *required; /* an example for the message when it is absent, or NULL */
    value_check *check;
    const char *const *choices; /* ends with NULL */
    int min, max;
    bool is_list;
    bool is_prose; /* may span lines */

    /* Sections */
    bool is_titled;
    bool title_keeps_case;
    enum place opens;
    size_t item_size; /* 0 for a section that becomes a rule */
    size_t count_offset;
};

enum { SETTINGS_MAX = 160 };

/* The first KEY_COUNT rows are the metadata keys, each at the index of its enum metadata_key. */
extern const struct setting settings[];
extern const size_t setting_count;

/* The row of that name in any of `places`, ignoring case, or NULL. A secret's row is also found
 * by its -file form. */
const struct setting *setting_find(unsigned places, const char *name);

/* The row that the unknown `name` is most likely a slip for, or NULL. */
const struct setting *setting_meant(struct arena *arena, enum place place, const char *name);

/* Why `name` is not taken in `place`, and the mend. NULL without memory. */
const char *setting_explain_absence(struct arena *arena, enum place place, const char *name);

#endif
