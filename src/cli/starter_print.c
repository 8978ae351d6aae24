/* Writes the proposal as a configuration file. Whatever came from the database goes in single
 * quotes, where nothing expands, and on one line, so that it cannot leave a comment either. */
#include "cli/starter.h"

#include <string.h>

enum { LONGEST_DESCRIPTION = 1000 };

static const char preamble[] =
    "# Written by `tablechat init`, from the names in the database: read it before others use it.\n"
    "# Relative paths start at this file's folder. After a change, run `tablechat -c FILE check`.\n"
    "\n"
    "state-dir = 'state'\n"
    "\n"
    "# The model's key is read from ANTHROPIC_API_KEY. Web servers pass on few variables, so\n"
    "# behind one, put the key in a file and name it here:\n"
    "# model { api-key-file = 'anthropic.key' }\n"
    "\n"
    "auth {\n"
    "  # The web server checks passwords. `serve` and `ask` need none, and act as 'local'.\n"
    "  mode = remote-user\n";

static const char chat_store[] =
    "\n"
    "# Conversations are kept apart from your data, and each is private to its owner.\n"
    "connection 'chat' {\n"
    "  odbc = 'Driver=SQLite3;Database=chat.db'\n"
    "\n"
    "  table 'messages' {\n"
    "    chat-messages = enabled\n"
    "    chat-role = role\n"
    "    chat-content = content\n"
    "    chat-conversation-fk = conversation_id\n"
    "    chat-created-at = created_at\n"
    "    chat-artifacts = artifacts\n"
    "    tenant-via = conversation_id\n"
    "  }\n"
    "\n"
    "  table 'conversations' {\n"
    "    chat-conversations = enabled\n"
    "    chat-title = title\n"
    "    policy-row-scope = 'owner = {user_id}'\n";

struct printer {
    const struct starter *starter;
    struct buf out, scratch;
    const char *margin; /* "# " for a table that is commented out */
};

static void add_escaped(struct printer *p, const char *text)
{
    for (; *text != '\0'; text++) {
        if (*text == '\'' || *text == '\\')
            buf_add_char(&p->out, '\\');
        buf_add_char(&p->out, *text);
    }
}

/* `text` must be plain. */
static void add_quoted(struct printer *p, const char *text)
{
    buf_add_char(&p->out, '\'');
    add_escaped(p, text);
    buf_add_char(&p->out, '\'');
}

static void add_path(struct printer *p, const struct starter_table *table, size_t column)
{
    buf_add_char(&p->out, '\'');
    add_escaped(p, table->title);
    buf_add_char(&p->out, '.');
    add_escaped(p, table->columns[column].db->name);
    buf_add_char(&p->out, '\'');
}

static void start_line(struct printer *p, const char *text)
{
    buf_printf(&p->out, "  %s%s", p->margin, text);
}

/* NULL if the comment says nothing. Valid until the next call. */
static const char *description_from(struct printer *p, const char *comment)
{
    buf_truncate(&p->scratch, 0);
    starter_add_line(&p->scratch, comment != NULL ? comment : "");
    const char *text = buf_text(&p->scratch);
    if (text == NULL || text_is_blank(text))
        return NULL;
    size_t kept = text_prefix_size(text, p->scratch.size, LONGEST_DESCRIPTION);
    if (kept < p->scratch.size) {
        buf_truncate(&p->scratch, kept);
        buf_add(&p->scratch, "...");
    }
    return buf_text(&p->scratch);
}

static void print_column(struct printer *p, const struct starter_column *column,
                         const char *comment)
{
    const char *description = description_from(p, comment);
    if (!column->is_nameable || (!column->is_secret && description == NULL))
        return;
    start_line(p, "  column ");
    add_quoted(p, column->db->name);
    buf_add(&p->out, column->is_secret ? " { visibility = hidden" : " { description = ");
    if (!column->is_secret)
        add_quoted(p, description);
    buf_add(&p->out, " }\n");
}

static void print_tenant_key(struct printer *p, const struct starter_table *table)
{
    start_line(p, "  #tenants ");
    if (table->tenant_key == NULL) {
        buf_add(&p->out, "tenant-shared = enabled  # only if every tenant may read all of it\n");
        return;
    }
    buf_printf(&p->out, "%s = ", table->tenant_key);
    add_quoted(p, table->tenant_column->db->name);
    buf_add_char(&p->out, '\n');
}

static void print_section(struct printer *p, const struct starter_table *table)
{
    start_line(p, "table ");
    add_quoted(p, table->title);
    buf_add(&p->out, " {\n");
    start_line(p, "  chat-connector = ");
    buf_add(&p->out, starter_can_query(p->starter) ? "query\n" : "explore\n");
    const char *description = description_from(p, table->found->comment);
    if (description != NULL) {
        start_line(p, "  description = ");
        add_quoted(p, description);
        buf_add_char(&p->out, '\n');
    }
    if (p->starter->tenant_column != NULL)
        print_tenant_key(p, table);
    for (size_t i = 0; i < table->column_count; i++)
        print_column(p, &table->columns[i], table->found->column_comments[i]);
    start_line(p, "}\n");
}

static void print_table(struct printer *p, const struct starter_table *table)
{
    p->margin = table->left_out != NULL ? "# " : "";
    buf_add_char(&p->out, '\n');
    if (table->left_out != NULL) {
        start_line(p, "Left out: ");
        starter_add_line(&p->out, table->title);
        buf_printf(&p->out, ", because %s.\n", table->left_out);
    }
    if (table->is_nameable)
        print_section(p, table);
}

static bool is_key(struct db_key key, size_t column)
{
    return key.count == 1 && key.columns[0] == column;
}

static void print_join(struct printer *p, const struct starter_table *table, size_t column)
{
    const struct db_table *db = table->found->db;
    const struct starter_link *link = &table->columns[column].link;
    bool is_unique = is_key(db->primary_key, column);
    for (size_t i = 0; i < db->unique_key_count; i++)
        is_unique |= is_key(db->unique_keys[i], column);
    buf_add(&p->out, "  join ");
    add_path(p, table, column);
    buf_add(&p->out, " { from = ");
    add_path(p, table, column);
    buf_add(&p->out, "  to = ");
    add_path(p, link->parent, link->parent_column);
    buf_add(&p->out, is_unique ? "  cardinality = one-to-one }\n" : " }\n");
}

static void print_joins(struct printer *p)
{
    const char *heading = "  # These are guessed from the names of columns. Delete any that is "
                          "wrong.\n";
    buf_add(&p->out, "\n  # The database's foreign keys count as joins without being listed.\n");
    for (size_t t = 0; t < p->starter->table_count; t++) {
        const struct starter_table *table = &p->starter->tables[t];
        for (size_t i = 0; i < table->column_count; i++) {
            if (!table->columns[i].link.is_guess)
                continue;
            buf_add(&p->out, heading);
            heading = "";
            print_join(p, table, i);
        }
    }
}

static void print_tenant_advice(struct printer *p)
{
    buf_add(&p->out, "\n  # Everyone who can sign in sees every row of the tables below.\n");
    if (p->starter->tenant_column == NULL) {
        buf_add(&p->out, "  # To show each only their own, see tenant-filter in the manual's "
                         "tables.md.\n");
        return;
    }
    buf_add(&p->out, "  # The column ");
    add_quoted(p, p->starter->tenant_column);
    buf_add(&p->out, " seems to tell tenants apart. To show each only their own rows,\n"
                     "  # check every line that has the mark below, and take the mark off it.\n"
                     "  # Give each user a section, with their value of that column.\n"
                     "  #tenants user 'local' { tenant = '1' }\n");
}

static void print_connection(struct printer *p)
{
    buf_add(&p->out,
            "\n"
            "# Your data. The model sees only the tables named here, and never a hidden column.\n"
            "# It reads every description, so say there what a newcomer would get wrong.\n"
            "connection 'data' {\n"
            "  odbc = ");
    add_quoted(p, p->starter->survey->odbc);
    buf_add(&p->out, "\n  # description = 'What this database is the record of.'\n");
    if (!starter_can_query(p->starter))
        buf_add(&p->out,
                "\n"
                "  # This engine has no read-only transaction. To let the model write SQL, use an\n"
                "  # account that cannot write, say so here, and change explore to query.\n"
                "  # read-only-account = true\n");
    for (size_t i = 0; i < p->starter->table_count; i++)
        if (p->starter->tables[i].is_wanted)
            print_table(p, &p->starter->tables[i]);
    print_joins(p);
    buf_add(&p->out, "}\n");
}

const char *starter_print(const struct starter *starter)
{
    struct printer p = { starter, { .arena = starter->arena }, { .arena = starter->arena }, "" };
    buf_add(&p.out, preamble);
    print_tenant_advice(&p);
    buf_add(&p.out, "}\n");
    print_connection(&p);
    buf_add(&p.out, chat_store);
    if (starter->tenant_column != NULL)
        buf_add(&p.out, "    #tenants tenant-filter = tenant_id\n");
    buf_add(&p.out, "  }\n}\n");
    return p.scratch.failed ? NULL : buf_text(&p.out);
}
