/* What the stages of config_load() share. Private to this folder.
 *
 * source.c reads a file, outline.c checks its shape, and tree.c has libconfuse read its values and
 * follows its includes. From that tree, bind.c fills struct config and rules.c makes the rules. */
#ifndef CONFIG_LOADER_H
#define CONFIG_LOADER_H

#include "base/buf.h"
#include "base/problems.h"
#include "base/watch.h"
#include "config/settings.h"

struct loader {
    struct arena *arena;   /* owns the result, and so the text of every value */
    struct arena *scratch; /* owns the files and the tree, until loading ends */
    struct problems *problems;
    struct watch *watch; /* or NULL */
    const char *folder;
    struct buf digests; /* one for each input */
    size_t bytes_read, files_read;
    bool failed; /* there can be no result */
};

/* A key's value, a section's title, or the path of an include. */
struct value {
    struct value *next;      /* in its list */
    struct value *next_read; /* in the order that libconfuse delivers them */
    struct node *node;       /* as written, so it knows the file even in a list built with += */
    char *text;
    int line, end_line;
};

/* One statement: a key, a section or an include. The root stands for the main file. */
struct node {
    struct node *next, *parent, *children;
    const struct setting *setting; /* NULL for the root */
    const char *name;              /* as the table spells it; NAME-file for that form */
    const char *file;
    int line; /* 0 for none */
    struct value *values;
    bool appends; /* written with += */
    bool spoiled; /* present, but its fault has been reported and its values are not to be used */
    struct node *misspelt; /* of a section: statements left out, with the setting that each meant */
    bool holds_questions;  /* of a root: the file is read as the inside of a connection */
    void *bound;           /* the struct that a section has filled */
};

/* Adds a problem, after the file, the line and the sections that `node` is or is in. */
void loader_report(struct loader *loader, const struct node *node, int line, const char *format,
                   ...) PRINTF_LIKE(4, 5);

/* Passes an allocation through; NULL is reported, and fails the load. */
void *loader_need(struct loader *loader, void *allocation);

/* Makes the configuration's digest depend on these bytes. */
void loader_digest(struct loader *loader, const char *bytes, size_t size);

/* Has a change to the file noticed. Call it before the file is read. */
void loader_watch(struct loader *loader, const char *path);

/* The absolute form of the path that `node` gives, or NULL after a report. */
char *loader_path(struct loader *loader, const struct node *node, const char *path);

enum place node_inside(const struct node *section);

/* The first child of that name, or NULL. Accepts a NULL section. */
struct node *node_child(const struct node *section, const char *name);

/* Whether the section tried to give that setting, with a fault that has been reported. */
bool node_dropped(const struct node *section, const struct setting *setting);

size_t node_value_count(const struct node *node);

#endif
