#include "data/scope.h"

bool scope_convert_claim(const struct caller *caller, const char *name,
                         const struct db_column *column, struct arena *arena,
                         struct db_value *value_out, struct error *err)
{
    const char *text = caller_claim(caller, name);
    if (text != NULL && db_value_parse(arena, column, text, value_out, err) &&
        db_value_fits(column, value_out, err))
        return true;
    if (text != NULL && err->code != ERROR_INVALID_REQUEST)
        return false;
    error_set(err, ERROR_DENIED,
              text == NULL ? "Your sign-in carries no %s, which this service needs."
                           : "The %s of your sign-in is not of the form that this service needs.",
              name);
    error_detail(err, "needed for the column %s, of type %s", column->name, column->type_name);
    return false;
}

static bool add_claim(struct scope *scope, const struct caller *caller, const char *name,
                      struct scope_claim claim, struct arena *arena, struct error *err)
{
    if (!scope_convert_claim(caller, name, claim.column->db, arena, &claim.value, err))
        return !claim.binds && err->code == ERROR_DENIED;
    scope->claims[scope->claim_count++] = claim;
    return true;
}

static bool add_claims(struct scope *scope, const struct caller *caller, struct arena *arena,
                       struct error *err)
{
    const struct row_scope *row_scope = &scope->table->row_scope;
    struct scope_claim tenant = { .column = scope->table->tenant_column, .binds = true };
    struct scope_claim owner = {
        .column = row_scope->column,
        .binds = !strings_overlap(row_scope->exempt_roles, caller->roles),
    };
    return (tenant.column == NULL || add_claim(scope, caller, "tenant_id", tenant, arena, err)) &&
           (owner.column == NULL || add_claim(scope, caller, row_scope->claim, owner, arena, err));
}

bool scope_resolve(const struct caller *caller, const struct table *table, struct arena *arena,
                   const struct scope **scope_out, struct error *err)
{
    for (size_t depth = 0;; depth++) {
        struct scope *scope = arena_alloc(arena, sizeof *scope);
        const char *alias = arena_printf(arena, "t%zu", depth);
        if (scope == NULL || alias == NULL)
            return fail_memory(err);
        *scope = (struct scope){ .table = table, .alias = alias };
        if (!add_claims(scope, caller, arena, err))
            return false;
        *scope_out = scope;
        if (table->tenant_via == NULL)
            return true;
        scope_out = &scope->parent;
        table = table->tenant_via->parent;
    }
}

static void print_from_parent(struct db_sql *sql, const struct scope *child)
{
    const struct link *link = child->table->tenant_via;
    db_sql_add(sql, " FROM ");
    db_sql_table(sql, link->parent->db, child->parent->alias);
    db_sql_add(sql, " WHERE ");
    db_sql_column(sql, child->parent->alias, link->parent_column->db);
    db_sql_add(sql, " = ");
    db_sql_column(sql, child->alias, link->column->db);
}

void scope_print_conditions(struct db_sql *sql, const struct scope *scope)
{
    for (size_t i = 0; i < scope->claim_count; i++) {
        const struct scope_claim *claim = &scope->claims[i];
        if (claim->binds) {
            db_sql_add(sql, " AND ");
            db_sql_identical(sql, scope->alias, claim->column->db, &claim->value);
        }
    }
    if (scope->table->soft_delete != NULL) {
        db_sql_add(sql, " AND ");
        db_sql_column(sql, scope->alias, scope->table->soft_delete->db);
        db_sql_add(sql, " IS NULL");
    }
    if (scope->parent != NULL) {
        db_sql_add(sql, " AND EXISTS (SELECT 1");
        print_from_parent(sql, scope);
        scope_print_conditions(sql, scope->parent);
        db_sql_add(sql, ")");
    }
}

/* Prints a column of `ancestor` as it is seen from a row of `scope`. */
static void print_inherited(struct db_sql *sql, const struct scope *scope,
                            const struct scope *ancestor, const struct column *column)
{
    if (scope == ancestor) {
        db_sql_column(sql, scope->alias, column->db);
        return;
    }
    db_sql_add(sql, "(SELECT ");
    print_inherited(sql, scope->parent, ancestor, column);
    print_from_parent(sql, scope);
    db_sql_add(sql, ")");
}

void scope_print_expectations(struct db_sql *sql, const struct scope *scope)
{
    for (const struct scope *ancestor = scope; ancestor != NULL; ancestor = ancestor->parent) {
        for (size_t i = 0; i < ancestor->claim_count; i++) {
            const struct scope_claim *claim = &ancestor->claims[i];
            if (claim->binds && claim->value.type == DB_TEXT) {
                db_sql_add(sql, ", ");
                print_inherited(sql, scope, ancestor, claim->column);
                db_sql_expect(sql, &claim->value);
            }
        }
    }
}
