/* The tools without a conversation, for a program that brings its own model. Each request's caller
 * must be `unattended`, so that no connector offers what needs a person. One thread. */
#ifndef CHAT_UNATTENDED_H
#define CHAT_UNATTENDED_H

#include "chat/prompt.h"

/* Both refuse whomever a turn would: ERROR_STITCH_INCOMPLETE, or ERROR_DENIED for a missing claim.
 * The request's arena owns the results. */
MUST_CHECK bool unattended_instructions(const struct chat_request *request, const char **text_out,
                                        struct error *err);
MUST_CHECK bool unattended_tools(const struct chat_request *request, struct toolset *toolset_out,
                                 struct error *err);

/* Runs one of those tools within the caps on streams, and logs it. A fault of the tool becomes an
 * error result, which the request's arena owns; this fails only when the request cannot go on.
 * Adds the rows that it returned to `rows`. */
MUST_CHECK bool unattended_call(const struct chat_request *request, const struct tool *tool,
                                struct json_object *input, struct llm_result *result_out,
                                size_t *rows, struct error *err);

#endif
