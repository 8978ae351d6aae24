#include "config/tree.h"

#include "base/crypto.h"
#include "base/text.h"
#include "config/outline.h"
#include "config/source.h"

#include <confuse.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { DEEPEST_INCLUDE = 16 };

/* The files that are being read, innermost first. */
struct open_file {
    const struct open_file *outer;
    struct stat status;
    int depth;
};

/* libconfuse passes its callbacks no pointer of ours. */
static struct {
    struct loader *loader;
    struct value *unread;
} reading;

static bool read_file(struct loader *loader, struct node *asker, const char *path,
                      const struct open_file *outer, struct node **nodes_out);

/* Stores the next value. Nonzero stops libconfuse. */
static int deliver(const cfg_opt_t *option, const char *text)
{
    struct loader *loader = reading.loader;
    struct value *value = reading.unread;
    if (value == NULL || strcmp(value->node->name, option->name) != 0)
        return -1;
    reading.unread = value->next_read;
    char *copy = value->node->setting->kind == SETTING_SECRET
                     ? crypto_keep_secret(loader->arena, text, strlen(text))
                     : arena_strdup(loader->arena, text);
    if (loader_need(loader, copy) == NULL)
        return -1;
    value->text = copy;
    return 0;
}

static int on_value(cfg_t *section, cfg_opt_t *option, const char *text, void *kept)
{
    (void)section;
    *(const char **)kept = ""; /* so that libconfuse keeps no copy of a secret */
    return deliver(option, text);
}

static int on_include(cfg_t *section, cfg_opt_t *option, int count, const char **arguments)
{
    (void)section;
    return count == 1 ? deliver(option, arguments[0]) : -1;
}

static int on_titled_section(cfg_t *parent, cfg_opt_t *option)
{
    (void)parent;
    int result = deliver(option, cfg_title(cfg_opt_getnsec(option, 0)));
    /* If it stayed, libconfuse would compare each later title with it, and replace it by its twin.
     */
    cfg_free_value(option);
    return result;
}

/* Its messages can quote a secret, and parse() names the place better. */
static void on_error(cfg_t *section, const char *format, va_list args)
{
    (void)section;
    (void)format;
    (void)args;
}

static cfg_opt_t key_option(const char *name, bool is_list)
{
    cfg_opt_t option = CFG_STR_CB(name, NULL, CFGF_NODEFAULT | (is_list ? CFGF_LIST : 0), on_value);
    return option;
}

/* Declares only the keys that `used` marks: libconfuse copies a section's options, and compares
 * each with every other, each time that the section appears. */
static cfg_opt_t *make_options(struct arena *arena, enum place place, const bool *used)
{
    size_t count = 1;
    for (const struct setting *row = settings; row < settings + setting_count; row++)
        if ((row->places & place) != 0)
            count += row->kind == SETTING_SECRET ? 2 : 1;
    cfg_opt_t *options = arena_array(arena, count, sizeof *options);
    cfg_opt_t *next = options;
    for (const struct setting *row = settings; options != NULL && row < settings + setting_count;
         row++) {
        if ((row->places & place) == 0 || (row->kind != SETTING_SECTION && !used[row - settings]))
            continue;
        if (row->kind == SETTING_INCLUDE) {
            *next++ = (cfg_opt_t)CFG_FUNC(row->name, on_include);
        } else if (row->kind == SETTING_SECTION) {
            cfg_opt_t *inside = make_options(arena, row->opens, used);
            if (inside == NULL)
                return NULL;
            *next = (cfg_opt_t)CFG_SEC(row->name, inside,
                                       CFGF_MULTI | (row->is_titled ? CFGF_TITLE : 0));
            next++->validcb = row->is_titled ? on_titled_section : NULL;
        } else {
            *next++ = key_option(row->name, row->is_list);
        }
        if (row->kind == SETTING_SECRET) {
            *next = key_option(arena_printf(arena, "%s-file", row->name), false);
            if (next++->name == NULL)
                return NULL;
        }
    }
    return options;
}

static bool parse(struct loader *loader, enum place place, const char *text, struct value *unread)
{
    if (unread == NULL)
        return true;
    bool used[SETTINGS_MAX] = { false };
    for (const struct value *value = unread; value != NULL; value = value->next_read)
        used[value->node->setting - settings] = true;
    struct arena *arena = arena_new(MIB);
    cfg_opt_t *options = arena != NULL ? make_options(arena, place, used) : NULL;
    cfg_t *cfg = loader_need(loader, options != NULL ? cfg_init(options, CFGF_NONE) : NULL);
    arena_free(arena);
    if (cfg == NULL)
        return false;
    cfg_set_error_function(cfg, on_error);
    reading.loader = loader;
    reading.unread = unread;
    bool ok = cfg_parse_buf(cfg, text) == CFG_SUCCESS && reading.unread == NULL;
    cfg_free(cfg);
    const struct value *stop = reading.unread != NULL ? reading.unread : unread;
    if (!ok && !loader->failed)
        loader_report(loader, stop->node, stop->line,
                      "libconfuse could not read on from here; put each value in quotes");
    reading.loader = NULL;
    reading.unread = NULL;
    return ok;
}

static const char *value_fault(const struct setting *setting, const char *text)
{
    if (!text_is_clean(text, strlen(text)))
        return "gets text that is not UTF-8 from the environment; change the variable";
    if (text_is_blank(text))
        return setting->is_titled ? "has an empty title; name it"
                                  : "is present but empty; give it a value, or remove it";
    for (const char *at = text; *at != '\0'; at++) {
        bool is_layout = *at == '\n' || *at == '\t';
        if (((unsigned char)*at < ' ' || *at == '\x7F') && !(is_layout && setting->is_prose))
            return "holds a line break or another control character; remove it, and use single "
                   "quotes around a backslash";
    }
    if (setting->is_list && !setting->is_prose && strchr(text, ',') != NULL)
        return "has a comma inside one item; write a list as {a, b}";
    return NULL;
}

static void check_values(struct loader *loader, struct node *node)
{
    for (const struct value *value = node->values; value != NULL; value = value->next) {
        const char *fault = value_fault(node->setting, value->text);
        if (fault != NULL) {
            node->spoiled = true;
            loader_report(loader, node, value->line, "%s %s", node->name, fault);
        }
    }
}

/* Checks the values of one file's nodes, and puts each included file in its include's place. */
static bool expand(struct loader *loader, struct node **link, const struct open_file *file)
{
    bool ok = true;
    while (*link != NULL && !loader->failed) {
        struct node *node = *link;
        check_values(loader, node);
        if (node->setting->kind != SETTING_INCLUDE) {
            ok = expand(loader, &node->children, file) && ok;
            link = &node->next;
            continue;
        }
        const char *path = node->spoiled ? NULL : loader_path(loader, node, node->values->text);
        *link = NULL;
        ok = path != NULL && read_file(loader, node, path, file, link) && ok;
        while (*link != NULL)
            link = &(*link)->next;
        *link = node->next;
    }
    return ok && !loader->failed;
}

static bool may_open(struct loader *loader, const struct node *asker, const char *path,
                     struct open_file *file)
{
    if (stat(path, &file->status) != 0)
        return true; /* reading it will name the cause */
    for (const struct open_file *outer = file->outer; outer != NULL; outer = outer->outer) {
        if (outer->status.st_dev == file->status.st_dev &&
            outer->status.st_ino == file->status.st_ino) {
            loader_report(loader, asker, asker->line,
                          "%s includes itself, in a loop; remove this include", path);
            loader->failed = true;
            return false;
        }
    }
    if (file->depth > DEEPEST_INCLUDE)
        loader_report(loader, asker, asker->line,
                      "includes nest more than %d deep; include %s from the main file",
                      DEEPEST_INCLUDE, path);
    return file->depth <= DEEPEST_INCLUDE;
}

/* `asker` is an include, or the root. */
static bool read_file(struct loader *loader, struct node *asker, const char *path,
                      const struct open_file *outer, struct node **nodes_out)
{
    struct open_file file = { .outer = outer, .depth = outer != NULL ? outer->depth + 1 : 0 };
    struct node *section = asker->parent != NULL ? asker->parent : asker;
    char *text = may_open(loader, asker, path, &file) ? source_read(loader, asker, path) : NULL;
    struct outline outline;
    if (text == NULL || !outline_file(loader, section, path, text, &outline) ||
        !parse(loader, node_inside(section), text, outline.unread))
        return false;
    *nodes_out = outline.nodes;
    return expand(loader, nodes_out, &file);
}

/* The first statement of a name in a section, and where a repeat of it may add to it. */
struct first_use {
    struct node *node;
    struct value **values_end;
    struct node **children_end;
};

static void merge_repeat(struct loader *loader, struct first_use *first, struct node *repeat)
{
    struct node *node = first->node;
    if (node->setting->kind == SETTING_SECTION) {
        while (*first->children_end != NULL)
            first->children_end = &(*first->children_end)->next;
        *first->children_end = repeat->children;
        node->spoiled = node->spoiled && repeat->spoiled;
    } else if (repeat->appends) {
        while (*first->values_end != NULL)
            first->values_end = &(*first->values_end)->next;
        *first->values_end = repeat->values;
        node->spoiled = node->spoiled || repeat->spoiled;
    } else if (strcmp(node->name, repeat->name) != 0) {
        loader_report(loader, repeat, repeat->line, "%s and %s (%s:%d) are both set; keep one",
                      repeat->name, node->name, node->file, node->line);
    } else {
        loader_report(loader, repeat, repeat->line, "%s is set twice, first at %s:%d; keep one%s",
                      repeat->name, node->file, node->line,
                      node->setting->is_list ? ", or add to the list with +=" : "");
    }
}

static void merge_repeats(struct loader *loader, struct node *section)
{
    struct first_use firsts[SETTINGS_MAX];
    memset(firsts, 0, setting_count * sizeof *firsts);
    for (struct node **link = &section->children; *link != NULL;) {
        struct node *node = *link;
        struct first_use *first = &firsts[node->setting - settings];
        if (first->node != NULL && !node->setting->is_titled) {
            merge_repeat(loader, first, node);
            *link = node->next;
        } else {
            *first = (struct first_use){ node, &node->values, &node->children };
            link = &node->next;
        }
    }
}

struct titled {
    struct node *node;
    size_t position;
};

static int compare_titles(const struct node *a, const struct node *b)
{
    if (a->setting != b->setting)
        return a->setting < b->setting ? -1 : 1;
    return (a->setting->title_keeps_case ? strcmp : strcasecmp)(a->values->text, b->values->text);
}

static int compare_titled(const void *left, const void *right)
{
    const struct titled *a = left;
    const struct titled *b = right;
    int order = compare_titles(a->node, b->node);
    return order != 0 ? order : (a->position > b->position) - (a->position < b->position);
}

static void spoil_repeated_titles(struct loader *loader, const struct node *section)
{
    struct titled *all = NULL;
    size_t count = 0;
    for (struct node *node = section->children; node != NULL; node = node->next) {
        if (!node->setting->is_titled || node->spoiled)
            continue;
        all = loader_need(loader, arena_extend(loader->scratch, all, count, sizeof *all));
        if (all == NULL)
            return;
        all[count] = (struct titled){ node, count };
        count++;
    }
    if (count > 1)
        qsort(all, count, sizeof *all, compare_titled);
    for (size_t i = 1; i < count; i++) {
        const struct node *earlier = all[i - 1].node;
        struct node *node = all[i].node;
        node->spoiled = compare_titles(earlier, node) == 0;
        if (node->spoiled)
            loader_report(loader, node, node->line,
                          "this is a duplicate of %s \"%.200s\" at %s:%d; merge the two sections",
                          earlier->name, earlier->values->text, earlier->file, earlier->line);
    }
}

static void settle(struct loader *loader, struct node *section)
{
    merge_repeats(loader, section);
    spoil_repeated_titles(loader, section);
    for (struct node *node = section->children; node != NULL; node = node->next)
        if (node->children != NULL)
            settle(loader, node);
}

bool tree_read(struct loader *loader, struct node *root)
{
    if (!read_file(loader, root, root->file, NULL, &root->children))
        return false;
    settle(loader, root);
    return !loader->failed;
}
