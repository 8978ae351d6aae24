/* Leaks that no one table shows: a forgotten tenant key, and stored answers that someone other
 * than their asker could read. An answer holds whatever its asker was allowed to see. */
#include "schema/steps.h"

#include "schema/columns.h"

#include <string.h>

static bool is_connector(const struct draft *draft)
{
    return draft_has(draft, KEY_CHAT_CONNECTOR);
}

static bool is_scoped_to(const struct draft *draft, const char *claim)
{
    const char *own = draft->table.row_scope.claim;
    return own != NULL && strcmp(own, claim) == 0;
}

static bool may_be_scoped_to(const struct draft *draft, const char *claim)
{
    return is_scoped_to(draft, claim) || draft->lost[KEY_POLICY_ROW_SCOPE];
}

static bool has_tenant_rule(const struct draft *draft)
{
    return draft_has(draft, KEY_TENANT_FILTER) || is_scoped_to(draft, "tenant_id");
}

static bool has_row_rule(const struct draft *draft)
{
    return draft->table.row_scope.claim != NULL;
}

/* The first connector table that passes the test, or takes its scope from a table that does. */
static const struct draft *find_connector(const struct build *build,
                                          bool (*test)(const struct draft *))
{
    for (size_t i = 0; i < build->named_count; i++) {
        const struct draft *draft = is_connector(build->named[i]) ? build->named[i] : NULL;
        for (; draft != NULL; draft = draft->tenant_parent)
            if (test(draft))
                return build->named[i];
    }
    return NULL;
}

/* The key by which a role sees more of a connector table's columns than others do, or NULL. */
static const char *role_rule(const struct draft *draft)
{
    for (size_t i = 0; is_connector(draft) && i < draft->table.column_count; i++) {
        const struct column *column = &draft->columns[i];
        if (column_withheld_by(column) != NULL)
            continue;
        if (column->read_denied)
            return "a policy-read-deny";
        if (column->encryption != NULL && column->encryption->unmask_role != NULL)
            return "an unmask-role";
    }
    return NULL;
}

/* A connector table that shows colleagues different things, or NULL. */
static const struct draft *find_limited(const struct build *build, const char **rule_out)
{
    const struct draft *limited = find_connector(build, has_row_rule);
    *rule_out = "a policy-row-scope";
    for (size_t i = 0; limited == NULL && i < build->named_count; i++) {
        *rule_out = role_rule(build->named[i]);
        limited = *rule_out != NULL ? build->named[i] : NULL;
    }
    return limited;
}

static bool may_have_tenant_key(const struct draft *draft)
{
    return draft_may_have(draft, KEY_TENANT_FILTER) || draft_may_have(draft, KEY_TENANT_VIA) ||
           draft_may_have(draft, KEY_TENANT_SHARED);
}

static bool lacks_tenant_key(const struct draft *draft)
{
    return is_connector(draft) && !may_have_tenant_key(draft) && !has_tenant_rule(draft);
}

/* No role lifts a tenant key, but an exempt role lifts a row scope. */
static bool keeps_tenants_apart(const struct draft *draft)
{
    if (may_have_tenant_key(draft)) /* chat_pair_read() refuses the keys that would not do */
        return true;
    return (may_be_scoped_to(draft, "user_id") || may_be_scoped_to(draft, "tenant_id")) &&
           draft->table.row_scope.exempt_roles.count == 0;
}

/* Whether every caller whom the row scope of `other` binds is bound in `draft` too. */
static bool may_be_as_narrow(const struct draft *draft, const struct draft *other)
{
    const struct row_scope *own = &draft->table.row_scope, *model = &other->table.row_scope;
    if (is_scoped_to(other, "tenant_id") && draft_has(draft, KEY_TENANT_FILTER))
        return true;
    for (size_t i = 0; i < own->exempt_roles.count; i++)
        if (!strings_contain(model->exempt_roles, own->exempt_roles.items[i]))
            return false;
    return may_be_scoped_to(draft, model->claim);
}

/* True if it reported the messages table. */
static bool check_exposed_messages(const struct build *build)
{
    const struct draft *conversations = build->conversations, *messages = build->messages;
    if (conversations == NULL || messages == NULL || !is_connector(messages) ||
        draft_may_have(messages, KEY_TENANT_VIA) || draft_has(messages, KEY_TENANT_SHARED))
        return false;
    const char *victim = NULL;
    if (has_row_rule(conversations) && !may_be_as_narrow(messages, conversations))
        victim = "owner";
    else if (draft_has(conversations, KEY_TENANT_FILTER) && !keeps_tenants_apart(messages))
        victim = "tenant";
    if (victim == NULL)
        return false;
    const struct column *fk = build->chat.conversation_fk;
    report_key(messages, KEY_CHAT_CONNECTOR,
               "the model could show one %s's messages to another; scope the table by "
               "tenant-via = %s%s, or give it the scope keys of \"%s\"",
               victim, fk != NULL ? fk->db->name : "its conversation column",
               draft_has(messages, KEY_TENANT_FILTER) ? " in place of tenant-filter" : "",
               draft_title(conversations));
    return true;
}

static void check_tenant_keys(const struct build *build, const struct draft *scoped,
                              const struct draft *reported)
{
    for (size_t i = 0; i < build->named_count; i++) {
        const struct draft *draft = build->named[i];
        if (draft != reported && lacks_tenant_key(draft))
            report_key(draft, KEY_CHAT_CONNECTOR,
                       "table %s is tenant-scoped, so this one must say whose its rows are; set "
                       "tenant-filter or tenant-via, or tenant-shared = enabled if every tenant "
                       "may read it",
                       draft_place(scoped));
    }
}

static void check_conversations(const struct build *build, const struct draft *tenant_scoped)
{
    const struct draft *conversations = build->conversations;
    const char *rule;
    const struct draft *limited = find_limited(build, &rule);
    if (limited != NULL && !may_be_scoped_to(conversations, "user_id") &&
        !build->config->chat.shared_conversations)
        report_key(conversations, KEY_CHAT_CONVERSATIONS,
                   "%s limits table %s, but colleagues could read each other's "
                   "stored answers; set policy-row-scope = 'COLUMN = {user_id}' here, or "
                   "chat { shared-conversations = true }",
                   rule, draft_place(limited));
    else if (tenant_scoped != NULL && !keeps_tenants_apart(conversations) &&
             !lacks_tenant_key(conversations)) /* check_tenant_keys() reports that */
        report_key(conversations, KEY_CHAT_CONVERSATIONS,
                   "table %s is tenant-scoped, but one tenant could read another's stored "
                   "answers; set tenant-filter here, or policy-row-scope = 'COLUMN = {user_id}' "
                   "with no exempt roles",
                   draft_place(tenant_scoped));
}

void isolation_check(struct build *build)
{
    const struct draft *reported = check_exposed_messages(build) ? build->messages : NULL;
    const struct draft *tenant_scoped = find_connector(build, has_tenant_rule);
    if (tenant_scoped != NULL)
        check_tenant_keys(build, tenant_scoped, reported);
    if (build->conversations != NULL)
        check_conversations(build, tenant_scoped);
}
