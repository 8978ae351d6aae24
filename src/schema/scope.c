/* Which rows of a table are a caller's: the three tenant keys and the row scope. */
#include "schema/steps.h"

#include "base/buf.h"
#include "schema/columns.h"
#include "schema/names.h"

#include <string.h>

static const enum metadata_key tenant_keys[] = { KEY_TENANT_FILTER, KEY_TENANT_VIA,
                                                 KEY_TENANT_SHARED };

static bool is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static const char *trimmed(struct build *build, const char *start, const char *end)
{
    while (start < end && is_blank(*start))
        start++;
    while (start < end && is_blank(end[-1]))
        end--;
    return build_text(build, "%.*s", (int)(end - start), start);
}

bool scope_parse(struct build *build, const char *text, const char **column_out,
                 const char **claim_out)
{
    const char *equals = strchr(text, '=');
    if (equals == NULL)
        return false;
    const char *braced = trimmed(build, equals + 1, equals + strlen(equals));
    if (braced[0] != '{')
        return false;
    const char *close = braced + 1 + strcspn(braced + 1, "{}");
    if (strcmp(close, "}") != 0)
        return false;
    *column_out = trimmed(build, text, equals);
    *claim_out = trimmed(build, braced + 1, close);
    return **column_out != '\0' && **claim_out != '\0';
}

static const struct column *claim_column(struct draft *draft, enum metadata_key key,
                                         const char *name)
{
    const struct column *column = column_named(draft, key, name);
    if (column == NULL)
        return NULL;
    if (!column_holds_claims(column->db))
        report_key(draft, key,
                   "column \"%s\" is %s, which a claim cannot be compared with; use a text, "
                   "integer or UUID column",
                   column->db->name, column_type(column->db));
    return column;
}

static void read_row_scope(struct draft *draft)
{
    struct row_scope *scope = &draft->table.row_scope;
    const char *text = draft_value(draft, KEY_POLICY_ROW_SCOPE);
    const char *column, *claim;
    if (text == NULL)
        return;
    if (!scope_parse(draft->source->build, text, &column, &claim)) {
        draft->lost[KEY_POLICY_ROW_SCOPE] = true; /* values_check() has reported it */
        return;
    }
    scope->column = claim_column(draft, KEY_POLICY_ROW_SCOPE, column);
    scope->claim = claim;
    scope->exempt_roles = draft_values(draft, KEY_POLICY_ROW_SCOPE_EXEMPT_ROLES);
}

static void read_tenant_via(struct draft *draft)
{
    const struct column *column = column_of_key(draft, KEY_TENANT_VIA);
    if (column == NULL)
        return;
    struct draft_column parent = joins_find_parent(draft, KEY_TENANT_VIA, column, NULL);
    if (parent.draft == NULL) {
        draft->parentless_column = column;
        return;
    }
    if (!draft_may_have(parent.draft, KEY_TENANT_FILTER) &&
        !draft_may_have(parent.draft, KEY_TENANT_VIA) &&
        !draft_may_have(parent.draft, KEY_POLICY_ROW_SCOPE)) {
        report_key(draft, KEY_TENANT_VIA,
                   "its parent \"%s\" is %s, so no row would be kept from anyone; give the parent "
                   "a tenant-filter, tenant-via or policy-row-scope",
                   draft_title(parent.draft),
                   parent.draft->columns == NULL ? "not named by any metadata" : "not scoped");
        return;
    }
    struct link *link = build_array(draft->source->build, 1, sizeof *link);
    if (link == NULL || parent.draft->columns == NULL)
        return;
    *link = (struct link){ column, &parent.draft->table, &parent.draft->columns[parent.index] };
    draft->table.tenant_via = link;
    draft->tenant_parent = parent.draft;
}

static void check_one_tenant_key(const struct draft *draft)
{
    const char *first = NULL;
    for (size_t i = 0; i < COUNT_OF(tenant_keys); i++) {
        const struct setting *setting = settings_find(&draft->settings, tenant_keys[i]);
        if (setting == NULL)
            continue;
        if (first != NULL) {
            report_key(draft, tenant_keys[i],
                       "conflicts with %s; keep one of tenant-filter, tenant-via and tenant-shared",
                       first);
            return;
        }
        first = build_text(draft->source->build, "%s (from %s)", metadata_key_name(tenant_keys[i]),
                           setting->rule->origin);
    }
}

void scope_read(struct draft *draft)
{
    check_one_tenant_key(draft);
    const char *filter = draft_value(draft, KEY_TENANT_FILTER);
    if (filter != NULL)
        draft->table.tenant_column = claim_column(draft, KEY_TENANT_FILTER, filter);
    else
        read_tenant_via(draft);
    draft->table.tenant_shared = draft_has(draft, KEY_TENANT_SHARED);
    read_row_scope(draft);
}

static void report_loop(const struct draft *start)
{
    struct buf path = { .arena = start->source->build->arena };
    buf_add(&path, draft_title(start));
    const struct draft *draft = start;
    do {
        draft = draft->tenant_parent;
        buf_printf(&path, " -> %s", draft_title(draft));
    } while (draft != start);
    start->source->build->out_of_memory |= path.failed;
    if (!path.failed)
        report_key(start, KEY_TENANT_VIA,
                   "the chain %s is a loop; end it in a table with a tenant-filter",
                   buf_text(&path));
}

/* Cuts each loop that it reports, so that later steps can follow any chain to its end. */
void scope_check_chains(struct build *build)
{
    for (size_t i = 0; i < build->named_count; i++) {
        struct draft *start = build->named[i];
        struct draft *draft = start;
        for (; draft != NULL && draft->reached_from == NULL; draft = draft->tenant_parent)
            draft->reached_from = start;
        if (draft != NULL && draft->reached_from == start) {
            report_loop(draft);
            draft->tenant_parent = NULL;
        }
    }
}
