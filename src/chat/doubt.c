#include "chat/doubt.h"

#include "base/buf.h"

#include <string.h>

/* Stored answers are known by this opening, so a change to it asks everyone again. */
#define OPENING "What do you mean by \""

#define PAGE_MEMORY_LIMIT (512 * MIB)
#define PAGE_BYTES MIB

enum { PAGE_ROWS = 500 };

/* What may surround a choice without making it a new question. */
static const char *const filler[] = { "i",    "mean", "meant", "the", "one", "please",
                                      "just", "use",  "want",  "ok",  "yes", "thanks" };

struct standing {
    bool asked;
    bool named;                   /* the question at hand names a meaning, or several */
    const struct meaning *chosen; /* or NULL */
};

/* The conversation so far. */
struct thread {
    const struct lexicon *lexicon;
    struct standing *standings; /* one for each term */
    const struct term *pending; /* asked about, with no answer or other question since */
    struct buf question;        /* the last message that was not just a choice */
};

static struct standing *standing_of(const struct thread *thread, const struct term *term)
{
    return &thread->standings[term - thread->lexicon->terms];
}

static bool has_word(struct phrase text, const struct phrase_word *word)
{
    return phrase_find(text, 0, (struct phrase){ word, 1 }) < text.count;
}

/* Whether the reply points at the meaning and says nothing else, as "the net one" does. */
static bool points_at(const struct reading *reply, const struct term *term,
                      const struct meaning *meaning, struct phrase name)
{
    bool points = false;
    for (const struct reading_part *part = reply->parts; part < reply->parts + reply->part_count;
         part++) {
        if (lexicon_same_meaning(part->meaning, meaning)) {
            points = true;
            continue;
        }
        for (size_t i = 0; i < part->words.count; i++) {
            const struct phrase_word *word = &part->words.words[i];
            if (has_word(term->words, word))
                continue;
            if (has_word(name, word))
                points = true;
            else if (!strings_contain(STRINGS_OF(filler), word->text))
                return false;
        }
    }
    return points;
}

/* The one meaning that the reply picks, or NULL. */
static bool find_choice(const struct reading *reply, const struct term *term, struct arena *arena,
                        const struct meaning **choice_out, struct error *err)
{
    const struct meaning *named = NULL;
    const struct meaning *pointed = NULL;
    size_t candidates = 0;
    for (size_t i = 0; i < term->meaning_count; i++) {
        const struct meaning *meaning = term->meanings[i];
        struct phrase name;
        if (!phrase_split(arena, meaning->name, &name))
            return fail_memory(err);
        if (phrase_same(reply->words, name) &&
            (named == NULL || strcmp(reply->text, meaning->name) == 0))
            named = meaning;
        if (points_at(reply, term, meaning, name)) {
            pointed = meaning;
            candidates++;
        }
    }
    *choice_out = named != NULL ? named : candidates == 1 ? pointed : NULL;
    return true;
}

static bool uses(const struct reading *message, const struct term *term)
{
    for (size_t i = 0; i < message->part_count; i++)
        if (message->parts[i].doubt == term)
            return true;
    return false;
}

static bool names(const struct reading *message, const struct meaning *meaning)
{
    for (size_t i = 0; i < message->part_count; i++)
        if (lexicon_same_meaning(message->parts[i].meaning, meaning))
            return true;
    return false;
}

/* How many of the term's meanings the message names, and the last of them. People name tables in
 * passing, so that counts only beside the term itself. */
static size_t count_named(const struct reading *message, const struct term *term,
                          const struct meaning **last_out)
{
    size_t count = 0;
    for (size_t i = 0; i < term->meaning_count; i++) {
        const struct meaning *meaning = term->meanings[i];
        bool is_table = meaning->metric == NULL && meaning->column == NULL;
        if (names(message, meaning) && (!is_table || uses(message, term))) {
            *last_out = meaning;
            count++;
        }
    }
    return count;
}

static bool hear_user(struct thread *thread, const struct reading *message, struct arena *arena,
                      struct error *err)
{
    const struct meaning *meaning = NULL;
    if (thread->pending != NULL && !find_choice(message, thread->pending, arena, &meaning, err))
        return false;
    /* The term stays pending, because a choice whose answer failed may be sent again. */
    if (meaning != NULL) {
        standing_of(thread, thread->pending)->chosen = meaning;
        return true;
    }
    thread->pending = NULL;
    for (size_t i = 0; i < thread->lexicon->term_count; i++) {
        const struct term *term = &thread->lexicon->terms[i];
        size_t named = term->meaning_count > 1 ? count_named(message, term, &meaning) : 0;
        thread->standings[i].named = named > 0;
        if (named > 0)
            thread->standings[i].chosen = named == 1 ? meaning : NULL;
    }
    buf_truncate(&thread->question, 0);
    buf_add(&thread->question, message->text);
    return !thread->question.failed || fail_memory(err);
}

static void hear_answer(struct thread *thread, const char *text)
{
    thread->pending = NULL;
    if (!text_starts_with(text, OPENING))
        return;
    text += strlen(OPENING);
    for (size_t i = 0; i < thread->lexicon->term_count; i++) {
        const struct term *term = &thread->lexicon->terms[i];
        if (text_starts_with(text, term->text) && text[strlen(term->text)] == '"') {
            thread->standings[i].asked = true;
            thread->pending = term;
        }
    }
}

static bool hear_rows(struct thread *thread, const struct db_rows *rows,
                      const struct db_value *skipped_id, struct arena *arena, struct error *err)
{
    for (size_t i = 0; i < rows->count; i++) {
        const struct db_value *row = &rows->values[i * rows->column_count];
        const char *role = row[MESSAGE_ROLE].data;
        const char *text = row[MESSAGE_CONTENT].data;
        struct reading message;
        if (role == NULL || text == NULL || strcmp(row[MESSAGE_ID].data, skipped_id->data) == 0)
            continue;
        if (text_same_nocase(role, "assistant"))
            hear_answer(thread, text);
        else if (text_same_nocase(role, "user") &&
                 (!lexicon_read(thread->lexicon, text, arena, &message, err) ||
                  !hear_user(thread, &message, arena, err)))
            return false;
    }
    return true;
}

/* All of them, whatever history-limit is, but only a page at a time in memory. */
static bool hear_stored(struct thread *thread, const struct chat_request *request,
                        const struct conversation *conversation, const struct db_value *skipped_id,
                        struct error *err)
{
    struct page page = { .limit = PAGE_ROWS, .byte_budget = PAGE_BYTES, .text_only = true };
    for (bool more = true; more;) {
        struct chat_request paging = *request;
        paging.arena = arena_new(PAGE_MEMORY_LIMIT);
        if (paging.arena == NULL)
            return fail_memory(err);
        struct db_rows rows;
        bool heard = store_list_messages(&paging, conversation, page, false, &rows, err) &&
                     hear_rows(thread, &rows, skipped_id, paging.arena, err);
        arena_free(paging.arena);
        if (!heard)
            return false;
        page.offset += rows.count;
        more = rows.more && rows.count > 0;
    }
    return true;
}

static bool needs_earlier_messages(const struct lexicon *lexicon, const struct reading *message,
                                   struct arena *arena, bool *needs_out, struct error *err)
{
    *needs_out = false;
    for (size_t i = 0; i < lexicon->term_count && !*needs_out; i++) {
        const struct term *term = &lexicon->terms[i];
        const struct meaning *choice = NULL;
        if (term->meaning_count > 1 && !find_choice(message, term, arena, &choice, err))
            return false;
        *needs_out = choice != NULL || uses(message, term);
    }
    return true;
}

static const char *reword(const struct thread *thread, const struct reading *question,
                          struct arena *arena)
{
    struct buf text = { .arena = arena };
    size_t copied = 0;
    for (size_t i = 0; i < question->part_count; i++) {
        const struct reading_part *part = &question->parts[i];
        const struct meaning *chosen =
            part->doubt != NULL ? standing_of(thread, part->doubt)->chosen : NULL;
        if (chosen == NULL)
            continue;
        const struct phrase_word *last = &part->words.words[part->words.count - 1];
        buf_add_bytes(&text, question->text + copied, part->words.words[0].at - copied);
        buf_add(&text, chosen->name);
        copied = last->at + last->size;
    }
    buf_add(&text, question->text + copied);
    return buf_text(&text);
}

static const struct term *first_open(const struct thread *thread, const struct reading *question)
{
    for (size_t i = 0; i < question->part_count; i++) {
        const struct term *term = question->parts[i].doubt;
        const struct standing *standing = term != NULL ? standing_of(thread, term) : NULL;
        if (standing != NULL && !standing->asked && !standing->named && standing->chosen == NULL)
            return term;
    }
    return NULL;
}

static const char *description_of(const struct meaning *meaning)
{
    if (meaning->metric != NULL)
        return meaning->metric->description != NULL ? meaning->metric->description
                                                    : meaning->metric->expression;
    const char *own =
        meaning->column != NULL ? meaning->column->description : meaning->table->description;
    return own != NULL ? own : meaning->column != NULL ? "A column." : "A table.";
}

/* The question lists the labels too, since without chat-artifacts nothing else of it is stored. */
static struct json_object *clarification_of(const struct term *term, struct arena *arena)
{
    struct buf question = { .arena = arena };
    struct json_object *options = json_object_new_array();
    buf_printf(&question, OPENING "%s\"", term->text);
    for (size_t i = 0; i < term->meaning_count; i++) {
        const struct meaning *meaning = term->meanings[i];
        const char *before = i == 0 ? ": " : i + 1 < term->meaning_count ? ", " : " or ";
        buf_printf(&question, "%s%s", before, meaning->name);
        options = js_append(options, js_object("label", js_string(meaning->name), "description",
                                               js_string(description_of(meaning)), NULL));
    }
    buf_add_char(&question, '?');
    return js_own(arena, js_object("question", js_built_string(buf_text(&question)), "options",
                                   options, NULL));
}

bool doubts_find(const struct chat_request *request, const struct lexicon *lexicon,
                 const struct conversation *conversation, const char *message,
                 const struct db_value *message_id, struct doubts *doubts_out, struct error *err)
{
    struct arena *arena = request->arena;
    *doubts_out = (struct doubts){ .question = message };
    if (lexicon->term_count == 0)
        return true;
    struct reading reading;
    bool needed;
    if (!lexicon_read(lexicon, message, arena, &reading, err) ||
        !needs_earlier_messages(lexicon, &reading, arena, &needed, err))
        return false;
    if (!needed)
        return true;

    struct thread thread = { .lexicon = lexicon, .question.arena = arena };
    thread.standings = arena_array(arena, lexicon->term_count, sizeof *thread.standings);
    if (thread.standings == NULL)
        return fail_memory(err);
    if (!hear_stored(&thread, request, conversation, message_id, err) ||
        !hear_user(&thread, &reading, arena, err))
        return false;
    doubts_out->is_choice = thread.pending != NULL && thread.question.size > 0;
    if (doubts_out->is_choice &&
        !lexicon_read(lexicon, thread.question.bytes, arena, &reading, err))
        return false;

    const struct term *open = first_open(&thread, &reading);
    doubts_out->clarification = open != NULL ? clarification_of(open, arena) : NULL;
    doubts_out->question = reword(&thread, &reading, arena);
    if (doubts_out->question == NULL || (open != NULL && doubts_out->clarification == NULL))
        return fail_memory(err);
    return true;
}
