#include "config/bind.h"

#include "base/crypto.h"
#include "config/source.h"

#include <confuse.h>
#include <string.h>

struct strings bind_strings(struct loader *loader, const struct node *node)
{
    const char **items =
        loader_need(loader, arena_array(loader->arena, node_value_count(node), sizeof *items));
    struct strings list = { items, 0 };
    for (const struct value *value = node->values; items != NULL && value != NULL;
         value = value->next)
        items[list.count++] = value->text;
    return list;
}

static char *read_secret(struct loader *loader, const struct node *node)
{
    const char *path = loader_path(loader, node, node->values->text);
    const char *text = path != NULL ? source_read(loader, node, path) : NULL;
    if (text == NULL)
        return NULL;
    size_t size = strcspn(text, "\n");
    if (text_is_blank(text) || !text_is_blank(text + size)) {
        loader_report(loader, node, node->line,
                      "%s names a file that %s; put the value alone in it, on one line", node->name,
                      text_is_blank(text) ? "is empty" : "has several lines");
        return NULL;
    }
    return loader_need(loader, crypto_keep_secret(loader->arena, text, size));
}

/* Replaces each value with the text that it stands for, and applies the setting's own check. */
static bool resolve(struct loader *loader, const struct node *node)
{
    const struct setting *setting = node->setting;
    bool ok = true;
    for (struct value *value = node->values; value != NULL; value = value->next) {
        if (setting->kind == SETTING_PATH)
            value->text = loader_path(loader, node, value->text);
        else if (setting->kind == SETTING_SECRET && strcmp(node->name, setting->name) != 0)
            value->text = read_secret(loader, node);
        if (value->text == NULL)
            return false;
        const char *fault = setting->check != NULL ? setting->check(value->text) : NULL;
        if (fault != NULL) {
            loader_report(loader, value->node, value->line, "%s %s", node->name, fault);
            ok = false;
        }
    }
    return ok;
}

static bool store_choice(const struct setting *setting, const char *text, void *field)
{
    for (int i = 0; setting->choices[i] != NULL; i++) {
        if (!text_same_nocase(setting->choices[i], text))
            continue;
        if (setting->kind == SETTING_ENUM)
            memcpy(field, &i, sizeof i);
        else
            *(const char **)field = setting->choices[i];
        return true;
    }
    return false;
}

/* False, leaving the field alone, if the text is not of the setting's kind. */
static bool store(const struct setting *setting, const char *text, void *field)
{
    int64_t number;
    switch (setting->kind) {
    case SETTING_NUMBER:
        if (!text_to_int64(text, &number) || number < setting->min || number > setting->max)
            return false;
        *(int *)field = (int)number;
        return true;
    case SETTING_FLAG:
        number = cfg_parse_boolean(text);
        if (number >= 0)
            *(bool *)field = number == 1;
        return number >= 0;
    case SETTING_ENUM:
    case SETTING_CHOICE:
        return store_choice(setting, text, field);
    default:
        *(const char **)field = text;
        return true;
    }
}

static void report_bad_value(struct loader *loader, const struct node *node)
{
    const struct setting *setting = node->setting;
    const char *text = node->values->text;
    struct buf wanted = { .arena = loader->scratch };
    if (setting->kind == SETTING_NUMBER)
        buf_printf(&wanted,
                   "a whole decimal number from %d to %d, with no leading zero, separator or unit",
                   setting->min, setting->max);
    else if (setting->kind == SETTING_FLAG)
        buf_add(&wanted, "true or false");
    for (const char *const *choice = setting->choices; choice != NULL && *choice != NULL; choice++)
        buf_printf(&wanted, "%s%s",
                   wanted.size == 0    ? ""
                   : choice[1] != NULL ? ", "
                                       : " or ",
                   *choice);
    if (loader_need(loader, wanted.failed ? NULL : wanted.bytes) == NULL)
        return;
    loader_report(loader, node, node->line, "%s = %.*s is not valid; write %s", node->name,
                  (int)text_prefix_size(text, strlen(text), 40), text, buf_text(&wanted));
}

static void bind_key(struct loader *loader, const struct node *node, void *field)
{
    if (node->spoiled || !resolve(loader, node))
        return;
    if (node->setting->is_list)
        *(struct strings *)field = bind_strings(loader, node);
    else if (!store(node->setting, node->values->text, field))
        report_bad_value(loader, node);
}

static void bind_titled(struct loader *loader, const struct setting *setting, struct node *first,
                        char *owner)
{
    size_t count = 0;
    for (const struct node *node = first; node != NULL; node = node->next)
        count += node->setting == setting && !node->spoiled;
    char *item = loader_need(loader, arena_array(loader->arena, count, setting->item_size));
    if (item == NULL)
        return;
    memcpy(owner + setting->offset, (const void *)&item, sizeof item);
    memcpy(owner + setting->count_offset, &count, sizeof count);
    for (struct node *node = first; node != NULL; node = node->next) {
        if (node->setting != setting || node->spoiled)
            continue;
        memcpy(item, (const void *)&node->values->text, sizeof(const char *));
        bind_section(loader, node, item);
        item += setting->item_size;
    }
}

static void bind_setting(struct loader *loader, struct node *section, const struct setting *setting,
                         char *target)
{
    struct node *node = section->children;
    while (node != NULL && node->setting != setting)
        node = node->next;
    if (node == NULL && setting->required != NULL && !section->spoiled &&
        !node_dropped(section, setting))
        loader_report(loader, section, section->line, "%s is required; add it, as in %s",
                      setting->name, setting->required);

    void *field = target + setting->offset;
    if (setting->is_titled) {
        if (setting->item_size > 0)
            bind_titled(loader, setting, node, target);
    } else if (setting->kind == SETTING_SECTION) {
        struct node absent = {
            .parent = section, .setting = setting, .name = setting->name, .file = section->file
        };
        bind_section(loader, node != NULL ? node : &absent, field);
    } else {
        if (setting->fallback != NULL)
            store(setting, setting->fallback, field);
        if (node != NULL)
            bind_key(loader, node, field);
    }
}

void bind_section(struct loader *loader, struct node *section, void *target)
{
    section->bound = target;
    for (const struct setting *row = settings; row < settings + setting_count; row++)
        if ((row->places & node_inside(section)) != 0 && row->kind != SETTING_METADATA &&
            row->kind != SETTING_INCLUDE)
            bind_setting(loader, section, row, target);
}
