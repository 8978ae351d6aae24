#include "config/loader.h"

#include "base/crypto.h"

#include <string.h>

/* Past this many the file is likely no configuration at all, and more would only cost time. */
enum { MOST_PROBLEMS = 200 };

static void add_sections(struct buf *where, const struct node *node)
{
    if (node->setting == NULL)
        return;
    add_sections(where, node->parent);
    if (node->setting->kind != SETTING_SECTION)
        return;
    buf_printf(where, "%s%s", node->parent->setting != NULL ? ", " : ": ", node->name);
    if (node->values != NULL)
        buf_printf(where, " \"%.200s\"", node->values->text);
}

void loader_report(struct loader *loader, const struct node *node, int line, const char *format,
                   ...)
{
    if (loader->problems->errors >= MOST_PROBLEMS) {
        if (loader->problems->errors == MOST_PROBLEMS)
            problems_add(loader->problems, "%s: more problems follow; mend these first",
                         node->file);
        loader->failed = true;
        return;
    }
    struct buf where = { .arena = loader->scratch };
    buf_add(&where, node->file);
    if (line > 0)
        buf_printf(&where, ":%d", line);
    add_sections(&where, node);

    va_list args;
    va_start(args, format);
    char *what = arena_vprintf(loader->scratch, format, args);
    va_end(args);
    if (loader_need(loader, where.failed ? NULL : what) != NULL)
        problems_add(loader->problems, "%s: %s", buf_text(&where), what);
}

void *loader_need(struct loader *loader, void *allocation)
{
    if (allocation == NULL && !loader->failed) {
        problems_add_no_memory(loader->problems);
        loader->failed = true;
    }
    return allocation;
}

void loader_digest(struct loader *loader, const char *bytes, size_t size)
{
    char digest[CRYPTO_DIGEST_TEXT_SIZE];
    if (crypto_digest(bytes, size, digest))
        buf_add(&loader->digests, digest);
    else
        loader->digests.failed = true;
}

void loader_watch(struct loader *loader, const char *path)
{
    if (!watch_add(loader->watch, path))
        loader_need(loader, NULL);
}

char *loader_path(struct loader *loader, const struct node *node, const char *path)
{
    if (path[0] == '~') {
        loader_report(loader, node, node->line,
                      "%s starts with ~, which only a shell expands; write the path in full",
                      node->name);
        return NULL;
    }
    if (path[0] == '/')
        return loader_need(loader, arena_strdup(loader->arena, path));
    const char *folder = strcmp(loader->folder, "/") == 0 ? "" : loader->folder;
    return loader_need(loader, arena_printf(loader->arena, "%s/%s", folder, path));
}

enum place node_inside(const struct node *section)
{
    return section->setting != NULL   ? section->setting->opens
           : section->holds_questions ? IN_CONNECTION
                                      : IN_TOP;
}

struct node *node_child(const struct node *section, const char *name)
{
    struct node *child = section != NULL ? section->children : NULL;
    while (child != NULL && strcmp(child->name, name) != 0)
        child = child->next;
    return child;
}

bool node_dropped(const struct node *section, const struct setting *setting)
{
    for (const struct node *node = section->children; node != NULL; node = node->next)
        if (node->setting == setting && node->spoiled)
            return true;
    for (const struct node *node = section->misspelt; node != NULL; node = node->next)
        if (node->setting == setting)
            return true;
    return false;
}

size_t node_value_count(const struct node *node)
{
    size_t count = 0;
    for (const struct value *value = node->values; value != NULL; value = value->next)
        count++;
    return count;
}
