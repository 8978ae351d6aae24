/* The stitch section: its children, what it has yet to say of them, and its saved keys. */
#include "schema/stitch.h"

#include "schema/names.h"
#include "schema/steps.h"
#include "schema/stitch_key.h"

enum { FEWEST_CHILDREN = 2, MOST_CHILDREN = 5 };

bool stitch_check_complete(const struct stitch *stitch, struct error *err)
{
    if (stitch == NULL || stitch->missing.count == 0)
        return true;
    error_set(err, ERROR_STITCH_INCOMPLETE,
              "The set-up of these databases is not finished. `tablechat check` says what is "
              "missing.");
    error_detail(err, "%s", stitch->missing.items[0]);
    return false;
}

static bool find_connection(struct build *build, const char *name, size_t *index_out)
{
    struct text_nearest nearest = { .typed = name };
    for (size_t i = 0; i < build->config->connection_count; i++) {
        *index_out = i;
        if (text_same_nocase(build->config->connections[i].name, name))
            return true;
        text_nearest_offer(&nearest, build->config->connections[i].name);
    }
    problems_add(build->problems, "stitch, child \"%s\": there is no such connection; %s", name,
                 name_suggest(build, &nearest, "title a child as its connection is titled"));
    return false;
}

static void read_children(struct build *build, struct stitch *stitch)
{
    const struct config_stitch *section = &build->config->stitch;
    if (section->child_count < FEWEST_CHILDREN || section->child_count > MOST_CHILDREN)
        problems_add(build->problems,
                     "stitch: it composes two to five connections, and has %zu child section%s; "
                     "write one for each connection that has query tables",
                     section->child_count, text_plural(section->child_count));
    struct stitch_child *children = build_array(build, section->child_count, sizeof *children);
    stitch->children = children;
    for (size_t i = 0; children != NULL && i < section->child_count; i++) {
        const struct config_child *child = &section->children[i];
        size_t index = 0;
        if (find_connection(build, child->name, &index))
            children[stitch->child_count++] =
                (struct stitch_child){ index, build->config->connections[index].name, child->role,
                                       child->use_when };
    }
}

static bool has_child(const struct stitch *stitch, size_t connection)
{
    for (size_t i = 0; i < stitch->child_count; i++)
        if (stitch->children[i].connection == connection)
            return true;
    return false;
}

/* A connection is a child exactly when the model may write SQL over it. */
static void check_members(const struct build *build, const struct stitch *stitch)
{
    bool all_found = stitch->child_count == build->config->stitch.child_count;
    for (size_t i = 0; i < build->config->connection_count; i++) {
        const char *name = build->config->connections[i].name;
        bool is_child = has_child(stitch, i);
        bool has_tables = build->semantics[i].table_count > 0;
        if (is_child && !has_tables && build->sources[i].catalog != NULL &&
            build->problems->errors == 0)
            problems_add(build->problems,
                         "stitch, child \"%s\": the connection has no query table; set "
                         "chat-connector = query on one, or remove the child",
                         name);
        else if (!is_child && has_tables && all_found)
            problems_add(build->problems,
                         "stitch: connection \"%s\" has query tables but is no child; add child "
                         "\"%s\" { role = '...'  use-when = '...' }",
                         name, name);
    }
}

static void list_missing(struct build *build, struct stitch *stitch)
{
    const char **missing = build_array(build, 2 + 2 * stitch->child_count, sizeof *missing);
    if (missing == NULL)
        return;
    size_t count = 0;
    if (stitch->name == NULL)
        missing[count++] = "stitch: name is missing; name what the databases make up together";
    if (stitch->description == NULL)
        missing[count++] = "stitch: description is missing; say what they cover together";
    for (size_t i = 0; i < stitch->child_count; i++) {
        const struct stitch_child *child = &stitch->children[i];
        if (child->role == NULL)
            missing[count++] = build_text(
                build, "stitch, child \"%s\": role is missing; say what it is the record of",
                child->name);
        if (child->use_when == NULL)
            missing[count++] = build_text(
                build, "stitch, child \"%s\": use-when is missing; say which questions need it",
                child->name);
    }
    stitch->missing = (struct strings){ missing, count };
}

static const char *explain_refusal(struct build *build, const struct claim *claim,
                                   const struct error *err)
{
    const char *from = claim_spell_side(build->arena, &claim->from);
    const char *to = claim_spell_side(build->arena, &claim->to);
    if (from == NULL || to == NULL) {
        build->out_of_memory = true;
        return "";
    }
    return build_text(build,
                      "stitch: keys-file: key %s %s is refused: %s (Check it again with `tablechat "
                      "stitch add-key %s %s --cardinality %s`, or drop it with remove-key.)",
                      from, to, err->message, from, to,
                      claim->cardinality != NULL ? claim->cardinality : "many-to-one");
}

/* A bad key is listed rather than reported, since the command that mends it needs the schema. */
static void read_keys(struct build *build, struct stitch *stitch)
{
    const struct schema partial = { .semantics = build->semantics, .stitch = stitch };
    const struct stitch_context context = { build->arena, build->config, &partial };
    struct claims claims;
    struct error err;
    if (!keys_file_read(build->arena, build->config->stitch.keys_file, &claims, &err)) {
        problems_add(build->problems, "stitch: keys-file: %s", err.message);
        return;
    }
    /* After another fault, a sound key could seem to name what is not there. */
    if (build->problems->errors > 0)
        return;
    struct stitch_key *keys = build_array(build, claims.count, sizeof *keys);
    const char **refused = build_array(build, claims.count, sizeof *refused);
    stitch->keys = keys;
    stitch->refused.items = refused;
    for (size_t i = 0; keys != NULL && refused != NULL && i < claims.count; i++) {
        if (stitch_key_from_claim(&context, &claims.items[i], &keys[stitch->key_count], &err))
            stitch->key_count++;
        else
            refused[stitch->refused.count++] = explain_refusal(build, &claims.items[i], &err);
    }
}

void stitch_read(struct build *build)
{
    if (!build->config->stitch.is_present || build->semantics == NULL)
        return;
    struct stitch *stitch = build_array(build, 1, sizeof *stitch);
    if (stitch == NULL)
        return;
    stitch->name = build->config->stitch.name;
    stitch->description = build->config->stitch.description;
    read_children(build, stitch);
    check_members(build, stitch);
    list_missing(build, stitch);
    read_keys(build, stitch);
    build->stitch = stitch;
}
